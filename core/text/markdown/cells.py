"""The cells of a table's row. A bar after a backslash is text, even in code or in a link."""

from collections.abc import Iterator

from notedesk.core.base.regexes import lazy

WALL = lazy(r"(?<!\\)\|")


def cells_of(row: str) -> list[str]:
    cells = [cell.strip() for cell in WALL.split(row.strip().removeprefix("|"))]
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells


def placed_cells(row: str) -> Iterator[tuple[int, str]]:
    """Each with the column at which its text starts. The row may stand in a quote."""
    column = len(row) - len(row.lstrip(" \t>").removeprefix("|"))
    cells = WALL.split(row[column:])
    for cell in cells if cells[-1].strip() else cells[:-1]:
        yield column + len(cell) - len(cell.lstrip()), cell.strip()
        column += len(cell) + len("|")


def in_a_cell(text: str) -> str:
    return WALL.sub(r"\\|", text)
