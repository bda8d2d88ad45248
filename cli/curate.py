"""check, supersede, move, purge and trees."""

import os
import sys
from collections import Counter
from pathlib import Path

import click

from notedesk.cli.common import (
    dry_run_option,
    json_option,
    project_for,
    tree_option,
    why_option,
)
from notedesk.cli.naming import memory_for, new_path_in
from notedesk.cli.output import say, say_json
from notedesk.cli.plans import apply_or_show, plan_json, report
from notedesk.core.base.strings import count, one_name
from notedesk.core.curate.actions import NoteActions
from notedesk.core.desk.connections import installed
from notedesk.core.desk.loads import start_folder
from notedesk.core.desk.project_findings import Found, findings_in, fixes
from notedesk.core.desk.project_snapshot import ProjectSnapshot, read_project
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
    opened = project_for(folder or tree)
    project, host = read_project(opened), opened.main
    found, fixed = findings_in(project), None
    if fix and (plan := fixes(project, found, actor_of(host.environment))).writes:
        entry = None if dry_run else apply(host, plan)
        fixed = plan_json(host, plan, entry)
        if not as_json:
            report(host, plan, entry, as_json=False)
        project = read_project(opened)
        found = findings_in(project)
    elif fix and not as_json:
        say("Nothing here has a mechanical fix.")
    notices = [notice for member in project.members for notice in member.report().notices]
    notices = list(dict.fromkeys([*notices, *project.failures]))
    connections = installed(host.account, start_folder(host, Path.cwd()))
    if as_json:
        pairs = [
            {"old": p.old, "new": p.new, "declaredBy": p.declared_by, "partial": p.partial}
            for p in project.main.tree.lineage.pairs.values()
        ]
        say_json(
            {
                "dialect": project.main.tree.dialect.name,
                "findings": [each.to_json() for each in found],
                "supersessions": pairs,
                "fixed": fixed,
                "notices": notices,
                "connections": {each.agent.name: each.to_json() for each in connections},
            }
        )
    else:
        for each in connections:
            say(f"Notedesk is installed in {each.agent.label}, and {each.in_short}.")
        _list(project, found, notices)
    failing = ("error", "warning") if strict else ("error",)
    sys.exit(any(each.finding.severity in failing for each in found))


def _list(project: ProjectSnapshot, found: list[Found], notices: list[str]) -> None:
    if lines := [f"{name}:{f.line}: {f.severity}: {f.message} [{f.rule}]" for name, f, _ in found]:
        say("\n".join(map(one_name, lines)))
    totals = Counter(each.finding.severity for each in found)
    summary = ", ".join(count(number, severity) for severity, number in totals.items())
    fixable = sum(each.finding.fix is not None for each in found)
    offer = f" `--fix` mends {fixable}." if fixable else ""
    for notice in notices:
        say(f"notice: {notice}")
    if notices:
        say(f"{summary or 'No findings'} in {project.extent}, but not all could be checked.{offer}")
    else:
        say(f"{summary or 'Nothing wrong'} in {project.extent}.{offer}")


@click.command("supersede")
@click.argument("old")
@click.argument("new")
@click.option(
    "--fold", is_flag=True, help="Combine OLD into NEW and archive it, in place of a link."
)
@why_option
@tree_option
@dry_run_option
@json_option
def supersede_command(
    old: str, new: str, fold: bool, why: str, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Link two notes both ways: NEW replaces OLD."""
    host, typed = memory_for(tree, old, new)

    def build() -> Plan:
        workspace = Workspace.read(host)
        first, second = (workspace.tree.named(path, Path.cwd()) for path in typed)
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
    host, [old] = memory_for(tree, old)

    def build() -> Plan:
        workspace = Workspace.read(host)
        path = workspace.tree.named(old, Path.cwd())
        destination = workspace.tree.destination(new_path_in(host, new), Path.cwd())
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
