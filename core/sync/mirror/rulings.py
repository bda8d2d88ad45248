"""Every differing note with what becomes of it, once all the guards have had their say."""

from notedesk.core.store.values import note_baseline
from notedesk.core.sync.mirror.accidents import Accidents
from notedesk.core.sync.mirror.crossings import FromHome, without_clashes
from notedesk.core.sync.mirror.doings import Doings
from notedesk.core.sync.mirror.local import LocalNotes, Scan
from notedesk.core.sync.mirror.policy import Policy, Ruling
from notedesk.core.sync.mirror.record import Hold, Record, Waiting
from notedesk.core.sync.mirror.remote import Branch, Origin
from notedesk.core.text.merge.difference import Versions, are_alike, differences, through_renames


class Rulings:
    @classmethod
    def made(cls, scan: Scan, record: Record, branch: Branch, remote: Versions) -> "Rulings":
        """A new note that is held keeps its entry and its attachments back, so it is ruled on first."""
        note_baseline(scan.host)
        record.not_taken = sorted(remote.keys() - record.base.keys())
        first = cls(LocalNotes(scan, record, remote), branch, remote)
        sides = (ruling.difference for ruling in first.all if ruling.hold)
        unsent = [local.path for base, local, there in sides if local and not (base or there)]
        if unsent == record.unsent:
            return first
        record.unsent = unsent
        return cls(LocalNotes(scan, record, remote), branch, remote)

    def __init__(self, local: LocalNotes, branch: Branch, there: Versions) -> None:
        self.local, self.doings = local, Doings(local)
        self._branch, self._there = branch, there
        self._policy, self._home = Policy(local, self.doings, branch), FromHome(local, self.doings)
        base, remote = (
            {path: version for path, version in side.items() if local.covers(path)}
            for side in (local.record.base, there)
        )
        here = local.versions
        branch.preload(
            v for p, v in base.items() if remote.get(p) != v or not are_alike(here.get(p), v)
        )
        found = through_renames(differences(base, here, remote), self._policy.read, here.values)
        rulings = [self._policy.rule(each) for each in found]
        sources = ((r, self._home.source_of(r)) for r in rulings if r.goes_out or r.hold)
        self._from_home = {r.difference.path: source for r, source in sources if source}
        rulings = [self._unless_from_home(ruling) for ruling in rulings]
        rulings = list(without_clashes(rulings, here, there))
        self.all = Accidents(local, self.doings, branch).held(rulings, base, remote)

    def may_leave(self, ruling: Ruling) -> bool:
        return ruling.difference.path not in self._from_home and self._policy.may_leave(ruling)

    def note_in_record(self) -> None:
        """Once they are carried out here. The push moves the other bases, when it has arrived."""
        local, record = self.local, self.local.record
        record.waiting = [self._waiting(ruling) for ruling in self.all if ruling.hold]
        for ruling in self.all:
            if not (ruling.hold or record.is_kept(ruling.difference)):
                record.agree_with_remote(ruling.difference)
        unsettled = {ruling.difference.path for ruling in self.all}
        held = {path for waiting in record.waiting for path in waiting.difference.paths}
        record.cleared = {p: hash_ for p, hash_ in record.cleared.items() if p in unsettled}
        record.doubted = {p: hash_ for p, hash_ in record.doubted.items() if p in held}
        record.not_taken = sorted(self._there.keys() - record.base.keys())
        record.from_home = self._from_home
        carrying = {p: local.versions[p].hash for p in self._from_home if p in local.versions}
        record.at_home = local.at_home | carrying
        known = {*record.base, *record.deleted, *unsettled, *self._there}
        record.standing = {p: said for p, said in record.standing.items() if p in known}
        record.answers = [
            (id_, answer, paths)
            for id_, answer, paths in record.answers
            if id_ in record.machines and record.machines[id_].awaits(answer)
        ]

    def _unless_from_home(self, ruling: Ruling) -> Ruling:
        source = self._from_home.get(ruling.difference.path)
        if source and ruling.goes_out:
            return ruling.held(Hold.SECRET, f"it has text from {source}, which stays home")
        return ruling

    def _waiting(self, ruling: Ruling) -> Waiting:
        assert ruling.hold is not None
        base, _, remote = difference = ruling.difference
        side = remote or base
        origin = self._branch.origin(side.path) if side else Origin("", 0)
        return Waiting(difference, ruling.hold, ruling.why, origin)
