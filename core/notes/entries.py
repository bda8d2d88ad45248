"""Reads an index page into entries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, TypeVar

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.notes.entry_marks import plain_mark
from notedesk.core.notes.entry_names import possible_names
from notedesk.core.text.markdown.cells import cells_of
from notedesk.core.text.markdown.document import BULLET, Document, Role, parse
from notedesk.core.text.markdown.links import Link, LinkKind, is_markdown

T = TypeVar("T")

SEPARATORS = " ,;·•|/&+\n"
_LINK = lazy(r"\[([^\[\]]*)\]\([^()]*\)")
_POINTER = lazy(
    r" Supersede(?:s|d by) (?:\[[^\]]{0,400}\]\([^)]{0,600}\)|\[\[[^\]]{0,400}\]\]|`[^`]*`)\."
)
MARK = lazy(r"\([_*]([^()]+?)[_*]\)")
# What may stand before a backticked name for it to be an entry and not a mention.
_BEFORE_ENTRY = lazy(r"(?:[^\w`]|`[^`]*`(?:,|,? and| /))*")
_LEGEND = lazy(r"(?m)^[-*] +([^\w\s\[`*(]{1,3}) +([A-Za-z -]{3,20})$")
_MOSTLY_NO_ENTRY = (LinkKind.CODE, LinkKind.IMAGE)
_REACH = 1000  # how far into an item a backticked entry or a status symbol is looked for


class IndexEntry(NamedTuple):
    link: Link
    start: int  # the entry is lines[start:end]
    end: int
    leads: bool  # the item is about this link, and does not just point to it
    group: str
    summary: str
    mark: str  # a status given in the index
    text: str  # the whole item
    span: tuple[int, int]  # the part of it that is about this link

    @property
    def is_row(self) -> bool:
        return self.text.lstrip().startswith("|")

    @property
    def is_listed(self) -> bool:
        """In a list or a table, and not in a sentence."""
        return self.is_row or bool(BULLET.match(self.text))


def read_entries(document: Document, symbols: dict[str, str] | None = None) -> Iterator[IndexEntry]:
    symbols = legend(document.prose) if symbols is None else symbols
    links_on = defaultdict(list)
    for link in document.references:
        links_on[link.line - 1].append(link)
    runs_on: dict[int, list[tuple[Link, Link]]] = defaultdict(list)
    for run in possible_names(document):
        for name in run:
            runs_on[name.line - 1].append((run[0], name))
    for start, end, group in _items(document):
        links = _on_lines(links_on, start, end)
        entries = (
            list(_entries_of_item(document, links, (start, end), group, symbols)) if links else []
        )
        yield from entries
        if names := _on_lines(runs_on, start, end):
            yield from _named_in_item(document, names, entries, (start, end), group)


def _on_lines(by_line: dict[int, list[T]], start: int, end: int) -> list[T]:
    if end == start + 1:
        return by_line.get(start, [])
    return [each for index in range(start, end) for each in by_line.get(index, ())]


def _named_in_item(
    document: Document,
    names: list[tuple[Link, Link]],
    entries: list[IndexEntry],
    lines: tuple[int, int],
    group: str,
) -> Iterator[IndexEntry]:
    """Each name comes with the first of its run. A run in an entry's summary only mentions."""
    item, offset = "\n".join(document.lines[slice(*lines)]), document.line_starts[lines[0]]
    taken = {entry.link.start for entry in entries}
    is_an_entry = bool(entries) and entries[0].is_listed
    for first, name in names:
        if name.start not in taken and (not is_an_entry or first.start in taken):
            span = name.start - offset, name.end - offset
            yield IndexEntry(name, *lines, False, group, "", "", item, span)


def reread(entry: IndexEntry, text: str, symbols: dict[str, str]) -> list[IndexEntry]:
    """The entries of an item whose text has changed. They keep its place in the page."""
    indent = len(text) - len(text.lstrip(" \t"))  # by itself, an indented item would be code
    found = []
    for new in read_entries(parse(text[indent:]), symbols):
        line, column = new.link.line, new.link.column
        link = new.link._replace(
            line=entry.start + line, column=column + indent if line == 1 else column
        )
        span = new.span[0] + indent, new.span[1] + indent
        found.append(
            new._replace(
                link=link, start=entry.start, end=entry.end, group=entry.group, text=text, span=span
            )
        )
    return found


def _entries_of_item(
    document: Document,
    references: list[Link],
    lines: tuple[int, int],
    group: str,
    symbols: dict[str, str],
) -> Iterator[IndexEntry]:
    start, end = lines
    item, offset = "\n".join(document.lines[start:end]), document.line_starts[start]
    bullet = BULLET.match(item)
    listed = bool(bullet) or item.lstrip().startswith("|")
    links = [
        link
        for link in references
        if link.kind not in _MOSTLY_NO_ENTRY
        or (link.kind is LinkKind.CODE and listed and _opens(link, item, link.start - offset))
    ]
    spans = [(max(link.start - offset, 0), link.end - offset) for link in links]
    leads = _leading(item, spans) if bullet else [0]
    stops = {lead: _end_before(item, spans[later][0]) for lead, later in pairwise(leads)}
    stops[leads[-1]] = len(item)
    for position, (link, span) in enumerate(zip(links, spans, strict=True)):
        summary, mark = "", ""
        if position in stops:
            summary, mark = _describe(item, span, stops[position], symbols)
            span = span[0], stops[position]
        yield IndexEntry(link, start, end, position in stops, group, summary, mark, item, span)


def _end_before(item: str, at: int) -> int:
    while at and item[at - 1] in SEPARATORS:
        at -= 1
    return at


def _leading(item: str, spans: list[tuple[int, int]]) -> list[int]:
    """The first link, and those that only punctuation parts from an entry before them."""
    leads = [0]
    for position in range(1, len(spans)):
        between = MARK.sub("", item[spans[position - 1][1] : spans[position][0]])
        follows_entry = position - 1 == leads[-1] or between.startswith(".")
        if follows_entry and not between.replace(" and ", " ").strip(SEPARATORS + "."):
            leads.append(position)
    return leads


def legend(text: str) -> dict[str, str]:
    """Symbols that the index explains, as in `- ✅ Accepted`."""
    return dict(_LEGEND.findall(text))


def _items(document: Document) -> Iterator[tuple[int, int, str]]:
    """List items with their wrapped lines, and every other line by itself."""
    groups = {heading.start: heading.text for heading in document.headings if heading.level > 1}
    lines, roles = document.lines, document.roles
    group, index = "", document.header_lines
    while index < len(lines):
        start, index, group = index, index + 1, groups.get(index, group)
        if BULLET.match(lines[start]):
            while index < len(lines) and roles[index] is Role.PROSE and _continues(lines[index]):
                index += 1
        yield start, index, group


def _continues(line: str) -> bool:
    return line[0] in " \t" and not BULLET.match(line)


def _opens(link: Link, item: str, at: int) -> bool:
    if at > _REACH or "\n" in item[:at]:
        return False
    name_like = is_markdown(link.target) or re.fullmatch(r"[\w~./-]+", link.target)
    bullet = BULLET.match(item)
    return bool(name_like and _BEFORE_ENTRY.fullmatch(item, bullet.end() if bullet else 0, at))


def _describe(
    item: str, link: tuple[int, int], stop: int, symbols: dict[str, str]
) -> tuple[str, str]:
    before, after = item[: min(link[0], _REACH)], item[link[1] : stop]
    marked = MARK.search(after)
    mark = marked[1] if marked else ""
    if symbols and not mark:
        mark = next((word for symbol, word in symbols.items() if symbol[0] in before), "")
    if not mark and (plain := plain_mark(item, link[1], stop)):
        mark = plain[1]["word"]
    after = MARK.sub("", after) if marked else after
    after = _POINTER.sub("", after) if "Supersede" in after else after
    after = _LINK.sub(r"\1", after) if "](" in after else after
    if item.lstrip().startswith("|"):
        after = ", ".join(filter(None, cells_of(after.lstrip("*_")))).replace("\\|", "|")
        return one_line(after).strip("-—–:, "), mark
    return one_line(after).lstrip("*_").lstrip("|-—–: ").rstrip("-—–: "), mark
