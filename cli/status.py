"""status."""

from collections import Counter

import click

from notedesk.cli.common import host_for, json_option, tree_option
from notedesk.cli.output import say, say_json, warn
from notedesk.core.desk.snapshot import fetch_snapshot, read_snapshot
from notedesk.core.errors import NotedeskError
from notedesk.core.items import Group, Item
from notedesk.core.reconcile.inbox import last_compared

_SHORT = {
    Group.DECIDE: "to decide",
    Group.CHANGED: "changed",
    Group.CLEAN: "clean",
    Group.WARNING: "to check",
}


@click.command("status")
@tree_option
@click.option("--fetch", is_flag=True, help="Fetch the shared sources first.")
@click.option(
    "--short", is_flag=True, help="One line, for tmux's status bar. Never uses the network."
)
@json_option
def status_command(tree: str | None, fetch: bool, short: bool, as_json: bool) -> None:
    """List the inbox."""
    if short and not as_json:
        _say_short(tree)
        return
    snapshot, notices = fetch_snapshot(host_for(tree), fetch)
    for notice in notices:
        warn(f"notice: {notice}")
    if as_json:
        say_json(
            {
                "tree": str(snapshot.host.tree),
                "dialect": snapshot.tree.dialect.name,
                "sharedRef": snapshot.survey.ref,
                "items": [item.to_json() for item in snapshot.items],
                "notices": notices,
                "concerns": [concern.text for concern in snapshot.concerns],
            }
        )
        return
    if snapshot.items:
        list_items(snapshot.items)
    elif notices or snapshot.concerns:
        say("The inbox has no items, but that does not mean that all is well.")
    else:
        say(f"The inbox has no items. {last_compared(snapshot.survey)}")
    for concern in snapshot.concerns:
        say(f"! {concern.text}")


def _say_short(tree: str | None) -> None:
    try:
        snapshot = read_snapshot(host_for(tree))
        groups = Counter[Group](
            Group.CHANGED if i.group is Group.READ_FIRST else i.group for i in snapshot.items
        )
    except (NotedeskError, OSError):
        say("notes: cannot be read")  # a status bar does not show standard error
        raise
    waiting = (f"{groups[group]} {words}" for group, words in _SHORT.items() if groups[group])
    parts = dict.fromkeys([*waiting, *(concern.brief for concern in snapshot.concerns)])
    say("notes: " + (", ".join(parts) or "clear"))


def list_items(items: list[Item]) -> None:
    kind_width = max(len(item.kind) for item in items)
    name_width = min(max(len(item.label or item.path) for item in items), 50)
    group = None
    for item in items:
        if item.group is not group:
            say(("\n" if group else "") + item.group.value)
            group = item.group
        say(
            f"  {item.kind:{kind_width}}  {item.label or item.path:{name_width}}  {item.brief}".rstrip()
        )
