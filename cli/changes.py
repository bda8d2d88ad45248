"""changes, and how a typed path names one."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from notedesk.cli.common import json_option, project_for, tree_option
from notedesk.cli.item_list import list_items
from notedesk.cli.output import say, say_json, warn
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import listing, one_name
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.project_upkeep import take_project
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.review.watched import merge_path_of
from notedesk.core.store.items import BeforeAndAfter, Group, Item, in_order
from notedesk.core.store.transcript_access import has_transcripts

if TYPE_CHECKING:  # with nothing changed, nothing is compared
    from notedesk.core.review.cleanup.clean_up import CleanUp


@click.command("changes")
@click.argument("path", required=False)
@click.option(
    "--since", metavar="DATE|REF", help="Look back, through git or transcripts: `2 weeks`."
)
@tree_option
@json_option
def changes_command(path: str | None, since: str | None, tree: str | None, as_json: bool) -> None:
    """List what has changed since the last review. With a path, print its difference."""
    project = read_for_review(tree)
    items = _changes_since(project, since) if since else changes_in(project)
    items = named_changes(project, items, path) if path else items
    undecided = [] if path or since else undecided_in(project)
    if as_json:
        from notedesk.cli.losses import losses_json

        found = [dict(item.facts) | (_difference(item) if path else {}) for item in items]
        losses = {} if path else losses_json(*_by_cause(project, items, since))
        say_json({"changes": found, "undecided": undecided, **losses})
    elif path:
        from notedesk.tui.printing import print_items  # Rich is slow to import

        print_items(project.host, project.with_origins(items, by_prompt=False), sys.stdout)
    elif items:
        from notedesk.cli.losses import list_losses, list_new

        headings = {Group.CHANGED: f"Changed since {since}"} if since else {}
        groups, whole = _by_cause(project, items, since)
        list_items(in_order(groups), headings)
        list_losses(whole)
        list_new(whole.of(whole.by_path[path] for group in groups for path in group.compared))
        if undecided:
            say(f"\n{waiting_notice(undecided)}")
    else:
        say(waiting_notice(undecided) or _nothing(project, since))


def _nothing(project: ProjectSnapshot, since: str | None) -> str:
    said = "Nothing has changed since the last review."
    if not (since or has_transcripts(project.host)):
        return said
    from notedesk.core.desk.looking_back import nothing_since, offer

    if since:
        return nothing_since(project, since)
    own = offer(project)
    return f"{said}\n{own.text} To see that: notedesk changes --since {own.since}" if own else said


def _changes_since(project: ProjectSnapshot, since: str) -> list[Item]:
    from notedesk.core.desk.looking_back import changes_since

    return changes_since(project, since)


def _by_cause(
    project: ProjectSnapshot, items: list[Item], since: str | None
) -> tuple[list[Item], "CleanUp"]:
    from notedesk.core.review.cleanup.groups import gathered

    if not since:
        return project.change_groups, project.clean_up
    whole = project.compared(items)
    return project.with_origins(gathered(whole, project.grouped(items))), whole


def read_for_review(tree: str | None) -> ProjectSnapshot:
    project = take_project(project_for(tree))
    for notice in filter(None, (*project.failures, project.announcement)):
        warn(f"notice: {notice}")
    return project


def changes_in(project: ProjectSnapshot) -> list[Item]:
    if failure := next(filter(None, (m.review_failure for m in project.members)), None):
        raise NotedeskError(f"What changed cannot be told: {failure}", "Nothing was written.")
    return project.changes


def undecided_in(project: ProjectSnapshot) -> list[str]:
    return [item.path for item in project.gathered(_undecided)]


def _undecided(snapshot: Snapshot) -> list[Item]:
    """The files that have changed, and that show as a conflict, a merge or the values file."""
    changed = set(map(merge_path_of, snapshot.review.differing))
    changed.update(item.path for item in snapshot.conflicts)
    changed.difference_update(item.path for item in snapshot.first_items if item.group.is_change)
    return [
        item
        for item in snapshot.first_items
        if item.kind == "values-change" or (item.merge and item.path in changed)
    ]


def waiting_notice(undecided: list[str]) -> str:
    said = f"Changed, and waiting for a decision: {listing(undecided)}. See `notedesk status`."
    return said if undecided else ""


def named_changes(project: ProjectSnapshot, items: list[Item], typed: str) -> list[Item]:
    """By its path from here or else as it is listed, by the path that it had, or by its folder."""
    listed, place = os.path.normpath(typed), _real(typed)
    in_tree = os.path.relpath(place, os.path.realpath(project.host.tree))
    from_here = (
        changes_at(items, typed)
        or [item for item in items if item.facts["renamedFrom"] == in_tree]
        or [item for item in items if _real(str(item.facts["file"])).startswith(f"{place}/")]
    )
    as_listed = (
        listed_as(items, typed)
        or [item for item in items if item.facts["renamedFrom"] == listed]
        or [item for item in items if item.path.startswith(f"{listed}/")]
    )
    name = one_name(typed)
    if as_listed and not from_here and _means_here(project, typed, as_listed):
        raise NotedeskError(
            f"{name} in this folder has not changed, but another of that name has.",
            f"For that one, give its whole path: {one_name(str(as_listed[0].facts['file']))}",
        )
    if found := from_here or as_listed:
        return found
    is_merge = any(item.merge and item.path == typed for item in project.first_items)
    raise NotedeskError(
        f"{name} waits as a merge." if is_merge else f"{name} is not among the changes.",
        f"See `notedesk diff {name}`." if is_merge else "`notedesk changes` lists them.",
    )


def _means_here(project: ProjectSnapshot, typed: str, as_listed: list[Item]) -> bool:
    """Whether it may stand for something in this folder, and not for what is listed so."""
    root, here = project.host.project, Path(_real(typed))
    is_below_root = root and Path.cwd() != root
    is_pointed = typed.startswith("./") and as_listed[0].path != typed
    return bool(project.name_of(here) or (is_below_root and (is_pointed or here.exists())))


def changes_at(items: list[Item], typed: str) -> list[Item]:
    """A symlink and its target may each be a change."""
    for spell in (os.path.abspath, _real):
        place = spell(os.path.expanduser(typed))
        if found := [item for item in items if spell(str(item.facts["file"])) == place]:
            return found
    return []


def listed_as(items: list[Item], typed: str) -> list[Item]:
    exact = [item for item in items if item.path == typed]
    return exact or [item for item in items if item.path == os.path.normpath(typed)]


def _real(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))


def _difference(item: Item) -> dict[str, str]:
    """Where part of it came with git, the evidence has the later part first."""
    from notedesk.core.text.merge.patch import unified

    pieces = [piece for piece in item.evidence() if isinstance(piece, BeforeAndAfter)]
    befores = {"diff": pieces[-1].before} | (
        {"uncommitted": pieces[0].before} if pieces[1:] else {}
    )
    return {key: "\n".join(unified(before, pieces[0].after)) for key, before in befores.items()}
