"""Reads an index page into entries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.notes.header import read_header
from notedesk.core.notes.links import Link, is_markdown, scan_links
from notedesk.core.notes.note import body_of
from notedesk.core.notes.source import without_fences
from notedesk.core.text import one_line

BULLET = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+")
MARK = re.compile(r"\([_*]([^()]+?)[_*]\)")
# What may stand before a backticked name for it to be an entry and not a mention.
_BEFORE_ENTRY = re.compile(r"(?:[^\w`]|`[^`]*`(?:,|,? and| /))*")
_LEGEND = re.compile(r"(?m)^[-*] +([^\w\s\[`*(]{1,3}) +([A-Za-z -]{3,20})$")


class Entry(NamedTuple):
    link: Link
    start: int  # the entry is lines[start:end]
    end: int
    leads: bool  # the first link of its item, so that the summary and mark are about it
    group: str
    summary: str
    mark: str  # a status given in the index
    text: str


def read_entries(text: str) -> list[Entry]:
    prose = without_fences(body_of(text, read_header(text).length))
    lines = prose.split("\n")
    symbols = legend(prose)
    links_on = defaultdict(list)
    for link in scan_links(prose, every_code_span=True):
        links_on[link.line - 1].append(link)
    entries = []
    for start, end, group in _items(lines):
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
        for position, link in enumerate(links):
            leads = position == 0
            summary, mark = _describe(item, link, symbols) if leads else ("", "")
            entries.append(Entry(link, start, end, leads, group, summary, mark, item))
    return entries


def legend(text: str) -> dict[str, str]:
    """Symbols that the index explains, as in `- ✅ Accepted`."""
    return dict(_LEGEND.findall(text))


def _items(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """List items with their wrapped lines, and every other line by itself."""
    group, index = "", 0
    while index < len(lines):
        start, line = index, lines[index]
        index += 1
        if heading := re.match(r"#{2,6} +(.*)", line):
            group = heading[1].strip()
        elif BULLET.match(line):
            while index < len(lines) and _continues(lines[index]):
                index += 1
        if line:
            yield start, index, group


def _continues(line: str) -> bool:
    return line[:1] in (" ", "\t") and bool(line.strip()) and not BULLET.match(line)


def _opens(link: Link, line: str, bullet: re.Match[str] | None) -> bool:
    name_like = is_markdown(link.target) or re.fullmatch(r"[\w~./-]+", link.target)
    before = line[bullet.end() if bullet else 0 : link.column - 1]
    return bool(name_like and _BEFORE_ENTRY.fullmatch(before))


def _describe(item: str, link: Link, symbols: dict[str, str]) -> tuple[str, str]:
    before, after = item[: link.column], item[link.column + len(link.target) :]
    marked = MARK.search(after)
    mark = marked[1] if marked else ""
    if symbols and not mark:
        mark = next((word for symbol, word in symbols.items() if symbol[0] in before), "")
    after = re.sub(r"^[^\s]*?(?:\]\]|[)`])[*_]*", "", MARK.sub("", after), count=1)
    after = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", after)
    return one_line(after).strip("|-—–: ").replace(" | ", ", "), mark
