"""`loads`: what reaches an agent's prompt."""

import os
from itertools import groupby
from pathlib import Path

import click

from notedesk.cli.common import json_option
from notedesk.cli.output import say, say_json
from notedesk.core.desk.loads import Loads, loads
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.prompt import Fate, Part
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
    for why, run in groupby(found.parts, lambda part: _shared_remark(part) or part):
        for part in (parts := list(run)):
            lines.append(f"  {part.fate:10}{found.amount(part):>{width}}  {found.name(part.file)}")
        if isinstance(why, str):
            lines.append(indent + (f"For each of these {len(parts)}: {why}" if parts[1:] else why))
        elif (part.fault or part.fate is not Fate.LISTED) and found.explanation(part):
            lines.append(indent + found.explanation(part))
    if found.connected:
        lines += [f"  {line}" for line in found.connected.in_words]
    if not found.agent.verified:
        lines.append("  This follows its documentation, and was not checked against the agent.")
    if found.other_version:
        lines.append(f"  {found.other_version}")
    return "\n".join(lines)


def _shared_remark(part: Part) -> str:
    """Dozens in a row may be listed by name alone, all for one reason."""
    return part.why if part.fate is Fate.LISTED and not (part.loaded or part.fault) else ""
