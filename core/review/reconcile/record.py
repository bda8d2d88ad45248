"""What the ledger says about one path."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import UsageError
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.settings.maintainer import Maintainer
from notedesk.core.review.reconcile.area import Area, Pair
from notedesk.core.store import events
from notedesk.core.store.events import Event
from notedesk.core.store.ledger import Ledger

_TTL = lazy(r"ttl:P?(\d{1,9})D")
_RULES = ("shared-hash-change", "local-hash-change", "manual", "next-run")


class PathDecisions(NamedTuple):
    prior: Event | None  # the last line, as the Mind Maintainer reads it
    standing: tuple[Event, ...]  # real decisions that were not undone
    first_lines: set[int]

    @property
    def last_final(self) -> Event | None:
        return next((e for e in reversed(self.standing) if e.decision != events.HOLD), None)

    @property
    def review(self) -> Event | None:
        """The newest decision that moves the base."""
        return next((event for event in reversed(self.standing) if settles(event)), None)

    def hold(self, after_line: int = 0) -> Event | None:
        """Only a review, or the sides becoming equal, ends a hold."""
        after_line = max(after_line, self.review.line if self.review else 0)
        holds = [e for e in self.standing if e.decision == events.HOLD and e.line > after_line]
        return holds[-1] if holds else None

    def is_automatic(self, event: Event) -> bool:
        """The preflight's own keep-local is always a path's first decision."""
        return event.own.get("automatic", False) or (
            not event.own and event.line in self.first_lines
        )


def settles(event: Event) -> bool:
    by_person = event.by_person and event.decision == events.KEEP_LOCAL
    return by_person or event.decision in (events.MERGED, "copied")


def record_of(ledger: Ledger, area: Area, names: Sequence[str]) -> PathDecisions:
    """`names` are the paths that one note has had, newest first."""
    # What was decided under an earlier name, with shared gone from it, was about a leftover copy.
    standing = sorted(
        (
            event
            for name in names
            for event in ledger.decisions.get(name, ())
            if area.owns_target(event.target)
            and ledger.stands(event)
            and (event.shared_hash or name == names[0])
        ),
        key=_line,
    )
    prior = max(filter(None, map(ledger.priors.get, names)), key=_line, default=None)
    return PathDecisions(
        prior, tuple(standing), {ledger.first_lines.get(name, 0) for name in names}
    )


def _line(event: Event) -> int:
    return event.line


def recheck_holds(event: Event, pair: Pair) -> bool:
    if "shared-hash" in event.recheck and event.shared_hash != pair.shared_hash:
        return False
    if "local-hash" in event.recheck and event.local_hash != pair.local_hash:
        return False
    if not event.recheck.startswith("ttl:"):
        return True
    ttl, decided = _TTL.fullmatch(event.recheck), clock.parse_timestamp(event.timestamp)
    return bool(ttl and decided and clock.now() - decided <= timedelta(days=int(ttl[1])))


def is_current(event: Event | None, pair: Pair, maintainer: Maintainer) -> bool:
    """The Mind Maintainer's test for a decision that it need not raise again."""
    return (
        event is not None
        and event.decision in events.FINAL
        and event.policy_version == maintainer.policy_version
        and not maintainer.force_full
        and recheck_holds(event, pair)
    )


def checked_recheck(rule: str) -> str:
    """The maintainer takes a rule that it cannot read to mean "never", so refuse a typo."""
    if _TTL.fullmatch(rule) or all(word in _RULES for word in re.split(r"[ ,+]+", rule)):
        return rule
    raise UsageError(f"`{rule}` is not a recheck rule.", f"Use {', '.join(_RULES)} or ttl:P30D.")


def split_recheck(text: str) -> tuple[str, str]:
    """A typed reason, and the recheck rule at its end if it has one."""
    why, _, last = text.strip().rpartition(" ")
    if last.startswith("ttl:") or last in _RULES:
        return why, checked_recheck(last)
    return text.strip(), ""
