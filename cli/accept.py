"""accept and revert."""

from dataclasses import replace

import click

from notedesk.cli.changes import (
    changes_at,
    changes_in,
    listed_as,
    named_changes,
    read_for_review,
    undecided_in,
    waiting_notice,
)
from notedesk.cli.common import dry_run_option, json_option, tree_option, why_option
from notedesk.cli.output import say, warn
from notedesk.cli.plans import carry_out
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import count, listing
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.review.decide import require_reviewer
from notedesk.core.review.together import decided
from notedesk.core.store.items import Answer, Group, Item
from notedesk.core.store.plan import Plan, actor_of
from notedesk.core.store.pruning import prune_when_due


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
    project = read_for_review(tree)
    items = _all_named(project, paths) if paths else changes_in(project)
    if upstream:
        merged = (item for item in project.grouped(items) if item.group is Group.UPSTREAM)
        items = [each for item in merged for each in item.leaves]
    singled_out = {
        item.id for path in paths for item in changes_at(items, path) or listed_as(items, path)
    }
    flagged = [item.path for item in items if item.is_flagged and item.id not in singled_out]
    plan = _decided(project, [item for item in items if item.path not in flagged], "apply", why)
    remark = f"Left, since the guard flags them: {listing(flagged)}." if flagged else ""
    remark = f"{remark} {waiting_notice(undecided_in(project)) if everything else ''}".strip()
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
    project = read_for_review(tree)
    items = _all_named(project, paths)
    if kept := next((item for item in items if not item.choice("dismiss")), None):
        raise NotedeskError(f"{kept.path} is not to be removed. {kept.why}", "Nothing was written.")
    plan = _decided(project, items, "dismiss", why)
    if len(items) < len(project.changes):
        from notedesk.core.desk.half_moves import require_no_half_move

        require_no_half_move(project, items, plan)
    remark = "" if items[1:] and len(items) == len(project.changes) else plan.remark
    carry_out(project.host, replace(plan, remark=remark), dry_run, as_json)


def _all_named(project: ProjectSnapshot, paths: tuple[str, ...]) -> list[Item]:
    changes = changes_in(project)
    return list(
        {item.id: item for path in paths for item in named_changes(project, changes, path)}.values()
    )


def _decided(project: ProjectSnapshot, items: list[Item], action: str, why: str) -> Plan:
    answer = Answer(why=why, by=actor_of(project.host.environment))
    require_reviewer(answer)
    return decided(items, action, answer)
