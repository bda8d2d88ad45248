"""The cells of a table's row. A bar after a backslash is text, even in code or in a link."""

from notedesk.core.regexes import lazy

WALL = lazy(r"(?<!\\)\|")


def cells_of(row: str) -> list[str]:
    cells = [cell.strip() for cell in WALL.split(row.strip().removeprefix("|"))]
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells


def in_a_cell(text: str) -> str:
    return WALL.sub(r"\\|", text)
