"""A repository's history up to HEAD, read once and then only as it grows."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base.cache import Cache
from notedesk.core.base.git.repository import is_ancestor
from notedesk.core.base.git.run import git
from notedesk.core.base.hashing import short_id
from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard.secrets import mask_secrets

# A partial clone would fetch what it lacks, and checking is done offline.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_LITERAL_PATHSPECS": "0"}
_SPECIAL = lazy(r"[\\.\[()*+?{|^$]")  # in a POSIX extended regex
_IN_ONE = 200  # texts in one pattern


class CommitSummary(NamedTuple):
    id: str
    day: str
    subject: str


class FileRevision(NamedTuple):
    """What one commit did to one file. A blob's id is all zeros where there was no file."""

    commit: str
    time: int
    path: str
    before: str
    after: str


class Past:
    def __init__(self, top: Path, cache: Cache) -> None:
        self.top = top
        self._cache = cache
        asked = ("rev-parse", "--is-shallow-repository", "-q", "--verify", "HEAD")
        shallow, _, self.head = self.ask(*asked, allow=(0, 1)).strip().partition("\n")
        self.is_shallow = shallow == "true"
        self._touched: dict[str, set[str]] = {}

    def read(
        self, *arguments: str, lines: Iterable[str] = (), allow: tuple[int, ...] = (0,)
    ) -> bytes:
        stdin = os.fsencode("".join(f"{line}\n" for line in lines))
        return git(self.top, *arguments, stdin=stdin, allow=allow, environment=_OFFLINE)

    def ask(self, *arguments: str, lines: Iterable[str] = (), allow: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.read(*arguments, lines=lines, allow=allow))

    def log(self, *arguments: str, lines: Iterable[str] = ()) -> str:
        return self.ask("log", "--no-renames", *arguments, lines=lines)

    @cached_property
    def files(self) -> frozenset[str]:
        """At HEAD."""
        return frozenset(self.ask("ls-tree", "-r", "-z", "--name-only", self.head).split("\0")[:-1])

    def touched(self, commits: str) -> set[str]:
        """Every path that one of them added, changed or removed."""
        if commits not in self._touched:
            log = self.log("--format=", "--name-only", "-z", commits, "--")
            self._touched[commits] = set(log.split("\0"))
        return self._touched[commits]

    def versions(self, commits: str, pathspecs: Iterable[str]) -> list[FileRevision]:
        """Newest first."""
        form = ("--format=%x01%H %ct", "--raw", "--no-abbrev", "-z", "--full-history")
        found = []
        for entry in self.log(*form, commits, "--", *pathspecs).split("\x01")[1:]:
            header, *fields = entry.split("\0")
            commit, time = header.split()
            for change, path in zip(fields[::2], fields[1::2], strict=False):
                found.append(FileRevision(commit, int(time), path, *change.split()[2:4]))
        return found

    def grep(self, texts: Iterable[str], commit: str, pathspecs: list[str], *options: str) -> bytes:
        """The lines that hold any of the texts."""
        # Git reads the rest of a file again for each pattern, at each hit. So they are made few.
        escaped = sorted(_SPECIAL.sub(r"\\\g<0>", text) for text in texts)
        patterns = ("|".join(escaped[at : at + _IN_ONE]) for at in range(0, len(escaped), _IN_ONE))
        search = ("grep", "-I", "-h", *options, "-E", "-f", "-", commit, "--", *pathspecs)
        return self.read(*search, lines=patterns, allow=(0, 1))

    def commits(self, ids: Collection[str]) -> dict[str, CommitSummary]:
        def describe(missing: list[str]) -> dict[str, list[str]]:
            log = self.log("--no-walk", "--stdin", "-z", "--format=%H %cs %s", lines=missing)
            rows = (entry.split(" ", 2) for entry in log.split("\0") if entry)
            return {id_: [day, mask_secrets(subject)] for id_, day, subject in rows}

        known = self.remembered("commits", ids, describe)
        return {id_: CommitSummary(id_, *known[id_]) for id_ in ids}

    def accumulated(self, name: str, read: Callable[[str], Mapping[str, Any]]) -> dict[str, Any]:
        """What `read` finds in all commits. It is given the range that it has not yet seen."""
        values, state = self._load(name)
        head, _, depth = state.partition(" ")
        if state != f"{self.head} {self._depth}":
            if head and depth == self._depth and is_ancestor(self.top, head, self.head):
                values = {**values, **read(f"{head}..{self.head}")}
            else:
                values = dict(read(self.head))
            self._store(name, values, f"{self.head} {self._depth}")
        return values

    def remembered(
        self,
        name: str,
        keys: Iterable[str],
        compute: Callable[[list[str]], Mapping[str, Any]],
        *,
        until_head_moves: bool = False,
    ) -> dict[str, Any]:
        """Keys that are not cached are computed together. One left out is asked again next time."""
        values, state = self._load(name)
        wanted = f"{self.head * until_head_moves} {self._depth}"
        values = values if state == wanted else {}
        if missing := sorted(set(keys) - values.keys()):
            values = {**values, **(fresh := compute(missing))}
            if fresh:
                self._store(name, values, wanted)
        return values

    @cached_property
    def _depth(self) -> str:
        """Changes when a shallow clone is deepened, which leaves HEAD where it was."""
        return (
            short_id(self.ask("rev-list", "--max-parents=0", self.head)) if self.is_shallow else ""
        )

    def _load(self, name: str) -> tuple[dict[str, Any], str]:
        known = self._cache.get(f"{name}-{short_id(str(self.top))}")
        return (known["values"], known["state"]) if known else ({}, "")

    def _store(self, name: str, values: dict[str, Any], state: str) -> None:
        self._cache.put(f"{name}-{short_id(str(self.top))}", {"state": state, "values": values})
