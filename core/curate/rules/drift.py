"""References that the code has left behind, with the commit that proves it."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from notedesk.core.base.strings import shorten
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy, Unchecked
from notedesk.core.curate.moved_folders import folder_cause
from notedesk.core.curate.references.citations import CitationKind
from notedesk.core.curate.references.doubts import doubt_about, is_an_aside
from notedesk.core.curate.references.inquiry import DeadReference
from notedesk.core.curate.references.loss import Loss
from notedesk.core.curate.references.repoint import repoint, respelled
from notedesk.core.curate.references.survey import ReferenceSurvey
from notedesk.core.curate.rule import Facts, Rule
from notedesk.core.curate.rules.host_drift import host_drift, host_facts
from notedesk.core.store.items import Group
from notedesk.core.store.workspace import Workspace

_CITES = {
    CitationKind.PATH: "It cites {}",
    CitationKind.SLASHED: "It cites {}",
    CitationKind.LINK: "It links to {}",
    CitationKind.COMMAND: "A command names {}",
    CitationKind.MAKE: "It runs the make target {}",
    CitationKind.JUST: "It runs the just recipe {}",
    CitationKind.SCRIPT: "It runs the package script {}",
    CitationKind.IDENTIFIER: "It cites {}",
}


def _needs(workspace: Workspace) -> Facts:
    return [ReferenceSurvey(workspace.host, workspace.tree).citations, *host_facts(workspace)]


def _drift(workspace: Workspace) -> Iterator[Finding | Unchecked]:
    survey = ReferenceSurvey(workspace.host, workspace.tree)
    proven = [_finding(workspace, dead) for dead in survey.dead_references()]
    yield from _by_commit(proven)
    told = {(finding.path, finding.target) for finding in proven}
    yield from (f for f in host_drift(workspace) if (f.path, f.mark) not in told)
    yield from map(Unchecked, survey.notices())


def _finding(workspace: Workspace, dead: DeadReference) -> Finding:
    loss, commit = dead.loss, dead.commit
    page, cited = loss.page, loss.citation
    did, remedies = "renamed" if loss.was_renamed else "removed", []
    if loss.moved_to:
        did = f"renamed to {loss.moved_to}"
        edit = partial(_repoint, loss, respelled(loss, loss.moved_to, dead.top))
        remedies.append(Remedy("apply", f"repoints it to {loss.moved_to}", "repointed", edit))
    elif loss.defined_in:
        did = f"removed from {loss.defined_in}"
    fate = "has moved" if loss.was_renamed else "is gone"
    finding = Finding(
        "drift",
        "suggestion",
        page.name,
        cited.line,
        f"{_CITES[cited.kind].format(cited.name)}, which commit {commit.id[:8]} {did} "
        f'on {commit.day} ("{shorten(commit.subject, 72)}").',
        target=cited.name,
        brief=cited.name,
        headline=f"{posixpath.basename(page.name)} cites {cited.name}, which {fate}.",
        remedies=tuple(remedies),
        cause=_cause(dead),
        file=None if workspace.tree.has(page.name) else page.file,
        commit=commit.id,
        moved_to=loss.moved_to,
        is_minor=is_an_aside(workspace.tree, dead) and not workspace.always_loads(page.name),
    )
    return finding.doubted(doubt) if (doubt := doubt_about(workspace.tree, dead)) else finding


def _cause(dead: DeadReference) -> str:
    loss = dead.loss
    if not loss.citation.kind.is_path:
        return f"{loss.lost} in {loss.defined_in}"
    return folder_cause(dead.top, loss.lost, loss.moved_to) or loss.lost


def _by_commit(findings: list[Finding]) -> Iterator[Finding]:
    """All that one commit moved has one cause, and so has all that it removed."""
    causes: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for finding in findings:
        causes[finding.commit, bool(finding.moved_to)][finding.cause] += 1
    for finding in findings:
        own = causes[finding.commit, bool(finding.moved_to)]
        cause = f"{own.most_common(1)[0][0]}, and {len(own) - 1} more in {finding.commit[:8]}"
        yield replace(finding, cause=cause) if len(own) > 1 else finding


def _repoint(loss: Loss, new: str, editor: Editor, _reply: str) -> None:
    repoint(loss, new, editor)


DRIFT = Rule(
    "drift",
    "suggestion",
    _drift,
    finds=(
        "[A path, target or script that a commit removed](#dead-references); a port or "
        "service that disagrees with a living reference; a whole path that this machine lacks"
    ),
    cures="Point it at the new name",
    needs=_needs,
    judges_instructions=True,
    word="dead path",
    harm=Group.WARNING,
)
