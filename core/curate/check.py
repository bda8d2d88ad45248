"""Runs the rules."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Unchecked
from notedesk.core.curate.inbox import is_silenced
from notedesk.core.curate.open_conflicts import conflict_lines
from notedesk.core.curate.rules import (
    debris,
    encoding,
    form,
    headings,
    indexing,
    loading,
    records,
    successors,
    supersession,
)
from notedesk.core.curate.rules.contradictions import contradictions
from notedesk.core.curate.rules.dangers import dangers
from notedesk.core.curate.rules.drift import drift
from notedesk.core.curate.rules.duplicates import duplicates
from notedesk.core.curate.rules.flags import FLAG, flags
from notedesk.core.curate.rules.promotable import promotable
from notedesk.core.curate.rules.repeats import doubled_sections
from notedesk.core.curate.rules.stale import passed_deadlines, stale_pages, stale_statuses
from notedesk.core.curate.workspace import Workspace
from notedesk.core.errors import NotedeskError
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.tree import Tree
from notedesk.core.store import events
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.text import count

# These need a judgement, so they go to the inbox. The rest wait in Checks.
IN_INBOX = (
    "secret",
    "injection",
    "supersession-cycle",
    "one-way-supersession",
    "supersession-mismatch",
    "stale-status",
    "stale-state",
    "missing-successor",
    "index-status",
    "duplicate-number",
    "passed-deadline",
    "cites-superseded",
    FLAG,
    "contradiction",
    "duplicate",
    "drift",
    "promotable",
)
RULES = (
    *IN_INBOX,
    "unreadable",
    "conflict-markers",
    "leaked-markup",
    "over-budget",
    "dead-import",
    "refused-skill",
    "ignored-rule",
    "broken-index-link",
    "bad-frontmatter",
    "missing-title",
    "missing-frontmatter",
    "unindexed",
    "broken-link",
    "dead-heading-link",
    "doubled-section",
    "empty-note",
    "skill-without-trigger",
    "encoding",
    "unclear-date",
)
_CHECKS = (
    encoding.unreadable,
    form.headers,
    form.bodies,
    indexing.unindexed,
    indexing.broken_links,
    debris.debris,
    debris.left_markers,
    doubled_sections,
    loading.over_budget,
    loading.unloaded,
    loading.skills,
    dangers,
    supersession.links,
    supersession.mismatches,
    stale_statuses,
    stale_pages,
    passed_deadlines,
    successors.missing_successors,
    records.index_statuses,
    records.duplicate_numbers,
    headings.dead_heading_links,
    flags,
    contradictions,
    duplicates,
    promotable,
    drift,
)
# Too many of their findings are unwanted, so they run only where `enabled_rules` names them.
_OPTIONAL = {"cites-superseded": successors.cited_as_current}
_QUICK = (supersession.links, stale_statuses)
_FIXED_IN_THE_INDEX = ("unindexed", "supersession-mismatch")
_SEVERITIES = ("error", "warning", "suggestion")


class Report(NamedTuple):
    findings: list[Finding]  # those not disabled, snoozed or dismissed, the gravest first
    notices: list[str]  # what could not be checked


def check(workspace: Workspace) -> list[Finding]:
    return examine(workspace).findings


def examine(workspace: Workspace, quick: bool = False) -> Report:
    settings = workspace.host.settings
    disabled, enabled = settings.disabled_rules, settings.enabled_rules
    for setting, names in (("disabled_rules", disabled), ("enabled_rules", enabled)):
        if unknown := set(names).difference(RULES):
            raise NotedeskError(
                f"`{setting}` names {min(unknown)}, which is no rule.",
                f"Rules: {', '.join(RULES)}.",
            )
    disabled += workspace.tree.dialect.unasked
    optional = [run for rule, run in _OPTIONAL.items() if rule in enabled]
    checks = _QUICK if quick else (*_CHECKS, *optional)
    results = [result for run in checks for result in run(workspace)]
    found = [f for f in results if isinstance(f, Finding) and f.rule not in disabled]
    found = _without_fixes_in_conflicts(workspace.tree, found)
    findings = sorted(
        (f for f in successors.told_once(found) if not is_silenced(workspace, f)),
        key=lambda f: (_SEVERITIES.index(f.severity), RULES.index(f.rule), f.path, f.line),
    )
    return Report(findings, [result.notice for result in results if isinstance(result, Unchecked)])


def _without_fixes_in_conflicts(tree: Tree, findings: list[Finding]) -> list[Finding]:
    """In a page with an open conflict, what looks wrong may be only the markers' doing."""
    marked = (card.path for card in tree.index.cards(Trait.MARKERS))
    pages = {path for path in marked if conflict_lines(tree.text(path))}
    rules = () if pages.isdisjoint(tree.catalogue.pages) else _FIXED_IN_THE_INDEX
    return [
        replace(f, remedies=tuple(remedy._replace(mechanical=False) for remedy in f.remedies))
        if f.path in pages or f.rule in rules
        else f
        for f in findings
    ]


def fix_plan(workspace: Workspace, findings: Iterable[Finding], by: Actor = Actor.PERSON) -> Plan:
    """Every mechanical fix, in one plan. One that turns out not to fit is left for a person."""
    editor, fixed = Editor(workspace.host, workspace.tree, by), []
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
