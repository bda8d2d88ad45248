"""What a commit would hold, and what it would leave. Finding that out changes nothing."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.checkout import Checkout
from notedesk.core.base.git.objects import EXECUTABLE, PLAIN, Blob
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import read_file
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.marks import read_mark
from notedesk.core.review.commit.lines import EntangledError, replayed, survives
from notedesk.core.review.commit.message import drafted
from notedesk.core.review.commit.own_changes import FileHistory, Reason, Write, own_changes
from notedesk.core.store.committed import Committed, Reviewed, is_ours
from notedesk.core.store.events import read_event
from notedesk.core.store.journal import JournalEntry, entries
from notedesk.core.store.ledger import parse_line
from notedesk.core.store.pending import FOLDER as UNAPPROVED
from notedesk.core.store.plan import Actor, Change, actor_of
from notedesk.core.store.undo import net_of_undos
from notedesk.core.store.versions import VersionStore

T = TypeVar("T")


class PendingFile(NamedTuple):
    host: Host  # of its tree
    path: str  # in the repository
    change: Change  # from HEAD
    mode: str
    current: bytes | None  # in the folder
    last_entry: str = ""  # the id of the newest plan that wrote it

    @property
    def is_partial(self) -> bool:
        """Whether the file also has someone else's lines, which stay uncommitted."""
        return self.change.after != self.current


class LeftFile(NamedTuple):
    path: str
    change: Change  # from HEAD, with everyone's lines
    reason: Reason


@dataclass(frozen=True)
class Pending:
    host: Host
    checkout: Checkout
    files: list[PendingFile]
    left: list[LeftFile]
    accepted: list[PendingFile]  # a person has read these texts, which someone else wrote
    entries: list[JournalEntry]  # whose changes go in
    accepted_names: list[str]  # of the accepted texts that go in
    obstacle: NotedeskError | None
    skipped: list[str]  # the ids of plans that wait as a whole, for one file's sake

    @property
    def message(self) -> str:
        return drafted(self.entries, self.accepted_names)


def obstacle_to(host: Host, checkout: Checkout) -> NotedeskError | None:
    """Why no commit can be made."""
    if host.layout.learns_from_uncommitted and checkout.root == host.tree.resolve():
        return NotedeskError(
            "The agent learns of your edits here from what is uncommitted, "
            "so a commit would hide them from it.",
            "They are already saved. Leave this repository to the agent.",
        )
    return checkout.obstacle()


def pending_commit(host: Host, checkout: Checkout, *, with_accepted: bool = False) -> Pending:
    """An agent gets only what agents wrote through Notedesk: a person's pass is theirs to end."""
    is_person = actor_of(host.environment) is Actor.PERSON
    replaced = mark.replaced if (mark := read_mark(host.state)) else ""
    journal = [
        entry
        for entry in entries(host)
        if is_ours(entry) and entry.timestamp >= replaced and (is_person or entry.by is Actor.AGENT)
    ]
    texts = Reviewed(host).by_file().items() if is_person else ()
    reviewed = _by_path(host, checkout, {f: t.hash for f, t in texts if t.timestamp >= replaced})
    ledger = _path_of(host, checkout, host.ledger.resolve()) if is_person else None
    folder = _Folder(host, checkout, journal, also={*reviewed, *filter(None, [ledger])})
    accepted = [
        path
        for path, hash_ in reviewed.items()
        if folder.is_committable(path) and digest_or_none(folder.files[path].current) == hash_
    ]
    # Every line of the ledger is a decision, and none is written as a step.
    ledgers = [ledger] if ledger and folder.is_committable(ledger) and host.ledger.exists() else []
    whole = {*ledgers, *(accepted if with_accepted else ())}
    left = dict(folder.unusable)
    while True:
        own = own_changes(folder.files, journal, VersionStore(host), left, whole)
        clashing = [path for path, text in own.texts.items() if folder.clashes(path, text)]
        if not clashing:
            break
        left |= dict.fromkeys(clashing, Reason.STAGED)
    files = [folder.pending(p, text) for p, text in sorted(own.texts.items()) if not _waits(p)]
    if with_accepted:
        names = [folder.name(path) for path in sorted(accepted) if path in own.texts]
        overtaken = [
            path
            for path in reviewed.keys() - {*accepted, *own.texts, *own.left}
            if folder.is_committable(path)
            and reviewed[path] != digest_or_none(folder.files[path].committed)
        ]
    else:
        names, overtaken = [], []
        accepted = [p for p in accepted if own.texts.get(p, ...) != folder.files[p].current]
    ids = {id_ for file in files for id_ in own.entries.get(file.path, ())}
    if ledger in own.texts:
        ids |= _new_decisions(journal, folder.files[ledger])
    staying = {
        path: reason
        for path, reason in own.left.items()
        if folder.differs(path) and folder.files[path].uncommitted
    } | dict.fromkeys(overtaken, Reason.EDITED_SINCE)
    return Pending(
        host,
        checkout,
        files,
        [
            LeftFile(path, folder.pending(path, folder.files[path].current).change, reason)
            for path, reason in sorted(staying.items())
            if not _waits(path)
        ],
        [folder.pending(path, folder.files[path].current) for path in sorted(accepted)],
        [entry for entry in journal if entry.id in ids],
        names,
        obstacle_to(host, checkout),
        sorted(own.skipped),
    )


def restaged(head: bytes | None, committed: bytes | None, staged: bytes | None) -> bytes | None:
    """What the index must hold after a commit, so that a staged change is still just that."""
    return staged if survives(head, committed, staged) else replayed(head, committed, staged)


class _Folder:
    """The files that concern us, as HEAD, the index and the disk have them."""

    def __init__(
        self, host: Host, checkout: Checkout, journal: Sequence[JournalEntry], also: Collection[str]
    ) -> None:
        self._host, self._tree, self._checkout = host, host.tree.resolve(), checkout
        by_file: dict[Path, list[Write]] = {}
        for entry in journal:
            for step in (step for step in entry.steps if not step.relinks):  # back to git's own
                by_file.setdefault(Path(step.file), []).append(Write(entry, step))
        writes: dict[str, list[Write]] = {path: [] for path in also}
        writes |= _by_path(host, checkout, by_file)
        self._committed, self._staged = checkout.committed(writes), checkout.staged(writes)
        self.unusable: dict[str, Reason] = {}
        self.files: dict[str, FileHistory] = {}
        anchors = Committed(host).rows()
        plain = checkout.unfiltered(self._committed)
        for path, own in writes.items():
            current, head = self._read(path), plain.get(path)
            # Only then can git's filters matter, and each use of them starts a process.
            if head is None or current is None or (b"\r\n" in current and head != current):
                last = own[-1].step.before if own and current is None else None
                like = VersionStore(host).get(last) if last else current
                head = checkout.content(path, self._committed.get(path), like)
            if head is not None and head == current:  # our part is committed, or was taken back
                own = []
            self.files[path] = FileHistory(checkout, path, head, current, own, anchors.get(path))
        new = [p for p in writes if self.is_committable(p) and p not in self._committed]
        self.unusable |= dict.fromkeys(checkout.ignored(new) if new else (), Reason.IGNORED)

    def differs(self, path: str) -> bool:
        return self.files[path].committed != self.files[path].current

    def is_committable(self, path: str) -> bool:
        return self.differs(path) and path not in self.unusable

    def clashes(self, path: str, text: bytes | None) -> bool:
        file, staged = self.files[path], self._staged.get(path)
        if staged == self._committed.get(path) or (staged and staged.holds(b"")):  # `add -N`
            return False
        content = self._checkout.content(path, staged, like=file.current)
        try:
            restaged(file.committed, text, content)
        except EntangledError:
            return True
        return text is None and content is not None

    def name(self, path: str) -> str:
        return os.path.relpath(self._checkout.root / path, self._tree)

    def pending(self, path: str, text: bytes | None) -> PendingFile:
        file, history = self._checkout.root / path, self.files[path]
        change = Change(file, self.name(path), history.committed, text)
        last = history.writes[-1].entry.id if history.writes else ""
        return PendingFile(self._host, path, change, self._mode(path), history.current, last)

    def _mode(self, path: str) -> str:
        """HEAD's, unless the file is new or we changed it."""
        blob: Blob | None = self._committed.get(path)
        steps = (write.step for write in self.files[path].uncommitted)
        if blob and all(step.mode == step.mode_after for step in steps):
            return blob.mode
        return EXECUTABLE if os.access(self._checkout.root / path, os.X_OK) else PLAIN

    def _read(self, path: str) -> bytes | None:
        file, blob = self._checkout.root / path, self._committed.get(path)
        try:
            if file.resolve() == file and (blob is None or blob.mode in (PLAIN, EXECUTABLE)):
                return read_file(file)
        except (NotedeskError, RuntimeError):  # RuntimeError is a loop of symlinks
            pass
        self.unusable[path] = Reason.UNREADABLE
        return None


def _path_of(host: Host, checkout: Checkout, file: Path) -> str | None:
    """Our own state is never committed, though a repository of dotfiles may enclose it."""
    is_own = any(file.is_relative_to(folder) for folder in (host.state, host.runs))
    return None if is_own else checkout.path_of(file)


def _by_path(host: Host, checkout: Checkout, values: dict[Path, T]) -> dict[str, T]:
    return {path: v for file, v in values.items() if (path := _path_of(host, checkout, file))}


def _waits(path: str) -> bool:
    """An agent's note that nobody has approved yet."""
    return UNAPPROVED in Path(path).parts


def _new_decisions(journal: Sequence[JournalEntry], ledger: FileHistory) -> set[str]:
    new = set((ledger.current or b"").splitlines()) - set((ledger.committed or b"").splitlines())
    events = (read_event(fields, 0) for line in new for fields in parse_line(line)[0])
    plans = {str(event.own.get("plan")) for event in events}
    return {entry.id for entry in net_of_undos(entry for entry in journal if entry.id in plans)}
