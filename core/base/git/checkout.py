"""A person's own checkout: what HEAD and the index hold, and a commit of chosen files alone."""

import os
import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from notedesk.core.base.git.hooked import Ended, run_hooked
from notedesk.core.base.git.objects import PLAIN, Blob, read_blobs, write_blobs
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError, git, git_text
from notedesk.core.base.git.stop import Operation, operation_in

_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_FILTERS = ("filter", "ident", "working-tree-encoding")


Blobs = Mapping[str, Blob | None]  # None removes the path


class Checkout:
    """Paths are relative to its root. It remembers HEAD as it first saw it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._folder = Path(os.fsdecode(git(root, "rev-parse", "--absolute-git-dir")).rstrip("\n"))
        self.head = self.current_head()

    @classmethod
    def around(cls, folder: Path) -> "Checkout | None":
        root = repository_root(folder.resolve())
        return cls(root) if root else None

    def current_head(self) -> str:
        """Empty on a branch that has no commit yet."""
        return git_text(self.root, "rev-parse", "-q", "--verify", "HEAD")

    @cached_property
    def branch(self) -> str:
        return git_text(self.root, "symbolic-ref", "-q", "--short", "HEAD") or "a detached HEAD"

    def path_of(self, file: Path) -> str | None:
        """None for a file outside, in git's own folder, or in a repository within this one."""
        if not file.is_relative_to(self.root) or repository_root(file.parent) != self.root:
            return None
        relative = file.relative_to(self.root)
        return None if ".git" in relative.parts else str(relative)

    def committed(self, paths: Collection[str]) -> dict[str, Blob]:
        if not (self.head and paths):
            return {}
        rows = self._rows("ls-tree", "-rz", self.head, "--", *_tops(paths))
        return {path: Blob(id_, mode) for (mode, _, id_), path in rows if path in paths}

    def staged(self, paths: Collection[str]) -> dict[str, Blob]:
        rows = self._rows("ls-files", "-sz", "--", *_tops(paths)) if paths else []
        return {path: Blob(id_, mode) for (mode, id_, _), path in rows if path in paths}

    def ignored(self, paths: Collection[str]) -> set[str]:
        return ignored_in(self.root, paths)

    def content(self, path: str, blob: Blob | None, like: bytes | None) -> bytes | None:
        """As it would stand in the folder, with the line endings of `like` if git converts them."""
        if blob is None:
            return None
        content = git(self.root, "cat-file", "--filters", f"--path={path}", blob.id)
        if like is not None and b"\r\n" in content and b"\r\n" not in like:
            return git(self.root, "cat-file", "blob", blob.id)
        if like is not None and b"\r\n" in like and b"\r\n" not in content:
            # With `text=auto`, git takes CRLF in, and would not write it out.
            known = set(like.splitlines(keepends=True))
            both = ((line, line.replace(b"\n", b"\r\n")) for line in content.splitlines(True))
            ended = b"".join(lf if lf in known and crlf not in known else crlf for lf, crlf in both)
            if self._id_of(path, ended) == blob.id:
                return ended
        return content

    def unfiltered(self, blobs: Mapping[str, Blob]) -> dict[str, bytes]:
        """Many at once, for the paths whose attributes ask for no more than line endings."""
        filtered = self._filtered(blobs)
        ids = {path: blob.id for path, blob in blobs.items() if path not in filtered}
        contents = read_blobs(self.root, ids.values())
        return {path: contents[id_] for path, id_ in ids.items() if id_ in contents}

    def store(self, path: str, content: bytes, mode: str) -> Blob:
        return Blob(self._id_of(path, content, "-w"), mode)

    def store_all(self, contents: Mapping[str, bytes]) -> dict[str, str]:
        """Each one's id. One process takes all that git would store unchanged."""
        filtered = self._filtered(contents)
        with_returns = {path for path, content in contents.items() if b"\r" in content}
        # As `git add` does, and `hash-object` does not, this leaves CRLF where HEAD has it.
        held = self.unfiltered(self.committed(with_returns))
        converted = {path for path in with_returns if b"\r\n" not in held.get(path, b"")}
        plain = [path for path in contents if path not in filtered and path not in converted]
        ids = dict(zip(plain, write_blobs(self.root, [contents[p] for p in plain]), strict=True))
        return {p: ids.get(p) or self.store(p, text, PLAIN).id for p, text in contents.items()}

    def last_committed(self, path: str) -> int:
        """In seconds since 1970; 0 if it never was."""
        arguments = ("log", "-1", "--format=%ct", self.head, "--", path)
        return int(git_text(self.root, *arguments) or 0) if self.head else 0

    def may_prompt(self) -> bool:
        """Whether a commit runs a hook or a signer, which may want the terminal."""
        hooks = self.root / git_text(self.root, "rev-parse", "--git-path", "hooks")
        signs = git_text(self.root, "config", "--type=bool", "commit.gpgsign") == "true"
        return signs or any(os.access(hooks / name, os.X_OK) for name in _HOOKS)

    def obstacle(self) -> GitError | None:
        """Why no commit of only some files can be made now."""
        if (operation := operation_in(self.root)) not in (None, Operation.SQUASH):
            return GitError(
                f"git is in the middle of a {operation}, so nothing can be committed alone.",
                f"Finish with `git {operation} --continue`, or `git {operation} --abort`.",
            )
        if git(self.root, "ls-files", "--unmerged"):
            return GitError(
                "git has files with unsettled conflicts.", "Settle those that `git status` lists."
            )
        if (lock := self._folder / "index.lock").exists():
            return GitError(
                "Another git is at work in this repository.",
                f"Try again when it has ended. If none is running, remove {lock}.",
            )
        if not all(git_text(self.root, "var", f"GIT_{r}_IDENT") for r in ("AUTHOR", "COMMITTER")):
            return GitError(
                "git does not know who you are.",
                "Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.",
            )
        return None

    def commit(
        self, blobs: Blobs, message: str, signals: list[int], meanwhile: Callable[[], None]
    ) -> Ended:
        """Commit HEAD with these files, unless a hook objects or one of `signals` arrives.

        As in `git commit --only`, the hooks see an index that holds just that. The real one is
        not touched, so the caller must `stage` what was committed.
        """
        index = self._folder / f"notedesk-index-{os.urandom(4).hex()}"
        own = {"GIT_INDEX_FILE": str(index)}
        try:
            with suppress(FileNotFoundError):  # its file times spare git from reading every file
                shutil.copy2(self._folder / "index", index)
            start = ("--reset", self.head) if self.head else ("--empty",)
            git(self.root, "read-tree", *start, environment=own)
            self.stage(blobs, own)
            return run_hooked(
                self.root,
                *("commit", "--quiet", "--file=-"),
                stdin=self._encoded(message),
                environment=own,
                signals=signals,
                meanwhile=meanwhile,
            )
        finally:
            index.unlink(missing_ok=True)

    def changed_since_head(self) -> dict[str, tuple[Blob | None, Blob | None]]:
        """Each path's old and new blob, from the HEAD that it remembers to the one now."""
        start = (self.head,) if self.head else ("--root", "--no-commit-id")
        listing = git(self.root, "diff-tree", "-r", "-z", *start, "HEAD", "--")
        fields = os.fsdecode(listing).split("\0")
        found = {}
        for row, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, old, new, _ = row.removeprefix(":").split()
            found[path] = _blob(old_mode, old), _blob(new_mode, new)
        return found

    def stage(self, blobs: Blobs, environment: dict[str, str] | None = None) -> None:
        absent = Blob("0" * len(self.head or self.current_head()), "0")
        entries = ((path, blob or absent) for path, blob in blobs.items())
        rows = (f"{blob.mode} {blob.id}\t{path}\0" for path, blob in entries)
        stdin = os.fsencode("".join(rows))
        git(self.root, "update-index", "-z", "--index-info", stdin=stdin, environment=environment)

    def refresh_index(self) -> None:
        """Or git's plumbing would take each file that was staged by its blob for changed."""
        git(self.root, "update-index", "-q", "--refresh", allow=(0, 1, 128))

    def _id_of(self, path: str, content: bytes, *flags: str) -> str:
        arguments = ("hash-object", *flags, "--stdin", f"--path={path}")
        return git(self.root, *arguments, stdin=content).decode().strip()

    def _encoded(self, message: str) -> bytes:
        """Git labels a message with this encoding, and does not convert it."""
        encoding = git_text(self.root, "config", "i18n.commitEncoding") or "utf-8"
        try:
            return message.encode(encoding, errors="replace")
        except LookupError:
            raise GitError(
                f"The commit's message cannot be written in {encoding}.", "Commit with git."
            ) from None

    def _filtered(self, paths: Collection[str]) -> set[str]:
        """Those whose attributes ask for more than line endings."""
        if not paths:
            return set()
        asked = os.fsencode("".join(f"{path}\0" for path in paths))
        answers = git(self.root, "check-attr", "-z", "--stdin", *_FILTERS, stdin=asked)
        fields = os.fsdecode(answers).split("\0")
        return {p for p, v in zip(fields[::3], fields[2::3], strict=False) if v != "unspecified"}

    def _rows(self, *arguments: str) -> list[tuple[list[str], str]]:
        rows = os.fsdecode(git(self.root, *arguments)).split("\0")[:-1]
        return [(facts.split(), path) for facts, _, path in (row.partition("\t") for row in rows)]


def ignored_in(folder: Path, paths: Collection[str]) -> set[str]:
    found = git(
        folder,
        *("check-ignore", "-z", "--stdin"),
        stdin=b"".join(os.fsencode(f"./{path}\0") for path in paths),
        allow=(0, 1),
        environment={"GIT_LITERAL_PATHSPECS": "0"},  # it refuses them; `./` does the same
    )
    return {path.removeprefix("./") for path in os.fsdecode(found).split("\0") if path}


def _blob(mode: str, id_: str) -> Blob | None:
    return Blob(id_, mode) if int(mode) else None


def _tops(paths: Collection[str]) -> set[str]:
    """Few enough for a command line, and between them they hold every path."""
    return {"/".join(path.split("/")[:2]) for path in paths} if len(paths) < 200 else {"."}
