"""commit."""

import click

from notedesk.cli.common import dry_run_option, json_option, project_for, tree_option
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import preview, tree_line
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.checkout import Checkout
from notedesk.core.base.strings import count, listing, one_name
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.commit import shared_ledger
from notedesk.core.review.commit.committing import Made, commit, not_in_git
from notedesk.core.review.commit.joint import pending_commits
from notedesk.core.review.commit.pending import Pending, obstacle_to
from notedesk.core.review.reconcile.presence import require_tree
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.plan import Actor, Plan, actor_of


@click.command("commit")
@click.option("-m", "--message", metavar="TEXT", help="In place of the drafted message.")
@click.option("--accepted", is_flag=True, help="Also the notes that you accepted in a review.")
@click.option(
    "--keep-decisions", is_flag=True, help="First move the decision log into the repository."
)
@tree_option
@dry_run_option
@json_option
def commit_command(
    message: str | None,
    accepted: bool,
    keep_decisions: bool,
    tree: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Commit what Notedesk changed, and nothing else. Never pushes."""
    if message is not None and not message.strip():
        raise UsageError("The commit message is empty.", "Leave out -m to use the drafted one.")
    hosts, _ = project_for(tree).hosts()
    host = hosts[0]
    if accepted and actor_of(host.environment) is not Actor.PERSON:
        raise NotedeskError("Only a person may commit what they accepted.", "Leave out --accepted.")
    require_tree(host)
    for notice in filter(None, map(recover, hosts)):
        warn(f"notice: {notice}")
    sharing = _sharing(host) if keep_decisions else None
    if sharing and not dry_run:
        apply(host, sharing)
    told = []
    for pending in _due(hosts, accepted):
        said = message or pending.message
        made = commit(pending, said) if pending.files and not dry_run else None
        if made and made.said:
            warn(made.said)
        told.append(_as_json(host, pending, said, made, sharing))
        if not as_json:
            if sharing:
                preview(sharing) if dry_run else say(f"{sharing.title}. {sharing.remark}")
            if pending.files or not sharing:
                _say_commit(pending, said, made)
            _say_rest(host, pending)
        sharing = None
    if as_json:
        say_json(told[0] | {"others": told[1:]})


def _due(hosts: list[Host], with_accepted: bool) -> list[Pending]:
    """For each repository that has something to commit, or else for the first."""
    if not (every := pending_commits(hosts, with_accepted=with_accepted)):
        raise not_in_git(hosts[0])
    due = [pending for pending in every if pending.files] or every[:1]
    if obstacle := next(filter(None, (pending.obstacle for pending in due)), None):
        raise obstacle
    return due


def _sharing(host: Host) -> Plan | None:
    """The plan that moves the ledger into the repository, unless it is there."""
    if not (checkout := Checkout.around(host.tree)):
        raise not_in_git(host)
    if obstacle := obstacle_to(host, checkout):
        raise obstacle
    is_shared = shared_ledger.is_shared(host, checkout)
    return None if is_shared else shared_ledger.sharing_plan(host, checkout)


def _say_commit(pending: Pending, message: str, made: Made | None) -> None:
    files, branch = count(len(pending.files), "file"), pending.checkout.branch
    if not pending.files:
        say("Nothing to commit." if pending.left else "Notedesk has no uncommitted change here.")
    elif made:
        say(f"Committed {files} to {branch} as {made.commit[:7]}. Nothing was pushed.")
    else:
        say(f"Dry run, nothing written: would commit {files} to {branch}.")
    for file in pending.files:
        partly = "  (in part; its other changes stay uncommitted)" * file.is_partial
        say(f"  {file.change.verb:7}{one_name(file.change.name)}{partly}")
    if pending.files:
        say("\n".join(["", *(f"    {line}".rstrip() for line in message.splitlines()), ""]))


def _say_rest(host: Host, pending: Pending) -> None:
    for _, change, reason in pending.left:
        say(f"Left out {one_name(change.name)}: {reason.value}.")
    if pending.left:
        say("`git diff` shows what is left, for you to commit with git.")
    if names := [file.change.name for file in pending.accepted if file not in pending.files]:
        say(f"Accepted, and not committed: {listing(names)}. --accepted includes that.")
    if host.ledger.exists() and not shared_ledger.refusal(host, pending.checkout):
        say("Decisions stay on this machine. --keep-decisions puts them in the repository.")
    say(tree_line(pending.host))


def _as_json(
    host: Host, pending: Pending, message: str, made: Made | None, sharing: Plan | None
) -> dict[str, object]:
    changes = [(file.change, file.is_partial) for file in pending.files]
    if sharing and not made:
        changes += [(change, False) for change in sharing.writes]
    return {
        "tree": str(host.tree),
        "repository": str(pending.checkout.root),
        "applied": made is not None,
        "commit": made.commit if made else None,
        "message": message if changes else None,
        "changes": [{"path": c.name, "action": c.verb, "partial": part} for c, part in changes],
        "left": [{"path": file.change.name, "why": file.reason.value} for file in pending.left],
        "accepted": [file.change.name for file in pending.accepted if file not in pending.files],
    }
