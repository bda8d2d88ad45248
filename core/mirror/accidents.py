"""Changes that look like one accident wait together: many notes gone or cut short, or put back in time.

Only texts are evidence. A file's time says nothing, since `cp` gives an old text a new one.
"""

from collections.abc import Iterator

from notedesk.core.decoding import text_of
from notedesk.core.merge.difference import Difference, Versions
from notedesk.core.merge.units import says_something
from notedesk.core.mirror.doings import Doings
from notedesk.core.mirror.files import Text
from notedesk.core.mirror.local import LocalNotes, is_pending
from notedesk.core.mirror.policy import Ruling
from notedesk.core.mirror.record import Hold
from notedesk.core.mirror.remote import Branch

_MANY = 10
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
        lost = {r.difference for r in changed if self._is_lost_here(r)}
        holds: dict[Difference, tuple[Hold, str]] = {}

        unseen = {ruling.difference for ruling in rulings if self._is_lost_there(ruling)}
        there = unseen if _are_many(len(unseen), mirrored) else set()
        there |= self._still(Hold.DELETED_THERE, unseen)
        there |= self._doubted(changed, side=1) if remote else set()

        # Perhaps a disk that is not mounted, so nothing is written to it.
        if lost and not present:
            holds |= {r.difference: (Hold.STUCK, "the tree is empty") for r in rulings}
        differences = {ruling.difference for ruling in changed}
        here = self._still(Hold.LOST_HERE, differences) | self._by_undoing_a_sync(differences)
        restored = self._gone_back(differences)
        if restored or not present or _are_many(len(lost), mirrored):
            here |= restored | lost
        here |= self._doubted([r for r in rulings if r.comes_in], side=2) if present else set()

        for hold, found in ((Hold.LOST_HERE, here), (Hold.DELETED_THERE, there)):
            holds |= dict.fromkeys(found, (hold, _WHY[hold]))
        held = [r.held(*holds[r.difference]) if r.difference in holds else r for r in rulings]
        return list(self._with_their_text(held))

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

    def _still(self, hold: Hold, found: set[Difference]) -> set[Difference]:
        """Mending a few of them decides nothing about the rest."""
        held = self._record.held(hold)
        return {each for each in found if held.get(each.path, ...) == each.local}

    def _doubted(self, rulings: list[Ruling], side: int) -> set[Difference]:
        """New on one side only, though both once had this very text: the other side deleted it."""
        return {
            ruling.difference
            for ruling in rulings
            if sum(map(bool, ruling.difference)) == 1
            and (only := ruling.difference[side])
            and self._record.doubted.get(only.path) == only.hash
        }

    def _by_undoing_a_sync(self, changed: set[Difference]) -> set[Difference]:
        """That is how a person backs out of a wrong join, and the notes are the other machines'."""
        found = {each for each in changed if self._doings.is_an_undone_sync(each.path)}
        return found if sum(not difference.local for difference in found) > 1 else set()

    def _gone_back(self, changed: set[Difference]) -> set[Difference]:
        """Texts that the mirror once had, and that no person asked for. One edit taken back is none."""
        earlier = self._branch.once_had(each.local for each in changed if each.local)
        back = {
            each
            for each in changed
            if each.path in earlier
            and not (self._doings.is_a_persons(each.path) or self._record.is_kept(each))
        }
        is_far = any(not e.other or self._branch.changes_since(earlier[e.path]) > 1 for e in back)
        return back if is_far or len(back) > 1 else set()

    def _with_their_text(self, rulings: list[Ruling]) -> Iterator[Ruling]:
        """A note that was moved onto another goes only once its text has arrived there."""
        held = [ruling for ruling in rulings if ruling.hold not in (None, *_WHY)]
        waited = self._record.held(Hold.MOVED)
        for ruling in rulings:
            gone = None if ruling.hold or ruling.result else ruling.local or ruling.remote
            if gone is None or not (held or gone.path in waited):
                yield ruling
                continue
            sides = ((r.remote, r.local) if ruling.local else (r.local, r.remote) for r in held)
            new = (now for now, other in sides if _holds(now, gone) and not _holds(other, gone))
            if carrier := next(new, None):
                yield ruling.held(Hold.MOVED, f"its text is now in {carrier.path}, which waits")
            elif gone.path in waited and not any(_holds(t, gone) for t in self._results(rulings)):
                hold = Hold.DELETED_THERE if ruling.local else Hold.LOST_HERE
                yield ruling.held(hold, _WHY[hold])
            else:
                yield ruling

    def _results(self, rulings: list[Ruling]) -> Iterator[Text | None]:
        """Every note as this sync leaves it."""
        moving = [ruling for ruling in rulings if ruling.comes_in or ruling.goes_out]
        yield from (ruling.result for ruling in moving)
        paths = {path for ruling in moving for path in ruling.difference.paths}
        for path in self._local.versions.keys() - paths:
            yield Text(path, self._local.read(self._local.versions[path]) or b"")


def _are_many(deletions: int, notes: int) -> bool:
    return deletions > _MANY or (deletions > 1 and deletions * 2 > notes)


def _is_cut_short(was: Text | None, now: Text | None) -> bool:
    """Little is left of it, or it breaks off within a line."""
    if not (was and now):
        return False
    rest = was.content.removeprefix(now.content)
    breaks_off = rest != was.content and rest.strip() and not now.content.endswith(b"\n")
    return bool(breaks_off) or len(now.content.strip()) * 4 < len(was.content.strip())


def _holds(text: Text | None, gone: Text) -> bool:
    """Most of its lines."""
    lines = set(filter(says_something, text_of(gone.content).split("\n")))
    return bool(text) and len(lines & set(text_of(text and text.content).split("\n"))) * 2 > len(
        lines
    )
