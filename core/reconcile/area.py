"""What notes, guidance and skills have in common: each is a set of files with one hash."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from notedesk.core.hashing import digest
from notedesk.core.reconcile.clone import Blob, Clone, Commit
from notedesk.core.settings.host import Host
from notedesk.core.store.plan import Change

Files = dict[str, bytes]
WHOLE = ""  # the name of the only file, in a note or the guidance

# A base older than this many revisions of one path is not looked for.
_MAX_REVISIONS = 300


class Version(NamedTuple):
    hash: str
    files: Files
    executable: frozenset[str] = frozenset()


class Past(NamedTuple):
    commit: Commit
    version: Version | None  # None where the commit removed it


class Pair(NamedTuple):
    """The two sides of one path, by hash, as the Mind Maintainer sees them."""

    path: str
    local_hash: str | None
    shared_hash: str | None
    problem: str = ""  # why Notedesk will not write to it


def single(content: bytes) -> Version:
    return Version(digest(content), {WHOLE: content})


class Area(ABC):
    name: str
    target: str  # in the ledger

    def __init__(self, host: Host, clone: Clone) -> None:
        self.host = host
        self.clone = clone

    @abstractmethod
    def pairs(self) -> list[Pair]:
        """One for everything that shared has now."""

    @abstractmethod
    def local(self, path: str) -> Version | None:
        """As it is on disk at this moment."""

    @abstractmethod
    def changes(self, path: str, old: Version | None, new: Version | None) -> list[Change]:
        """What turns the local `old` into `new`."""

    def version_of(self, files: Files) -> Version:
        return single(files[WHOLE])

    def departed(self, known: Iterable[str]) -> list[Pair]:
        """One for everything that is here, and that shared once had."""
        return []

    def root(self, path: str) -> str:
        """Where the path lies in the shared repository."""
        return path

    def shared(self, path: str) -> Version | None:
        return self._from_blobs(
            path, {p: self.clone.files[p] for p in self._held(path, self.clone.files)}
        )

    def at(self, ref: str, path: str) -> Version | None:
        return self._from_blobs(path, self.clone.files_at(ref, self.root(path)))

    def preload(self, paths: Iterable[str]) -> None:
        touches = self.clone.touches
        held = (name for path in paths for name in self._held(path, touches))
        self.clone.preload(
            t.blob for name in held for t in touches[name][:_MAX_REVISIONS] if t.blob
        )

    def history(self, path: str) -> list[Past]:
        """Newest first."""
        touches = self.clone.touches
        steps = [(touch, name) for name in self._held(path, touches) for touch in touches[name]]
        blobs: dict[str, Blob] = {}
        states: dict[Commit, dict[str, Blob]] = {}
        for touch, name in sorted(steps, key=lambda step: -step[0].order):
            blobs = {k: v for k, v in blobs.items() if k != name}
            states[touch.commit] = blobs = blobs | ({name: touch.blob} if touch.blob else {})
        newest = list(reversed(states.items()))[:_MAX_REVISIONS]
        return [Past(commit, self._from_blobs(path, state)) for commit, state in newest]

    def _held(self, path: str, names: Iterable[str]) -> list[str]:
        """Which of the repository's files make up this path."""
        return [self.root(path)] if self.root(path) in names else []

    def _from_blobs(self, path: str, blobs: dict[str, Blob]) -> Version | None:
        blob = blobs.get(self.root(path))
        return single(self.clone.read(blob)) if blob and blob.is_regular else None
