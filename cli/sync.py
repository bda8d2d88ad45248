"""sync. Most runs find nothing to do, so what only tells of a result is imported when there is one."""

import sys

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option
from notedesk.cli.output import say, say_json, warn
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.pool_membership import Membership
from notedesk.core.store.run_record import OVERLAP
from notedesk.core.sync.run import PoolReport, sync


@click.command("sync")
@tree_option
@dry_run_option
@json_option
def sync_command(tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Fetch, and apply what is safe with nobody watching."""
    host = host_for(tree)
    run = sync(host, dry_run, _exchange)
    for notice in run.notices:
        warn(f"notice: {notice}")
    if as_json:
        from notedesk.cli.sync_report import run_json

        say_json(run_json(host, run))
    elif run.failed:
        for line in run.details:
            say(line)
        warn(f"error: {run.summary}")
    elif run.status == OVERLAP:
        say(f"{run.summary} ({OVERLAP})")
    elif run.has_news or dry_run:
        from notedesk.cli.sync_report import describe

        describe(host, run)
    sys.exit(run.failed)


def _exchange(host: Host, dry_run: bool) -> PoolReport | None:
    if not Membership(host.environment).is_on:
        return None
    from notedesk.core.recall.fixes.exchange import exchange

    return exchange(host, dry_run)
