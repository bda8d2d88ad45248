"""Findings with one cause as one item, so that one decision mends them all."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from notedesk.core.base.hashing import short_id
from notedesk.core.base.strings import count
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.inbox import finding_item
from notedesk.core.curate.rulebook import RULES
from notedesk.core.store import events
from notedesk.core.store.items import (
    Answer,
    Choice,
    Evidence,
    Excerpt,
    Item,
    QuotedLine,
    Remark,
    in_order,
)
from notedesk.core.store.plan import Plan, combine
from notedesk.core.store.workspace import Workspace

_MOST_QUOTED = 50
_MOST_APART = 5  # findings of one rule in one file


def finding_items(workspace: Workspace, findings: list[Finding]) -> list[Item]:
    """In the order given, but with a rule's most common causes first."""
    groups: dict[tuple[str, bool], list[Finding]] = defaultdict(list)
    rules: dict[tuple[str, str], int] = {}
    sure = {r.edit for f in findings if f.cause and not f.doubtful for r in f.remedies}
    for finding in findings:
        # The key that mends the sure ones must not rewrite a story of the past too.
        is_apart = finding.doubtful and sure.isdisjoint(r.edit for r in finding.remedies)
        groups[finding.cause or finding.id, is_apart].append(finding)
        rules.setdefault((finding.severity, finding.rule), len(rules))
    joined = _with_floods_joined(groups.values())
    ordered = sorted(joined, key=lambda g: (rules[g[0].severity, g[0].rule], -len(g)))
    return [_item(workspace, group) for group in ordered]


def _with_floods_joined(groups: Collection[list[Finding]]) -> Iterator[list[Finding]]:
    """A file that breaks one rule again and again has one fault, though no rule can name it."""
    alone: dict[tuple[str, str, bool], list[Finding]] = defaultdict(list)
    for first, *others in groups:
        if not (others or first.other_line):
            alone[first.rule, first.path, first.doubtful].append(first)
    for group in groups:
        first = group[0]
        flood = alone[first.rule, first.path, first.doubtful]
        if group[1:] or first.other_line or not _is_a_flood(flood):
            yield group
        elif first is flood[0]:
            yield [replace(finding, cause=finding.path) for finding in flood]


def _is_a_flood(findings: list[Finding]) -> bool:
    """Even two are, where the cure for one is the cure for all."""
    edits = [finding.remedies[0].edit for finding in findings if finding.remedies]
    return len(findings) > _MOST_APART or (len(findings) == len(edits) > 1 == len(set(edits)))


def _item(workspace: Workspace, group: list[Finding]) -> Item:
    """It stands where the worst of them would."""
    members = tuple(in_order(finding_item(workspace, RULES[f.rule], f) for f in group))
    first, cause = members[0], group[0].cause
    if len(members) == 1:
        return first
    compared = _compared(group)
    paths = compared or dict.fromkeys(finding.path for finding in group)
    noun = "note" if all(map(workspace.tree.is_note, paths)) else "file"
    why = shared_cause(members)
    brief = extent_of(len(paths if compared else group), len(paths), noun)
    if is_one_file := cause == first.path and len(paths) == 1:
        why = f"{first.why} This file has {len(group) - 1:,} more like it."
        brief = f"{len(group):,} in this file"
    choices = [
        *_cures(workspace, group),
        *(
            replace(choice, plan=partial(_each, members, choice))
            for choice in first.choices
            if choice.action in ("defer", "dismiss")
        ),
    ]
    return replace(
        first,
        id=short_id(group[0].rule, "cause", cause, *["doubtful"] * group[0].doubtful),
        why=f"{count(len(paths), noun)} say much the same." if compared else why,
        brief=brief,
        label=cause,
        evidence=partial(_comparison if compared else _quotes, workspace, group),
        choices=tuple(choices),
        is_note=is_one_file and first.is_note,
        file=first.file if is_one_file else None,
        keywords=" ".join(dict.fromkeys(w for m in members for w in (m.path, m.kind, m.keywords))),
        members=members,
        facts={
            **first.facts,
            "fixable": any(finding.fix for finding in group),
            "findings": [finding.id for finding in group],
        },
    )


def shared_cause(findings: Sequence[Item]) -> str:
    first = findings[0]
    return f"{len(findings)} findings have one cause. The first, in {first.path}: {first.why}"


def extent_of(mentions: int, files: int, noun: str) -> str:
    return f"{mentions} mentions " * (mentions != files) + f"in {count(files, noun)}"


def _cures(workspace: Workspace, group: list[Finding]) -> Iterator[Choice]:
    """A key mends each finding that has it. The others stay."""
    by_action: dict[str, list[tuple[Finding, Remedy]]] = defaultdict(list)
    for finding in group:
        for remedy in finding.remedies:
            by_action[remedy.action].append((finding, remedy))
    for cures in by_action.values():
        model = cures[0][1]
        # One reply serves only where each would be asked the same.
        is_flood = group[0].cause == group[0].path
        if is_flood and model.question:
            continue
        if all(remedy.question == model.question for _, remedy in cures):
            does = _in_words([remedy.does for _, remedy in cures])
            if is_flood and len({remedy.edit for _, remedy in cures}) > 1:
                does = f"{does.partition(' ')[0]} each"
            yield Choice(
                model.action,
                does if len(cures) == len(group) else f"{does} ({len(cures)} of {len(group)})",
                partial(_mended, workspace, cures),
                model.question,
                confirm=True,
                label=model._replace(does=does).label,
            )


def _in_words(deeds: list[str]) -> str:
    verbs = {does.partition(" ")[0] for does in deeds}
    return deeds[0] if len(set(deeds)) == 1 else f"{'mends' if len(verbs) > 1 else min(verbs)} each"


def _compared(group: list[Finding]) -> dict[str, int]:
    """Where the findings are about pairs of notes: each note once, with the line to show."""
    return {
        path: line
        for finding in group
        if finding.target and finding.other_line
        for path, line in ((finding.path, finding.line), (finding.target, finding.other_line))
    }


def _mended(workspace: Workspace, cures: list[tuple[Finding, Remedy]], answer: Answer) -> Plan:
    editor = Editor(workspace.host, workspace.tree, answer.by, answer.earlier)
    for edit in dict.fromkeys(remedy.edit for _, remedy in cures):  # they may share one
        edit(editor, answer.text)
    decided = [
        events.curation(finding.rule, finding.path, remedy.decision, answer.why, item=finding.id)
        for finding, remedy in cures
    ]
    first, remedy = cures[0]
    verb = remedy.verb
    places = "" if _compared([first]) or remedy.may_leave_some else f" {count(len(cures), 'place')}"
    return editor.plan(f"{verb}{places}: {first.cause} ({first.rule})", *decided)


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
