"""changes, accept and revert."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import click

from notedesk.cli.common import dry_run_option, json_option, project_for, tree_option, why_option
from notedesk.cli.item_list import list_items
from notedesk.cli.losses import list_losses, list_new, losses_json
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import carry_out
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import count, listing, one_name
from notedesk.core.desk.looking_back import changes_since
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.project_upkeep import take_project
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.review.cleanup.clean_up import CleanUp
from notedesk.core.review.cleanup.groups import gathered
from notedesk.core.review.decide import require_reviewer
from notedesk.core.review.together import decided
from notedesk.core.review.watched import merge_path_of
from notedesk.core.store.items import Answer, BeforeAndAfter, Group, Item, in_order
from notedesk.core.store.plan import Plan, actor_of
from notedesk.core.store.pruning import prune_when_due
from notedesk.core.text.merge.patch import unified


@click.command("changes")
@click.argument("path", required=False)
@click.option("--since", metavar="DATE|REF", help="Compare with git's past, such as `2 weeks`.")
@tree_option
@json_option
def changes_command(path: str | None, since: str | None, tree: str | None, as_json: bool) -> None:
    """List what has changed since the last review. With a path, print its difference."""
    project = _read(tree)
    items = changes_since(project, since) if since else _changes(project)
    items = _named(project, items, path) if path else items
    undecided = [] if path or since else _undecided(project)
    if as_json:
        found = [dict(item.facts) | (_difference(item) if path else {}) for item in items]
        losses = {} if path else losses_json(*_by_cause(project, items, since))
        say_json({"changes": found, "undecided": undecided, **losses})
    elif path:
        from notedesk.tui.printing import print_items  # Rich is slow to import

        print_items(project.host, items, sys.stdout)
    elif items:
        headings = {Group.CHANGED: f"Changed since {since}"} if since else {}
        groups, whole = _by_cause(project, items, since)
        list_items(in_order(groups), headings)
        list_losses(whole)
        list_new(whole.of(whole.by_path[path] for group in groups for path in group.compared))
        if undecided:
            say(f"\n{_waiting(undecided)}")
    else:
        say(_waiting(undecided) or f"Nothing has changed since {since or 'the last review'}.")


@click.command("accept")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--all", "everything", is_flag=True, help="Every change that the guard does not flag."
)
@click.option("--upstream", is_flag=True, help="What came with git, and is merged upstream.")
@why_option
@tree_option
@dry_run_option
@json_option
def accept_command(
    paths: tuple[str, ...],
    everything: bool,
    upstream: bool,
    why: str,
    tree: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Mark changes as reviewed. A PATH may be a folder."""
    if bool(paths) + everything + upstream != 1:
        raise UsageError(
            "Name the changes to accept, or give --all.", "`notedesk changes` lists them."
        )
    project = _read(tree)
    items = _all_named(project, paths) if paths else _changes(project)
    if upstream:
        merged = (item for item in project.grouped(items) if item.group is Group.UPSTREAM)
        items = [each for item in merged for each in item.leaves]
    singled_out = {item.id for path in paths for item in _at(items, path) or _listed(items, path)}
    flagged = [item.path for item in items if item.is_flagged and item.id not in singled_out]
    plan = _decided(project, [item for item in items if item.path not in flagged], "apply", why)
    remark = f"Left, since the guard flags them: {listing(flagged)}." if flagged else ""
    remark = f"{remark} {_waiting(_undecided(project)) if everything else ''}".strip()
    if everything and plan.accepts and (lost := project.clean_up.forgotten):
        warn(f"notice: These changes forget {count(len(lost), 'passage')}, which `changes` lists.")
    if plan.accepts or as_json:
        carry_out(project.host, replace(plan, remark=remark), dry_run or not plan.accepts, as_json)
    elif upstream:
        say("No change that waits is merged upstream.")
    else:
        say(remark or "Nothing has changed since the last review.")
    for host in () if dry_run else project.hosts:
        prune_when_due(host)


@click.command("revert")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@why_option
@tree_option
@dry_run_option
@json_option
def revert_command(
    paths: tuple[str, ...], why: str, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Put the last accepted text back. That removes a note that was added."""
    project = _read(tree)
    items = _all_named(project, paths)
    if kept := next((item for item in items if not item.choice("dismiss")), None):
        raise NotedeskError(f"{kept.path} is not to be removed. {kept.why}", "Nothing was written.")
    plan = _decided(project, items, "dismiss", why)
    is_all = len(items) == len(project.changes)
    half = "" if is_all else project.clean_up.stranded_by({item.path for item in items})
    remark = "" if is_all and items[1:] else f"{half} {plan.remark}".strip()
    carry_out(project.host, replace(plan, remark=remark), dry_run, as_json)


def _by_cause(
    project: ProjectSnapshot, items: list[Item], since: str | None
) -> tuple[list[Item], CleanUp]:
    if not since:
        return project.change_groups, project.clean_up
    whole = project.compared(items)
    return gathered(whole, project.grouped(items)), whole


def _read(tree: str | None) -> ProjectSnapshot:
    project = take_project(project_for(tree))
    for notice in filter(None, (*project.failures, project.announcement)):
        warn(f"notice: {notice}")
    return project


def _changes(project: ProjectSnapshot) -> list[Item]:
    if failure := next(filter(None, (m.review_failure for m in project.members)), None):
        raise NotedeskError(f"What changed cannot be told: {failure}", "Nothing was written.")
    return project.changes


def _undecided(project: ProjectSnapshot) -> list[str]:
    return [item.path for item in project.gathered(_undecided_in)]


def _undecided_in(snapshot: Snapshot) -> list[Item]:
    """The files that have changed, and that show as a conflict, a merge or the values file."""
    changed = set(map(merge_path_of, snapshot.review.differing))
    changed.update(item.path for item in snapshot.conflicts)
    changed.difference_update(item.path for item in snapshot.first_items if item.group.is_change)
    return [
        item
        for item in snapshot.first_items
        if item.kind == "values-change" or (item.merge and item.path in changed)
    ]


def _waiting(undecided: list[str]) -> str:
    said = f"Changed, and waiting for a decision: {listing(undecided)}. See `notedesk status`."
    return said if undecided else ""


def _all_named(project: ProjectSnapshot, paths: tuple[str, ...]) -> list[Item]:
    changes = _changes(project)
    return list(
        {item.id: item for path in paths for item in _named(project, changes, path)}.values()
    )


def _named(project: ProjectSnapshot, items: list[Item], typed: str) -> list[Item]:
    """By its path from here or else as it is listed, by the path that it had, or by its folder."""
    listed, place = os.path.normpath(typed), _real(typed)
    in_tree = os.path.relpath(place, os.path.realpath(project.host.tree))
    from_here = (
        _at(items, typed)
        or [item for item in items if item.facts["renamedFrom"] == in_tree]
        or [item for item in items if _real(str(item.facts["file"])).startswith(f"{place}/")]
    )
    as_listed = (
        _listed(items, typed)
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


def _at(items: list[Item], typed: str) -> list[Item]:
    """A symlink and its target may each be a change."""
    for spell in (os.path.abspath, _real):
        place = spell(os.path.expanduser(typed))
        if found := [item for item in items if spell(str(item.facts["file"])) == place]:
            return found
    return []


def _listed(items: list[Item], typed: str) -> list[Item]:
    exact = [item for item in items if item.path == typed]
    return exact or [item for item in items if item.path == os.path.normpath(typed)]


def _real(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))


def _difference(item: Item) -> dict[str, str]:
    """Where part of it came with git, the evidence has the later part first."""
    pieces = [piece for piece in item.evidence() if isinstance(piece, BeforeAndAfter)]
    befores = {"diff": pieces[-1].before} | (
        {"uncommitted": pieces[0].before} if pieces[1:] else {}
    )
    return {key: "\n".join(unified(before, pieces[0].after)) for key, before in befores.items()}


def _decided(project: ProjectSnapshot, items: list[Item], action: str, why: str) -> Plan:
    answer = Answer(why=why, by=actor_of(project.host.environment))
    require_reviewer(answer)
    return decided(items, action, answer)
