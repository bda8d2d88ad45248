"""What may happen to a path with nobody watching. The first row that fits wins."""

from enum import Enum
from typing import NamedTuple

from notedesk.core.notes.links import is_markdown
from notedesk.core.reconcile.case import Case, State, prepare_merges
from notedesk.core.reconcile.record import is_current
from notedesk.core.reconcile.sightings import BaseSource
from notedesk.core.store import events


class Act(Enum):
    NOTHING = "unchanged"
    WAIT = "left for review"
    COPY = "copied"
    TAKE = "updated"
    KEEP = "kept local"
    MERGE = "merged"


class Ruling(NamedTuple):
    case: Case
    act: Act
    reason: str
    for_a_person: bool = False  # not even a hand-off may decide it


def rule_all(cases: list[Case]) -> list[Ruling]:
    prepare_merges([case for case in cases if case.is_pending or not _is_settled(case)])
    return [_rule(case) for case in cases]


def _rule(case: Case) -> Ruling:
    if _is_settled(case):
        return Ruling(case, Act.NOTHING, "an earlier decision still holds")
    if reason := _needs_a_person(case):
        is_plain_removal = case.kind is State.REMOVED and not (case.hold or case.is_values_file)
        return Ruling(case, Act.WAIT, reason, for_a_person=not is_plain_removal)
    if case.kind is State.NEW:
        return Ruling(case, Act.COPY, "it is new")
    if case.kind is State.UPDATE:
        return Ruling(case, Act.TAKE, "only shared changed")
    if case.only_local_changed:
        return Ruling(case, Act.KEEP, "only local changed")
    if case.host_owned:
        return Ruling(case, Act.KEEP, "it describes this host")
    if reason := _cannot_merge(case):
        return Ruling(case, Act.WAIT, reason)
    return Ruling(case, Act.MERGE, "shared only added lines")


def _is_settled(case: Case) -> bool:
    last, prior = case.record.last_final, case.record.prior
    if last is None or case.hold or case.record.is_automatic(last) or case.has_news_beyond_its_text:
        return False
    if case.area.follows_ledger and prior and prior.decision in events.UNRESOLVED:
        return False
    # A merge that left local edits in place settles the path just as a keep-local does.
    stands = last.decision == events.KEEP_LOCAL or case.only_local_changed
    return stands and is_current(last, case.pair, case.area.host.maintainer)


def _needs_a_person(case: Case) -> str:
    host, is_note = case.area.host, case.area.in_tree
    file = host.tree / case.path
    reasons = (
        (case.hold, "it is on hold"),
        (case.pair.problem, case.pair.problem),
        (case.flags, f"shared brings {', '.join(case.flags)}"),
        (case.is_values_file, "it is the values file"),
        (case.obstacle, case.obstacle),
        (case.moved_to, f"shared renamed it to {case.moved_to}"),
        (case.kind is State.REMOVED, "it is deleted on one side"),
        (is_note and not is_markdown(case.path), "it is not Markdown"),
        (is_note and not host.contains(file), "it is a symlink that leaves the tree"),
        (case.rewritten, "shared history was rewritten, and no longer has the version it rests on"),
    )
    return next((reason for applies, reason in reasons if applies), "")


def _cannot_merge(case: Case) -> str:
    if case.base is None or case.base.source is BaseSource.GUESSED:
        return "its last-reviewed version is not known for sure"
    if case.open_count:
        return "the sides conflict"
    if not case.area.merges_unattended:
        return "both sides changed it"
    if case.doubled:
        return "a merge would double a line"
    only_adds = case.summary.shared_only_adds
    return "" if only_adds else "both sides changed it, and shared did more than add lines"
