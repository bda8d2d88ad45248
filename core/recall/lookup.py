"""Searching and reading on an agent's behalf."""

from typing import NamedTuple

from notedesk.core.errors import NotedeskError, UsageError
from notedesk.core.guard import safe
from notedesk.core.notes.search import Searcher, best_line
from notedesk.core.recall.reader import Reader
from notedesk.core.text import shorten


class Hit(NamedTuple):
    path: str
    line: int
    title: str
    context: str
    status: str | None
    successor: str | None  # the current note, where this one is superseded

    def __str__(self) -> str:
        state = f"superseded by {self.successor}" if self.successor else self.status
        return f"{self.path}:{self.line}: {self.context}" + (f"  [{state}]" if state else "")


def search(reader: Reader, query: str, limit: int, searcher: Searcher | None = None) -> list[Hit]:
    """Every note of the tree, best first; those that no longer hold come after those that do."""
    if not query.strip():
        raise UsageError("There is nothing to search for.", "Give a word or two.")
    tree, searcher = reader.tree, searcher or Searcher()
    searcher.load(tree)
    paths = [match.path for match in searcher.search(query)]
    hits = []
    for path in sorted(paths, key=lambda path: not tree.is_current(path))[:limit]:
        line, context = best_line(safe(tree.text(path)), query)
        title, successors = safe(tree.pages[path].title), tree.lineage.chain(path)[1:]
        if reason := reader.withheld(path):
            title, context = "", f"(withheld: {reason})"
        status = (
            None if tree.is_current(path) else (s.word if (s := tree.status(path)) else "archived")
        )
        hits.append(
            Hit(
                path,
                line,
                title,
                shorten(context, 240),
                status,
                successors[-1] if successors else None,
            )
        )
    return hits


def read(reader: Reader, path: str) -> str:
    """Only what the scan found is ever opened, so no path leads out of the tree."""
    tree = reader.tree
    if own := next((note for note in reader.own_pending if note.path == path), None):
        return safe(own.text)
    if path not in tree.pages:
        raise NotedeskError(f"There is no note {path}.", "Use a path from the brief or a search.")
    if reason := tree.pages[path].problem or reader.withheld(path):
        raise NotedeskError(
            f"{path} is withheld: {reason.rstrip('.')}.", "A person must look at it."
        )
    successors = tree.lineage.chain(path)[1:]
    warning = f"(Superseded: the current note is {successors[-1]}.)\n\n" if successors else ""
    return safe(warning + tree.text(path))
