"""Findings as items, less those that a person has snoozed or dismissed."""

from datetime import timedelta
from functools import partial
from itertools import islice

from notedesk.core.base import clock
from notedesk.core.base.hashing import short_id
from notedesk.core.base.strings import count
from notedesk.core.curate.finding import Finding
from notedesk.core.curate.rule import Rule
from notedesk.core.store import events
from notedesk.core.store.events import Event
from notedesk.core.store.items import (
    Answer,
    Choice,
    Evidence,
    Excerpt,
    Group,
    Item,
    Preview,
    SideBySide,
)
from notedesk.core.store.plan import Plan
from notedesk.core.store.workspace import Workspace


def is_silenced(workspace: Workspace, finding: Finding) -> bool:
    if not workspace.ledger.curation_of(finding.path):
        return False
    snoozes = _verdicts(workspace, finding, "snoozed")
    until = max((str(event.own.get("until")) for event in snoozes), default="")
    return until > clock.today().isoformat() or is_dismissed(workspace, finding)


def is_dismissed(workspace: Workspace, finding: Finding) -> bool:
    dismissals = _verdicts(workspace, finding, "dismissed")
    return any(event.own.get("content") == _content(workspace, finding) for event in dismissals)


def _verdicts(workspace: Workspace, finding: Finding, decision: str) -> list[Event]:
    said = workspace.ledger.curation_of(finding.path)
    return [
        event
        for event in said
        if event.decision == decision and event.own.get("item") == finding.id_at(event.path)
    ]


def finding_item(workspace: Workspace, rule: Rule, finding: Finding) -> Item:
    days = workspace.host.settings.snooze_days
    choices = (
        *(finding.choice(workspace, remedy) for remedy in finding.remedies),
        Choice(
            "defer",
            f"snoozes it for {count(days, 'day')}",
            partial(_snooze, finding, days),
            label="snooze",
        ),
        Choice(
            "dismiss", "dismisses it until the text changes", partial(_dismiss, workspace, finding)
        ),
    )
    group = rule.harm_of(workspace, finding)
    return Item(
        finding.id,
        finding.rule,
        finding.path,
        finding.message,
        group,
        finding.brief,
        partial(_evidence, workspace, finding),
        choices,
        label=finding.label,
        keywords=f"{finding.cause} {finding.commit} {finding.message if finding.commit else ''}",
        word=finding.word or rule.word,
        rank=_rank(workspace, group, finding),
        headline=finding.headline,
        line=finding.line,
        can_be_fitted=finding.can_be_fitted,
        is_note=workspace.tree.has(finding.path),
        file=finding.file,
        facts={
            "severity": finding.severity,
            "line": finding.line,
            "target": finding.target,
            "fixable": finding.fix is not None,
            **finding.proof,
        },
    )


def _rank(workspace: Workspace, group: Group, finding: Finding) -> float:
    if group is Group.DECIDE:  # an agent may be acting on it now, and a conflict can wait
        return _reach(workspace, finding) - (8 if finding.is_proven else 4)
    return 0 if group is Group.TIDINESS else _reach(workspace, finding) - finding.lost


def _reach(workspace: Workspace, finding: Finding) -> int:
    """What always loads, then what the agent is told of, then the rest, and last what has ended."""
    tree, path = workspace.tree, finding.path
    if workspace.always_loads(path):
        return 0
    if not tree.is_current(path):
        return 3
    return 1 if workspace.host.holds_instructions or tree.catalogue.listings_of(path) else 2


def _content(workspace: Workspace, finding: Finding) -> str:
    if finding.file:
        return short_id(finding.text(workspace))
    cards = (workspace.tree.index.card(path) for path in (finding.path, finding.target) if path)
    return short_id(*(card.digest for card in cards if card))


def _snooze(finding: Finding, days: int, answer: Answer) -> Plan:
    until = clock.today() + timedelta(days=days)
    event = events.curation(
        finding.rule, finding.path, "snoozed", answer.why, item=finding.id, until=until.isoformat()
    )
    return Plan(f"Snoozed {finding.path} until {clock.day(until)}", (), (event,), answer.by)


def _dismiss(workspace: Workspace, finding: Finding, answer: Answer) -> Plan:
    content = _content(workspace, finding)
    event = events.curation(
        finding.rule, finding.path, "dismissed", answer.why, item=finding.id, content=content
    )
    return Plan(f"Dismissed {finding.rule} in {finding.path}", (), (event,), answer.by)


def _evidence(workspace: Workspace, finding: Finding) -> list[Evidence]:
    text = workspace.tree.text
    own = Excerpt(finding.path, finding.text(workspace), finding.line)
    cures = (r for r in finding.remedies if r.action in ("apply", "unlink") and not r.question)
    previews: list[Evidence] = [
        Preview(partial(finding.choice(workspace, cure).plan, Answer()))
        for cure in islice(cures, 1)
    ]
    if finding.target and finding.other_line:
        other = Excerpt(finding.target, text(finding.target), finding.other_line)
        return [SideBySide(own, other), *previews]
    if finding.elsewhere and (others := finding.elsewhere()):
        return [SideBySide(own, others[0]), *others[1:]]
    # A preview shows the line too, so it goes first.
    return [*previews, *([own] if own.text else [])]
