"""`hook` as a person runs it: to print or install an agent's settings."""

import sys

import click

from notedesk.cli.common import agent_option, dry_run_option, host_for, named_tree, tree_option
from notedesk.cli.hook import run_hook
from notedesk.cli.output import say
from notedesk.cli.plans import apply_or_show
from notedesk.core.index.opening import read_tree
from notedesk.core.review.watched import note_first_sight
from notedesk.core.setup.agents import AgentSettings


@click.command("hook")
@click.option(
    "--print", "printed", type=click.Choice(["claude", "codex"]), help="Print its settings."
)
@click.option("--install", type=click.Choice(["claude", "codex"]), help="Add them to what it has.")
@agent_option
@tree_option
@dry_run_option
def hook_command(
    printed: str | None, install: str | None, agent: str | None, tree: str | None, dry_run: bool
) -> None:
    """Answer an agent's hook event, given as JSON on standard input."""

    name = install or printed
    if name is None:
        sys.exit(run_hook(named_tree(tree), agent))
    host = host_for(tree)
    settings = AgentSettings(host, name, fixed_tree=named_tree(tree) is not None)
    if install:
        apply_or_show(host, settings.install_plan, dry_run, as_json=False)
        if not dry_run:
            note_first_sight(host, read_tree(host))
    else:
        say("\n".join(f"# {file}\n{text}" for file, text in settings.snippets().items()))
