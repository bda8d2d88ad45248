"""`loads`: what reaches an agent's prompt."""

import os
from pathlib import Path

import click

from notedesk.cli.common import json_option
from notedesk.cli.output import say, say_json
from notedesk.core.desk.loads import Loads, loads
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.prompt import Fate
from notedesk.core.notes.settings.places import home_of


@click.command("loads")
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(exists=True, file_okay=False)
)
@click.option(
    "--agent",
    type=click.Choice(list(AGENTS)),
    metavar="NAME",
    help=f"Only this agent: {', '.join(AGENTS)}.",
)
@json_option
def loads_command(folder: str, agent: str | None, as_json: bool) -> None:
    """Show what an agent started in DIR loads, and what it drops."""
    place = Path(os.path.realpath(folder))
    found = loads(Account(home_of(os.environ), os.environ), place, AGENTS.get(agent or ""))
    if as_json:
        say_json({"folder": str(place), "agents": [each.to_json() for each in found]})
    else:
        say("\n\n".join(map(_described, found)) or f"No agent has anything to load in {place}.")


def _described(found: Loads) -> str:
    width = max((len(found.amount(part)) for part in found.parts), default=0)
    lines, indent = [found.title], " " * (width + 14)
    for part in found.parts:
        lines.append(f"  {part.fate:10}{found.amount(part):>{width}}  {found.name(part.file)}")
        if part.fate is not Fate.LISTED and (why := found.explanation(part)):
            lines.append(indent + why)
    if found.connected:
        lines += [f"  {line}" for line in found.connected.in_words]
    if not found.agent.verified:
        lines.append("  This follows its documentation, and was not checked against the agent.")
    return "\n".join(lines)
