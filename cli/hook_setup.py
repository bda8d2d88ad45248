"""`hook` as a person runs it: to print, install or remove an agent's settings."""

import os
import sys
from pathlib import Path

import click

from notedesk.cli.common import (
    agent_option,
    client_option,
    dry_run_option,
    host_for,
    named_tree,
    tree_option,
)
from notedesk.cli.hook import run_hook
from notedesk.cli.output import say
from notedesk.cli.plans import apply_or_show
from notedesk.core.base.errors import UsageError
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import NoTreeError
from notedesk.core.recall.setup.agents import AgentSettings, Wanted
from notedesk.core.recall.setup.init import default_place
from notedesk.core.review.watched import note_first_sight

_CLIENTS = click.Choice(
    [name for name, agent in AGENTS.items() if agent.connection(Account(Path(), {}))]
)


@click.command("hook")
@click.option("--print", "printed", type=_CLIENTS, help="Print its settings.")
@click.option("--install", type=_CLIENTS, help="Add them to what it has, or bring them up to date.")
@click.option("--uninstall", type=_CLIENTS, help="Take them out again.")
@click.option(
    "--prompts/--no-prompts", default=None, help="Also name the notes that match each request."
)
@agent_option
@client_option
@tree_option
@dry_run_option
def hook_command(
    printed: str | None,
    install: str | None,
    uninstall: str | None,
    prompts: bool | None,
    agent: str | None,
    client: str | None,
    tree: str | None,
    dry_run: bool,
) -> None:
    """Answer an agent's hook event, given as JSON on standard input."""
    name = install or uninstall or printed
    if name is None:
        sys.exit(run_hook(named_tree(tree), agent, client))
    if uninstall and (install or printed):
        raise UsageError(
            "--uninstall goes with neither --install nor --print.", "Give one of them."
        )
    if uninstall:
        host = _host_even_if_gone(tree)
        apply_or_show(host, AgentSettings(host, name).uninstall_plan, dry_run, as_json=False)
        return
    host = host_for(tree) if named_tree(tree) else _host_even_if_gone(tree)
    settings = AgentSettings(host, name)
    wanted = Wanted(agent, host.tree if named_tree(tree) else None, prompts)
    if install:
        apply_or_show(host, lambda: settings.install_plan(wanted), dry_run, as_json=False)
        if not host.tree.is_dir():
            say("The hooks are silent until a project has notes. `notedesk init` makes a tree.")
        elif not dry_run:
            note_first_sight(host, read_tree(host))
    else:
        say("\n".join(f"# {file}\n{text}" for file, text in settings.snippets(wanted).items()))


def _host_even_if_gone(tree: str | None) -> Host:
    """Only its journal is needed, for undo."""
    try:
        return host_for(tree, creating=True)
    except NoTreeError:
        return host_for(str(default_place("codex", Path.cwd(), os.environ)), creating=True)
