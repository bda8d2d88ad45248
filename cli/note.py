"""note and its actions."""

import os
from collections.abc import Callable
from pathlib import Path

import click

from notedesk.cli.common import (
    agent_option,
    dry_run_option,
    host_for,
    json_option,
    tree_option,
    why_option,
)
from notedesk.cli.confirmation import confirm
from notedesk.cli.naming import memory_for, new_path_in
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import apply_or_show, carry_out, plan_json, preview, tree_line
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import count
from notedesk.core.curate.actions import NoteActions
from notedesk.core.curate.instruction_page import InstructionPage, Scope
from notedesk.core.curate.many_notes import ManyNotes
from notedesk.core.curate.promotion import runbook_path
from notedesk.core.desk.values_source import values_items
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.repositories import identity, repository_at
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.approval import pending_items
from notedesk.core.recall.forget import Forgetting
from notedesk.core.recall.lessons import KINDS, Lesson, save_plan
from notedesk.core.recall.retiring import agent_retire_plan, own_pending_at, withdraw_plan
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from notedesk.core.store.mirror_settings import is_mirrored
from notedesk.core.store.plan import Actor, Plan, actor_of, require_person
from notedesk.core.store.workspace import Workspace
from notedesk.core.sync.mirror.inbox import MirrorInbox
from notedesk.core.sync.mirror.record import read_record
from notedesk.core.sync.mirror.report import UNTIL_COLLECTED
from notedesk.core.sync.mirror.run import forget_everywhere


@click.group("note")
def note_command() -> None:
    """Save a lesson, or change what agents are given."""


@note_command.command("add")
@click.argument("text")
@click.option("--kind", required=True, type=click.Choice(KINDS), help="What sort of lesson it is.")
@click.option("--error", default="", metavar="TEXT", help="The error that it fixes.")
@click.option(
    "--global", "is_global", is_flag=True, help="For every repository, not just this one."
)
@agent_option
@tree_option
@dry_run_option
@json_option
def add(
    text: str,
    kind: str,
    error: str,
    is_global: bool,
    agent: str | None,
    tree: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Save a lesson as a note, with its index entry."""
    host, lesson = host_for(tree), Lesson(kind, text, error, is_global)
    by = Actor.AGENT if agent else actor_of(host.environment)
    apply_or_show(
        host, lambda: save_plan(AgentView.at(host, Path.cwd(), agent), lesson, by), dry_run, as_json
    )


@note_command.command("retire")
@click.argument("path")
@click.option("--why", "--reason", default="", metavar="TEXT", help="The reason.")
@agent_option
@tree_option
@dry_run_option
@json_option
def retire(
    path: str, why: str, agent: str | None, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Take it out of briefs. Needs --why."""
    host, [typed] = (host_for(tree), [path]) if agent else memory_for(tree, path)

    def build() -> Plan:
        workspace = Workspace.read(host)
        name = agent or host.environment.get("NOTEDESK_AGENT", "")
        if own := own_pending_at(host, os.path.normpath(path), name):
            return withdraw_plan(workspace, own, why)
        note = workspace.tree.named(typed, Path.cwd())
        if not agent and actor_of(host.environment) is Actor.PERSON:
            return NoteActions(workspace, note, Actor.PERSON, why).retire()
        return agent_retire_plan(workspace, note, why, name)

    apply_or_show(host, build, dry_run, as_json)


@note_command.command("extract")
@click.argument("path")
@click.argument("heading")
@click.argument("new", default="", metavar="[NEW]")
@why_option
@tree_option
@dry_run_option
@json_option
def extract(
    path: str, heading: str, new: str, why: str, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Make the section under HEADING a note of its own, at NEW. Links to it follow."""
    host, [path] = memory_for(tree, path)

    def build() -> Plan:
        workspace = Workspace.read(host)
        notes, here = workspace.tree, Path.cwd()
        page = notes.page_named(path, here)
        actions = NoteActions(workspace, page, actor_of(host.environment), why)
        return actions.extract(heading, new and notes.destination(new_path_in(host, new), here))

    apply_or_show(host, build, dry_run, as_json)


@note_command.command("combine")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--into", required=True, metavar="NOTE", help="The note that is kept.")
@why_option
@tree_option
@dry_run_option
@json_option
def combine(
    paths: tuple[str, ...], into: str, why: str, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Add to NOTE what only the others say, and archive them. Refuses where they disagree."""
    host, typed = memory_for(tree, into, *paths)

    def build() -> Plan:
        workspace = Workspace.read(host)
        keeper, *named = (workspace.tree.named(path, Path.cwd()) for path in typed)
        if not (others := [path for path in dict.fromkeys(named) if path != keeper]):
            raise UsageError(f"{keeper} cannot be combined with itself.", "Name another note.")
        actions = NoteActions(workspace, others[0], actor_of(host.environment), why)
        return actions.fold(keeper, others[1:])

    apply_or_show(host, build, dry_run, as_json)


@note_command.command("promote")
@click.argument("path")
@click.option(
    "--to",
    "goal",
    required=True,
    metavar="WHERE",
    help="project, global, runbook, or a tree's folder.",
)
@click.option(
    "--under", default="", metavar="HEADING", help="In the instructions; made if missing."
)
@why_option
@tree_option
@dry_run_option
@json_option
def promote(
    path: str, goal: str, under: str, why: str, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Move a lesson into the project's or your own instructions, a runbook, or another tree."""
    host, [path] = memory_for(tree, path)
    if under and goal not in list(Scope):
        raise UsageError("Only instructions take --under.", "Give --to project or --to global.")

    def build() -> Plan:
        workspace = Workspace.read(host)
        note = workspace.tree.named(path, Path.cwd())
        actions = NoteActions(workspace, note, actor_of(host.environment), why)
        if goal in list(Scope):
            return actions.promote_to(InstructionPage(host, workspace.tree, Scope(goal)), under)
        if goal == "runbook":
            return actions.promote(runbook_path(workspace.tree, note))
        return actions.move_to_tree(Path(os.path.abspath(host.expand(goal))))

    apply_or_show(host, build, dry_run, as_json)


def _note_action(
    name: str,
    about: str,
    plan: Callable[[NoteActions], Plan],
    named: Callable[[Tree, str, Path], str] = Tree.named,
) -> None:
    @note_command.command(name, help=about)
    @click.argument("path")
    @click.option("--why", "--reason", default="", metavar="TEXT", help="The reason.")
    @tree_option
    @dry_run_option
    @json_option
    def command(path: str, why: str, tree: str | None, dry_run: bool, as_json: bool) -> None:
        host, [path] = memory_for(tree, path)

        def build() -> Plan:
            workspace = Workspace.read(host)
            page = named(workspace.tree, path, Path.cwd())
            return plan(NoteActions(workspace, page, actor_of(host.environment), why))

        apply_or_show(host, build, dry_run, as_json)


def _ending(name: str, about: str, plan: Callable[[ManyNotes], Plan]) -> None:
    @note_command.command(name, help=about)
    @click.argument("paths", metavar="PATH...", nargs=-1, required=True)
    @why_option
    @tree_option
    @dry_run_option
    @json_option
    def command(
        paths: tuple[str, ...], why: str, tree: str | None, dry_run: bool, as_json: bool
    ) -> None:
        host, typed = memory_for(tree, *paths)
        require_person(actor_of(host.environment), f"{name} notes", "Use `notedesk note retire`.")

        def build() -> Plan:
            workspace = Workspace.read(host)
            notes = {workspace.tree.named(path, Path.cwd()) for path in typed}
            return plan(ManyNotes(workspace, notes, why))

        apply_or_show(host, build, dry_run, as_json)


def _verdict(name: str, about: str, action: str) -> None:
    @note_command.command(name, help=about)
    @click.argument("path")
    @why_option
    @tree_option
    @dry_run_option
    @json_option
    def command(path: str, why: str, tree: str | None, dry_run: bool, as_json: bool) -> None:
        host, [typed] = memory_for(tree, path)
        workspace = Workspace.read(host)
        items = [*pending_items(workspace), *values_items(workspace.host, workspace.ledger)]
        name = os.path.normpath(path) if typed == path else os.path.relpath(typed, host.tree)
        found = [i for i in items if name in (i.id, i.path, i.label, Path(i.path).name)]
        if not found and any(
            name in each.difference.paths for each in MirrorInbox(workspace.host).waiting
        ):
            raise NotedeskError(
                f"{name} waits in the mirror, and is not written here yet.",
                f"Read it with `notedesk diff {name}`, then decide it with `notedesk resolve`: "
                "--take-other approves it, and --keep-local does not.",
            )
        if len(found) > 1:
            raise NotedeskError(
                f"{path} names {len(found)} notes that wait for approval.",
                f"Give one of: {', '.join(item.path for item in found)}",
            )
        answer = Answer(why=why, by=actor_of(workspace.host.environment))
        choice = found[0].choice(action) if found else None
        plan = choice.plan(answer) if choice else None
        if plan is None:
            raise NotedeskError(
                f"{path} does not name one note that waits for approval.", "See `notedesk status`."
            )
        carry_out(workspace.host, plan, dry_run, as_json)


_note_action(
    "split", "Make each of its top sections a note of its own.", NoteActions.split, Tree.page_named
)
_note_action("pin", "Give agents this note in full.", NoteActions.pin)
_note_action("unpin", "Give agents only its line again.", NoteActions.unpin)
_note_action("restore", "Bring back a retired or archived note.", NoteActions.restore)
_verdict("approve", "Approve an agent's note, or a change to the locked note.", "apply")
_verdict("reject", "Delete an agent's note, or put the locked note back.", "dismiss")
_ending("archive", "Move notes to archive/. Links and index entries follow.", ManyNotes.archive)
_ending("delete", "Delete notes and their entries. Links to them become words.", ManyNotes.delete)


@note_command.command("forget")
@click.argument("repository", required=False)
@click.option("--yes", is_flag=True, help="Do not ask.")
@tree_option
@dry_run_option
@json_option
def forget(
    repository: str | None, yes: bool, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Delete a repository's notes and our copies of them, for good.

    REPOSITORY is github.com/owner/name or a remote's URL; without it, the one around this folder.
    """
    host = host_for(tree)
    name = (
        identity(repository if ":" in repository else f"ssh://{repository}")
        if repository
        else repository_at(Path.cwd())
    )
    if name is None:
        raise UsageError(
            "No repository is named, and none with a remote is here.", "Give github.com/owner/name."
        )
    forgetting = Forgetting(host, read_tree(host), name)
    plan = forgetting.plan(actor_of(host.environment))
    if not (plan.writes or forgetting.has_copies()):
        raise NotedeskError(
            f"No note in {host.tree} is known to be {name}'s, so nothing was forgotten.",
            f"{plan.remark} Check the name, or give another tree with --tree.".strip(),
        )
    if dry_run:
        say_json(plan_json(host, plan, None)) if as_json else preview(plan)
        return
    deleted = [change.name for change in plan.writes if change.after is None]
    if not yes:
        where = ", here, in the mirror's history and on its machines" * is_mirrored(host)
        what = f"This deletes {count(len(deleted), 'note')} of {name}{where}, and cannot be undone."
        confirm("\n".join([*deleted, what]), "Forget them?")
    entry = apply(host, plan) if plan.writes else None
    copies = forgetting.purge_copies()
    if is_mirrored(host):
        _forget_in_the_mirror(host, forgetting.ever_held(read_record(host).deleted))
    if as_json:
        say_json(plan_json(host, plan, entry) | {"purged": copies})
    else:
        say(
            f"Forgot {name}: {count(len(deleted), 'note')} and {count(copies, 'kept copy', 'kept copies')}. "
            "Their file names stay in the decision log and the history."
        )
        say("\n".join(filter(None, (plan.remark, tree_line(host)))))


def _forget_in_the_mirror(host: Host, paths: list[str]) -> None:
    carried = forget_everywhere(host, paths)
    if problem := carried.failure or carried.offline:
        warn(f"notice: The mirror has them until a sync gets through: {problem}")
    elif carried.rewritten:
        warn(f"notice: They are out of the history of {carried.url}. {UNTIL_COLLECTED}")
