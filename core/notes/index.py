"""Reads an index page into entries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from notedesk.core.notes.header import read_header
from notedesk.core.notes.links import Link, is_markdown, scan_links
from notedesk.core.notes.note import body_of
from notedesk.core.notes.source import without_fences
from notedesk.core.regexes import lazy
from notedesk.core.text import one_line

SEPARATORS = " ,;·•|/&+\n"
_LINK = lazy(r"\[([^\[\]]*)\]\([^()]*\)")
_POINTER = lazy(
    r" Supersede(?:s|d by) (?:\[[^\]]{0,400}\]\([^)]{0,600}\)|\[\[[^\]]{0,400}\]\]|`[^`]*`)\."
)
BULLET = lazy(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+")
MARK = lazy(r"\([_*]([^()]+?)[_*]\)")
# What may stand before a backticked name for it to be an entry and not a mention.
_BEFORE_ENTRY = lazy(r"(?:[^\w`]|`[^`]*`(?:,|,? and| /))*")
_GROUP = lazy(r"#{2,6} +(.*)")
_LEGEND = lazy(r"(?m)^[-*] +([^\w\s\[`*(]{1,3}) +([A-Za-z -]{3,20})$")
_REACH = 1000  # how far into an item a backticked entry or a status symbol is looked for


class Entry(NamedTuple):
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


def read_entries(text: str) -> list[Entry]:
    prose = without_fences(body_of(text, read_header(text).length))
    lines = prose.split("\n")
    symbols = legend(prose)
    links_on = defaultdict(list)
    for link in scan_links(prose, every_code_span=True):
        links_on[link.line - 1].append(link)
    entries = []
    for start, end, group in _items(lines):
        if links_on.keys().isdisjoint(range(start, end)):
            continue
        bullet = BULLET.match(lines[start])
        listed = bool(bullet) or lines[start].lstrip().startswith("|")
        links = [
            link
            for index in range(start, end)
            for link in links_on.get(index, ())
            if link.kind != "code"
            or (listed and index == start and _opens(link, lines[start], bullet))
        ]
        item = "\n".join(lines[start:end])
        offsets = list(accumulate((len(line) + 1 for line in lines[start:end]), initial=0))
        spans = [
            _span(link, lines[link.line - 1], offsets[link.line - 1 - start]) for link in links
        ]
        leads = _leading(item, spans) if bullet else [0]
        stops = {lead: _end_before(item, spans[later][0]) for lead, later in pairwise(leads)}
        stops[leads[-1]] = len(item)
        for position, (link, span) in enumerate(zip(links, spans, strict=True)):
            summary, mark = "", ""
            if position in stops:
                summary, mark = _describe(item, span, stops[position], symbols)
                span = span[0], stops[position]
            entries.append(
                Entry(link, start, end, position in stops, group, summary, mark, item, span)
            )
    return entries


def _end_before(item: str, at: int) -> int:
    while at and item[at - 1] in SEPARATORS:
        at -= 1
    return at


def _span(link: Link, line: str, offset: int) -> tuple[int, int]:
    """Where the whole link stands in its item, brackets and all."""
    opener, closer = {"code": ("`", "`"), "wiki": ("[[", "]]")}.get(link.kind, ("[", ")"))
    label = len(link.label) if link.kind == "markdown" else 0
    start = max(line.rfind(opener, 0, max(link.column - label, 0)), 0)
    end = line.find(closer, link.column + len(link.target))
    return offset + start, offset + (end + len(closer) if end >= 0 else len(line))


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


def _items(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """List items with their wrapped lines, and every other line by itself."""
    group, index = "", 0
    while index < len(lines):
        start, line = index, lines[index]
        index += 1
        if heading := _GROUP.match(line):
            group = heading[1].strip()
        elif BULLET.match(line):
            while index < len(lines) and _continues(lines[index]):
                index += 1
        if line:
            yield start, index, group


def _continues(line: str) -> bool:
    return line[:1] in (" ", "\t") and bool(line.strip()) and not BULLET.match(line)


def _opens(link: Link, line: str, bullet: re.Match[str] | None) -> bool:
    if link.column > _REACH:
        return False
    name_like = is_markdown(link.target) or re.fullmatch(r"[\w~./-]+", link.target)
    before = line[bullet.end() if bullet else 0 : link.column - 1]
    return bool(name_like and _BEFORE_ENTRY.fullmatch(before))


def _describe(
    item: str, link: tuple[int, int], stop: int, symbols: dict[str, str]
) -> tuple[str, str]:
    before, after = item[: min(link[0], _REACH)], item[link[1] : stop]
    marked = MARK.search(after)
    mark = marked[1] if marked else ""
    if symbols and not mark:
        mark = next((word for symbol, word in symbols.items() if symbol[0] in before), "")
    after = MARK.sub("", after) if marked else after
    after = _POINTER.sub("", after) if "Supersede" in after else after
    after = _LINK.sub(r"\1", after) if "](" in after else after
    return one_line(after).lstrip("*_").strip("|-—–: ").replace(" | ", ", "), mark
