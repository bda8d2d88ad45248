"""What may happen to a path with nobody watching. The first row that fits wins."""

from enum import Enum
from typing import NamedTuple

from notedesk.core.review.reconcile.divergence import Divergence, DivergenceKind, prepare_merges
from notedesk.core.review.reconcile.record import is_current
from notedesk.core.store import events
from notedesk.core.store.seen_equal import BaseSource
from notedesk.core.text.markdown.links import is_markdown


class Act(Enum):
    NOTHING = "unchanged"
    WAIT = "left for review"
    COPY = "copied"
    TAKE = "updated"
    KEEP = "kept local"
    MERGE = "merged"


class SyncRuling(NamedTuple):
    divergence: Divergence
    act: Act
    reason: str
    for_a_person: bool = False  # not even a hand-off may decide it


def rule_all(divergences: list[Divergence]) -> list[SyncRuling]:
    prepare_merges(
        [
            divergence
            for divergence in divergences
            if divergence.is_pending or not _is_settled(divergence)
        ]
    )
    return [_rule(divergence) for divergence in divergences]


def _rule(divergence: Divergence) -> SyncRuling:
    if _is_settled(divergence):
        return SyncRuling(divergence, Act.NOTHING, "an earlier decision still stands")
    if reason := _needs_a_person(divergence):
        is_plain_removal = divergence.kind is DivergenceKind.REMOVED and not (
            divergence.hold or divergence.is_values_file
        )
        return SyncRuling(divergence, Act.WAIT, reason, for_a_person=not is_plain_removal)
    if divergence.kind is DivergenceKind.NEW:
        return SyncRuling(divergence, Act.COPY, "it is new")
    if divergence.kind is DivergenceKind.UPDATE:
        return SyncRuling(divergence, Act.TAKE, "only shared changed")
    if divergence.only_local_changed:
        return SyncRuling(divergence, Act.KEEP, "only local changed")
    if divergence.host_owned:
        return SyncRuling(divergence, Act.KEEP, "it describes this machine")
    if reason := _cannot_merge(divergence):
        return SyncRuling(divergence, Act.WAIT, reason)
    return SyncRuling(divergence, Act.MERGE, "shared only added lines")


def _is_settled(divergence: Divergence) -> bool:
    last, prior = divergence.record.last_final, divergence.record.prior
    if (
        last is None
        or divergence.hold
        or divergence.record.is_automatic(last)
        or divergence.has_news_beyond_its_text
    ):
        return False
    if divergence.area.follows_ledger and prior and prior.decision in events.UNRESOLVED:
        return False
    # A merge that left local edits in place settles the path just as a keep-local does.
    stands = last.decision == events.KEEP_LOCAL or divergence.only_local_changed
    return stands and is_current(last, divergence.pair, divergence.area.host.maintainer)


def _needs_a_person(divergence: Divergence) -> str:
    host, is_note = divergence.area.host, divergence.area.in_tree
    file = host.tree / divergence.local_path
    reasons = (
        (divergence.hold, "it is deferred"),
        (divergence.pair.problem, divergence.pair.problem),
        (divergence.flags, f"shared brings {', '.join(divergence.flags)}"),
        (divergence.is_values_file, "only a person may change it"),
        (divergence.obstacle, divergence.obstacle),
        (divergence.copy_of, f"it repeats {divergence.copy_of}, which was deleted or changed here"),
        (divergence.moved_to, f"shared renamed it to {divergence.moved_to}"),
        (divergence.kind is DivergenceKind.REMOVED, "it is deleted on one side"),
        (is_note and not is_markdown(divergence.path), "it is not Markdown"),
        (is_note and not host.contains(file), "it is a symlink that leaves the tree"),
        (
            divergence.rewritten,
            "shared history was rewritten, and no longer has the version it rests on",
        ),
    )
    return next((reason for applies, reason in reasons if applies), "")


def _cannot_merge(divergence: Divergence) -> str:
    if divergence.base is None or divergence.base.source is BaseSource.GUESSED:
        return "its last-reviewed version is not known for sure"
    if divergence.open_count:
        return "the sides conflict"
    if not divergence.area.merges_unattended:
        return "both sides changed it"
    if divergence.doubled:
        return "a merge would double a line"
    only_adds = divergence.summary.shared_only_adds
    return "" if only_adds else "both sides changed it, and shared did more than add lines"
