"""Options that the commands share."""

import os
from pathlib import Path

import click

from notedesk.core.notes.settings.host import Host, open_host
from notedesk.core.notes.settings.places import Fallback
from notedesk.core.notes.settings.project import Project, open_project
from notedesk.core.store.plan import Actor, actor_of

tree_option = click.option(
    "--tree", metavar="DIR", type=click.Path(file_okay=False), help="The notes folder."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the plan and write nothing.")
agent_option = click.option("--agent", metavar="NAME", help="The agent's name, as a note's author.")
client_option = click.option(
    "--client", metavar="NAME", help="claude or codex, where --agent gives another name."
)
why_option = click.option(
    "--why", default="", metavar="TEXT", help="The reason, for the decision log."
)


def named_tree(tree: str | None) -> Path | None:
    """`--tree` may stand before the command or after it, or be given in the environment."""
    named = tree or click.get_current_context().find_root().obj or os.environ.get("NOTEDESK_TREE")
    return Path(named) if named else None


def host_for(tree: str | None, creating: bool = False) -> Host:
    return open_host(
        named_tree(tree), os.environ, Path.cwd(), creating=creating, fallback=_fallback()
    )


def project_for(tree: str | None) -> Project:
    """With no tree named, everything that an agent loads here."""
    return open_project(named_tree(tree), os.environ, Path.cwd(), _fallback())


def _fallback() -> Fallback:
    """Decided here for every command, so that a new one cannot reach another project's memory."""
    context = click.get_current_context()
    command = context.find_root().invoked_subcommand
    if context.command.name in ("add", "brief"):
        return Fallback.NOTES
    if command in (None, "open", "hook"):  # installing hooks reads and writes no note
        return Fallback.PICKER
    only_looks = command in ("status", "check") and not context.params.get("fix")
    is_person = actor_of(os.environ) is Actor.PERSON
    return Fallback.OVERVIEW if only_looks and is_person else Fallback.MARKDOWN
