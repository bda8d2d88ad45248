"""status, diff and resolve."""

import sys
from collections import Counter

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option, why_option
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import carry_out
from notedesk.core.desk.snapshot import Snapshot, fetch_snapshot, read_snapshot
from notedesk.core.errors import NotedeskError, UsageError
from notedesk.core.items import Answer, Group, Item, MergeSource
from notedesk.core.merge.model import Grade
from notedesk.core.reconcile.inbox import divergence_item, last_compared
from notedesk.core.reconcile.record import checked_recheck
from notedesk.core.reconcile.survey import NoDivergenceError
from notedesk.core.store.plan import actor_of

_SHORT = {Group.DECIDE: "to decide", Group.CLEAN: "clean", Group.WARNING: "to check"}


def _snapshot(tree: str | None, update: bool = False) -> tuple[Snapshot, list[str]]:
    snapshot, notices = fetch_snapshot(host_for(tree), update)
    for notice in notices:
        warn(f"notice: {notice}")
    return snapshot, notices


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
    snapshot, notices = _snapshot(tree, fetch)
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
        _list(snapshot.items)
    elif notices or snapshot.concerns:
        say("The inbox has no items, but that does not mean that all is well.")
    else:
        say(f"The inbox has no items. {last_compared(snapshot.survey)}")
    for concern in snapshot.concerns:
        say(f"! {concern.text}")


def _say_short(tree: str | None) -> None:
    try:
        snapshot = read_snapshot(host_for(tree))
        groups = Counter(item.group for item in snapshot.items)
    except (NotedeskError, OSError):
        say("notes: cannot be read")  # a status bar does not show standard error
        raise
    waiting = (f"{groups[group]} {words}" for group, words in _SHORT.items() if groups[group])
    parts = dict.fromkeys([*waiting, *(concern.brief for concern in snapshot.concerns)])
    say("notes: " + (", ".join(parts) or "clear"))


def _list(items: list[Item]) -> None:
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


@click.command("diff")
@click.argument("path")
@tree_option
@json_option
def diff_command(path: str, tree: str | None, as_json: bool) -> None:
    """Print the three-way view of a note, AGENTS.md or a skill.

    For any other path in the inbox, prints its evidence.
    """
    snapshot, _ = _snapshot(tree)
    if as_json:
        item, source = _merge_at(snapshot, path)
        say_json(item.to_json() | {"changes": _changes_json(source)})
        return
    # Rich takes longer to import than a whole `status --short` takes to run.
    from notedesk.tui.printing import print_items, print_merge

    try:
        print_merge(snapshot.host, *_merge_at(snapshot, path), sys.stdout)
    except NoDivergenceError:
        others = [item for item in snapshot.items if item.path == path]
        if not others:
            raise
        print_items(snapshot.host, others, sys.stdout)


def _merge_at(snapshot: Snapshot, path: str) -> tuple[Item, MergeSource]:
    """A difference from shared counts even if it is settled. Any other merge is in the inbox."""
    try:
        item = divergence_item(snapshot.survey.divergence(path), [])
    except NoDivergenceError:
        merges = [item for item in snapshot.items if item.path == path and item.merge]
        if not merges:
            raise
        item = merges[0]
    assert item.merge is not None
    return item, item.merge


def _changes_json(source: MergeSource) -> list[dict[str, object]]:
    return [
        {
            "file": file.name or source.path,
            "grade": hunk.grade.value,
            "local": hunk.local,
            "base": hunk.base,
            "shared": hunk.shared,
            "result": None if hunk.grade is Grade.CONFLICT else hunk.result,
            "rule": hunk.reason or None,
        }
        for file in source.files
        for hunk in file.shown.hunks
        if hunk.grade is not Grade.SAME
    ]


@click.command("resolve")
@click.argument("path")
@click.option("--keep-local", is_flag=True, help="Keep local as it is.")
@click.option("--take-shared", is_flag=True, help="Make local the same as shared.")
@click.option("--merge", is_flag=True, help="Merge both; refused while a conflict remains.")
@click.option("--defer", is_flag=True, help="Hold it for a person.")
@why_option
@click.option("--recheck", default="", metavar="RULE", help="When to ask again, such as ttl:P30D.")
@tree_option
@dry_run_option
@json_option
def resolve_command(
    path: str, why: str, recheck: str, tree: str | None, dry_run: bool, as_json: bool, **how: bool
) -> None:
    """Decide a note, AGENTS.md or a skill."""
    chosen = [name for name, given in how.items() if given]
    if len(chosen) != 1:
        raise UsageError(
            "Give exactly one decision.", "Use --keep-local, --take-shared, --merge or --defer."
        )
    rule = recheck and checked_recheck(recheck)
    snapshot, _ = _snapshot(tree)
    answer = Answer(why=why, recheck=rule, by=actor_of(snapshot.host.environment))
    item, source = _merge_at(snapshot, path)
    if how["merge"]:
        plan = source.plan(source.draft(), answer)
    elif choice := item.choice(chosen[0]):
        plan = choice.plan(answer)
    else:
        raise NotedeskError(
            item.refusal or f"That does not apply to {path}.", "Nothing was written."
        )
    carry_out(snapshot.host, snapshot.completed(plan), dry_run, as_json)
