"""Compares a host with its shared sources, as they were last fetched."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.review.reconcile.area import Area, Home, Known, Pair, Seen
from notedesk.core.review.reconcile.base import BaseFinder
from notedesk.core.review.reconcile.clone import Clone
from notedesk.core.review.reconcile.copies import with_copies_marked
from notedesk.core.review.reconcile.divergence import Divergence
from notedesk.core.review.reconcile.guidance import GuidanceArea
from notedesk.core.review.reconcile.layout import unread_guidance, unread_skills
from notedesk.core.review.reconcile.merges import Merges
from notedesk.core.review.reconcile.past_runs import PastRuns
from notedesk.core.review.reconcile.record import record_of
from notedesk.core.review.reconcile.remotes import notes_remote, skills_remote
from notedesk.core.review.reconcile.returns import with_returns
from notedesk.core.review.reconcile.sent import SentOutcome, fates
from notedesk.core.review.reconcile.shared_notes import NotesArea, is_note_target, same_spelling
from notedesk.core.review.reconcile.sightings import Sightings
from notedesk.core.review.reconcile.skills import SkillsArea
from notedesk.core.store.events import CURATION, HOLD, RECONCILIATION
from notedesk.core.store.ledger import Ledger, read_ledger


class NoDivergenceError(NotedeskError):
    pass


@dataclass
class Survey:
    sightings: Sightings  # with those of this comparison, not yet saved
    divergences: list[Divergence] = field(default_factory=list)
    proposals: list[SentOutcome] = field(default_factory=list)  # those that were sent
    # By each area's name, shared's path for each of ours. An area with no shared source is left out.
    in_shared: dict[str, dict[str, str]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    failures: list[NotedeskError] = field(default_factory=list)  # of sources left uncompared
    ref: str | None = None
    fetched: datetime | None = None
    wants_history: bool = False  # a deeper clone might give a better base

    def divergence(self, path: str) -> Divergence:
        """By a note's path here or else in shared, `AGENTS.md`, or a skill's name."""
        wanted = path.removeprefix("./").rstrip("/")
        for spelling in (wanted, wanted.removeprefix("skills/")):
            if here := [d for d in self.divergences if d.local_path == spelling]:
                return min(here, key=lambda divergence: divergence.path != spelling)
        for divergence in self.divergences:
            if wanted == divergence.moved_to or same_spelling(wanted, divergence.path):
                return divergence
        raise NoDivergenceError(
            f"{path} does not differ from a shared version.", "`notedesk status` lists what does."
        )


class Surveyed(Protocol):
    @property
    def host(self) -> Host: ...
    @property
    def tree(self) -> Tree: ...
    @property
    def survey(self) -> Survey: ...


def areas(host: Host, tree: Tree) -> tuple[GuidanceArea, SkillsArea, NotesArea]:
    notes = Clone(notes_remote(host).folder, host.cache)
    skills = Clone(skills_remote(host).folder, host.cache)
    return GuidanceArea(host, notes), SkillsArea(host, skills), NotesArea(host, notes, tree)


def survey(host: Host, tree: Tree, ledger: Ledger) -> Survey:
    """Changes no note and no ledger. It does remember which sides it saw equal."""
    found = compare(host, tree, ledger)
    found.sightings.save()
    return found


def compare(host: Host, tree: Tree, ledger: Ledger) -> Survey:
    """Only reads."""
    sightings = Sightings(host)
    found = Survey(sightings)
    guidance, skills, notes = areas(host, tree)
    runs, merges = PastRuns(host, ledger), Merges(host.cache)
    found.proposals = fates(host, ledger, notes.clone, skills.clone)
    for area in (guidance, skills, notes):
        try:
            pairs = area.own_pairs(_known(area, ledger, sightings))
            divergences = _divergences(area, pairs, ledger, sightings, runs, merges)
            own = (f for f in found.proposals if f.sent.is_for_skills == (area is skills))
            if arrivals := [arrival for fate in own for arrival in fate.arrivals]:
                divergences = [with_returns(divergence, arrivals) for divergence in divergences]
            if pairs or area.clone.head:
                found.in_shared[area.name] = {
                    area.local_name(p.path): p.path for p in pairs if p.shared_hash
                }
            found.ref = notes.clone.ref or skills.clone.ref
            if area is notes and (unsafe := notes.passed_over()):
                found.notices.append(
                    f"Not copied, being a symlink or a submodule in shared: {listing(unsafe)}."
                )
            if area is guidance and not pairs:
                found.notices += filter(None, [unread_guidance(notes.clone)])
            if area is skills and (unread := unread_skills(notes.clone, skills.clone)):
                found.notices.append(unread)
        except NotedeskError as error:
            if str(error) not in found.notices:
                found.notices.append(str(error))
                found.failures.append(error)
            continue
        found.divergences += divergences
        found.wants_history |= area.clone.is_shallow and any(map(_lacks_base, divergences))
    found.fetched = notes.clone.fetched or skills.clone.fetched
    return found


def _lacks_base(divergence: Divergence) -> bool:
    settled = (
        divergence.base
        and divergence.local
        and divergence.base.version.hash == divergence.local.hash
    )
    return divergence.local is not None and divergence.is_pending and not settled


def notes_last_here(host: Host) -> set[str]:
    """Those that this host had in common with shared, and that no decision left absent."""
    last = {path: own[-1] for path, own in read_ledger(host).decisions.items()}
    decided = {path: bool(e.local_hash) for path, e in last.items() if is_note_target(e.target)}
    seen = dict.fromkeys(Sightings(host).paths_in(NotesArea.name), True)
    return {path for path, is_here in (seen | decided).items() if is_here}


def _known(area: Area, ledger: Ledger, sightings: Sightings) -> Known:
    settled = sightings.all_of(area)
    decisions = {
        path: [
            e for e in own if e.decision != HOLD and area.owns_target(e.target) and ledger.stands(e)
        ]
        for path, own in ledger.decisions.items()
    }
    decided = (event for own in decisions.values() for event in own)
    settled |= {e.path: Seen(e.shared_hash, e.shared_ref) for e in decided if e.shared_hash}
    noted = sorted((e for own in ledger.renames.values() for e in own), key=lambda e: e.line)
    renames = {e.path: e.own["renamedTo"] for e in noted if e.kind == RECONCILIATION}
    moves = [event for event in noted if event.kind == CURATION and ledger.stands(event)]
    return Known(settled, renames, decisions, moves, sightings.homes_in(area))


def _divergences(
    area: Area,
    pairs: list[Pair],
    ledger: Ledger,
    sightings: Sightings,
    runs: PastRuns,
    merges: Merges,
) -> list[Divergence]:
    differing = [pair for pair in pairs if pair.differs]
    unseen = [pair.path for pair in pairs if not sightings.get(area, pair.path)]
    area.preload([*unseen, *(name for pair in differing for name in pair.all_names)])
    finder = BaseFinder(area, ledger, sightings, runs)
    for pair in pairs:
        if pair.local_hash:
            sightings.saw_at(area, pair.path, Home(area.local_name(pair.path), ledger.lines))
        if pair.shared_hash and not pair.differs:
            finder.saw_equal(pair)
    found = [_divergence(area, pair, ledger, finder, merges) for pair in differing]
    return with_copies_marked(found) if area.in_tree else found


def _divergence(
    area: Area, pair: Pair, ledger: Ledger, finder: BaseFinder, merges: Merges
) -> Divergence:
    path, local, successor = pair.path, None, None
    try:
        local = area.as_surveyed(path)
        if pair.moved_to:
            successor = area.local(pair.moved_to) or area.shared(pair.moved_to)
    except NotedeskError as error:
        pair = pair._replace(problem=str(error))
    if local:  # it may have changed since the scan, and the divergence is about what we hold
        pair = pair._replace(local_hash=local.hash)
    past = area.history(pair.all_names)
    return Divergence(
        area=area,
        merges=merges,
        pair=pair,
        record=record_of(ledger, area, pair.all_names),
        local=local,
        shared=area.shared(path),
        base=finder.find(pair, local, past),
        past=past,
        host_owned=area.is_host_owned(path),
        successor=successor,
        twin=area.twin_of(path),
    )
