"""tidy."""

import signal
import sys
import threading
from dataclasses import replace

import click

from notedesk.cli.common import dry_run_option, json_option, project_for, tree_option
from notedesk.cli.confirmation import confirm, yes_option
from notedesk.cli.losses import list_losses, list_new, losses_json
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import carry_out
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import count, listing, one_name
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.project_upkeep import take_project
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall.tidy.run import Tidied, Tidier, tidier_for, tidy
from notedesk.core.review.together import decided
from notedesk.core.store.items import Answer, Item
from notedesk.core.store.plan import Plan, actor_of

_NEXT = "Read it in the workbench, or decide with `notedesk tidy --apply` or `--drop`."


@click.command("tidy")
@click.argument("words", metavar="[TEXT | GROUP...]", nargs=-1)
@click.option("--with", "command", default="", metavar="COMMAND", help="The agent to run.")
@click.option("--apply", "applies", is_flag=True, help="Apply the draft, or the named groups.")
@click.option("--drop", "drops", is_flag=True, help="Drop the draft, or the named groups.")
@yes_option
@tree_option
@dry_run_option
@json_option
def tidy_command(
    words: tuple[str, ...],
    command: str,
    applies: bool,
    drops: bool,
    yes: bool,
    tree: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Have your agent clean up a copy of the notes, and show what that would forget.

    TEXT is what you want of it. The result waits as a draft; while one does, this shows it.
    Name a GROUP by its title, or by any file in it.
    """
    if applies + drops + bool(command) > 1:
        raise UsageError("--with, --apply and --drop exclude each other.", "Give one of them.")
    opened = project_for(tree)
    project, outcome = take_project(opened), None
    if applies or drops:
        plan = _decided(project, words, "apply" if applies else "dismiss")
        carry_out(project.host, plan, dry_run or not plan.events, as_json)
        return
    if project.proposed:
        if words or command:
            warn("notice: A draft already waits, so no agent was run.")
    elif dry_run:
        warn(f"Dry run, nothing started. {tidier_for(project.host, command).warning}")
    else:
        tidier = tidier_for(project.host, command)
        if not (tidier.was_named or yes):
            confirm(tidier.warning, "Go on?")
        outcome = _run(project.host, tidier, " ".join(words))
        project = take_project(opened)
    if as_json:
        say_json(_json(project, outcome))
    else:
        _show(project, outcome)


def _run(host: Host, tidier: Tidier, wish: str) -> Tidied:
    """The agent has a session of its own, so no signal to us would reach it."""
    cancelled, is_watched = threading.Event(), sys.stderr.isatty()

    def progress(text: str) -> None:
        if is_watched and not cancelled.is_set():
            click.echo(f"\r\x1b[K{one_name(text)}", nl=False, err=True)

    warn(f"Running {tidier.name} on a copy of the notes. Ctrl+C cancels.")
    endings = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {number: signal.signal(number, lambda *_: cancelled.set()) for number in endings}
    try:
        return tidy(host, tidier, wish, progress, cancelled)
    finally:
        progress("")
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _show(project: ProjectSnapshot, outcome: Tidied | None) -> None:
    if outcome:
        say(str(outcome))
    for group in project.draft_groups:
        say(f"\n{one_name(group.label)}: {group.brief}")
        for each in group.members:
            say(f"  {each.kind:8}{one_name(each.path)}  {each.brief}")
        for remark in (r for each in group.members if each.revision for r in each.revision.remarks):
            say(f"  {remark}")
    if project.proposed:
        list_losses(project.draft)
        list_new(project.draft)
        say(f"\nNo note has changed. {_NEXT}")


def _json(project: ProjectSnapshot, outcome: Tidied | None) -> dict[str, object]:
    return {
        "run": outcome
        and {
            "agent": outcome.agent,
            "contradictions": outcome.reported.raised,
            "ignoredReports": outcome.reported.ignored,
            "refused": outcome.refused,
        },
        "changes": [dict(item.facts) for item in project.proposed],
        **losses_json(project.draft_groups, project.draft),
    }


def _decided(project: ProjectSnapshot, names: tuple[str, ...], action: str) -> Plan:
    if not (groups := project.draft_groups):
        raise NotedeskError("No draft is waiting.", "`notedesk tidy` has your agent make one.")
    chosen = list({each.id: each for each in (_named(groups, name) for name in names)}.values())
    flagged = [] if names or action != "apply" else [each for each in groups if each.is_flagged]
    chosen = [each for each in chosen or groups if each not in flagged]
    files = [file for each in chosen for file in each.members]
    if not files:
        raise NotedeskError(
            "The guard flags this draft.", "To apply a group all the same, name it."
        )
    plan = project.completed(decided(chosen, action, Answer(by=actor_of(project.host.environment))))
    said = [f"Left, since the guard flags it: {listing([g.label for g in flagged])}."] * bool(
        flagged
    )
    if action == "apply" and (lost := project.draft.of(files).forgotten):
        said.append(f"It forgets {count(len(lost), 'passage')}.")
    return replace(plan, remark=" ".join(said))


def _named(groups: list[Item], name: str) -> Item:
    found = [each for each in groups if any(file.path == name for file in each.members)]
    if len(found := found or [each for each in groups if each.label == name]) != 1:
        raise NotedeskError(
            f"{one_name(name)} does not name one group of the draft.",
            "Give one of its files, as `notedesk tidy` lists them.",
        )
    return found[0]
