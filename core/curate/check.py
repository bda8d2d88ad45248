"""Runs the rules."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.progress import Progress
from notedesk.core.base.strings import count
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import SEVERITIES, Finding, Unchecked
from notedesk.core.curate.inbox import is_silenced
from notedesk.core.curate.open_conflicts import conflict_lines
from notedesk.core.curate.page_kinds import is_sample
from notedesk.core.curate.rule import Facts, Rule
from notedesk.core.curate.rulebook import RULES
from notedesk.core.curate.rules.successors import told_once
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.tree import Tree
from notedesk.core.store import events
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.store.workspace import Workspace

_ORDER = {name: position for position, name in enumerate(RULES)}


class Report(NamedTuple):
    findings: list[Finding]  # those not disabled, snoozed or dismissed, the gravest first
    notices: list[str]  # what could not be checked


def check(workspace: Workspace) -> list[Finding]:
    return examine(workspace).findings


def examine(workspace: Workspace, progress: Progress | None = None, also: Facts = ()) -> Report:
    rules = _rules_for(workspace)
    facts = (fact for rule in rules.values() for fact in rule.facts_for(workspace))
    workspace.tree.index.need([*facts, *also], progress=progress)
    results: list[Finding | Unchecked] = []
    checks = dict.fromkeys(rule.check for rule in rules.values())
    for done, run in enumerate(checks):
        if progress:
            progress(f"checking {done * 100 // len(checks)}%")
        results += run(workspace)
    found = [f for f in results if isinstance(f, Finding) and f.rule in rules]
    if workspace.host.holds_instructions:
        found = [_doubted_in_a_sample(finding) for finding in found]
    found = _without_fixes_in_conflicts(workspace.tree, found)
    findings = sorted(
        (f for f in told_once(found) if not is_silenced(workspace, f)),
        key=lambda f: (SEVERITIES.index(f.severity), _ORDER[f.rule], f.path, f.line),
    )
    return Report(findings, [result.notice for result in results if isinstance(result, Unchecked)])


def _rules_for(workspace: Workspace) -> dict[str, Rule]:
    settings = workspace.host.settings
    disabled, enabled = settings.disabled_rules, settings.enabled_rules
    for setting, names in (("disabled_rules", disabled), ("enabled_rules", enabled)):
        if unknown := set(names).difference(RULES):
            raise NotedeskError(
                f"`{setting}` names {min(unknown)}, which is no rule.",
                f"Rules: {', '.join(RULES)}.",
            )
    off = {*disabled, *workspace.tree.dialect.unasked}
    wanted = (rule for rule in RULES.values() if rule.name in enabled or not rule.is_optional)
    if workspace.host.holds_instructions:
        wanted = (rule for rule in wanted if rule.judges_instructions)
    return {rule.name: rule for rule in wanted if rule.name not in off}


def _doubted_in_a_sample(finding: Finding) -> Finding:
    """A danger is one wherever it lies."""
    is_harmless = is_sample(finding.path) and finding.rule not in ("secret", "injection")
    return finding.doubted() if is_harmless else finding


def _without_fixes_in_conflicts(tree: Tree, findings: list[Finding]) -> list[Finding]:
    """In a page with an open conflict, what looks wrong may be only the markers' doing."""
    marked = (page.path for page in tree.index.listing(Trait.MARKERS))
    pages = {path for path in marked if conflict_lines(tree.text(path))}
    has_the_index = not pages.isdisjoint(tree.catalogue.pages)
    return [
        replace(f, remedies=tuple(remedy._replace(mechanical=False) for remedy in f.remedies))
        if f.path in pages or (has_the_index and RULES[f.rule].is_cured_in_the_index)
        else f
        for f in findings
    ]


def fix_plan(workspace: Workspace, findings: Iterable[Finding], by: Actor = Actor.PERSON) -> Plan:
    """Every mechanical fix, in one plan. One that turns out not to fit is left for a person."""
    editor, fixed = Editor.of(workspace, by), []
    for finding in findings:
        # The values file changes only by a diff that a person has approved.
        if (fix := finding.fix) and not workspace.host.is_values_file(
            workspace.host.tree / finding.path
        ):
            with suppress(NotedeskError):
                fix.edit(editor, "")
                fixed.append(
                    events.curation(finding.rule, finding.path, fix.decision, item=finding.id)
                )
    return editor.plan(f"Fixed {count(len(fixed), 'finding')}", *fixed)
