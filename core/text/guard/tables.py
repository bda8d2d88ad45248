"""A value in a Markdown table, named by its column's header or by the cell before it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.base.regexes import lazy, lowered
from notedesk.core.text.guard.names import CUES, KEYWORD, Promise, keeps, promise_of
from notedesk.core.text.guard.patterns import HitSpan
from notedesk.core.text.markdown.cells import placed_cells

_RULE = lazy(r"[ \t>|:]*+-[ \t\r|:-]*+")
_NAME = lazy(rf"(?P<keyword>{KEYWORD})(?P<suffix>[a-z0-9_-]{{0,32}}+)(?: \([^()]{{1,30}}+\))?$")
_CONTENT = lazy(
    r"""(?:\*\*)?(?P<quote>["'`])?+(?P<value>(?(quote)[^"'`]++|[^\s"'`*]++(?:\*[^\s"'`*]++)*+))"""
    r"""["'`]?(?:\*\*)?(?: \([^()]*+\))?"""
)
_HOLDS_VALUES = lazy(r"(?i)value|default")
_HOLDS_FACTS = lazy(
    r"(?i)type|descr|purpose|meaning|required|source|where|location|stor|owner|status|commit"
)
_LONGEST_NAME = 48


class _Cell(NamedTuple):
    start: int
    text: str


def table_values(text: str, lower: str) -> Iterator[HitSpan]:
    for start, end in _tables(lower):
        if any(map(lower[start:end].__contains__, CUES)):
            yield from _values_in(text[start:end].split("\n"), start)


def _tables(text: str) -> Iterator[tuple[int, int]]:
    """Each run of lines that hold a bar."""
    end = 0
    while (bar := text.find("|", end)) >= 0:
        start = end = text.rfind("\n", 0, bar) + 1
        while "|" in text[end : (line_end := text.find("\n", end) + 1 or len(text))]:
            end = line_end
        yield start, end


def _values_in(lines: list[str], position: int) -> Iterator[HitSpan]:
    header = _Header([], "")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if _RULE.fullmatch(following):
            header = _Header(_cells(line, position), line)
        elif header.promises or (
            (header.width or line.lstrip(" \t>").startswith("|"))
            and any(map(lowered(line).__contains__, CUES))
        ):
            yield from _values_in_row(_cells(line, position), header)
        position += len(line) + 1


class _Header:
    def __init__(self, cells: list[_Cell], line: str) -> None:
        named = ((index, _promise(cell.text, line[:200])) for index, cell in enumerate(cells))
        self.promises = {index: promise for index, promise in named if promise}
        self.width = len(cells)
        self.facts = {i for i, cell in enumerate(cells) if _HOLDS_FACTS.search(cell.text)}
        self.value = next((i for i, c in enumerate(cells) if _HOLDS_VALUES.search(c.text)), -1)


def _values_in_row(cells: list[_Cell], header: _Header) -> Iterator[HitSpan]:
    promises = dict(header.promises)
    for index, cell in enumerate(cells):
        if index not in header.promises and (promise := _promise(cell.text, "")):
            column = header.value if header.value > index else index + 1
            if column == header.value or column not in header.facts:
                # Further right, "password" is more often a way to sign in than a label.
                sure = index == 0 or column == header.value or promise is Promise.TOKEN
                promises.setdefault(column, promise if sure else Promise.PERHAPS_PASSWORD)
    for index, cell in enumerate(cells):
        if index in promises and (content := _CONTENT.fullmatch(cell.text)):
            value = content["value"]
            # Cells of ordinary words start with a capital.
            if keeps(promises[index], value, content["quote"] or "", not value.istitle()):
                start = cell.start + content.start("value")
                yield HitSpan(start, start + len(value), promises[index].label)


def _cells(line: str, position: int) -> list[_Cell]:
    return [_Cell(position + column, text) for column, text in placed_cells(line)]


def _promise(cell: str, nearby: str) -> Promise | None:
    name = cell.strip("*`_: ")
    if (
        len(name) > _LONGEST_NAME
        or name.count(" ") > 3
        or re.match(r"(?i)(?:has|needs|requires|uses|no) ", name)
    ):
        return None
    if not (match := _NAME.search(lowered(name))):
        return None
    keyword, suffix = (name[slice(*match.span(group))] for group in ("keyword", "suffix"))
    return promise_of(name[: match.start()], keyword, suffix, nearby)
