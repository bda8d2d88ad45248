"""preflight and repair."""

import sys

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import carry_out
from notedesk.core.review.reconcile.preflight import FAILED, run_preflight
from notedesk.core.store.repair import repair_plan


@click.command("preflight")
@tree_option
@dry_run_option
@json_option
def preflight_command(tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Stand in for the Mind Maintainer's preflight.

    The Mind Maintainer is a separate program that syncs ~/codex-notes. Like the original, this
    marks a differing note about this machine as kept without asking. The inbox shows those as skipped.
    """
    result = run_preflight(host_for(tree), dry_run).result
    for notice in result["notices"]:
        warn(f"notice: {notice}")
    if as_json:
        say_json(result)
    else:
        say(f"{result['status']}: {result['summary']}")
        for item in result["worklist"]:
            say(f"  {item['target']:24} {item['path'] or ''}")
    if result["status"] == FAILED:
        sys.exit(1)


@click.command("repair")
@tree_option
@dry_run_option
@json_option
def repair_command(tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Mend a damaged decision log, keeping the original."""
    host = host_for(tree)
    carry_out(host, repair_plan(host), dry_run, as_json)
