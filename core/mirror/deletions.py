"""Deletions that may be an accident wait for a person."""

from notedesk.core.mirror.differences import Difference, Versions
from notedesk.core.mirror.local import is_pending
from notedesk.core.mirror.policy import Ruling
from notedesk.core.mirror.record import Hold, Record
from notedesk.core.mirror.remote import Branch
from notedesk.core.settings.host import Host
from notedesk.core.store.journal import read_journal

_MANY = 10


class Deletions:
    def __init__(self, host: Host, record: Record, branch: Branch) -> None:
        self._host, self._record, self._branch = host, record, branch

    def held(self, rulings: list[Ruling], base: Versions, local: Versions) -> list[Ruling]:
        mirrored, present = (sum(not is_pending(path) for path in side) for side in (base, local))
        here = {r.difference for r in rulings if self._is_deleted_here(r.difference)}
        there = {r.difference for r in rulings if self._is_deleted_by_hand(r)}
        holds: dict[Difference, tuple[Hold, str]] = {}
        for gone in (
            there if _are_many(len(there), mirrored) else self._still(Hold.DELETED_THERE, there)
        ):
            holds[gone] = Hold.DELETED_THERE, "it is one of many deleted in the remote"
        if here and not present:  # perhaps a disk that is not mounted, so nothing is written to it
            holds |= {r.difference: (Hold.STUCK, "the tree is empty") for r in rulings}
        if present and not _are_many(len(here), mirrored):
            here = self._still(Hold.DELETED_HERE, here) | self._by_undoing_a_sync(here)
        holds |= dict.fromkeys(here, (Hold.DELETED_HERE, "it is one of several that are gone here"))
        return [r.held(*holds[r.difference]) if r.difference in holds else r for r in rulings]

    def _is_deleted_here(self, difference: Difference) -> bool:
        base, local, remote = difference
        is_deleted = bool(base and remote and not local) and not is_pending(difference.path)
        return is_deleted and not self._record.is_cleared(difference.path, None)

    def _is_deleted_by_hand(self, ruling: Ruling) -> bool:
        """Another machine's deletions have already been let through there."""
        is_deleted = ruling.comes_in and not ruling.result
        return is_deleted and not self._branch.origin(ruling.difference.path).machine

    def _still(self, hold: Hold, gone: set[Difference]) -> set[Difference]:
        """Bringing a few of them back decides nothing about the rest."""
        paths = {each.difference.path for each in self._record.waiting if each.hold is hold}
        return {difference for difference in gone if difference.path in paths}

    def _by_undoing_a_sync(self, gone: set[Difference]) -> set[Difference]:
        """That is how a person backs out of a wrong join, and the notes are the other machines'."""
        entries = read_journal(self._host, after=self._record.journal).entries
        undos = (entry for entry in entries if entry.undoes and entry.mirror_events)
        paths = {step.name for entry in undos for step in entry.steps if step.after is None}
        found = {difference for difference in gone if difference.path in paths}
        return found if len(found) > 1 else set()


def _are_many(deletions: int, notes: int) -> bool:
    return deletions > _MANY or (deletions > 1 and deletions * 2 > notes)
