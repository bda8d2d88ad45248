"""propose."""

import os
from functools import partial
from pathlib import Path

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option
from notedesk.cli.confirmation import code_for, confirm_option, require_confirmed
from notedesk.cli.output import say, say_json
from notedesk.cli.plans import carry_out, plan_json, preview
from notedesk.core.base.errors import UsageError
from notedesk.core.desk.upkeep import fetch_snapshot, take_snapshot
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.sent import sent_folder
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer, Item
from notedesk.core.store.plan import actor_of
from notedesk.core.sync.proposals import inbox
from notedesk.core.sync.proposals.drafting import Details, Drafter
from notedesk.core.sync.proposals.proposal import TARGETS, Proposal, find, named, waiting
from notedesk.core.sync.proposals.sent import sent_items


@click.command("propose")
@click.argument("name", metavar="[PATH|DRAFT]", required=False)
@click.option("--target", type=click.Choice(list(TARGETS)), help="Where it should go.")
@click.option("--title", help="The proposal's title.")
@click.option("--context", help="Where the lesson came from.")
@click.option("--criteria", help="Acceptance criteria.")
@click.option("--validation", help="How it was checked.")
@click.option("--model", help="The model label.")
@click.option("--reasoning", help="The reasoning label.")
@click.option("--redact", is_flag=True, help="Replace what is marked in DRAFT.")
@click.option("--discard", is_flag=True, help="Delete DRAFT, or drop it if it was sent.")
@click.option("--send", type=click.Choice(["linear", "branch"]), help="Send DRAFT, once confirmed.")
@confirm_option
@tree_option
@dry_run_option
@json_option
def propose_command(
    name: str | None,
    redact: bool,
    discard: bool,
    send: str | None,
    confirm: str | None,
    tree: str | None,
    dry_run: bool,
    as_json: bool,
    **details: str | None,
) -> None:
    """Draft a proposal from a note or a local change, or send a draft.

    With no argument, lists the drafts, and those that were sent and are not merged.
    """
    host = host_for(tree)
    answer, steps = Answer(by=actor_of(host.environment)), redact + discard + bool(send)
    if steps > 1 or (steps and not name):
        raise UsageError(
            "Name one draft and one thing to do.", "Use --redact, --discard or --send."
        )
    if name is None:
        _list(host, as_json)
    elif send:
        proposal = named(host, name)
        if dry_run:
            _review(proposal)
        else:
            require_confirmed(proposal.text, confirm, partial(_review, proposal))
            carry_out(host, inbox.send(proposal, send, answer), dry_run, as_json)
    elif discard and not find(host, name) and (sent := _sent_named(host, name)):
        carry_out(host, sent.choices[0].plan(answer), dry_run, as_json)
    elif steps:
        plan = (inbox.redact if redact else inbox.discard)(named(host, name), answer)
        carry_out(host, plan, dry_run, as_json)
    elif (existing := find(host, name)) and not os.path.lexists(host.tree / name):
        _show(existing, as_json)
    else:
        _draft(host, name, Details(**{k: v or "" for k, v in details.items()}), dry_run, as_json)


def _draft(host: Host, name: str, details: Details, dry_run: bool, as_json: bool) -> None:
    snapshot, _ = fetch_snapshot(host, update=False)
    differs = any(name in (each.path, each.moved_to) for each in snapshot.survey.divergences)
    drafter = Drafter(host, snapshot.tree, details, actor_of(host.environment))
    is_no_note = differs or drafter.is_beside_the_tree(name)
    plan = drafter.from_path(
        snapshot.survey, name if is_no_note else snapshot.tree.named(name, Path.cwd())
    )
    entry, change = None if dry_run else apply(host, plan), plan.changes[0]
    proposal = Proposal(host, change.file, change.after or b"")
    if as_json:
        say_json(plan_json(host, plan, entry) | _described(proposal))
    elif dry_run:
        preview(plan)
    else:
        _review(proposal)
        say(f"{plan.remark} The draft is {proposal.file}.")
        _say_next(proposal)


def _show(proposal: Proposal, as_json: bool) -> None:
    if as_json:
        say_json(_described(proposal))
    else:
        _review(proposal)
        _say_next(proposal)


def _say_next(proposal: Proposal) -> None:
    say(f"Next: `notedesk propose {proposal.name}` with --redact, or with --send linear|branch.")


def _described(proposal: Proposal) -> dict[str, object]:
    marks = [{"line": hit.line, "what": hit.label} for hit in proposal.marks]
    code = code_for(proposal.text)
    return {"draft": proposal.name, "text": proposal.text, "code": code, "marks": marks}


def _sent(host: Host) -> list[Item]:
    """As of the last fetch."""
    return sent_items(host, take_snapshot(host).survey) if sent_folder(host).is_dir() else []


def _sent_named(host: Host, name: str) -> Item | None:
    wanted = Path(name).name.removesuffix(".md")
    return next((item for item in _sent(host) if Path(item.path).stem == wanted), None)


def _list(host: Host, as_json: bool) -> None:
    drafts, sent = waiting(host), _sent(host)
    if as_json:
        described = [_described(draft) for draft in drafts]
        say_json({"drafts": described, "sent": [item.to_json() for item in sent]})
        return
    say(
        "\n".join(f"{d.name}  {d.title}" for d in drafts) or "No drafts. Name a note to propose it."
    )
    if sent:
        say("\nSent, and not merged:")
    for item in sent:
        say(f"{Path(item.path).name}  {item.label} ({item.brief})")


def _review(proposal: Proposal) -> None:
    say(proposal.text)
    for hit in proposal.marks:
        say(f"line {hit.line}: {hit.label}")
    say(inbox.review_summary(proposal))
