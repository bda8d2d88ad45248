"""diff and resolve."""

import sys

import click

from notedesk.cli.common import dry_run_option, json_option, project_for, tree_option, why_option
from notedesk.cli.output import say_json, warn
from notedesk.cli.plans import carry_out
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import printable
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.project_upkeep import fetch_project
from notedesk.core.review.reconcile.inbox import divergence_item
from notedesk.core.review.reconcile.record import checked_recheck
from notedesk.core.review.reconcile.survey import NoDivergenceError
from notedesk.core.store.items import Answer, Item, MergeSource
from notedesk.core.store.plan import actor_of
from notedesk.core.sync.mirror.held_items import DELETIONS
from notedesk.core.sync.mirror.inbox import MirrorInbox
from notedesk.core.text.merge.files import doubled_entries, doubling_notice
from notedesk.core.text.merge.model import Grade, Side
from notedesk.core.text.merge.provenance import Cause


def _read(tree: str | None) -> ProjectSnapshot:
    project, notices = fetch_project(project_for(tree), update=False)
    for notice in notices:
        warn(f"notice: {notice}")
    return project


@click.command("diff")
@click.argument("path")
@tree_option
@json_option
def diff_command(path: str, tree: str | None, as_json: bool) -> None:
    """Print the three-way view of a note, AGENTS.md or a skill.

    For any other path in the inbox, prints its evidence.
    """
    snapshot = _read(tree)
    if as_json:
        item, source = _merge_at(snapshot, path)
        say_json(item.to_json() | {"changes": _changes_json(source)})
        return
    # Rich takes longer to import than a whole `status --short` takes to run.
    from notedesk.tui.printing import print_items, print_merge

    try:
        print_merge(snapshot.host, *_merge_at(snapshot, path), sys.stdout)
    except NoDivergenceError:
        every = {item.id: item for item in (*snapshot.changes, *snapshot.items)}.values()
        others = [i for i in every if i.path == path and not (i.members and i.group.is_change)]
        if not others:
            raise
        print_items(snapshot.host, others, sys.stdout)


def _merge_at(snapshot: ProjectSnapshot, path: str) -> tuple[Item, MergeSource]:
    """A difference from shared counts even if it is settled. Any other merge is in the inbox."""
    for item in snapshot.gathered(lambda member: member.conflicts):
        if path in (item.path, item.facts.get("copy")):
            if item.merge is None:
                raise NotedeskError(item.why, "Nothing can be merged until then.")
            return item, item.merge
    try:
        item = divergence_item(snapshot.main.survey.divergence(path), [])
    except NoDivergenceError:
        merges = [item for item in snapshot.first_items if item.path == path and item.merge]
        if not merges:
            raise
        item = merges[0]
    assert item.merge is not None
    return item, item.merge


def _causes_json(causes: list[Cause]) -> list[dict[str, str]]:
    return [
        {"commit": c.commit, "author": c.author, "time": c.when.isoformat(), "subject": c.subject}
        for c in causes
    ]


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
            "commits": {"local": _causes_json(local), "shared": _causes_json(shared)},
        }
        for file in source.files
        for hunk, local, shared in zip(
            file.shown.hunks, *(source.causes(file, side) for side in Side), strict=True
        )
        if hunk.grade is not Grade.SAME
    ]


@click.command("resolve")
@click.argument("path")
@click.option("--keep-local", is_flag=True, help="Keep local as it is.")
@click.option(
    "--take-shared",
    "--take-other",
    "take_shared",
    is_flag=True,
    help="Take the other side: shared, a machine, a branch or a copy.",
)
@click.option("--merge", is_flag=True, help="Merge both; refused while a conflict remains.")
@click.option("--defer", is_flag=True, help="Leave it for a person to decide.")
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
            "Give exactly one decision.",
            "Use --keep-local, --take-other (or --take-shared), --merge or --defer.",
        )
    rule = recheck and checked_recheck(recheck)
    snapshot = _read(tree)
    answer = Answer(why=why, recheck=rule, by=actor_of(snapshot.host.environment))
    held = MirrorInbox(snapshot.host).items() if path == DELETIONS else ()
    whole = next((item for item in held if item.path == path), None)
    item, source = (whole, None) if whole else _merge_at(snapshot, path)
    if source and how["merge"]:
        draft = source.draft()
        plan = source.plan(draft, answer)
        if doubled := doubled_entries(draft.files):
            print(printable(f"warning: {doubling_notice(doubled)}"), file=sys.stderr)
    elif choice := item.choice(chosen[0]):
        plan = choice.plan(answer)
    else:
        raise NotedeskError(
            item.refusal or f"That does not apply to {path}.", "Nothing was written."
        )
    carry_out(snapshot.host, snapshot.completed(plan), dry_run, as_json)
