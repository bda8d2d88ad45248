"""The preview of a note."""

from bisect import bisect_right

from notedesk.core import clock
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.guard.secrets import mask_secrets
from notedesk.core.index.matching import best_line
from notedesk.core.markdown.document import parse
from notedesk.core.markdown.outline import sections
from notedesk.core.text import count, listing
from notedesk.tui.blocks import BLANK, Block, Prose, labelled, paragraph
from notedesk.tui.evidence import source_lines
from notedesk.tui.views.base import Detail

_LONGEST_RENDERED = 1_000_000  # characters; a parse takes twenty times that in memory


def preview(snapshot: Snapshot, path: str, as_source: bool, query: str) -> Detail:
    tree = snapshot.tree
    note = tree.page(path)
    if note.problem:
        return Detail(path, [BLANK, paragraph(note.problem, "bad")])
    text = mask_secrets(tree.text(path))
    as_source = as_source or len(text) > _LONGEST_RENDERED
    found = best_line(text, query).number if query.strip() else 0
    if as_source:
        return Detail(path, source_lines(text, found), "source", found - 1 if found else None)
    facts = _facts(snapshot, path)
    parts = sections(parse(text, note.header_length))
    holding = bisect_right(parts, found, key=lambda part: part[0]) - 1
    reveal = len(facts) + holding if holding > 0 else None
    return Detail(path, [*facts, *(Prose(markdown) for _, markdown in parts)], reveal=reveal)


def _facts(snapshot: Snapshot, path: str) -> list[Block]:
    tree = snapshot.tree
    day, origin = tree.dated(path)
    status = tree.status(path)
    age = f"{clock.day(day)}, {count(max((clock.today() - day).days, 0), 'day')} ago ({origin})"
    facts = {
        "Status": f"{status.text}; {age}" if status else "",
        "Dated": "" if status else age,
        "Superseded by": " -> ".join(tree.lineage.chain(path)[1:]),
        "Supersedes": listing([old for old, new in tree.lineage.pairs if new == path]),
        "About": tree.page(path).field("description"),
        "Linked from": listing(tree.backlinks(path), 4),
    }
    lines = [
        labelled((f" {name}: ", "quiet"), value, "caution" if name == "Superseded by" else "quiet")
        for name, value in facts.items()
        if value
    ]
    return [*lines, BLANK]
