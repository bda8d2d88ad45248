"""Findings as items, less those that a person has snoozed or dismissed."""

from datetime import timedelta
from functools import partial

from notedesk.core import clock
from notedesk.core.curate.finding import Finding, Subject
from notedesk.core.hashing import short_id
from notedesk.core.items import Answer, Choice, Evidence, Excerpt, Group, Item, Preview, SideBySide
from notedesk.core.store import events
from notedesk.core.store.events import Event
from notedesk.core.store.plan import Plan
from notedesk.core.text import count


def is_silenced(subject: Subject, finding: Finding) -> bool:
    snoozes = _verdicts(subject, finding, "snoozed")
    until = max((str(event.own.get("until")) for event in snoozes), default="")
    return until > clock.today().isoformat() or is_dismissed(subject, finding)


def is_dismissed(subject: Subject, finding: Finding) -> bool:
    dismissals = _verdicts(subject, finding, "dismissed")
    return any(event.own.get("content") == _content(subject, finding) for event in dismissals)


def _verdicts(subject: Subject, finding: Finding, decision: str) -> list[Event]:
    said = subject.ledger.curation_of(finding.path)
    return [
        event
        for event in said
        if event.decision == decision and event.own.get("item") == finding.id_at(event.path)
    ]


def finding_item(subject: Subject, finding: Finding) -> Item:
    days = subject.host.settings.snooze_days
    choices = (
        *(finding.choice(subject, remedy) for remedy in finding.remedies),
        Choice("defer", f"snoozes it for {count(days, 'day')}", partial(_snooze, finding, days)),
        Choice(
            "dismiss", "dismisses it until the text changes", partial(_dismiss, subject, finding)
        ),
    )
    return Item(
        finding.id,
        finding.rule,
        finding.path,
        finding.message,
        Group.DECIDE if finding.severity == "error" else Group.WARNING,
        finding.brief,
        partial(_evidence, subject, finding),
        choices,
        label=finding.label,
        facts={
            "severity": finding.severity,
            "line": finding.line,
            "target": finding.target,
            "fixable": finding.fix is not None,
        },
    )


def _content(subject: Subject, finding: Finding) -> str:
    cards = (subject.tree.index.card(path) for path in (finding.path, finding.target) if path)
    return short_id(*(card.digest for card in cards if card))


def _snooze(finding: Finding, days: int, answer: Answer) -> Plan:
    until = clock.today() + timedelta(days=days)
    event = events.curation(
        finding.rule, finding.path, "snoozed", answer.why, item=finding.id, until=until.isoformat()
    )
    return Plan(f"Snoozed {finding.path} until {clock.day(until)}", (), (event,), answer.by)


def _dismiss(subject: Subject, finding: Finding, answer: Answer) -> Plan:
    content = _content(subject, finding)
    event = events.curation(
        finding.rule, finding.path, "dismissed", answer.why, item=finding.id, content=content
    )
    return Plan(f"Dismissed {finding.rule} in {finding.path}", (), (event,), answer.by)


def _evidence(subject: Subject, finding: Finding) -> list[Evidence]:
    text = subject.tree.text
    own = Excerpt(finding.path, text(finding.path), finding.line)
    previews: list[Evidence] = [
        Preview(partial(finding.choice(subject, remedy).plan, Answer()))
        for remedy in finding.remedies
        if remedy.action == "apply" and not remedy.question
    ]
    if finding.target and finding.other_line:
        other = Excerpt(finding.target, text(finding.target), finding.other_line)
        return [SideBySide(own, other), *previews]
    # A preview shows the line too, so it goes first.
    return [*previews, *([own] if own.text else [])]
