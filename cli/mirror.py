"""mirror add, status and remove."""

import os
import sys
from pathlib import Path

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option
from notedesk.cli.confirmation import confirm, yes_option
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import plan_json, report, tree_line
from notedesk.cli.unattended import install
from notedesk.core.base.git.repository import repository_root
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude import auto_memory
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import NoTreeError, home_of
from notedesk.core.recall.setup.schedule import Schedule
from notedesk.core.review.watched import note_first_sight
from notedesk.core.store.locks import PATIENCE, run_lock
from notedesk.core.store.mirror_settings import is_mirrored, machine_name, mirror_of
from notedesk.core.store.run_record import last_failure
from notedesk.core.store.values import note_baseline
from notedesk.core.sync.mirror.contact import read_contact
from notedesk.core.sync.mirror.inbox import MirrorInbox
from notedesk.core.sync.mirror.joining import is_tracked, join, leave, mirror_to_join
from notedesk.core.sync.mirror.layouts import layout_of
from notedesk.core.sync.mirror.record import read_record
from notedesk.core.sync.mirror.report import carried_json, details, summary, waiting_json
from notedesk.core.sync.mirror.run import Carried, carry
from notedesk.core.sync.mirror.states import machine_states


@click.group("mirror")
def mirror_command() -> None:
    """Keep a tree the same on all your machines, through a private git remote."""


@mirror_command.command("add")
@click.argument("url")
@click.option(
    "--key", metavar="FILE", help="Encrypt with this age identity. It is made if missing."
)
@click.option("--name", metavar="NAME", help="The tree's name on every machine.")
@yes_option
@tree_option
@dry_run_option
@json_option
def add(
    url: str,
    key: str | None,
    name: str | None,
    yes: bool,
    tree: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Join this tree, full or empty, to a remote, and sync it both ways."""
    host = _host_to_join(tree)
    place = os.path.abspath(url) if os.path.exists(url) else url
    mirror = mirror_to_join(host, place, name, key and os.path.abspath(Path(key).expanduser()))
    if not (yes or dry_run or is_mirrored(host)) and is_tracked(host):
        confirm(
            f"Git tracks {host.tree}. To the mirror, a checkout of another branch there looks like "
            "editing, and travels to every machine. Such a tree is best left to git.",
            "Mirror it all the same?",
        )
    plan, entry = join(host, mirror, dry_run)
    carried = Carried()
    if not dry_run:
        note_baseline(host)
        note_first_sight(host, read_tree(host))
        with run_lock(host, PATIENCE):
            carry(host, False, carried)
    for notice in filter(None, (*carried.notices, carried.left_out)):
        warn(f"notice: {notice}")
    if as_json:
        say_json(plan_json(host, plan, entry) | {"mirror": entry and carried_json(carried)})
    else:
        report(host, plan, entry, False)
    if carried.failure:
        raise carried.failure
    if entry and not as_json:
        say("\n".join([summary(carried), *details(carried)]))
        _offer_the_timer(host, asks=not yes)


def _offer_the_timer(host: Host, asks: bool) -> None:
    if Schedule(host).timer.exists():
        return
    if asks and sys.stdin.isatty() and click.confirm("Sync every hour from now on?", default=True):
        click.get_current_context().invoke(install, every=1, tree=str(host.tree))
    else:
        say("`notedesk schedule install --every 1` syncs every hour.")


def _host_to_join(tree: str | None) -> Host:
    """On a new machine, Claude Code has no memory of the project yet."""
    try:
        return host_for(tree, creating=True)
    except NoTreeError:
        account = Account(home_of(os.environ), os.environ)
        if not repository_root(Path.cwd()):
            raise
        return host_for(str(auto_memory(account, Path.cwd())), creating=True)


@mirror_command.command("remove")
@tree_option
@dry_run_option
@json_option
def remove(tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Stop mirroring this tree. No note is deleted, here or in the remote."""
    host = host_for(tree)
    report(host, *leave(host, dry_run), as_json)


@mirror_command.command("status")
@tree_option
@json_option
def status(tree: str | None, as_json: bool) -> None:
    """Say where this tree is mirrored, and what the last sync left waiting."""
    host = host_for(tree)
    if not is_mirrored(host):
        if as_json:
            say_json({"tree": str(host.tree), "url": None})
        else:
            say("This tree has no mirror. `notedesk mirror add URL` joins one.")
        return
    mirror, contact, waiting = mirror_of(host), read_contact(host), MirrorInbox(host).waiting
    record = read_record(host)
    machines = list(machine_states(host, record, contact, waiting))
    facts = {
        "tree": str(host.tree),
        "url": mirror.shown_url,
        "name": mirror.name,
        "branch": layout_of(mirror, [record.branch]).branch,
        "key": mirror.key or None,
        "machine": machine_name(host),
        "notes": len(record.base),
        "synced": contact.synced or None,
        "offline": contact.offline or None,
        "failure": last_failure(host) or None,
        "waiting": list(map(waiting_json, waiting)),
        "machines": [each.to_json() for each in machines],
    }
    if as_json:
        say_json(facts)
        return
    say(f"{mirror.name} is mirrored to {mirror.shown_url}, on the branch {facts['branch']}.")
    say(f"It is encrypted with {mirror.key}." if mirror.key else "It is not encrypted.")
    if contact.offline:
        say(f"The last sync found it offline: {contact.offline}")
    if facts["failure"]:
        say(f"The last sync failed: {facts['failure']}")
    if contact.left_out:
        say(contact.left_out)
    for machine in machines:
        say("\n".join(machine.lines()))
    say(tree_line(host))
