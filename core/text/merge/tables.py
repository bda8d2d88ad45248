"""Mends a table whose merged rows come from sides that laid it out differently."""

from collections.abc import Iterator
from itertools import groupby
from unicodedata import east_asian_width

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines
from notedesk.core.text.markdown.cells import WALL
from notedesk.core.text.merge.overlap import Sides, has_code
from notedesk.core.text.merge.units import Surroundings, UnitKind

_RULE = lazy(r" ?:?-+:? ?\Z")

Row = list[str]  # its cells, with their padding


def with_tables_mended(result: str, sides: Sides, surroundings: Surroundings) -> str | None:
    """None where a row does not fit its table's columns, and nothing tells how it would."""
    if has_code(sides) or not any(unit.kind is UnitKind.ROW for unit in sides[0]):
        return result
    tables = [list(_tables([unit.text for unit in side])) for side in sides]
    old_heads = [table[0] for table in tables[0]]
    keep_aligned = all(_is_aligned(table) for side in tables[1:] for table in side)
    goes_on = any(unit.kind is UnitKind.ROW for unit in surroundings.after[:1])
    runs = [list(run) for _, run in groupby(split_lines(result), _is_row)]
    for run in runs:
        for table in _tables(run):
            rows = [_fitted(row, table[0], old_heads) for row in table]
            if not all(rows):
                return None
            is_whole = not (goes_on and run is runs[-1])
            if keep_aligned and is_whole and not _is_aligned(rows):
                rows = _aligned(rows)
            run[:] = ["|".join(["", *row, "\n"]) for row in rows]
    return "".join(line for run in runs for line in run)


def _is_row(line: str) -> bool:
    return line.startswith("|") and line.endswith("|\n") and not line.endswith("\\|\n")


def _tables(lines: list[str]) -> Iterator[list[Row]]:
    """Those that begin here, with a bar at either end of each row."""
    for is_row, run in groupby(lines, _is_row):
        rows = [WALL.split(line)[1:-1] for line in run] if is_row else []
        if len(rows) > 1 and all(map(_RULE.match, rows[1])):
            yield rows


def _fitted(row: Row, head: Row, old_heads: list[Row]) -> Row:
    """A row that was written for the base's columns gets an empty cell in each new one."""
    names = [cell.strip() for cell in head]
    former = [[cell.strip() for cell in old] for old in old_heads if len(old) == len(row)]
    if len(row) == len(head) or not former or any(len(old) == len(head) for old in old_heads):
        return row
    for old in former:
        if [name for name in names if name in old] == old:
            cells = iter(row)
            return [next(cells) if name in old else " " for name in names]
    return []


def _width(cell: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in cell)


def _is_aligned(rows: list[Row]) -> bool:
    """Formatters differ on whether a wide letter counts once or twice."""
    return any(len({tuple(map(size, row)) for row in rows}) == 1 for size in (len, _width))


def _aligned(rows: list[Row]) -> list[Row]:
    head, rule, *body = rows
    if any(len(row) != len(head) for row in rows):
        return rows
    texts = [[cell.strip() for cell in row] for row in (head, *body)]
    widths = [max(3, *map(_width, column)) for column in zip(*texts, strict=True)]
    head, *body = (
        [f" {text}{' ' * (width - _width(text))} " for text, width in zip(row, widths, strict=True)]
        for row in texts
    )
    rule = [
        cell.replace("-" * cell.count("-"), "-" * (width + 2 - len(cell) + cell.count("-")))
        for cell, width in zip(rule, widths, strict=True)
    ]
    return [head, rule, *body]
