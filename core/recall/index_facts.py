"""What index pages say besides listing notes. Many a MEMORY.md is mostly that."""

from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.notes.note import body_of
from notedesk.core.notes.starters import STARTERS
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.shapes import shaped
from notedesk.core.text import one_line

_Span = tuple[int, int]  # lines[start:end]
_CACHED = {"state": str, "spans": dict[str, list[list[tuple[int, int]]]]}


class Fact(NamedTuple):
    page: str
    context: tuple[str, ...]  # the headings, labels and items above it, outermost first
    text: str


def index_facts(view: AgentView) -> list[Fact]:
    """In reading order, less the page that the agent loads itself and any that is withheld."""
    tree = view.tree
    loaded = tree.main_index if view.loads_index else None
    pages = [p for p in tree.catalogue.pages if p != loaded and view.may_quote(p)]
    if not pages:
        return []
    # Where they stand is cached, so that a hook parses nothing. Their words never are.
    state = f"{tree.fingerprint} {view.repository} {pages}"
    known = shaped(tree.cache.get("index-facts"), _CACHED)
    if not known or known["state"] != state:
        known = {"state": state, "spans": {page: list(_located(view, page)) for page in pages}}
        tree.cache.put("index-facts", known)
    facts = []
    for page, found in known["spans"].items():
        lines = tree.text(page).split("\n") if found else []
        for spans in found:
            *context, text = ("\n".join(lines[start:end]).rstrip() for start, end in spans)
            facts.append(Fact(page, tuple(context), text))
    return facts


def _located(view: AgentView, page: str) -> Iterator[list[_Span]]:
    """Each fact's context, and last the fact."""
    # Slow to import for a hook, which needs them only after a change.
    from notedesk.core.curate.passages import Passages
    from notedesk.core.markdown.blocks import BlockKind

    tree, text = view.tree, view.tree.text(page)
    body = body_of(text, tree.page(page).header_length)
    offset = text.count("\n") - body.count("\n")
    listed = _listing_lines(view, page)
    our_own_words = one_line(" ".join(t for starter in STARTERS.values() for t in starter.values()))
    silent = (BlockKind.HEADING, BlockKind.HTML, BlockKind.RULE, BlockKind.DEFINITION)
    for passage in Passages(body).all:
        if passage.kind in silent or passage.has_children or passage.words in our_own_words:
            continue
        chain = [*reversed(passage.context), passage]
        spans = [(part.start + offset, part.end + offset) for part in chain]
        if not any(line in listed for start, end in spans for line in range(start, end)):
            yield spans


def _listing_lines(view: AgentView, page: str) -> set[int]:
    """Lines that are a note's entry, or that speak of a note which this agent is not given."""
    tree = view.tree
    return {
        x.line - 1
        for x in tree.catalogue.outlines()
        if x.page == page and (x.is_own or (tree.has(x.path) and not view.may_have(x.path)))
    }
