"""The labelled values that a record opens with, in lines, in tables or under headings."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.text.markdown.blocks import Block, BlockKind
from notedesk.core.text.markdown.document import Document, Role

# Further down, a `Status:` line belongs to a task or a service and not to the note.
TOP_LINES = 30

_LABEL = r"[A-Za-z][A-Za-z _-]{1,24}?"
_PAIR = lazy(rf"[^\w`\"']{{0,12}}({_LABEL})(?:[*_]*:[*_]*|\*\*)[ \t]+(\S.*)")
_BETWEEN_PAIRS = lazy(
    rf"(?: [|·•] |<br ?/?>)(?= ?[*_]*{_LABEL}[*_]*:)|(?<=[^\s*-]) (?=\*\*{_LABEL}(?::\*\*|\*\*:))"
)
_LABEL_ALONE = lazy(rf"(?:#+ [^A-Za-z]{{0,8}}|\*\*)({_LABEL})[*: ]*")
_LONGEST_LINE = 1000
_MOST_ROWS = 100
_ABOUT_THE_RECORD = lazy(r"(?i)\W*(?:meta ?data|status|(?:document|record|adr) \w+)\W*")


class PropertyForm(StrEnum):
    """Where a status or a claim is written."""

    HEADER = "header"
    FLAG = "flag"  # `deprecated: true` in the header
    LINE = "line"
    CELL = "cell"  # of a table, or of a line that holds several values
    SECTION = "section"  # under a "Status" heading
    TASKS = "tasks"  # a "Parked" heading over a list
    BANNER = "banner"  # a notice that the note opens with
    TAG = "tag"  # `(DEPRECATED)` in its title or its description
    INDEX = "index"  # on the note's index entry
    STATUS = "status"  # a claim that is part of the status


class Property(NamedTuple):
    label: str  # in lower case, with spaces between its words
    value: str
    line: int
    form: PropertyForm


def read_properties(document: Document) -> list[Property]:
    """Only above the first section, or in one that is about the record itself."""
    top = min(document.header_lines + TOP_LINES, len(document.lines))
    found: list[Property] = []
    is_about_the_record = True
    for block in document.blocks:
        if block.start >= top:
            break
        if block.kind is BlockKind.HEADING:
            found += _in_line(document, block.start)
            is_about_the_record = block is document.blocks[0] or bool(
                block.level == 1 or _ABOUT_THE_RECORD.fullmatch(document.heading_text(block))
            )
        elif is_about_the_record and block.kind is BlockKind.TABLE:
            found += _in_table(document, block)
        elif is_about_the_record and block.kind is not BlockKind.CODE:
            for at in range(block.start, min(block.end, top)):
                found += _in_line(document, at)
    return found


def first_line_below(document: Document, end: int) -> int | None:
    roles = document.roles
    lines = range(end, min(end + TOP_LINES, len(roles)))
    return next((at for at in lines if roles[at] not in (Role.BLANK, Role.CODE)), None)


def _in_line(document: Document, at: int) -> Iterator[Property]:
    line = document.lines[at][:_LONGEST_LINE]
    if not (":" in line or "**" in line or "#" in line) or document.roles[at] is Role.CODE:
        return
    if alone := _LABEL_ALONE.fullmatch(line):
        below = first_line_below(document, at + 1)
        if below and document.roles[below] in (Role.PROSE, Role.ITEM):
            yield Property(
                _plain(alone[1]), document.lines[below].strip(), below + 1, PropertyForm.SECTION
            )
        return
    parts = _BETWEEN_PAIRS.split(line)
    for pair in filter(None, map(_PAIR.match, parts)):
        form = PropertyForm.CELL if len(parts) > 1 else PropertyForm.LINE
        yield Property(_plain(pair[1]), pair[2].strip(), at + 1, form)


def _in_table(document: Document, table: Block) -> Iterator[Property]:
    """A table of several things has several rows and more than two columns, and is passed over."""
    head, *rows = map(_filled, islice(document.cells(table), _MOST_ROWS))
    if len(rows) == 1:
        for label, value in zip(head, rows[0], strict=False):
            yield Property(_plain(label), value, table.end, PropertyForm.CELL)
    if len(head) <= 2:
        for line, cells in [(table.start + 1, head), *enumerate(rows, table.start + 3)]:
            if len(cells) == 2 and cells[1]:
                yield Property(_plain(cells[0]), cells[1], line, PropertyForm.CELL)


def _filled(cells: list[str]) -> list[str]:
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _plain(label: str) -> str:
    return " ".join(re.findall(r"[a-z]+", label.lower()))
