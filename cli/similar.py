"""similar."""

from pathlib import Path

import click

from notedesk.cli.common import host_for, json_option, tree_option
from notedesk.cli.output import say, say_json
from notedesk.core.base.strings import one_name
from notedesk.core.curate.similarity import similar_notes
from notedesk.core.notes.topics import Match
from notedesk.core.recall.agent_view import AgentView


@click.command("similar")
@click.argument("path")
@click.option("-n", "--limit", default=10, type=click.IntRange(1), help="How many notes at most.")
@tree_option
@json_option
def similar_command(path: str, limit: int, tree: str | None, as_json: bool) -> None:
    """List the notes most like one note, best first."""
    view = AgentView.at(host_for(tree), Path.cwd())
    path = view.tree.named(path, Path.cwd())
    rows = [_row(view, match) for match in similar_notes(view.tree, path)[:limit]]
    if as_json:
        say_json({"path": path, "similar": rows})
        return
    for row in rows:
        status = f"  [{row['status']}]" if row["status"] else ""
        say(f"{row['likeness']:4.0%} {one_name(str(row['path']))}: {row['title']}{status}")
    if not rows:
        say(f"No note is like {path}.")


def _row(view: AgentView, match: Match) -> dict[str, object]:
    """Agents run commands too, so what is withheld from them is only named, as in a search."""
    tree, path = view.tree, match.path
    reason = view.withheld(tree.card(path))
    return {
        "path": path,
        "likeness": match.likeness,
        "title": f"(withheld: {reason})" if reason else tree.page(path).title,
        "status": None if tree.is_current(path) else tree.status_word(path) or "ended",
    }
