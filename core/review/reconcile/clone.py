"""Reads a clone of a shared repository, by commit id and never from its checkout."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from notedesk.core.base.cache import Cache
from notedesk.core.base.errors import DamagedError
from notedesk.core.base.git.objects import Blob, cat_blobs, parse_tree
from notedesk.core.base.git.repository import config_value
from notedesk.core.base.git.run import GitError, MissingGitError, git
from notedesk.core.base.hashing import digest
from notedesk.core.base.records import read_rebuildable
from notedesk.core.text.guard.secrets import mask_secrets

_TIPS = ("refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master")
_CHECKED = "notedesk-checked"


class _Checked(TypedDict):
    asked: float
    branches: list[str]


class Commit(NamedTuple):
    id: str
    time: int
    subject: str
    author: str

    @property
    def when(self) -> datetime:
        return datetime.fromtimestamp(self.time, UTC)


class Touch(NamedTuple):
    """What one commit did to one path."""

    order: int  # 0 is the newest commit
    commit: Commit
    blob: Blob | None
    moved_to: str | None = None


class Check(NamedTuple):
    """The branches that the remote had when it was asked."""

    asked: datetime
    branches: list[str]


class Clone:
    def __init__(self, folder: Path, cache: Cache) -> None:
        self.folder = folder
        self._cache = cache
        self._contents: dict[str, bytes] = {}
        self._trees: dict[str, dict[str, Blob]] = {}

    @property
    def exists(self) -> bool:
        return (self.folder / ".git").exists()

    def _git(self, *arguments: str, stdin: bytes = b"", allow: tuple[int, ...] = (0,)) -> bytes:
        """Named outright: in a damaged clone, git would go on to the repository around it."""
        try:
            places = ("--git-dir=.git", "--work-tree=.")
            return git(self.folder, *places, *arguments, stdin=stdin, allow=allow)
        except MissingGitError:
            raise
        except GitError as error:
            raise self._damage(error.message) from None

    def is_whole(self) -> bool:
        try:
            self._git("rev-list", "--verify-objects", "--quiet", "--all")
        except DamagedError:
            return False
        return True

    def check_out_head(self) -> None:
        """We never read the checkout, but the Mind Maintainer does."""
        if self.head:
            self._git("checkout", "-q", "--force", "--detach", self.head)

    def mark_checked(self, check: Check) -> None:
        """The remote was asked just now, even if there was nothing to fetch."""
        record = {"asked": check.asked.timestamp(), "branches": check.branches}
        (self.folder / ".git" / _CHECKED).write_text(json.dumps(record))

    @property
    def last_check(self) -> Check | None:
        with suppress(OSError, ValueError, OverflowError):
            if record := read_rebuildable(self.folder / ".git" / _CHECKED, _Checked):
                return Check(datetime.fromtimestamp(record["asked"], UTC), record["branches"])
        return None

    def _damage(self, cause: str) -> DamagedError:
        return DamagedError(
            f"The clone {self.folder} is damaged: {cause}",
            "The next fetch makes it afresh: `notedesk status --fetch`.",
        )

    @cached_property
    def is_shallow(self) -> bool:
        return (self.folder / ".git/shallow").exists()

    @cached_property
    def head(self) -> str | None:
        """The remote's default branch as last fetched, found as the Mind Maintainer finds it."""
        if not self.exists:
            return None
        asked = "\n".join((*_TIPS, "HEAD")).encode()
        answers = self._git("cat-file", "--batch-check", stdin=asked).decode().split("\n")
        return next((line.split()[0] for line in answers if " commit " in line), None)

    @property
    def ref(self) -> str | None:
        return self.head[:12] if self.head else None

    @property
    def origin(self) -> str:
        return config_value(self.folder / ".git", "remote.origin.url")

    @property
    def fetched(self) -> datetime | None:
        marks = [self.folder / ".git" / name for name in ("FETCH_HEAD", "HEAD", _CHECKED)]
        times = [mark.stat().st_mtime for mark in marks if mark.exists()]
        return datetime.fromtimestamp(max(times), UTC) if times else None

    @property
    def files(self) -> dict[str, Blob]:
        return self._listing[0]

    def hash_of(self, blob: Blob) -> str:
        return self._listing[1][blob.id]

    def files_at(self, ref: str) -> dict[str, Blob]:
        """Nothing, for a commit that the clone does not have."""
        if not (self.exists and re.fullmatch(r"[0-9a-f]{7,64}", ref)):
            return {}
        if ref not in self._trees:
            self._trees[ref] = parse_tree(self._git("ls-tree", "-rz", ref, allow=(0, 128)))
        return self._trees[ref]

    def read(self, blob: Blob) -> bytes:
        self.preload([blob])
        return self._contents[blob.id]

    def preload(self, blobs: Iterable[Blob]) -> None:
        """One process for many blobs."""
        if wanted := {b.id for b in blobs if b.is_regular and b.id not in self._contents}:
            self._contents |= self._cat(wanted)

    @cached_property
    def touches(self) -> dict[str, list[Touch]]:
        """Every path that the default branch ever had, with its changes, newest first."""
        if self.head is None:
            return {}
        shallow = self._git("rev-list", "--max-parents=0", self.head) if self.is_shallow else b""
        name, state = f"history-{self.folder.name}", f"{self.head} {digest(shallow)}"
        known = self._cache.get(name)
        if not known or known["state"] != state:
            options = ("--first-parent", "-m", "--raw", "--no-abbrev", "-M", "-z")
            form = "--format=%x00%x00%H %ct %aN%n%s"
            known = {"state": state, **_parse_log(self._git("log", *options, form, self.head))}
            self._cache.put(name, known)
        commits = [Commit(*row) for row in known["commits"]]
        touches = defaultdict(list)
        for path, order, id_, mode, moved_to in known["touches"]:
            entry = Blob(id_, mode)
            blob = entry if entry.is_regular else None
            touches[path].append(Touch(order, commits[order], blob, moved_to or None))
        return dict(touches)

    @cached_property
    def _listing(self) -> tuple[dict[str, Blob], dict[str, str]]:
        """The files at the head, and our own hash of each blob."""
        if self.head is None:
            return {}, {}
        name = f"files-{self.folder.name}"
        known = self._cache.get(name) or {"head": "", "hashes": {}}
        hashes: dict[str, str] = known["hashes"]
        if known["head"] == self.head:
            return {path: Blob(*row) for path, row in known["files"].items()}, hashes
        files = parse_tree(self._git("ls-tree", "-rz", self.head))
        ids = {blob.id for blob in files.values() if blob.is_regular}
        new = {id_: digest(content) for id_, content in self._cat(ids - hashes.keys()).items()}
        hashes = {id_: new.get(id_) or hashes[id_] for id_ in ids}
        rows = {path: list(blob) for path, blob in files.items()}
        self._cache.put(name, {"head": self.head, "files": rows, "hashes": hashes})
        return files, hashes

    def _cat(self, ids: set[str]) -> dict[str, bytes]:
        contents = cat_blobs(self._git("cat-file", "--batch", stdin="\n".join(ids).encode()))
        if missing := ids - contents.keys():
            raise self._damage(f"{min(missing)} is missing.")
        return contents


def _parse_log(log: bytes) -> dict[str, list[list[Any]]]:
    """As the cache holds it. A touch is: path, commit's position, blob id, mode, new path."""
    commits: list[list[Any]] = []
    touches: list[list[Any]] = []
    fields = iter(os.fsdecode(log).split("\0"))
    for field in fields:
        if field.lstrip("\n").startswith(":"):
            _, mode, _, id_, status = field.split()
            path, order = next(fields), len(commits) - 1
            if status.startswith("R"):
                old, path = path, next(fields)
                touches.append([old, order, "", "", path])
            touches.append([path, order, id_, mode, ""])
        elif field.strip():
            id_, time, rest = field.split(" ", 2)
            author, _, subject = rest.partition("\n")
            commits.append([id_, int(time), mask_secrets(subject), author])
    return {"commits": commits, "touches": touches}
