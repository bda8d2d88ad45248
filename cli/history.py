"""undo, redo and log."""

import click

from notedesk.cli.common import dry_run_option, json_option, project_for, tree_option
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import carry_out
from notedesk.core.base import clock
from notedesk.core.desk.timeline import timeline
from notedesk.core.desk.undoing import undo_plan
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.across import JointHistory
from notedesk.core.store.apply import recover
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.plan import actor_of


def _recovered(tree: str | None) -> list[Host]:
    hosts, _ = project_for(tree).hosts()
    for notice in filter(None, map(recover, hosts)):
        warn(f"notice: {notice}")
    return hosts


@click.command("undo")
@click.argument("plan_id", metavar="[ID]", required=False)
@tree_option
@dry_run_option
@json_option
def undo_command(plan_id: str | None, tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Revert the last change, or the one with this id. Later changes stay."""
    hosts = _recovered(tree)
    host, history = hosts[0], JointHistory(hosts)
    entry = history.find(plan_id) if plan_id else history.to_undo()
    carry_out(host, undo_plan(host, history, entry, actor_of(host.environment)), dry_run, as_json)


@click.command("redo")
@tree_option
@dry_run_option
@json_option
def redo_command(tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Apply again what was last undone."""
    hosts = _recovered(tree)
    host, history = hosts[0], JointHistory(hosts)
    plan = undo_plan(host, history, history.to_redo(), actor_of(host.environment))
    carry_out(host, plan, dry_run, as_json)


@click.command("log")
@click.option("-n", "--limit", default=50, type=click.IntRange(0), help="How many; 0 is all.")
@tree_option
@json_option
def log_command(limit: int, tree: str | None, as_json: bool) -> None:
    """Show changes, decisions and runs, newest first."""
    moments = timeline([(host, read_ledger(host)) for host in _recovered(tree)])[: limit or None]
    if as_json:
        say_json({"entries": [moment.to_json() for moment in moments]})
        return
    for moment in moments:
        plan_id = moment.id if moment.entry else ""
        undone = " (undone)" if moment.undone else ""
        say(
            f"{plan_id:8}  {clock.minute(moment.timestamp)}  {moment.by:10}  {moment.title}{undone}"
        )
    if not moments:
        say("Nothing has been decided yet.")
