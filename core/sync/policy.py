"""What may happen to a path with nobody watching. The first row that fits wins."""

from enum import Enum
from typing import NamedTuple

from notedesk.core.merge.edits import edits
from notedesk.core.merge.markers import ended
from notedesk.core.notes.links import is_markdown
from notedesk.core.reconcile.case import Case
from notedesk.core.reconcile.record import is_current
from notedesk.core.store import events
from notedesk.core.text import split_lines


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


def rule(case: Case) -> Ruling:
    if _is_settled(case):
        return Ruling(case, Act.NOTHING, "an earlier decision still holds")
    if reason := _needs_a_person(case):
        is_plain_removal = case.kind == "removed" and not (case.hold or case.is_values_file)
        return Ruling(case, Act.WAIT, reason, for_a_person=not is_plain_removal)
    if case.kind == "new":
        return Ruling(case, Act.COPY, "it is new")
    if case.kind == "update":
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
    if case.area.name == "note" and prior and prior.decision in events.UNRESOLVED:
        return False
    # A merge that left local edits in place settles the path just as a keep-local does.
    stands = last.decision == events.KEEP_LOCAL or case.only_local_changed
    return stands and is_current(last, case.pair, case.area.host.maintainer)


def _needs_a_person(case: Case) -> str:
    host, is_note = case.area.host, case.area.name == "note"
    file = host.tree / case.path
    reasons = (
        (case.hold, "it is on hold"),
        (case.pair.problem, case.pair.problem),
        (case.flags, f"shared brings {', '.join(case.flags)}"),
        (case.is_values_file, "it is the values file"),
        (case.obstacle, case.obstacle),
        (case.moved_to, f"shared renamed it to {case.moved_to}"),
        (case.kind == "removed", "it is deleted on one side"),
        (is_note and not is_markdown(case.path), "it is not Markdown"),
        (is_note and not host.contains(file), "it is a symlink that leaves the tree"),
        (case.rewritten, "shared history was rewritten, and no longer has the version it rests on"),
    )
    return next((reason for applies, reason in reasons if applies), "")


def _cannot_merge(case: Case) -> str:
    if case.base is None or case.base.source == "guessed":
        return "its last-reviewed version is not known for sure"
    if case.open_count:
        return "the sides conflict"
    if case.area.name != "note":
        return "both sides changed it"
    if case.doubled:
        return "a merge would double a line"
    hunks = (hunk for file in case.files for hunk in file.merge.hunks if hunk.shared != hunk.base)
    scripts = (edits(*(split_lines(ended(side)) for side in (h.base, h.shared))) for h in hunks)
    only_adds = all(edit.start == edit.end for script in scripts for edit in script)
    return "" if only_adds else "both sides changed it, and shared did more than add lines"
