"""Compares a host with its shared sources, as they were last fetched."""

from dataclasses import dataclass, field
from datetime import datetime

from notedesk.core.errors import NotedeskError
from notedesk.core.notes.tree import Tree
from notedesk.core.reconcile.area import Area, Pair
from notedesk.core.reconcile.base import BaseFinder
from notedesk.core.reconcile.case import Case
from notedesk.core.reconcile.clone import Clone
from notedesk.core.reconcile.guidance import GuidanceArea
from notedesk.core.reconcile.record import belongs_to, record_of
from notedesk.core.reconcile.remotes import notes_remote, skills_remote
from notedesk.core.reconcile.shared_notes import NotesArea
from notedesk.core.reconcile.sightings import Sightings
from notedesk.core.reconcile.skills import SkillsArea
from notedesk.core.settings.host import Host
from notedesk.core.store.ledger import Ledger
from notedesk.core.text import listing

_HOST_OWNED = ("state/", "tasks/", "ledger/", "credentials/")


@dataclass
class Survey:
    cases: list[Case] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    ref: str | None = None
    fetched: datetime | None = None
    wants_history: bool = False  # a deeper clone might give a better base

    def case(self, path: str) -> Case:
        """By a note's path, `AGENTS.md`, or a skill's name."""
        wanted = path.removeprefix("./").rstrip("/")
        for spelling in (wanted, wanted.removeprefix("skills/")):
            for case in self.cases:
                if case.path == spelling:
                    return case
        raise NotedeskError(
            f"{path} does not differ from a shared version.", "`notedesk status` lists what does."
        )


def areas(host: Host, tree: Tree) -> tuple[GuidanceArea, SkillsArea, NotesArea]:
    notes = Clone(notes_remote(host).folder, host.cache)
    skills = Clone(skills_remote(host).folder, host.cache)
    return GuidanceArea(host, notes), SkillsArea(host, skills), NotesArea(host, notes, tree)


def survey(host: Host, tree: Tree, ledger: Ledger) -> Survey:
    """Changes no note and no ledger. It does remember which sides it saw equal."""
    found, sightings = Survey(), Sightings(host)
    guidance, skills, notes = areas(host, tree)
    for area in (guidance, skills, notes):
        try:
            cases = _cases(area, tree, ledger, sightings)
            found.ref = notes.clone.ref or skills.clone.ref
            if area is notes and (unsafe := notes.passed_over()):
                found.notices.append(
                    f"Not copied, being a symlink or a submodule in shared: {listing(unsafe)}."
                )
        except NotedeskError as error:
            found.notices += [str(error)] * (str(error) not in found.notices)
            continue
        found.cases += cases
        found.wants_history |= area.clone.is_shallow and any(map(_lacks_base, cases))
    found.fetched = notes.clone.fetched or skills.clone.fetched
    sightings.save()
    return found


def _lacks_base(case: Case) -> bool:
    settled = case.base and case.local and case.base.version.hash == case.local.hash
    return case.local is not None and case.is_pending and not settled


def _cases(area: Area, tree: Tree, ledger: Ledger, sightings: Sightings) -> list[Case]:
    pairs = area.pairs()
    if area.clone.head:
        decided = (p for p, e in ledger.priors.items() if belongs_to(e, area) and e.shared_hash)
        pairs += area.departed([*sightings.paths(area), *decided])
    differing = [pair for pair in pairs if pair.local_hash != pair.shared_hash]
    unseen = [pair.path for pair in pairs if not sightings.get(area, pair.path)]
    area.preload([*unseen, *(pair.path for pair in differing)])
    finder = BaseFinder(area, ledger, sightings)
    for path, local_hash, shared_hash, _ in pairs:
        if shared_hash and local_hash == shared_hash:
            finder.saw_equal(path, record_of(ledger, area, path), shared_hash)
    return [_case(area, pair, tree, ledger, finder) for pair in differing]


def _case(area: Area, pair: Pair, tree: Tree, ledger: Ledger, finder: BaseFinder) -> Case:
    path, local, moved_to, successor = pair.path, None, None, None
    try:
        local = area.local(path)
        if isinstance(area, NotesArea) and (moved_to := area.moved_to(path)):
            successor = area.local(moved_to) or area.shared(moved_to)
    except NotedeskError as error:
        pair = pair._replace(problem=str(error))
    if local:  # it may have changed since the scan, and the case is about what we hold
        pair = pair._replace(local_hash=local.hash)
    record, past = record_of(ledger, area, path), area.history(path)
    base = finder.find(path, record, local, past)
    owned = area.name == "note" and (path.startswith(_HOST_OWNED) or path == tree.catalogue.main)
    return Case(
        area, pair, record, local, area.shared(path), base, past, owned, moved_to, successor
    )
