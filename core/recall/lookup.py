"""Searching and reading on an agent's behalf."""

from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import each_line, one_name, shorten
from notedesk.core.notes.index.matching import best_line, find
from notedesk.core.notes.note_index import Trait
from notedesk.core.recall.agent_view import DISPUTED, AgentView
from notedesk.core.text.guard import safe

_ENOUGH = 5  # results; with this many hits, the closest are left out of the text


class SearchHit(NamedTuple):
    path: str
    line: int
    title: str
    context: str
    status: str | None
    successor: str | None  # the current note, where this one is superseded

    def __str__(self) -> str:
        state = f"superseded by {self.successor}" if self.successor else self.status
        return f"{one_name(self.path)}:{self.line}: {self.context}" + (
            f"  [{state}]" if state else ""
        )


class Results(NamedTuple):
    hits: list[SearchHit]  # they hold every word
    closest: list[SearchHit]

    def __str__(self) -> str:
        lines = list(map(str, self.hits))
        if closest := self.closest[: max(_ENOUGH - len(self.hits), 0)]:
            lines += [*([""] if lines else []), "Closest:", *map(str, closest)]
        return "\n".join(lines) or "No note holds any of those words."


def search(view: AgentView, query: str, limit: int) -> Results:
    """Every note that it may see, best first; those that no longer hold come after those that do."""
    if not query.strip():
        raise UsageError("There is nothing to search for.", "Give a word or two.")
    hits, closest = find(view.tree, query, limit, view.visible)
    shown = {*hits, *closest}
    return Results(
        *([_hit(view, path, query, shown) for path in paths] for paths in (hits, closest))
    )


def _hit(view: AgentView, path: str, query: str, shown: set[str]) -> SearchHit:
    tree = view.tree
    text = safe(tree.text(path)) if tree.card(path).has(Trait.FLAGGED) else tree.text(path)
    line = best_line(
        each_line(text), query, shown - {path} if path == tree.main_index else ()
    ).number
    title, context = safe(tree.page(path).title), safe(text.split("\n", line)[line - 1].strip())
    if reason := view.withheld(tree.card(path)):
        title, context = "", f"(withheld: {reason})"
    successor = _successor(view, path)
    ending = "superseded" if path in tree.lineage.successors and not successor else "archived"
    return SearchHit(
        path,
        line,
        title,
        context=shorten(context, 240),
        status=None if tree.is_current(path) else tree.status_word(path) or ending,
        successor=successor,
    )


def _successor(view: AgentView, path: str) -> str | None:
    last = view.tree.lineage.chain(path)[-1]
    return last if last != path and view.may_see(last) else None


def require_visible(view: AgentView, path: str) -> None:
    if not view.may_see(path):
        raise NotedeskError(f"There is no note {path}.", "Use a path from the brief or a search.")


def read(view: AgentView, path: str) -> str:
    """Only what the scan found is ever opened, so no path leads out of the tree."""
    tree = view.tree
    if own := next((note for note in view.own_pending if note.path == path), None):
        return safe(own.text)
    require_visible(view, path)
    if reason := tree.page(path).problem or view.withheld(tree.card(path)):
        raise NotedeskError(
            f"{path} is withheld: {reason.rstrip('.')}.", "A person must look at it."
        )
    if successor := _successor(view, path):
        return safe(f"(Superseded: the current note is {successor}.)\n\n{tree.text(path)}")
    warning = "(Superseded.)\n\n" if path in tree.lineage.successors else ""
    warning += f"(This note is {DISPUTED}.)\n\n" * (path in view.disputed)
    return safe(warning + tree.text(path))
