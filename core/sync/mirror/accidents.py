"""Changes that look like one accident wait together: many notes gone or cut short, or put back in time.

Only texts are evidence. A file's time says nothing, since `cp` gives an old text a new one.
"""

from notedesk.core.store.mirror_settings import machine_name
from notedesk.core.sync.mirror.doings import Doings
from notedesk.core.sync.mirror.files import Text
from notedesk.core.sync.mirror.local import LocalNotes, is_pending
from notedesk.core.sync.mirror.moved_text import lines_of, with_their_text
from notedesk.core.sync.mirror.policy import Ruling
from notedesk.core.sync.mirror.record import Hold
from notedesk.core.sync.mirror.remote import Branch
from notedesk.core.text.merge.carried_lines import holds_most
from notedesk.core.text.merge.difference import Difference, Version, Versions

_FEW, _MANY = 2, 10
_WHY = {
    Hold.DELETED_THERE: "it is one of the notes that are gone from the remote",
    Hold.LOST_HERE: "it is one of the notes that are gone, cut short or older here",
}


class Accidents:
    def __init__(self, local: LocalNotes, doings: Doings, branch: Branch) -> None:
        self._local, self._record, self._doings, self._branch = local, local.record, doings, branch

    def held(self, rulings: list[Ruling], base: Versions, remote: Versions) -> list[Ruling]:
        sides = base, self._local.versions
        mirrored, present = (sum(not is_pending(path) for path in side) for side in sides)
        changed = [ruling for ruling in rulings if self._is_changed_here(ruling)]
        lost = _not_carried([r for r in changed if self._is_lost_here(r)], rulings)
        holds: dict[Difference[Version], tuple[Hold, str]] = {}

        by_hand = [ruling for ruling in rulings if self._is_lost_there(ruling)]
        unseen = {ruling.difference for ruling in by_hand}
        there = set(unseen) if _look_like_an_accident(by_hand, mirrored) else set()
        there |= self._still(Hold.DELETED_THERE, unseen)
        there |= self._doubted(changed, side=1) if remote else set()

        # Perhaps a disk that is not mounted, so nothing is written to it.
        if lost and not present:
            holds |= {r.difference: (Hold.STUCK, "the tree is empty") for r in rulings}
        differences = {ruling.difference for ruling in changed}
        here = self._still(Hold.LOST_HERE, differences) | self._by_undoing_a_sync(differences)
        restored = self._gone_back(changed, mirrored)
        if restored or not present or _look_like_an_accident(lost, mirrored):
            here |= restored | {ruling.difference for ruling in lost}
        here |= self._doubted([r for r in rulings if r.comes_in], side=2) if present else set()

        for hold, found in ((Hold.LOST_HERE, here), (Hold.DELETED_THERE, there)):
            holds |= dict.fromkeys(found, (hold, _WHY[hold]))
        held = [r.held(*holds[r.difference]) if r.difference in holds else r for r in rulings]
        return with_their_text(held, self._local, _WHY)

    def _is_changed_here(self, ruling: Ruling) -> bool:
        """Other than by a rename, and with no person's say so far."""
        base, local, remote = difference = ruling.difference
        if is_pending(difference.path) or self._record.is_cleared(
            difference.path, local.hash if local else None
        ):
            return False
        return ruling.goes_out and len(difference.paths) == 1 if local else bool(base and remote)

    def _is_lost_here(self, ruling: Ruling) -> bool:
        path = ruling.difference.path
        is_meant = self._doings.is_a_persons if self._record.tip else lambda _: False
        is_lost = not ruling.local or _is_cut_short(ruling.remote, ruling.result)
        return is_lost and not (is_meant(path) and not self._doings.is_an_undone_sync(path))

    def _is_lost_there(self, ruling: Ruling) -> bool:
        """Another machine's deletions were let through there, but not for a tree that joins later."""
        if not ruling.comes_in or (
            ruling.result and not _is_cut_short(ruling.local, ruling.result)
        ):
            return False
        was_held = self._still(Hold.DELETED_THERE, {ruling.difference})
        is_a_machines = self._record.tip and self._branch.origin(ruling.difference.path).machine
        return bool(was_held or not is_a_machines)

    def _still(self, hold: Hold, found: set[Difference[Version]]) -> set[Difference[Version]]:
        """Mending a few of them decides nothing about the rest."""
        held = self._record.held(hold)
        return {each for each in found if held.get(each.path, ...) == each.local}

    def _doubted(self, rulings: list[Ruling], side: int) -> set[Difference[Version]]:
        """New on one side only, though both once had this very text: the other side deleted it."""
        return {
            ruling.difference
            for ruling in rulings
            if sum(map(bool, ruling.difference)) == 1
            and (only := ruling.difference[side])
            and self._record.doubted.get(only.path) == only.hash
        }

    def _by_undoing_a_sync(self, changed: set[Difference[Version]]) -> set[Difference[Version]]:
        """That is how a person backs out of a wrong join, and the notes are the other machines'."""
        found = {each for each in changed if self._doings.is_an_undone_sync(each.path)}
        return found if sum(not difference.local for difference in found) > 1 else set()

    def _gone_back(self, changed: list[Ruling], mirrored: int) -> set[Difference[Version]]:
        """Texts that the mirror once had, and that no person asked for. An edit taken back is none."""
        earlier = self._branch.once_had(r.difference.local for r in changed if r.difference.local)
        back = [
            ruling
            for ruling in changed
            if (path := ruling.difference.path) in earlier
            and not (self._doings.is_a_persons(path) or self._record.is_kept(ruling.difference))
        ]
        is_sure = len(back) > _FEW or _are_many(len(back), mirrored)
        if is_sure or any(self._loses_much(r, earlier[r.difference.path]) for r in back):
            return {ruling.difference for ruling in back}
        return set()

    def _loses_much(self, ruling: Ruling, earlier: Version) -> bool:
        """It undoes a deletion, several edits, or another machine's lines that nobody has read."""
        newer = ruling.difference.other
        if newer is None:
            return True
        lost = lines_of(ruling.remote) - lines_of(ruling.result)
        if len(lost) > 1 and self._branch.changes_since(earlier) > 1:
            return True
        is_own = self._branch.origin(newer.path).machine == machine_name(self._local.host)
        was_read = self._doings.accepted.mark(self._local.name(newer.path)).hash == newer.hash
        return bool(lost) and not (is_own or was_read)


def _not_carried(lost: list[Ruling], rulings: list[Ruling]) -> list[Ruling]:
    """A note whose lines have gone into other notes was folded or archived."""
    leaving = (r for r in rulings if r.goes_out) if lost else ()
    new = {line for r in leaving for line in lines_of(r.result) - lines_of(r.remote)}
    return [ruling for ruling in lost if not holds_most(new, lines_of(ruling.remote))]


def _look_like_an_accident(lost: list[Ruling], notes: int) -> bool:
    emptied = sum(not r.result.content.strip() for r in lost if r.result)
    return emptied > 1 or _are_many(len(lost), notes)


def _are_many(deletions: int, notes: int) -> bool:
    return deletions > _MANY or (deletions > 1 and deletions * 2 > notes)


def _is_cut_short(was: Text | None, now: Text | None) -> bool:
    """Little is left of it, or it breaks off within a line."""
    if not (was and now):
        return False
    rest = was.content.removeprefix(now.content)
    breaks_off = rest != was.content and rest.strip() and not now.content.endswith(b"\n")
    return bool(breaks_off) or len(now.content.strip()) * 4 < len(was.content.strip())
