"""changes, accept and revert."""

import os
import sys
from dataclasses import replace

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option, why_option
from notedesk.cli.item_list import list_items
from notedesk.cli.output import say, say_json
from notedesk.cli.plans import carry_out
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import count, listing, one_name
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.review.decide import require_reviewer
from notedesk.core.review.inbox import change_item
from notedesk.core.review.review import Review
from notedesk.core.review.since import texts_since
from notedesk.core.review.watched import merge_path_of
from notedesk.core.store.items import Answer, BeforeAndAfter, Group, Item
from notedesk.core.store.plan import Plan, actor_of, combine
from notedesk.core.store.pruning import prune_when_due
from notedesk.core.text.merge.patch import unified


@click.command("changes")
@click.argument("path", required=False)
@click.option("--since", metavar="DATE|REF", help="Compare with git's past, such as `2 weeks`.")
@tree_option
@json_option
def changes_command(path: str | None, since: str | None, tree: str | None, as_json: bool) -> None:
    """List what has changed since the last review. With a path, print its difference."""
    snapshot = take_snapshot(host_for(tree))
    items = _changes_since(snapshot, since) if since else _changes(snapshot)
    items = _named(snapshot, items, path) if path else items
    undecided = [] if path or since else _undecided(snapshot)
    if as_json:
        found = [dict(item.facts) | (_difference(item) if path else {}) for item in items]
        say_json({"changes": found, "undecided": undecided})
    elif path:
        from notedesk.tui.printing import print_items  # Rich is slow to import

        print_items(snapshot.host, items, sys.stdout)
    elif items:
        list_items(items, {Group.CHANGED: f"Changed since {since}"} if since else {})
        if undecided:
            say(f"\n{_waiting(undecided)}")
    else:
        say(_waiting(undecided) or f"Nothing has changed since {since or 'the last review'}.")


@click.command("accept")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--all", "everything", is_flag=True, help="Every change that the guard does not flag."
)
@why_option
@tree_option
@dry_run_option
@json_option
def accept_command(
    paths: tuple[str, ...],
    everything: bool,
    why: str,
    tree: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Mark changes as reviewed. A PATH may be a folder."""
    if bool(paths) == everything:
        raise UsageError(
            "Name the changes to accept, or give --all.", "`notedesk changes` lists them."
        )
    snapshot = take_snapshot(host_for(tree))
    items = _changes(snapshot) if everything else _all_named(snapshot, paths)
    singled_out = {_spelled(snapshot, path) for path in paths} | set(paths)
    flagged = [item.path for item in items if item.is_flagged and item.path not in singled_out]
    plan = _decided(snapshot, [item for item in items if item.path not in flagged], "apply", why)
    remark = f"Left, since the guard flags them: {listing(flagged)}." if flagged else ""
    remark = f"{remark} {_waiting(_undecided(snapshot)) if everything else ''}".strip()
    if plan.accepts or as_json:
        carry_out(snapshot.host, replace(plan, remark=remark), dry_run or not plan.accepts, as_json)
    else:
        say(remark or "Nothing has changed since the last review.")
    if not dry_run:
        prune_when_due(snapshot.host)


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
    snapshot = take_snapshot(host_for(tree))
    carry_out(
        snapshot.host,
        _decided(snapshot, _all_named(snapshot, paths), "dismiss", why),
        dry_run,
        as_json,
    )


def _changes(snapshot: Snapshot) -> list[Item]:
    if failure := snapshot.review_failure:
        raise NotedeskError(f"What changed cannot be told: {failure}", "Nothing was written.")
    return [item for item in snapshot.first_items if item.group.is_change]


def _undecided(snapshot: Snapshot) -> list[str]:
    """The files that have changed, and that show as a conflict, a merge or the values file."""
    changed = set(map(merge_path_of, snapshot.review.differing))
    changed.update(item.path for item in snapshot.conflicts)
    changed.difference_update(item.path for item in _changes(snapshot))
    return [
        item.path
        for item in snapshot.first_items
        if item.kind == "values-change" or (item.merge and item.path in changed)
    ]


def _waiting(undecided: list[str]) -> str:
    said = f"Changed, and waiting for a decision: {listing(undecided)}. See `notedesk status`."
    return said if undecided else ""


def _changes_since(snapshot: Snapshot, since: str) -> list[Item]:
    review = Review(snapshot, texts_since(snapshot.tree, since))
    return [change_item(review, change) for change in review.changes()]


def _all_named(snapshot: Snapshot, paths: tuple[str, ...]) -> list[Item]:
    changes = _changes(snapshot)
    return list(
        {item.id: item for path in paths for item in _named(snapshot, changes, path)}.values()
    )


def _named(snapshot: Snapshot, items: list[Item], typed: str) -> list[Item]:
    """By its path in the tree or from here, by the path that it had, or by its folder."""
    for path in (os.path.normpath(typed), _spelled(snapshot, typed)):
        exact = [item for item in items if path in (item.path, item.facts["renamedFrom"])]
        if found := exact or [item for item in items if item.path.startswith(f"{path}/")]:
            return found
    is_merge = any(item.merge and item.path == typed for item in snapshot.first_items)
    name = one_name(typed)
    raise NotedeskError(
        f"{name} waits as a merge." if is_merge else f"{name} is not among the changes.",
        f"See `notedesk diff {name}`." if is_merge else "`notedesk changes` lists them.",
    )


def _spelled(snapshot: Snapshot, typed: str) -> str:
    return os.path.relpath(os.path.realpath(typed), os.path.realpath(snapshot.host.tree))


def _difference(item: Item) -> dict[str, str]:
    shown = next(piece for piece in item.evidence() if isinstance(piece, BeforeAndAfter))
    return {"diff": "\n".join(unified(shown.before, shown.after))}


def _decided(snapshot: Snapshot, items: list[Item], action: str, why: str) -> Plan:
    answer = Answer(why=why, by=actor_of(snapshot.host.environment))
    require_reviewer(answer)
    plans = [choice.plan(answer) for item in items if (choice := item.choice(action))]
    verb = "Accepted" if action == "apply" else "Reverted"
    return plans[0] if len(plans) == 1 else combine(f"{verb} {count(len(plans), 'change')}", plans)
