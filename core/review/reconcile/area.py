"""What notes, guidance and skills have in common: each is a set of files with one hash."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.objects import Blob
from notedesk.core.base.hashing import digest
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.clone import Clone, Commit
from notedesk.core.store.events import Event
from notedesk.core.store.obstacles import first_obstacle
from notedesk.core.store.plan import Change
from notedesk.core.text.merge.files import WHOLE, Files

# A base older than this many revisions of one path is not looked for.
_MAX_REVISIONS = 300


class AreaVersion(NamedTuple):
    hash: str
    files: Files
    executable: frozenset[str] = frozenset()


class SharedRevision(NamedTuple):
    commit: Commit
    version: AreaVersion | None  # None where the commit removed it


class Pair(NamedTuple):
    """The two sides of one path, by hash, as the Mind Maintainer sees them."""

    path: str
    local_hash: str | None
    shared_hash: str | None
    problem: str = ""  # why Notedesk will not write to it
    moved_to: str | None = None  # where shared renamed it to
    names: tuple[str, ...] = ()  # every path that the note has had in shared, newest first
    modes_differ: bool = False

    @property
    def all_names(self) -> tuple[str, ...]:
        return self.names or (self.path,)

    @property
    def differs(self) -> bool:
        return self.local_hash != self.shared_hash or self.modes_differ or bool(self.moved_to)


class Seen(NamedTuple):
    """Shared's version of a path, as this host last met it."""

    hash: str
    ref: str | None


class Home(NamedTuple):
    """Where a note of shared was in the tree, when the ledger had so many lines."""

    path: str
    line: int


class Known(NamedTuple):
    """What this host remembers of an area's paths."""

    settled: dict[str, Seen]  # each path that it has had or declined
    renames: dict[str, str]  # old path to new, where a decision has already taken note
    decisions: dict[str, list[Event]]  # those that stand, less the holds
    moves: list[Event]  # made here by a note action, oldest first
    homes: dict[str, Home]  # of those that were last seen under a name of our own


def single(content: bytes) -> AreaVersion:
    return AreaVersion(digest(content), {WHOLE: content})


class Area(ABC):
    name: str  # in JSON, ids and stored keys
    target: str  # in the ledger
    merge_policy: str  # in the ledger
    proposal_target: str
    label_suffix = ""
    in_tree = False  # its paths are those of the notes tree
    is_folder = False  # a version is several files, with their modes
    follows_ledger = False  # otherwise the Mind Maintainer lists a difference whatever was decided
    merges_unattended = False
    may_bypass_git = False  # shared's version need not come from the clone
    hash_proves_presence = True  # a local hash in the ledger means that this host had it

    def __init__(self, host: Host, clone: Clone) -> None:
        self.host = host
        self.clone = clone

    @abstractmethod
    def pairs(self) -> list[Pair]:
        """One for everything that shared has now, exactly as the Mind Maintainer compares them."""

    def own_pairs(self, known: Known) -> list[Pair]:
        """As we compare them, and with what is here and that shared no longer has."""
        return self.pairs()

    @abstractmethod
    def local(self, path: str) -> AreaVersion | None:
        """As it is on disk at this moment."""

    @abstractmethod
    def changes(self, path: str, old: AreaVersion | None, new: AreaVersion | None) -> list[Change]:
        """What turns the local `old` into `new`."""

    def version_of(self, files: Files) -> AreaVersion:
        return single(files[WHOLE])

    def obstacle(self, path: str, old: AreaVersion | None, new: AreaVersion | None) -> str:
        """What would stop `new` from being written."""
        try:
            return str(first_obstacle(self.changes(path, old, new)) or "")
        except NotedeskError as error:
            return str(error)

    def emptied_folders(self, changes: Iterable[Change]) -> set[Path]:
        """Those to remove if the changes leave them empty."""
        return set()

    def is_values_file(self, path: str) -> bool:
        return False

    def is_host_owned(self, path: str) -> bool:
        """Whether it describes this machine, so that shared's version is not wanted."""
        return False

    def owns_target(self, target: str) -> bool:
        """Whether a ledger event is about this area. A skill and a note may share a name."""
        return target == self.target

    def target_for(self, local_hash: str | None) -> str:
        return self.target

    def ref_of_run(self, notes_ref: str, skills_ref: str | None) -> str | None:
        """Of the commits that a run of the Mind Maintainer names, the one that it compared with."""
        return notes_ref

    def surrounding_file(self) -> bytes | None:
        """Shared's whole file, where a version is only a part of one."""
        return None

    def as_surveyed(self, path: str) -> AreaVersion | None:
        """As `local`, for a survey, which asks about many paths at one moment."""
        return self.local(path)

    def twin_of(self, path: str) -> str | None:
        """Another path of shared that is, or may be, the same file here."""
        return None

    def root(self, path: str) -> str:
        """Where the path lies in the shared repository."""
        return path

    def part_at(self, shared_file: str) -> tuple[str, str] | None:
        """The path that a file of the shared repository belongs to, and its name in a version."""
        return shared_file, WHOLE

    def local_name(self, path: str) -> str:
        """As this host spells it, or where this host has moved it."""
        return path

    def shared(self, path: str) -> AreaVersion | None:
        return self._from_blobs(
            path, {p: self.clone.files[p] for p in self._held(path, self.clone.files)}
        )

    def at(self, ref: str, path: str) -> AreaVersion | None:
        files = self.clone.files_at(ref)
        return self._from_blobs(path, {name: files[name] for name in self._held(path, files)})

    def preload(self, paths: Iterable[str]) -> None:
        touches = self.clone.touches
        held = (name for path in paths for name in self._held(path, touches))
        self.clone.preload(
            t.blob for name in held for t in touches[name][:_MAX_REVISIONS] if t.blob
        )

    def history(self, names: Iterable[str]) -> list[SharedRevision]:
        """Newest first, through every name that the path has had."""
        steps = [step for name in names for step in self._history(name)]
        return [step for index, step in enumerate(steps) if step.version or not index]

    def _history(self, path: str) -> list[SharedRevision]:
        touches = self.clone.touches
        steps = [(touch, name) for name in self._held(path, touches) for touch in touches[name]]
        blobs: dict[str, Blob] = {}
        states: dict[Commit, dict[str, Blob]] = {}
        for touch, name in sorted(steps, key=lambda step: -step[0].order):
            blobs = {k: v for k, v in blobs.items() if k != name}
            states[touch.commit] = blobs = blobs | ({name: touch.blob} if touch.blob else {})
        newest = list(reversed(states.items()))[:_MAX_REVISIONS]
        return [SharedRevision(commit, self._from_blobs(path, state)) for commit, state in newest]

    def _held(self, path: str, names: Iterable[str]) -> list[str]:
        """Which of the repository's files make up this path."""
        return [self.root(path)] if self.root(path) in names else []

    def _from_blobs(self, path: str, blobs: dict[str, Blob]) -> AreaVersion | None:
        blob = blobs.get(self.root(path))
        return single(self.clone.read(blob)) if blob and blob.is_regular else None
