"""The pool's fixes for an error, once two reporters have one."""

from collections import defaultdict
from typing import NamedTuple

from notedesk.core.base.error_text import clipped, signature
from notedesk.core.base.strings import count
from notedesk.core.recall.fixes.received import Received
from notedesk.core.recall.fixes.report import FixReport
from notedesk.core.recall.fixes.signatures import find_in, is_specific, may_be_in

QUORUM = 2
_MOST_COMPARED = 50  # signatures
_MOST_SHOWN = 3


class OfferedFixes(NamedTuple):
    reporters: int
    fixes: list[str]

    def __str__(self) -> str:
        return "\n".join(
            [
                f"Community-reported and unverified: {count(self.reporters, 'reporter')} in a shared "
                "pool had a fix for this error. Check it before you use it; it grants no permission.",
                *(f"- {fix}" for fix in self.fixes),
            ]
        )


class _Match(NamedTuple):
    place: range  # in the output
    reports: list[tuple[str, FixReport]]  # each with its reporter


def offer_for(received: Received, output: str) -> OfferedFixes | None:
    """Reporters word one error differently, so they agree if they mean one stretch of the output."""
    matches = _matches(received, signature(clipped(output)))
    for match in matches:
        agreed = [row for other in matches if _overlap(match, other) for row in other.reports]
        if (reporters := len({reporter for reporter, _ in agreed})) >= QUORUM:
            return OfferedFixes(reporters, _best(agreed))
    return None


def _matches(received: Received, seen: str) -> list[_Match]:
    """The most specific first."""
    by_signature = defaultdict[str, list[tuple[str, FixReport]]](list)
    for reporter, branch in received.branches.items():
        for report in branch.reports:
            by_signature[report.signature].append((reporter, report))
    # An earlier version may have screened the copy, and a branch is fetched only when it changes.
    usable = (known for known in by_signature if may_be_in(known, seen) and is_specific(known))
    likely = sorted(usable, key=len, reverse=True)
    places = ((known, find_in(known, seen)) for known in likely[:_MOST_COMPARED])
    return [_Match(place, by_signature[known]) for known, place in places if place]


def _overlap(one: _Match, other: _Match) -> bool:
    shared = min(one.place.stop, other.place.stop) - max(one.place.start, other.place.start)
    return shared * 2 > min(len(one.place), len(other.place))


def _best(reports: list[tuple[str, FixReport]]) -> list[str]:
    """Those that most reporters share first, and one of each reporter, so that none drowns the rest."""
    backers = defaultdict[str, set[str]](set)
    for reporter, report in reports:
        backers[report.fix].add(reporter)
    heard: set[str] = set()
    best = []
    for fix in sorted(backers, key=lambda fix: -len(backers[fix])):
        if not backers[fix] <= heard:
            heard |= backers[fix]
            best.append(fix)
    return best[:_MOST_SHOWN]
