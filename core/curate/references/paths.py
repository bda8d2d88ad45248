"""Cited files and folders that a commit removed or renamed."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from notedesk.core.base.git.run import git
from notedesk.core.base.regexes import lazy
from notedesk.core.curate.references.citations import Citation, CitationKind
from notedesk.core.curate.references.loss import Loss, Witness
from notedesk.core.curate.references.past import Past
from notedesk.core.curate.references.projects import CitingPage
from notedesk.core.curate.references.removals import Removals, with_folders
from notedesk.core.curate.references.work_papers import is_filed_as_work_paper
from notedesk.core.notes.targets import file_part, is_archived, leaves_tree

_URL_SYNTAX = lazy(r"[%?\\]")

_FILLED_BY_WORK = lazy(r"(?:^|/)\.claude/agent-memory(?:-local)?(?:/[^/]++)?$")
_PATH_IN_CODE = lazy(r"[\w./@+-]++")
_NOT_PROSE = [
    f":(exclude)*.{suffix}" for suffix in ("md", "mdc", "mdx", "markdown", "rst", "jsonl")
]


class Paths(Witness):
    subject = "Paths"

    def __init__(self, past: Past, removals: Removals, tree: Path, home: Path) -> None:
        self._past = past
        self._removals = removals
        self._tree = Path(os.path.realpath(tree))
        self._home = home

    def suspect(self, page: CitingPage, citation: Citation) -> Loss | None:
        name = _plain(citation)
        namesakes = self._removed_by_name.get(name.rpartition("/")[2])
        if not namesakes or (
            name in self._removals.present and citation.kind is not CitationKind.LINK
        ):
            return None
        end = name.rpartition("./")[2]
        if not (name.startswith(("/", "~")) or any(path.endswith(end) for path in namesakes)):
            return None
        beside = posixpath.normpath(f"{os.path.dirname(page.file)}/{name}")
        if beside.removeprefix(f"{self._past.top}/") in self._removals.present:
            return None  # the common case, a link to another note
        readings = self._readings(page, citation)
        if any(self._is_there(path) for path in readings):
            return None
        if exact := next((path for path in readings if path in namesakes), None):
            return Loss(page, citation, exact, self._removals.commits[exact], is_exact="/" in name)
        # `api/client.py`, for `src/app/api/client.py`
        ending = [path for path in namesakes if path.endswith(f"/{name}")]
        is_file_name = citation.kind is CitationKind.PATH and posixpath.splitext(name)[1]
        if len(ending) == 1 and is_file_name and not self._is_there(ending[0]):
            return Loss(page, citation, ending[0], self._removals.commits[ending[0]])
        return None

    def confirmed(self, suspects: list[Loss]) -> Iterator[Loss]:
        lost = {loss.lost for loss in suspects}
        ignored = self._past.remembered("ignored", lost, self._ignored, until_head_moves=True)
        suspects = [loss for loss in suspects if not ignored[loss.lost]]
        moves = self._removals.moved_to({loss.lost for loss in suspects})
        names = {_plain(x.citation) for x in suspects if x.citation.kind is not CitationKind.LINK}
        spelled = self._past.remembered("spelled", names, self._spelled, until_head_moves=True)
        for loss in suspects:
            name, moved_to = _plain(loss.citation), moves.get(loss.lost)
            is_in_use = _may_be_made(loss.citation) and spelled[name]
            if is_in_use and not loss.is_exact:
                continue  # the code means some file of that name, and so may the note
            is_plain = loss.citation.kind is CitationKind.LINK or (loss.is_exact and moved_to)
            is_shelved = is_archived(f"{moved_to}/") and not is_archived(f"{loss.lost}/")
            if is_plain or not self._ends_a_present_path(name):
                offered = None if is_in_use or is_shelved else moved_to
                is_refilled = not posixpath.splitext(name)[1] and (
                    bool(_FILLED_BY_WORK.search(loss.lost))
                    or is_filed_as_work_paper(f"{posixpath.basename(loss.lost)}/")
                    or (bool(spelled.get(name)) and not moved_to)
                )
                yield loss._replace(
                    moved_to=offered, was_renamed=bool(moved_to), is_refilled=is_refilled
                )

    def is_unaccounted_for(self, page: CitingPage, citation: Citation) -> bool:
        readings = self._readings(page, citation)
        return (
            "/" in citation.name
            and citation.kind.is_surely_a_path
            and not any(map(self._is_there, readings))
            and not self._ends_a_present_path(_plain(citation))
            and (
                _plain(citation).partition("/")[0] in self._removals.present
                or (self._has_code and "." in citation.name.rpartition("/")[2] and bool(readings))
            )
        )

    def _readings(self, page: CitingPage, citation: Citation) -> list[str]:
        """The paths in the repository that it may mean, the likeliest first."""
        name, top = _plain(citation), self._past.top
        if name.startswith(("/", "~/")):
            whole = os.path.realpath(self._home / name[2:] if name[0] == "~" else name)
            files = [whole, f"{top}{name}"] if citation.kind is CitationKind.LINK else [whole]
        else:
            folders = [page.project, top, page.file.parent, self._tree]
            if citation.kind is CitationKind.LINK or name.startswith("../"):
                folders.insert(0, page.file.parent)
            files = [posixpath.normpath(f"{folder}/{name}") for folder in folders if folder]
        inside = (file.removeprefix(f"{top}/") for file in files)
        return [path for path in dict.fromkeys(inside) if not leaves_tree(path)]

    def _is_there(self, path: str) -> bool:
        """A submodule or a link is one entry to git, and may hold anything."""
        return (
            path in self._removals.present
            or not self._past.files.isdisjoint(with_folders(path))
            or os.path.lexists(f"{self._past.top}/{path}")
        )

    def _ends_a_present_path(self, name: str) -> bool:
        namesakes = self._present_by_name.get(name.rpartition("/")[2], ())
        return any(f"/{path}".endswith(f"/{name}") for path in namesakes)

    def _ignored(self, paths: list[str]) -> dict[str, bool]:
        """What git was told to forget is built or private, and no less real."""
        asked = "".join(f"./{path}\0./{path}/\0" for path in paths)
        answer = git(
            self._past.top,
            *("check-ignore", "--no-index", "--stdin", "-z"),
            stdin=os.fsencode(asked),
            allow=(0, 1, 128),
            environment={"GIT_LITERAL_PATHSPECS": "0"},
        )
        ignored = {posixpath.normpath(path) for path in os.fsdecode(answer).split("\0")}
        return {path: path in ignored for path in paths}

    def _spelled(self, names: list[str]) -> dict[str, bool]:
        """Whether code still has the name whole. A longer path is another file, but for a bare name."""
        code = os.fsdecode(self._past.grep(names, self._past.head, _NOT_PROSE))
        paths = {path.rstrip(".").removeprefix("./") for path in _PATH_IN_CODE.findall(code)}
        bare = {path.rpartition("/")[2] for path in paths}
        return {name: name in paths or name in bare for name in names}

    @cached_property
    def _has_code(self) -> bool:
        """A repository of notes alone cites other projects' files."""
        others = sum(not path.endswith(".md") for path in self._past.files)
        return others > 0 and self._tree != self._past.top

    @cached_property
    def _removed_by_name(self) -> dict[str, list[str]]:
        return _by_name(self._removals.commits)

    @cached_property
    def _present_by_name(self) -> dict[str, list[str]]:
        return _by_name(self._removals.present)


def _may_be_made(citation: Citation) -> bool:
    """A file that a program reads or writes need not be in its repository."""
    return citation.kind is not CitationKind.LINK and "." in citation.name.rpartition("/")[2]


def _plain(citation: Citation) -> str:
    is_encoded = citation.kind is CitationKind.LINK and _URL_SYNTAX.search(citation.name)
    name = file_part(citation.name) if is_encoded else citation.name
    return name.removeprefix("./").replace("\0", "")


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        found[path.rpartition("/")[2]].append(path)
    return found
