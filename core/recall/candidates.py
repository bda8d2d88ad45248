"""The pairs of notes that are worth an agent's reading, since only a reader finds a contradiction."""

from collections.abc import Iterator
from itertools import islice

from notedesk.core.base.errors import NotedeskError
from notedesk.core.curate.breaches import Breach, breaches
from notedesk.core.curate.comparing import quoted_line, remembered
from notedesk.core.curate.directives import PROHIBITIONS
from notedesk.core.curate.rules.duplicates import duplicates
from notedesk.core.curate.rules.flags import flags
from notedesk.core.curate.similarity import SIMILAR, SimilarNotes, alike_pairs, similar_notes
from notedesk.core.notes.index.search_text import SEARCH_TEXT
from notedesk.core.notes.index.topics import POINTER_LINES, TOPIC
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard import safe

_ADVICE = (
    "Read both notes of a pair. If they cannot both be true, `flag` the wrong one with a quote "
    "from each. Most pairs are only related."
)


def candidates(view: AgentView, path: str, limit: int, offset: int) -> str:
    """With a `path`, only the pairs that it is in."""
    tree = view.tree
    if path and not (tree.has(path) and view.may_have(path)):
        raise NotedeskError(
            f"{path} is not a current note that you are given.", "Use a path from the brief."
        )
    pairs = open_pairs(view, path)
    shown = list(islice(pairs, offset, offset + limit))
    if not shown:
        return "No more pairs." if offset else "No pair of notes is alike enough to compare."
    more = [f"For more, give `offset` {offset + limit}."] if next(pairs, None) else []
    return safe("\n\n".join([_ADVICE, *(described(tree, pair) for pair in shown), *more]))


def open_pairs(view: AgentView, path: str = "") -> Iterator[Breach | SimilarNotes]:
    tree = view.tree
    tree.index.need([PROHIBITIONS, TOPIC, POINTER_LINES, SEARCH_TEXT])
    workspace = Workspace(view.host, tree, read_ledger(view.host))
    # These a person already has before them, or has dismissed.
    known = {
        frozenset((finding.path, finding.target))
        for rule in (flags, duplicates)
        for finding in rule(workspace)
    }
    return (
        pair
        for pair in _pairs(tree, path)
        if frozenset(pair[:2]) not in known
        and view.may_have(pair.one)
        and view.may_have(pair.other)
    )


def _pairs(tree: Tree, path: str) -> list[Breach | SimilarNotes]:
    """Those with lines that seem opposed come first. Each pair comes once."""
    opposed = [Breach(*row) for row in remembered(tree, "breaches", lambda: list(breaches(tree)))]
    if path:
        opposed = [breach for breach in opposed if path in breach[:2]]
        alike = [SimilarNotes(path, *match) for match in similar_notes(tree, path)]
    else:
        rows = remembered(tree, "alike", lambda: list(alike_pairs(tree, SIMILAR)))
        alike = sorted((SimilarNotes(*row) for row in rows), key=lambda pair: -pair.likeness)
    pairs: dict[frozenset[str], Breach | SimilarNotes] = {}
    for found in (opposed, alike):
        for pair in found:
            pairs.setdefault(frozenset(pair[:2]), pair)
    return list(pairs.values())


def described(tree: Tree, pair: Breach | SimilarNotes) -> str:
    if isinstance(pair, Breach):
        places = ((pair.one, pair.line), (pair.other, pair.other_line))
        lines = (f"  {p}:{n} ({tree.dated(p)[0]}): {quoted_line(tree, p, n)}" for p, n in places)
        return "\n".join(["One forbids what the other seems to do:", *lines])
    lines = (f"  {p} ({tree.dated(p)[0]}): {tree.page(p).title}" for p in (pair.one, pair.other))
    return "\n".join([f"{pair.likeness:.0%} alike:", *lines])
