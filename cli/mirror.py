"""mirror add, status and remove."""

import os
from pathlib import Path

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option
from notedesk.cli.output import say, say_json
from notedesk.cli.plans import report, tree_line
from notedesk.core import clock
from notedesk.core.agents.agent import Account
from notedesk.core.agents.claude import auto_memory, own_folder
from notedesk.core.git.repository import repository_root
from notedesk.core.index.opening import read_tree
from notedesk.core.mirror.contact import read_contact
from notedesk.core.mirror.inbox import MirrorInbox
from notedesk.core.mirror.joining import join, leave, mirror_to_join
from notedesk.core.mirror.layouts import layout_of
from notedesk.core.mirror.record import read_record
from notedesk.core.mirror.report import waiting_json
from notedesk.core.mirror.settings import is_mirrored, machine_name, mirror_of
from notedesk.core.review.watched import note_first_sight
from notedesk.core.settings.host import Host
from notedesk.core.settings.places import NoTreeError, home_of
from notedesk.core.store.values import note_baseline
from notedesk.core.sync.run_record import last_failure
from notedesk.core.text import count


@click.group("mirror")
def mirror_command() -> None:
    """Keep a tree the same on all your machines, through a private git remote."""


@mirror_command.command("add")
@click.argument("url")
@click.option(
    "--key", metavar="FILE", help="Encrypt with this age identity. It is made if missing."
)
@click.option("--name", metavar="NAME", help="The tree's name on every machine.")
@tree_option
@dry_run_option
@json_option
def add(
    url: str, key: str | None, name: str | None, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Join this tree, full or empty, to a remote. `sync` then carries it both ways."""
    host = _host_to_join(tree)
    place = os.path.abspath(url) if os.path.exists(url) else url
    mirror = mirror_to_join(host, place, name, key and os.path.abspath(Path(key).expanduser()))
    report(host, *join(host, mirror, dry_run), as_json)
    if not dry_run:
        note_baseline(host)
        note_first_sight(host, read_tree(host))


def _host_to_join(tree: str | None) -> Host:
    """On a new machine, Claude Code has no memory of the project yet."""
    try:
        return host_for(tree, creating=True)
    except NoTreeError:
        account = Account(home_of(os.environ), os.environ)
        if not (repository_root(Path.cwd()) and own_folder(account).is_dir()):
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
    facts = {
        "tree": str(host.tree),
        "url": mirror.shown_url,
        "name": mirror.name,
        "branch": layout_of(mirror).branch,
        "key": mirror.key or None,
        "machine": machine_name(host),
        "notes": (notes := len(read_record(host).base)),
        "synced": contact.synced or None,
        "offline": contact.offline or None,
        "failure": last_failure(host) or None,
        "waiting": list(map(waiting_json, waiting)),
    }
    if as_json:
        say_json(facts)
        return
    when = clock.parse_timestamp(contact.synced)
    say(f"{mirror.name} is mirrored to {mirror.shown_url}, on the branch {facts['branch']}.")
    say(f"It is encrypted with {mirror.key}." if mirror.key else "It is not encrypted.")
    last = (
        f"last synced {count(notes, 'note')} {clock.moment(when)}" if when else "has not synced yet"
    )
    say(f"This machine is {facts['machine']}, and {last}.")
    if contact.offline:
        say(f"The last sync found it offline: {contact.offline}")
    if facts["failure"]:
        say(f"The last sync failed: {facts['failure']}")
    if contact.left_out:
        say(contact.left_out)
    for each in waiting:
        say(f"- waits: {each.difference.path} ({each.why})")
    say(tree_line(host))
