"""Which of the journal's steps HEAD lacks, and what each file is with only those steps made."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.git.checkout import Checkout
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.review.commit.lines import EntangledError, added, replayed, survives
from notedesk.core.store.committed import Anchor
from notedesk.core.store.journal import JournalEntry, Step
from notedesk.core.store.undo import net_of_undos
from notedesk.core.store.versions import VersionStore


class Reason(Enum):
    """Why a file that Notedesk changed stays out of the commit."""

    IGNORED = "git ignores it"
    UNTRACKED = "someone else wrote it, and git does not have it yet"
    ENTANGLED = "someone else changed the same lines"
    OVERTAKEN = "someone has since changed what Notedesk wrote"
    CARRIES = "it took over lines that someone else wrote and did not commit"
    EDITED_SINCE = "it has changed again since you accepted it"
    STAGED = "another change to the same lines is staged"
    NOT_KEPT = "an earlier version of it is no longer kept"
    COMPANION = "it goes with a note that stays out"
    UNREADABLE = "it is no longer a file that can be read"


class Write(NamedTuple):
    entry: JournalEntry
    step: Step


@dataclass
class FileHistory:
    checkout: Checkout
    path: str
    committed: bytes | None
    current: bytes | None
    writes: list[Write]
    anchor: Anchor | None

    @cached_property
    def _anchored(self) -> list[Write] | None:
        """The steps since the file last had the text that it has in HEAD, if it ever did."""
        head = digest_or_none(self.committed)
        for index, (entry, step) in reversed(list(enumerate(self.writes))):
            is_anchor = self.anchor and self.anchor[:2] == (head, entry.id)
            if step.after == head:
                return self.writes[index + bool(is_anchor or self._is_behind_head(index)) :]
            if self.anchor and is_anchor:
                skipped = [w for w in self.writes[: index + 1] if w.entry.id in self.anchor.skipped]
                return [*skipped, *self.writes[index + 1 :]]
            if step.before == head and not (index and self.writes[index - 1].step.after == head):
                return self.writes[index:]
        return None

    def _is_behind_head(self, index: int) -> bool:
        """A step can also leave HEAD's text by taking away what git never had.

        A move then carries that elsewhere, and an undo brings it back. It is not ours to commit.
        """
        entry, step = self.writes[index]
        is_undone = any(write.entry.undoes == entry.id for write in self.writes[index + 1 :])
        if not (is_undone or (step.after is None and entry.renames)):
            return True
        moment = clock.parse_timestamp(entry.timestamp)
        made = moment.timestamp() if moment else 0
        is_a_revert = any(event.get("decision") == "reverted" for event in entry.events)
        return self._last_committed >= (made if is_a_revert else int(made))  # git counts seconds

    @cached_property
    def _last_committed(self) -> int:
        return self.checkout.last_committed(self.path) if self.writes else 0

    @cached_property
    def _recent(self) -> list[Write]:
        since = self._last_committed
        moments = ((w, clock.parse_timestamp(w.entry.timestamp)) for w in self.writes)
        return [write for write, moment in moments if moment and moment.timestamp() >= since]

    @cached_property
    def uncommitted(self) -> list[Write]:
        """Texts say more than clocks do, so those are asked first."""
        return (self._recent or self.writes) if self._anchored is None else self._anchored

    def forget_overtaken_steps(self) -> bool:
        """A step that no longer fits, and is older than the file's last commit, was dealt with."""
        recent = {write.entry.id for write in self._recent}
        steps = self.uncommitted
        self.uncommitted = [write for write in steps if write.entry.id in recent]
        return len(self.uncommitted) < len(steps)


@dataclass
class OwnChanges:
    texts: dict[str, bytes | None] = field(default_factory=dict)  # where they differ from HEAD
    left: dict[str, Reason] = field(default_factory=dict)
    entries: dict[str, set[str]] = field(default_factory=dict)  # the ids behind each text
    skipped: set[str] = field(default_factory=set)  # the ids of entries that wait as a whole


def own_changes(
    files: Mapping[str, FileHistory],
    order: Sequence[JournalEntry],
    versions: VersionStore,
    left: Mapping[str, Reason],
    whole: Collection[str],
) -> OwnChanges:
    """`left` stay out whatever their lines say, and `whole` go in as they now are."""
    staying = dict(left)
    while True:
        replay = _Replay(files, versions, staying, whole)
        failures = replay.run(order)
        if not failures:
            return replay.result
        # One file's old steps can make another fail, so nothing stays out until those are gone.
        if not [path for path in failures if files[path].forget_overtaken_steps()]:
            staying |= failures


class _Replay:
    """Makes the uncommitted steps again, on the texts of HEAD."""

    def __init__(
        self,
        files: Mapping[str, FileHistory],
        versions: VersionStore,
        staying: Mapping[str, Reason],
        whole: Collection[str],
    ) -> None:
        self._files, self._versions, self._staying, self._whole = files, versions, staying, whole
        self._texts = {path: file.committed for path, file in files.items()}
        self._failures: dict[str, Reason] = {}
        self._companions: set[str] = set()
        self.result = OwnChanges(left=dict(staying))

    def run(self, order: Sequence[JournalEntry]) -> dict[str, Reason]:
        steps: dict[str, dict[str, Step]] = {}
        for path, file in self._files.items():
            standing = {entry.id for entry in net_of_undos(w.entry for w in file.uncommitted)}
            for entry, step in file.uncommitted:
                if entry.id in standing:
                    steps.setdefault(entry.id, {})[path] = step
        for entry in order:
            if entry.id in steps:
                self._make(entry, steps[entry.id])
        for path, file in self._files.items():
            text = file.current if path in self._whole else self._texts[path]
            if path in self._staying or path in self._failures:
                continue
            if text == file.committed:
                if path in self._companions and file.current != file.committed:
                    self.result.left[path] = Reason.COMPANION
            elif survives(file.committed, text, file.current):
                self.result.texts[path] = text
            else:
                self._failures[path] = Reason.OVERTAKEN
        return self._failures

    def _make(self, entry: JournalEntry, steps: dict[str, Step]) -> None:
        """A note that comes, goes or moves does so with its links and its entry, or not at all."""
        staying = [step for path, step in steps.items() if path in self._staying]
        if any(step.before is None or step.after is None for step in staying):
            self._companions.update(steps)
            self.result.skipped.add(entry.id)
            return
        sides = {p: (self._kept(p, s.before), self._kept(p, s.after)) for p, s in steps.items()}
        foreign = {line for p in steps for line in added(self._texts[p], sides[p][0])}
        for path, (before, after) in sides.items():
            if path in self._whole:
                self._texts[path] = after
            elif path in self._staying or path in self._failures:
                continue
            elif foreign & added(before, after):
                self._failures[path] = Reason.CARRIES
            elif not self._changes(path, before, after):
                continue
            self.result.entries.setdefault(path, set()).add(entry.id)

    def _changes(self, path: str, before: bytes | None, after: bytes | None) -> bool:
        text = self._texts[path]
        try:
            self._texts[path] = replayed(before, after, text)
        except EntangledError:
            self._failures[path] = Reason.UNTRACKED if text is None else Reason.ENTANGLED
        return self._texts[path] != text

    def _kept(self, path: str, key: str | None) -> bytes | None:
        content = self._versions.get(key) if key else None
        if key and content is None:
            # A purge removes the text that held a secret, which is often the one in HEAD.
            if digest_or_none(self._texts[path]) == key:
                return self._texts[path]
            if path not in self._staying and path not in self._whole:
                self._failures[path] = Reason.NOT_KEPT
        return content
