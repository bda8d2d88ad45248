"""What index pages say besides listing notes. Many a MEMORY.md is mostly that."""

from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.base.hashing import short_id
from notedesk.core.base.strings import one_line
from notedesk.core.notes.catalogue import Outline
from notedesk.core.notes.note import body_of
from notedesk.core.notes.starters import STARTERS
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.agent_view import AgentView

_Span = tuple[int, int]  # lines[start:end]


class IndexStatement(NamedTuple):
    page: str
    context: tuple[str, ...]  # the headings, labels and items above it, outermost first
    text: str


def index_facts(view: AgentView) -> list[IndexStatement]:
    """In reading order, less the page that the agent loads itself and any that is withheld."""
    tree = view.tree
    loaded = tree.main_index if view.loads_index else None
    pages = [p for p in tree.catalogue.pages if p != loaded and view.may_quote(p)]
    if not pages:
        return []
    # Where they stand is cached, so that a hook parses nothing. Their words never are.
    doubtful = [(x.page, x.position, x.path, x.found) for x in tree.catalogue.notable]
    state = short_id(*(f"{page} {tree.card(page).digest}" for page in pages), *doubtful)
    known = tree.cache.get("index-facts")
    if not known or known["state"] != state:
        known = {"state": state, "spans": {page: list(_located(tree, page)) for page in pages}}
        tree.cache.put("index-facts", known)
    facts = []
    for page, found in known["spans"].items():
        lines = tree.text(page).split("\n") if found else []
        for spans, mentioned in found:
            # Otherwise a sentence about a retired note would hand on what it said.
            if not all(map(view.may_have, filter(tree.has, mentioned))):
                continue
            *context, text = ("\n".join(lines[start:end]).rstrip() for start, end in spans)
            facts.append(IndexStatement(page, tuple(context), text))
    return facts


def _located(tree: Tree, page: str) -> Iterator[tuple[list[_Span], list[str]]]:
    """Of each fact: its context and then itself, and the paths that those mention."""
    # Slow to import for a hook, which needs them only after a change.
    from notedesk.core.curate.passages import Passages
    from notedesk.core.text.markdown.blocks import BlockKind

    text = tree.text(page)
    body = body_of(text, tree.page(page).header_length)
    offset = text.count("\n") - body.count("\n")
    listings: dict[int, list[Outline]] = {}
    for outline in (x for x in tree.catalogue.outlines() if x.page == page):
        listings.setdefault(outline.line - 1, []).append(outline)
    our_own_words = one_line(" ".join(t for starter in STARTERS.values() for t in starter.values()))
    silent = (BlockKind.HEADING, BlockKind.HTML, BlockKind.RULE, BlockKind.DEFINITION)
    for passage in Passages(body).all:
        if passage.kind in silent or passage.has_children or passage.words in our_own_words:
            continue
        chain = [*reversed(passage.context), passage]
        spans = [(part.start + offset, part.end + offset) for part in chain]
        within = [x for span in spans for line in range(*span) for x in listings.get(line, ())]
        if not any(x.is_own for x in within):
            yield spans, [x.path for x in within if x.path not in tree.catalogue.pages]
