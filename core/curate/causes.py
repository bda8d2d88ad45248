"""Findings with one cause as one item, so that one decision mends them all."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from notedesk.core.base.hashing import short_id
from notedesk.core.base.strings import count
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.inbox import finding_item
from notedesk.core.curate.rulebook import RULES
from notedesk.core.store import events
from notedesk.core.store.items import Answer, Choice, Evidence, Excerpt, Item, QuotedLine, Remark
from notedesk.core.store.plan import Plan, combine
from notedesk.core.store.workspace import Workspace

_MOST_QUOTED = 50


def finding_items(workspace: Workspace, findings: list[Finding]) -> list[Item]:
    """In the order given, but with a rule's most common causes first."""
    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    rules: dict[tuple[str, str], int] = {}
    for finding in findings:
        groups[finding.rule, finding.cause or finding.id].append(finding)
        rules.setdefault((finding.severity, finding.rule), len(rules))
    ordered = sorted(groups.values(), key=lambda g: (rules[g[0].severity, g[0].rule], -len(g)))
    return [_item(workspace, group) for group in ordered]


def _item(workspace: Workspace, group: list[Finding]) -> Item:
    word = RULES[group[0].rule].word
    members = tuple(replace(finding_item(workspace, finding), word=word) for finding in group)
    first = members[0]
    if len(members) == 1:
        return first
    compared = _compared(group)
    paths = compared or dict.fromkeys(finding.path for finding in group)
    notes = count(len(paths), "note")
    why = f"{len(group)} findings in {notes} have one cause. The first: {first.why}"
    choices = [
        Choice(
            r.action,
            r.does,
            partial(_mended, workspace, group, r),
            r.question,
            confirm=True,
            label=r.label,
        )
        for r in group[0].remedies
        if all(_like(finding, r) for finding in group)
    ]
    choices += [
        replace(choice, plan=partial(_each, members, choice))
        for action in ("defer", "dismiss")
        if (choice := first.choice(action))
    ]
    return replace(
        first,
        id=short_id(first.kind, "cause", group[0].cause),
        why=f"{notes} say much the same." if compared else why,
        brief=f"in {notes}",
        label=group[0].cause,
        evidence=partial(_comparison if compared else _quotes, workspace, group),
        choices=tuple(choices),
        is_note=False,
        file=None,
        keywords=" ".join(paths),
        members=members,
        facts={
            **first.facts,
            "fixable": any(finding.fix for finding in group),
            "findings": [finding.id for finding in group],
        },
    )


def _compared(group: list[Finding]) -> dict[str, int]:
    """Where the findings are about pairs of notes: each note once, with the line to show."""
    return {
        path: line
        for finding in group
        if finding.target and finding.other_line
        for path, line in ((finding.path, finding.line), (finding.target, finding.other_line))
    }


def _like(finding: Finding, model: Remedy) -> Remedy | None:
    same = (r for r in finding.remedies if (r.action, r.decision) == (model.action, model.decision))
    return next(same, None)


def _mended(workspace: Workspace, group: list[Finding], model: Remedy, answer: Answer) -> Plan:
    editor, decided = Editor.of(workspace, answer.by), []
    for finding in group:
        if remedy := _like(finding, model):
            remedy.edit(editor, answer.text)
            decided.append(
                events.curation(
                    finding.rule, finding.path, remedy.decision, answer.why, item=finding.id
                )
            )
    verb = model.decision.replace("-", " ").capitalize()
    places = "" if _compared(group) else f" {len(decided)} places"
    return editor.plan(f"{verb}{places}: {group[0].cause} ({group[0].rule})", *decided)


def _each(members: tuple[Item, ...], model: Choice, answer: Answer) -> Plan:
    plans = [choice.plan(answer) for item in members if (choice := item.choice(model.action))]
    verb = plans[0].title.partition(" ")[0]
    return combine(f"{verb} {count(len(plans), 'finding')} ({members[0].kind})", plans, answer.by)


def _quotes(workspace: Workspace, group: list[Finding]) -> list[Evidence]:
    lines = list({(finding.path, finding.line): finding for finding in group}.values())
    quotes = (QuotedLine(f.path, f.text(workspace), f.line) for f in lines[:_MOST_QUOTED])
    return [*quotes, *_rest(len(lines))]


def _comparison(workspace: Workspace, group: list[Finding]) -> list[Evidence]:
    notes = list(_compared(group).items())
    excerpts = (Excerpt(path, workspace.tree.text(path), at) for path, at in notes[:_MOST_QUOTED])
    return [*excerpts, *_rest(len(notes))]


def _rest(total: int) -> list[Remark]:
    return [Remark(f"And {total - _MOST_QUOTED} more.")] if total > _MOST_QUOTED else []
