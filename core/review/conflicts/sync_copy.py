"""The copy that a sync tool left beside a note. Settling it removes the copy."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import count, split_lines
from notedesk.core.notes.copy_names import ConflictCopy
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.review.conflicts.conflict import Conflict, Opening
from notedesk.core.review.conflicts.working_file import State, WorkingFile
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.items import Answer, SideName, SideNames
from notedesk.core.store.plan import Change, Plan
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.edits import distance, only_adds
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.stamps import without_stamps
from notedesk.core.text.merge.style import normalise

_VERSIONS_COMPARED = 20


class SyncCopy(Conflict):
    subject = "copy"
    afterwards = ", and removes the copy"

    def __init__(
        self, host: Host, tree: Tree, copies: list[ConflictCopy], accepted: Accepted
    ) -> None:
        """The first of a note's copies. Each of the others is merged with what this one leaves."""
        self._host = host
        self._copy, *self._later = copies
        path, self._copy_file = self._copy.note, tree.file(self._copy.path)
        note, other = read_file(tree.file(path)), read_file(self._copy_file)
        if other is None:
            raise NotedeskError(f"{self._copy.path} is gone.", "Settle it by hand.")
        reviewed = [*(text for _, text in accepted.versions_of(path)), accepted.text_of(path)]
        sides = Difference(_usable_base(note, _fork(reviewed, note, other), other), note, other)
        working = WorkingFile(note, State.UNTOUCHED, sides)
        super().__init__(self._copy.path, path, tree.file(path), working)

    @property
    def names(self) -> SideNames:
        when = clock.parse_timestamp(self._copy.day)
        origin = self._copy.device and f"from {self._copy.device}", clock.day(when) if when else ""
        return SideNames(
            SideName("Note"),
            SideName("Last reviewed", "none known" if self.working.sides.base is None else ""),
            SideName("Copy", ", ".join(filter(None, origin))),
        )

    @property
    def situation(self) -> str:
        _, local, shared = self.working.sides
        tool, name = self._copy.tool, os.path.basename(self._copy.path)
        sentences = (
            f'It changed in two places, and {tool} kept one version as "{name}".',
            local is None and "The note itself is gone.",
            local == shared and "The two are now the same.",
            self._later and f"{count(len(self._later), 'more copy', 'more copies')} will follow.",
        )
        return " ".join(sentence for sentence in sentences if isinstance(sentence, str))

    @property
    def facts(self) -> dict[str, object]:
        return {"copy": self._copy.path}

    @property
    def is_trusted(self) -> bool:
        """The review may be later than the fork, and then what a side lacks was never deleted."""
        base, local, shared = self.working.sides
        return local == shared or (_only_adds(base, local) and _only_adds(base, shared))

    def write(self, content: bytes | None, title: str, answer: Answer) -> Plan:
        removal = Change(self._copy_file, self._copy.path, self.working.sides.other, None)
        done = f"Removed {self._copy.path}" if content is None else f"{title}, and removed the copy"
        plan = self.accepting(super().write(content, done, answer), self._host, self.path)
        return replace(plan, changes=(*plan.changes, removal))


def sync_copies(host: Host, tree: Tree) -> Iterator[Opening]:
    if not tree.copies:
        return
    by_note = defaultdict(list)
    for copy in sorted(tree.copies, key=lambda copy: copy.day):
        by_note[copy.note].append(copy)
    accepted = Accepted(host)
    for path, copies in sorted(by_note.items()):
        yield Opening(SyncCopy.subject, path, partial(SyncCopy, host, tree, copies, accepted))


def _fork(reviewed: list[bytes | None], note: bytes | None, copy: bytes) -> bytes | None:
    """The oldest of those that are nearest to both. In a later one, a side's own line would pass
    for one that the other side deleted."""
    sides = _lines(note or b""), _lines(copy)

    def from_both(text: bytes) -> int:
        return sum(distance(_lines(text), side) for side in sides)

    return reviewed[-1] and min(filter(None, reviewed[-_VERSIONS_COMPARED:]), key=from_both)


def _usable_base(note: bytes | None, reviewed: bytes | None, copy: bytes) -> bytes | None:
    """Both sides changed, or there would be no copy. So a reviewed text that equals one of them is
    later than the fork, and a merge from it would silently drop that side's own lines."""
    if reviewed is None or reviewed not in (note, copy):
        return reviewed
    if not _only_adds(reviewed, copy if reviewed == note else note):
        return None
    # Nor does it say which side's stamps are the newer.
    text = normalise(reviewed)
    return reviewed if (bare := without_stamps(text)) == text else bare.encode(errors="replace")


def _only_adds(old: bytes | None, new: bytes | None) -> bool:
    return old is not None and new is not None and only_adds(_lines(old), _lines(new))


def _lines(content: bytes) -> list[str]:
    return split_lines(ended(without_stamps(normalise(content))))
