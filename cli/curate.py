"""check, supersede, move, purge and trees."""

import os
import sys
from collections import Counter
from pathlib import Path

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option, why_option
from notedesk.cli.output import say, say_json
from notedesk.cli.plans import apply_or_show, plan_json, report
from notedesk.core.base.strings import count, one_name
from notedesk.core.curate.actions import NoteActions
from notedesk.core.curate.check import examine, fix_plan
from notedesk.core.curate.finding import Finding
from notedesk.core.desk.connections import installed
from notedesk.core.desk.loads import start_folder
from notedesk.core.notes.settings.maintainer import load_maintainer
from notedesk.core.notes.settings.places import all_trees, home_of
from notedesk.core.store.apply import apply
from notedesk.core.store.plan import Plan, actor_of
from notedesk.core.store.workspace import Workspace


@click.command("check")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False))
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option("--fix", is_flag=True, help="Apply the mechanical fixes, as one undoable change.")
@tree_option
@dry_run_option
@json_option
def check_command(
    folder: str | None, strict: bool, fix: bool, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Find what has rotted. Exits 1 on errors."""
    host = host_for(folder or tree)
    workspace = Workspace.read(host)
    (findings, notices), fixed = examine(workspace), None
    if fix and (plan := fix_plan(workspace, findings, actor_of(host.environment))).writes:
        entry = None if dry_run else apply(host, plan)
        fixed = plan_json(host, plan, entry)
        if not as_json:
            report(host, plan, entry, as_json=False)
        workspace = Workspace.read(host)
        findings, notices = examine(workspace)
    elif fix and not as_json:
        say("Nothing here has a mechanical fix.")
    connections = installed(host.account, start_folder(host, Path.cwd()))
    if as_json:
        pairs = [
            {"old": p.old, "new": p.new, "declaredBy": p.declared_by, "partial": p.partial}
            for p in workspace.tree.lineage.pairs.values()
        ]
        found = [finding.to_json() for finding in findings]
        dialect = workspace.tree.dialect.name
        say_json(
            {
                "dialect": dialect,
                "findings": found,
                "supersessions": pairs,
                "fixed": fixed,
                "notices": notices,
                "connections": {each.agent.name: each.to_json() for each in connections},
            }
        )
    else:
        for each in connections:
            say(f"Notedesk is installed in {each.agent.label}, and {each.in_short}.")
        _list(workspace, findings, notices)
    failing = ("error", "warning") if strict else ("error",)
    sys.exit(any(finding.severity in failing for finding in findings))


def _list(workspace: Workspace, findings: list[Finding], notices: list[str]) -> None:
    if lines := [f"{f.path}:{f.line}: {f.severity}: {f.message} [{f.rule}]" for f in findings]:
        say("\n".join(map(one_name, lines)))
    totals = Counter(finding.severity for finding in findings)
    summary = ", ".join(count(number, severity) for severity, number in totals.items())
    fixable = sum(finding.fix is not None for finding in findings)
    scope = f"{count(workspace.tree.note_count, 'note')} ({workspace.tree.dialect.label})"
    offer = f" `--fix` mends {fixable}." if fixable else ""
    for notice in notices:
        say(f"notice: {notice}")
    if notices:
        say(f"{summary or 'No findings'} in {scope}, but not all could be checked.{offer}")
    else:
        say(f"{summary or 'Nothing wrong'} in {scope}.{offer}")


@click.command("supersede")
@click.argument("old")
@click.argument("new")
@click.option("--fold", is_flag=True, help="Fold OLD into NEW and archive it, in place of a link.")
@why_option
@tree_option
@dry_run_option
@json_option
def supersede_command(
    old: str, new: str, fold: bool, why: str, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Link two notes both ways: NEW replaces OLD."""
    host = host_for(tree)

    def build() -> Plan:
        workspace = Workspace.read(host)
        first, second = (workspace.tree.named(path, Path.cwd()) for path in (old, new))
        actions = NoteActions(workspace, first, actor_of(host.environment), why)
        return actions.fold(second) if fold else actions.supersede(second)

    apply_or_show(host, build, dry_run, as_json)


@click.command("move")
@click.argument("old")
@click.argument("new")
@why_option
@tree_option
@dry_run_option
@json_option
def move_command(
    old: str, new: str, why: str, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Move or rename a note, and keep every link to it and in it true.

    NEW is a path in the tree, or a folder there.
    """
    host = host_for(tree)

    def build() -> Plan:
        workspace = Workspace.read(host)
        path = workspace.tree.named(old, Path.cwd())
        destination = workspace.tree.destination(new, Path.cwd())
        return NoteActions(workspace, path, actor_of(host.environment), why).move(destination)

    apply_or_show(host, build, dry_run, as_json)


@click.command("trees")
@json_option
def trees_command(as_json: bool) -> None:
    """List the notes trees found on this machine."""
    maintainer = load_maintainer(home_of(os.environ), os.environ)
    trees = [str(tree) for tree in all_trees(Path.cwd(), os.environ, maintainer)]
    if as_json:
        say_json({"trees": trees})
    else:
        say("\n".join(trees) or "No notes tree was found. `notedesk DIR` opens any folder.")
