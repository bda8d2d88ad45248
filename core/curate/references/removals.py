"""The files and folders that a repository once had, and where they went."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property

from notedesk.core.base.git.run import GitError
from notedesk.core.curate.references.past import Past

REMOVALS = "removals"
_MAX_MOVES = 10  # of one path; it also ends a circle of renames


class Removals:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._fates = cache(self._read_fates)  # a chain of moves may come to a commit again

    @cached_property
    def commits(self) -> dict[str, str]:
        """Each path that HEAD lacks, with the last commit that removed it or a file in it."""
        removed = self._past.accumulated(REMOVALS, self._read)
        return {path: commit for path, commit in removed.items() if path not in self.present}

    @cached_property
    def present(self) -> frozenset[str]:
        """The files and folders at HEAD."""
        folders: set[str] = set()
        level = set(self._past.files)
        while level := {path.rpartition("/")[0] for path in level} - folders - {""}:
            folders |= level
        return self._past.files | folders

    def moved_to(self, paths: Collection[str]) -> dict[str, str]:
        """Where each of these removed paths is at HEAD, if renames lead there."""
        arrived: dict[str, str] = {}
        travelling = {path: path for path in paths}
        for _ in range(_MAX_MOVES):
            steps = {path: f"{self.commits[at]} {at}" for path, at in travelling.items()}
            known = self._past.remembered("moves", steps.values(), self._one_move)
            reached = {path: known.get(step, "") for path, step in steps.items()}
            arrived |= {path: at for path, at in reached.items() if at in self.present}
            travelling = {path: at for path, at in reached.items() if at in self.commits}
        return arrived

    def former_names(self, files: Collection[str]) -> dict[str, list[str]]:
        """Removed files with the same name. That finds most moves, at no cost."""
        by_name = defaultdict(list)
        for path in self.commits:
            by_name[path.rpartition("/")[2]].append(path)
        return {file: by_name.get(file.rpartition("/")[2], []) for file in files}

    def _read(self, commits: str) -> dict[str, str]:
        log = self._past.log(
            "--format=%x01%H", "--diff-filter=D", "--name-only", "-z", commits, "--"
        )
        removed: dict[str, str] = {}
        for entry in log.split("\x01")[1:]:
            commit, *files = entry.split("\0")
            for file in files:
                for path in with_folders(file.lstrip("\n")):
                    removed.setdefault(path, commit)
        return removed

    def _one_move(self, steps: list[str]) -> dict[str, str | None]:
        by_commit = defaultdict(list)
        for step in steps:
            commit, _, path = step.partition(" ")
            by_commit[commit].append(path)
        moves: dict[str, str | None] = {}
        for commit, paths in by_commit.items():
            with suppress(GitError):  # a partial clone lacks the texts to compare
                fates = self._fates(commit)
                moves |= {f"{commit} {path}": _destination(path, fates) for path in paths}
        return moves

    def _read_fates(self, commit: str) -> dict[str, str | None]:
        """Each file that the commit removed, with its new path if it was renamed."""
        options = (
            "-r",
            "-M",
            "-l3000",
            "--diff-filter=DR",
            "--name-status",
            "--no-commit-id",
            "-z",
        )
        fields = iter(self._past.ask("diff-tree", *options, commit).split("\0")[:-1])
        return {next(fields): next(fields) if status[0] == "R" else None for status in fields}


def with_folders(path: str) -> Iterator[str]:
    """The path, and each folder above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def _destination(path: str, fates: dict[str, str | None]) -> str | None:
    """A folder has moved if most of its files went to one place, and kept their names."""
    if path in fates:
        return fates[path]
    inside = {old[len(path) :]: new for old, new in fates.items() if old.startswith(f"{path}/")}
    places = Counter(new[: -len(end)] for end, new in inside.items() if new and new.endswith(end))
    return next((place for place, files in places.items() if files * 2 > len(inside)), None)
