"""Sets marked text in a pane: paragraphs flowed with hanging indents, and tables aligned."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import count, groupby, zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text

from notedesk.core.base.regexes import lazy
from notedesk.core.text.markdown.cells import WALL
from notedesk.core.text.markdown.flow import Form
from notedesk.tui.blocks import FOCUS_MARK, Block, Row, Span, styled, width_of
from notedesk.tui.marking import FOCUS, Marked, restyled
from notedesk.tui.theme import Theme

SIGN: Span = (" ", "sign")  # in a gutter, the place for a line's + or -

_SIGNS = {"inserted": ("+", "good"), "deleted": ("-", "bad")}
_HANG = lazy(r"(?:\{\+|\[-)?[ >]*(?:(?:[-*+]|\d{1,9}[.)]) +(?:\[[ xX]\] )?)?")
_RULE_CELL = lazy(r":?-+:?")
# Beyond these, a row is set cell under cell.
_NARROWEST_COLUMN, _TALLEST_CELL = 12, 14

Cell = list[Span]


def typeset(lines: Sequence[Marked], find: str = "") -> list[Block]:
    """Parts of one paragraph are joined, and neighbouring rows are aligned."""
    rows: dict[str, list[Marked]] = {}  # by the head: a label between two rows ends no table
    for line in lines:
        if line.unit.form is Form.ROW:
            rows.setdefault(_table_name(line), []).append(line)
    tables = {name: _Table(found, find) for name, found in rows.items()}
    places = {name: count() for name in tables}
    blocks: list[Block] = []
    for is_table, run in groupby(lines, key=lambda line: line.unit.form is Form.ROW):
        if is_table:
            blocks += [
                _TableRow(tables[name], next(places[name])) for name in map(_table_name, run)
            ]
        else:
            blocks += [_Paragraph(parts, find) for parts in _paragraphs(list(run))]
    return blocks


def _table_name(row: Marked) -> str:
    return "".join(row.unit.head.split())


def search_pattern(find: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, find.split())), re.IGNORECASE)


def _paragraphs(lines: list[Marked]) -> list[list[Marked]]:
    paragraphs: list[list[Marked]] = []
    for line in lines:
        last = paragraphs[-1][-1] if paragraphs else None
        is_open = last and last.unit.form is Form.PROSE and len(last.gutter) == len(line.gutter)
        if is_open and line.unit.runs_on:
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    as_words = {"inserted": "added", "deleted": "removed"}
    return [parts if len(parts) == 1 else restyled(parts, as_words) for parts in paragraphs]


def _claim(part: Marked) -> tuple[int, bool]:
    """To the gutter of a row that it shares."""
    return part.weight, any(style in ("added", "removed") for _, style in part.spans)


def _gutter(theme: Theme, line: Marked) -> Row:
    styles = {style for text, style in line.spans if (text, style) != FOCUS}
    sign = next((sign for style, sign in _SIGNS.items() if style in styles), (" ", ""))
    if styles & {"added", "removed"}:
        sign = ("~", "caution")
    return list(_drawn_gutter(theme, tuple(sign if span == SIGN else span for span in line.gutter)))


@lru_cache(maxsize=128)  # there are few, and a long file repeats one on every row
def _drawn_gutter(theme: Theme, spans: tuple[Span, ...]) -> tuple[Segment, ...]:
    return tuple(styled(theme, spans).render(theme.console))


def _text(theme: Theme, spans: Sequence[Span]) -> tuple[Text, int | None]:
    """With the offset of the focus, if it is here."""
    text = styled(theme, [span for span in spans if span[0]])
    if FOCUS not in spans:
        return text, None
    return text, len(styled(theme, [span for span in spans[: spans.index(FOCUS)] if span[0]]))


def _wrapped(
    theme: Theme, text: Text, width: int, focus: int | None, find: str, start: int = 0
) -> Iterator[tuple[Row, range]]:
    """The rows of text[start:], each with the offsets that it holds."""
    plain = text.plain
    if find.strip():
        for match in search_pattern(find).finditer(plain):
            text.stylize("found", *match.span())
    body = text[start:] if start else text
    for part in body.wrap(theme.console, width) if body.cell_len > width else [body]:
        start = max(plain.find(part.plain, start), start)
        end = start + len(part)
        row = list(part.render(theme.console))
        if focus is not None and (focus < end or not plain[end:].strip()):
            row, focus = [FOCUS_MARK, *row], None
        yield row, range(start, end)
        start = end


class _Paragraph(NamedTuple):
    parts: Sequence[Marked]
    find: str

    def rows(self, theme: Theme, width: int) -> list[Row]:
        text, focus, places = Text(end=""), None, list[range]()
        for part in self.parts:
            text.append(" " if places else "")
            piece, at = _text(theme, part.spans)
            focus = focus if at is None else len(text) + at
            places.append(range(len(text), len(text) + len(piece)))
            text.append_text(piece)
        room = max(width - width_of(self.parts[0].gutter), 4)
        marker = _HANG.match(text.plain)
        hang = (
            marker.end() if marker and marker[0].strip("{+[-") and marker.end() < room // 2 else 0
        )
        wrapped = list(_wrapped(theme, text, room - hang, focus, self.find, hang))
        indent = list(text[:hang].render(theme.console)) if hang else []
        rows = []
        for row, held in wrapped:
            here = (
                part
                for part, place in zip(self.parts, places, strict=True)
                if place.start < held.stop and held.start < place.stop
            )
            owner = max(here, key=_claim, default=self.parts[0])
            rows.append([*_gutter(theme, owner), *indent, *row])
            indent = [Segment(" " * hang)]
        return rows


def _cells(spans: Sequence[Span]) -> list[Cell]:
    cells: list[Cell] = [[]]
    for text, style in spans:
        # The border of a cell that is gone divides nothing.
        for index, part in enumerate([text] if style == "removed" else WALL.split(text)):
            cells += [[]] if index else []
            cells[-1].append((part, style))
    if len(cells) > 1 and not _plain(cells[0]):
        cells[:2] = [[*(span for span in cells[0] if span == FOCUS), *cells[1]]]
    if len(cells) > 1 and not _plain(cells[-1]):
        cells[-2:] = [[*cells[-2], *(span for span in cells[-1] if span == FOCUS)]]
    return [_stripped(cell) for cell in cells]


def _plain(cell: Cell) -> str:
    return "".join(text for text, _ in cell).strip()


def _stripped(cell: Cell) -> Cell:
    filled = [at for at, (text, _) in enumerate(cell) if text.strip()] or [len(cell)]
    kept = []
    for at, (text, style) in enumerate(cell):
        left = text.lstrip() if at <= filled[0] else text
        kept.append((left.rstrip() if at >= filled[-1] else left, style))
    return kept


def _is_rule(cells: list[Cell]) -> bool:
    """The row under a table's head, unless it has changed."""
    is_marked = any(style in ("added", "removed") for cell in cells for _, style in cell)
    return not is_marked and all(_RULE_CELL.fullmatch(_plain(cell)) for cell in cells)


class _Table:
    def __init__(self, lines: list[Marked], find: str) -> None:
        self.lines, self.find = lines, find
        self._widths: dict[int, list[int]] = {}

    @cached_property
    def cells(self) -> list[list[Cell]]:
        return [_cells(line.spans) for line in self.lines]

    @cached_property
    def margin(self) -> int:
        return max(width_of(line.gutter) for line in self.lines)

    def widths(self, theme: Theme, room: int) -> list[int]:
        """Of the columns. None at all, where they cannot stand side by side."""
        if room not in self._widths:
            sizes = (
                [_size(theme, cell) for cell in row] for row in self.cells if not _is_rule(row)
            )
            wanted = [max(3, *column) for column in zip_longest(*sizes, fillvalue=0)]
            wanted += [3] * (max(map(len, self.cells)) - len(wanted))
            self._widths[room] = _shared_out(wanted, room - 3 * len(wanted) - 1)
        return self._widths[room]


def _size(theme: Theme, cell: Cell) -> int:
    return _text(theme, cell)[0].cell_len


def _shared_out(wanted: list[int], room: int) -> list[int]:
    """Every column gets a readable width, and what is left goes to those that lack most."""
    if sum(wanted) <= room:
        return wanted
    widths = [min(width, _NARROWEST_COLUMN) for width in wanted]
    if sum(widths) > room:
        return []
    for _ in range(room - sum(widths)):
        short = (at for at, width in enumerate(widths) if width < wanted[at])
        widths[max(short, key=lambda at: wanted[at] / widths[at] ** 2)] += 1
    is_tall = any(a > _TALLEST_CELL * b for a, b in zip(wanted, widths, strict=True))
    return [] if is_tall else widths


class _TableRow(NamedTuple):
    table: _Table
    at: int

    def rows(self, theme: Theme, width: int) -> list[Row]:
        table = self.table
        gutter = Segment.adjust_line_length(_gutter(theme, table.lines[self.at]), table.margin)
        room = max(width - table.margin, 8)
        widths = table.widths(theme, room)
        rows = self._side_by_side(theme, widths) if widths else self._stacked(theme, room)
        return [[*gutter, *row] for row in rows]

    def _side_by_side(self, theme: Theme, widths: list[int]) -> Iterator[Row]:
        cells, quiet = self.table.cells[self.at], theme.console.get_style("quiet")
        if _is_rule(cells):
            rules = map(_plain, cells)
            drawn = (f"{r[0]}{'-' * w}{r[-1]}" for r, w in zip(rules, widths, strict=False))
            yield [Segment(f"|{'|'.join(drawn)}|", quiet)]
            return
        padded = [*cells, *[Cell()] * (len(widths) - len(cells))]
        columns = [self._cell(theme, *pair) for pair in zip(padded, widths, strict=True)]
        for index, parts in enumerate(zip_longest(*columns)):
            border = "┊" if index else "|"  # so that it is plain where each row starts
            row = [Segment(border, quiet)]
            for part, width in zip(parts, widths, strict=True):
                fitted = Segment.adjust_line_length(part or [], width)
                row += [Segment(" "), *fitted, Segment(f" {border}", quiet)]
            yield row

    def _stacked(self, theme: Theme, room: int) -> Iterator[Row]:
        line, cells = self.table.lines[self.at], self.table.cells[self.at]
        quiet = theme.console.get_style("quiet")
        if not line.unit.runs_on or _is_rule(cells):
            yield from self._cell(theme, list(line.spans), room)
            return
        names = [_plain(cell) for cell in _cells([(line.unit.head, "")])]
        hang = min(max(map(cell_len, names)), room // 3)
        for index, cell in enumerate(cells):
            name = styled(theme, [(names[index] if index < len(names) else "", "quiet")])
            name.truncate(hang, overflow="ellipsis", pad=True)
            label = [Segment("┊ " if index else "| ", quiet), *name.render(theme.console)]
            for row in self._cell(theme, cell, max(room - hang - 4, 4)):
                yield [*label, Segment("  "), *row]
                label = [Segment("┊ " + " " * hang, quiet)]

    def _cell(self, theme: Theme, cell: Cell, width: int) -> list[Row]:
        text, focus = _text(theme, cell)
        return [row for row, _ in _wrapped(theme, text, width, focus, self.table.find)]
