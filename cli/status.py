"""status."""

import os
import threading
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from notedesk.cli.common import json_option, project_for, tree_option
from notedesk.cli.item_list import list_items
from notedesk.cli.output import say, say_json, warn
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import one_line
from notedesk.core.desk.headline import headline
from notedesk.core.desk.overview import Reviewable, TreeBacklog, Turns, look_into, places_named
from notedesk.core.desk.project_upkeep import fetch_project, take_project
from notedesk.core.review.reconcile.inbox import last_compared
from notedesk.core.store.items import Group

_PATIENCE = 120  # seconds for all the trees; one on a dead network disk would never answer


@click.command("status")
@tree_option
@click.option("--fetch", is_flag=True, help="Fetch the shared repositories first.")
@click.option(
    "--short", is_flag=True, help="One line, for tmux's status bar. Never uses the network."
)
@click.option("--all", "every", is_flag=True, help="A line for each project on this machine.")
@json_option
def status_command(tree: str | None, fetch: bool, short: bool, every: bool, as_json: bool) -> None:
    """List the inbox, the worst first."""
    if every:
        if tree or click.get_current_context().find_root().obj:
            raise UsageError("--all and --tree contradict each other.", "Give one of them.")
        _say_all(fetch, short, as_json)
        return
    if short and not as_json:
        _say_short(tree)
        return
    project, notices = fetch_project(project_for(tree), fetch)
    main = project.main
    for notice in notices:
        warn(f"notice: {notice}")
    listed = [item for item in project.items if item.group is not Group.TIDINESS]
    minor = [item for item in project.items if item.group is Group.TIDINESS]
    if as_json:
        items = (
            each for item in listed for each in (item.leaves if item.group.is_change else (item,))
        )
        say_json(
            {
                "tree": str(main.host.tree),
                "dialect": main.tree.dialect.name,
                "sharedRef": main.survey.ref,
                "headline": headline(project.items),
                "items": [project.to_json(item) for item in items],
                "tidiness": [project.to_json(item) for item in minor],
                "notices": notices,
                "concerns": [concern.text for concern in project.concerns],
            }
        )
        return
    if worst := headline(listed):
        say(f"{one_line(worst)}\n")
    if listed:
        list_items(listed)
    elif notices or project.concerns:
        say("The inbox has no items, but that does not mean that all is well.")
    else:
        say(f"The inbox has no items. {last_compared(main.survey)}")
    if minor:
        say(f"\n{Group.TIDINESS.value} ({len(minor):,}): `notedesk check` lists every finding.")
    for concern in project.concerns:
        say(f"! {concern.text}")


def _say_short(tree: str | None) -> None:
    try:
        waiting = TreeBacklog.of(take_project(project_for(tree)))
    except (NotedeskError, OSError):
        say("notes: cannot be read")  # a status bar does not show standard error
        raise
    say(f"notes: {waiting.words}")


def _say_all(fetch: bool, short: bool, as_json: bool) -> None:
    names = places_named(Path.cwd(), os.environ)
    trees = list(names)
    found = _look_into_all(trees, fetch and not short)
    if as_json:
        say_json({"trees": [_tree_json(tree, names[tree], waiting) for tree, waiting in found]})
    elif short:
        busy = [
            f"{names[tree]}: {waiting.words}" for tree, waiting in found if not waiting.is_clear
        ]
        say("notes: " + ("; ".join(busy) or ("clear" if trees else "no tree")))
    elif not trees:
        say("No notes tree was found. `notedesk DIR` opens any folder.")
    else:
        width = min(max(map(len, names.values())), 50)
        for tree, waiting in found:
            why = f": {one_line(waiting.failure)}" if waiting.failure else ""
            say(f"{one_line(names[tree]):{width}}  {waiting.words}{why}")


def _look_into_all(
    trees: list[Reviewable], fetch: bool
) -> Iterator[tuple[Reviewable, TreeBacklog]]:
    turns, deadline = Turns(), time.monotonic() + _PATIENCE
    found: dict[Reviewable, TreeBacklog | None] = {}

    def look(tree: Reviewable) -> None:
        found[tree] = turns.take(partial(look_into, tree, os.environ, fetch=fetch))

    threads = [threading.Thread(target=look, args=(tree,), daemon=True) for tree in trees]
    for thread in threads:
        thread.start()
    silent = TreeBacklog(
        Counter(), failure="It gave no answer. Try `notedesk status --tree` on it."
    )
    for tree, thread in zip(trees, threads, strict=True):
        thread.join(max(deadline - time.monotonic(), 0))
        yield tree, found.get(tree) or silent


def _tree_json(tree: Reviewable, name: str, waiting: TreeBacklog) -> dict[str, object]:
    return {
        "tree": str(tree.folder),
        "instructions": tree.holds_instructions,
        "project": tree.project and str(tree.project),
        "trees": list(map(str, (tree.folder, *tree.others))),
        "name": name,
        "waiting": waiting.groups.total(),
        "groups": {group.key: n for group, n in waiting.groups.items()},
        "concerns": waiting.concerns,
        "error": waiting.failure or None,
    }
