"""commit."""

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import preview, tree_line
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import count, listing, one_name
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.commit import shared_ledger
from notedesk.core.review.commit.committing import Made, commit, require_checkout
from notedesk.core.review.commit.pending import Pending, obstacle_to, pending_commit
from notedesk.core.review.reconcile.presence import require_tree
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.plan import Actor, Plan, actor_of


@click.command("commit")
@click.option("-m", "--message", metavar="TEXT", help="In place of the drafted message.")
@click.option("--accepted", is_flag=True, help="Also the notes that you accepted in a review.")
@click.option("--keep-decisions", is_flag=True, help="First move the ledger into the repository.")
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
    host = host_for(tree)
    if accepted and actor_of(host.environment) is not Actor.PERSON:
        raise NotedeskError("Only a person may commit what they accepted.", "Leave out --accepted.")
    require_tree(host)
    if notice := recover(host):
        warn(f"notice: {notice}")
    checkout = require_checkout(host)
    if obstacle := obstacle_to(host, checkout):
        raise obstacle
    sharing = None
    if keep_decisions and not shared_ledger.is_shared(host, checkout):
        sharing = shared_ledger.sharing_plan(host, checkout)
        if not dry_run:
            apply(host, sharing)
    pending = pending_commit(host, checkout, with_accepted=accepted)
    message = message or pending.message
    made = commit(host, pending, message) if pending.files and not dry_run else None
    if made and made.said:
        warn(made.said)
    if as_json:
        say_json(_as_json(host, pending, message, made, sharing))
        return
    if sharing:
        preview(sharing) if dry_run else say(f"{sharing.title}. {sharing.remark}")
    if pending.files or not sharing:
        _say_commit(pending, message, made)
    _say_rest(host, pending)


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
    say(tree_line(host))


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
