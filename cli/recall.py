"""brief, search and mcp."""

import os
from pathlib import Path

import click

from notedesk.cli.common import (
    agent_option,
    client_option,
    host_for,
    json_option,
    named_tree,
    project_for,
    tree_option,
)
from notedesk.cli.output import say, say_json
from notedesk.core.base.decoding import text_of
from notedesk.core.desk.project_snapshot import ProjectSnapshot, in_turns, read_project
from notedesk.core.notes.index.matching import is_named
from notedesk.core.recall import lookup
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.brief import SMALLEST_BUDGET, brief


@click.command("brief")
@click.option(
    "--budget", metavar="TOKENS", type=click.IntRange(SMALLEST_BUDGET), help="Default: 1500."
)
@click.option("--all", "everything", is_flag=True, help="The whole index, with no budget.")
@click.option("--for", "task", default="", metavar="TEXT", help="Spend the budget on this task.")
@agent_option
@tree_option
@json_option
def brief_command(
    budget: int | None,
    everything: bool,
    task: str,
    agent: str | None,
    tree: str | None,
    as_json: bool,
) -> None:
    """Print what an agent should know at the start.

    A token is taken to be 4 bytes of UTF-8.
    """
    host = host_for(tree)
    view = AgentView.at(host, Path.cwd(), agent)
    given = brief(view, None if everything else budget or host.settings.brief_budget, task)
    if as_json:
        say_json(given._asdict() | {"tokens": given.tokens, "repository": view.repository})
    else:
        say(given.text.rstrip("\n"))


@click.command("search")
@click.argument("text", nargs=-1, required=True)
@click.option("-n", "--limit", default=20, type=click.IntRange(1), help="How many notes at most.")
@tree_option
@json_option
def search_command(text: tuple[str, ...], limit: int, tree: str | None, as_json: bool) -> None:
    """Find notes by words or by a question, best first.

    A note of that name or title comes first, then those that have every word, then the closest.
    """
    query = text_of(os.fsencode(" ".join(text)))  # as notes are read, whatever the locale
    found = _search(read_project(project_for(tree)), query, limit)
    if as_json:
        say_json({name: [hit._asdict() for hit in hits] for name, hits in found._asdict().items()})
    else:
        say(str(found))


def _search(project: ProjectSnapshot, query: str, limit: int) -> lookup.Results:
    """The trees take turns, since a score in one says nothing of a score in another."""
    agent = project.host.environment.get("NOTEDESK_AGENT", "")
    each = [
        [
            [
                hit._replace(path=project.name(member, hit.path))
                for hit in hits
                if project.is_own(member, hit.path)
            ]
            for hits in lookup.search(
                AgentView(member.host, member.tree, Path.cwd(), agent), query, limit
            )
        ]
        for member in project.members
    ]
    hits, closest = (in_turns(lists) for lists in zip(*each, strict=True))

    def is_unnamed(hit: lookup.SearchHit) -> bool:
        member, path = project.locate(hit.path)
        return not is_named(member.tree, path, query)

    return lookup.Results(sorted(hits, key=is_unnamed)[:limit], closest[:limit])


@click.command("mcp")
@agent_option
@client_option
@tree_option
def mcp_command(agent: str | None, client: str | None, tree: str | None) -> None:
    """Serve an agent's tools over MCP, on standard input and output."""
    from notedesk.cli.mcp_server import serve  # the SDK takes half a second to import

    serve(named_tree(tree), agent, client or "")
