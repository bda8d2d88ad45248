"""Changes that look like one accident wait together: many deletions, or a tree that went back in time."""

from functools import cached_property

from notedesk.core import clock
from notedesk.core.mirror.contact import read_contact
from notedesk.core.mirror.differences import Difference, Version, Versions
from notedesk.core.mirror.local import LocalNotes, is_pending
from notedesk.core.mirror.policy import Ruling
from notedesk.core.mirror.record import Hold, Record
from notedesk.core.mirror.remote import Branch
from notedesk.core.settings.host import Host
from notedesk.core.store.journal import read_journal

_MANY = 10
_SLACK = 2  # seconds; some disks keep coarse times


class Accidents:
    def __init__(self, host: Host, record: Record, branch: Branch, local: LocalNotes) -> None:
        self._host, self._record, self._branch, self._local = host, record, branch, local

    def held(self, rulings: list[Ruling], base: Versions) -> list[Ruling]:
        sides = base, self._local.versions
        mirrored, present = (sum(not is_pending(path) for path in side) for side in sides)
        changed = {r.difference for r in rulings if self._is_changed_here(r)}
        deleted = {difference for difference in changed if not difference.local}
        holds: dict[Difference, tuple[Hold, str]] = {}

        there = {r.difference for r in rulings if self._is_deleted_unseen(r)}
        if not _are_many(len(there), mirrored):
            there = self._still(Hold.DELETED_THERE, there)
        holds |= dict.fromkeys(
            there, (Hold.DELETED_THERE, "it is one of many deleted in the remote")
        )

        # Perhaps a disk that is not mounted, so nothing is written to it.
        if deleted and not present:
            holds |= {r.difference: (Hold.STUCK, "the tree is empty") for r in rulings}
        here = self._still(Hold.LOST_HERE, changed) | self._by_undoing_a_sync(changed)
        restored = self._from_a_backup(changed)
        if restored or not present or _are_many(len(deleted), mirrored):
            here |= restored | deleted
        holds |= dict.fromkeys(
            here, (Hold.LOST_HERE, "it is one of the notes that are gone or older here")
        )
        return [r.held(*holds[r.difference]) if r.difference in holds else r for r in rulings]

    def _is_changed_here(self, ruling: Ruling) -> bool:
        """Other than by a rename, and with no person's say so far."""
        base, local, remote = difference = ruling.difference
        if is_pending(difference.path) or self._record.is_cleared(
            difference.path, local.hash if local else None
        ):
            return False
        return ruling.goes_out and len(difference.paths) == 1 if local else bool(base and remote)

    def _is_deleted_unseen(self, ruling: Ruling) -> bool:
        """Another machine's deletions were let through there, but not for a tree that joins later."""
        if not ruling.comes_in or ruling.result:
            return False
        return not (self._record.tip and self._branch.origin(ruling.difference.path).machine)

    def _still(self, hold: Hold, found: set[Difference]) -> set[Difference]:
        """Mending a few of them decides nothing about the rest."""
        rows = (each.difference for each in self._record.waiting if each.hold is hold)
        held = {(difference.path, difference.local) for difference in rows}
        return {difference for difference in found if (difference.path, difference.local) in held}

    def _by_undoing_a_sync(self, changed: set[Difference]) -> set[Difference]:
        """That is how a person backs out of a wrong join, and the notes are the other machines'."""
        entries = read_journal(self._host, after=self._record.journal).entries
        undos = (entry for entry in entries if entry.undoes and entry.mirror_events)
        paths = {step.name for entry in undos for step in entry.steps}
        found = {difference for difference in changed if difference.path in paths}
        return found if sum(not difference.local for difference in found) > 1 else set()

    def _from_a_backup(self, changed: set[Difference]) -> set[Difference]:
        """A file that changed since the last sync, yet is older than it, and has an earlier text."""
        synced = clock.parse_timestamp(read_contact(self._host).synced)
        limit = synced.timestamp() - _SLACK if synced else 0
        texts = (difference.local for difference in changed if difference.local)
        old = [text for text in texts if (self._local.modified(text.path) or limit) < limit]
        earlier = self._branch.once_had(text for text in old if not self._was_undone_to(text))
        return {difference for difference in changed if difference.path in earlier}

    def _was_undone_to(self, text: Version) -> bool:
        """Undo puts the old time back too."""
        return self._last_writes.get(text.path) == (text.hash, True)

    @cached_property
    def _last_writes(self) -> dict[str, tuple[str | None, bool]]:
        entries = read_journal(self._host).entries
        return {step.name: (step.after, bool(e.undoes)) for e in entries for step in e.steps}


def _are_many(deletions: int, notes: int) -> bool:
    return deletions > _MANY or (deletions > 1 and deletions * 2 > notes)
