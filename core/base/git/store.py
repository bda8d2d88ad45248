"""A bare repository of our own, through which files go to a remote's branches and come back."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.git.objects import Blob, cat_blobs, parse_tree, write_blobs
from notedesk.core.base.git.run import GitError, MissingGitError, git
from notedesk.core.base.git.transfer import NOBODY, init_for, remote_branches

_HEADS = "refs/heads/"
# Git may be set to find no bare repository, and from a damaged one it goes on to that around it.
_HERE = "--git-dir=."


class OfflineError(GitError):
    """The remote did not answer, or would not let us in."""


class StoredCommit(NamedTuple):
    id: str
    tree: str
    parents: str
    time: int
    message: str
    changed: dict[str, str | None]  # each file's new blob; None where it was deleted


class Store:
    """All that it holds came from the remote or went there, so it can be made afresh."""

    def __init__(self, folder: Path, url: str, timeout: float) -> None:
        self.folder = folder
        self._url = url
        self._timeout = timeout

    def remote_tips(self) -> dict[str, str]:
        """Each branch's commit, as the remote has it now."""
        try:
            refs = remote_branches(self._url, self._timeout)
        except MissingGitError:
            raise
        except GitError as error:
            raise OfflineError(error.message, "Check the URL, the network and your keys.") from None
        return {ref.removeprefix(_HEADS): id_ for ref, id_ in refs.items() if ref != "HEAD"}

    def fetch(self, branches: Iterable[str]) -> dict[str, str]:
        """Their commits, which may be newer than `remote_tips` gave. With none, it is only made."""
        wanted = list(branches)
        try:
            return self._fetch(wanted)
        except GitError:
            self.remote_tips()  # the remote answers, so the fault may be a damaged store
            self.discard()
            return self._fetch(wanted)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def files(self, commit: str) -> dict[str, str]:
        """The blob of each regular file."""
        listing = parse_tree(self._git("ls-tree", "-rz", commit))
        return {path: blob.id for path, blob in listing.items() if blob.is_regular}

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Less those that it lacks."""
        asked = "\n".join(blobs).encode()
        return cat_blobs(self._git("cat-file", "--batch", stdin=asked)) if asked else {}

    def has_in_history(self, commit: str, tip: str) -> bool:
        found = self._git("merge-base", commit, tip, allow=(0, 1, 128))
        return found.decode().strip() == commit

    def log(self, tip: str, most: int = -1) -> list[StoredCommit]:
        """Newest first."""
        options = ("--first-parent", "-m", "--raw", "--no-abbrev", "--no-renames", "-z")
        form = ("--no-notes", "--format=%H%n%T%n%P%n%ct%n%B")
        return _commits(self._git("log", *options, *form, f"--max-count={most}", tip, "--"))

    def put(self, content: bytes) -> str:
        """Its blob."""
        return write_blobs(self.folder, [content], _HERE)[0]

    def write_tree(self, parent: str | None, changes: Mapping[str, bytes | None]) -> str:
        """The parent's files with these changes, in which None deletes."""
        contents = {path: content for path, content in changes.items() if content is not None}
        ids = write_blobs(self.folder, list(contents.values()), _HERE)
        blobs = dict(zip(contents, ids, strict=True))
        file = self.folder / f"index-{os.urandom(4).hex()}"
        index = {"GIT_INDEX_FILE": str(file)}
        try:
            self._git("read-tree", parent or "--empty", environment=index)
            rows = (
                f"100644 {blobs[path]}\t{path}\0" if path in blobs else f"0 {parent}\t{path}\0"
                for path in sorted(changes, key=blobs.__contains__)  # a folder may follow a file
                if parent or path in blobs
            )
            listing = os.fsencode("".join(rows))
            self._git("update-index", "-z", "--index-info", stdin=listing, environment=index)
            return self._git("write-tree", environment=index).decode().strip()
        finally:
            file.unlink(missing_ok=True)

    def commit(self, tree: str, parent: str | None, message: str, time: int = 0) -> str:
        """It says nothing of who made it, or in which time zone."""
        when = f"@{time or int(clock.now().timestamp())} +0000"
        made = NOBODY | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        arguments = ("commit-tree", "--no-gpg-sign", *(("-p", parent) if parent else ()), tree)
        return self._git(*arguments, stdin=message.encode(), environment=made).decode().strip()

    def push(self, commit: str | None, branch: str, *, replacing: bool = False) -> None:
        """None deletes the branch. Unless `replacing`, the commit must descend from its tip."""
        refspec = f"{'+' if replacing else ''}{commit or ''}:{_HEADS}{branch}"
        self._git("push", "-q", "--no-verify", "--", self._url, refspec, timeout=self._timeout)

    def push_over(self, commit: str, branch: str, seen: str) -> None:
        """Replaces the branch, unless it has moved on from `seen`."""
        ref = f"{_HEADS}{branch}"
        push = ("push", "-q", "--no-verify", f"--force-with-lease={ref}:{seen}")
        self._git(*push, "--", self._url, f"{commit}:{ref}", timeout=self._timeout)

    def _fetch(self, branches: list[str]) -> dict[str, str]:
        if not self.folder.exists():
            init_for(self._url, self.folder, self._timeout, bare=True)
        self._git("rev-parse", "--git-dir")
        if not branches:
            return {}
        refs = [f"{_HEADS}{branch}" for branch in branches]
        wanted = "".join(f"+{ref}:{ref}\n" for ref in refs).encode()
        # A clean-up in the background could outlive the store.
        fetch = ("-c", "gc.autoDetach=false", "fetch", "-q", "--no-tags", "--stdin")
        self._git(*fetch, "--", self._url, stdin=wanted, timeout=self._timeout)
        return dict(zip(branches, self._git("rev-parse", *refs).decode().split(), strict=True))

    def _git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        timeout: float = 120,
        allow: tuple[int, ...] = (0,),
        environment: dict[str, str] | None = None,
    ) -> bytes:
        return git(
            self.folder,
            _HERE,
            *arguments,
            stdin=stdin,
            timeout=timeout,
            allow=allow,
            environment=environment,
        )


def _commits(log: bytes) -> list[StoredCommit]:
    commits: list[StoredCommit] = []
    fields = iter(os.fsdecode(log).split("\0"))
    for field in fields:
        if field.lstrip("\n").startswith(":"):
            _, mode, _, blob, _ = field.split()
            commits[-1].changed[next(fields)] = blob if Blob(blob, mode).is_regular else None
        elif field.strip():
            id_, tree, parents, time, message = field.split("\n", 4)
            commits.append(StoredCommit(id_, tree, parents, int(time), message, {}))
    return commits
