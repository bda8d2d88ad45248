"""A list with a cursor that draws only the rows in view."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events

from notedesk.tui.blocks import Row, Span, spread
from notedesk.tui.look import Look
from notedesk.tui.widgets.bars import Drawn

Ends = tuple[Sequence[Span], Sequence[Span]]


class ListRow(NamedTuple):
    key: str  # the cursor stays with it when the list changes
    value: object
    selectable: bool = True


def heading(text: str) -> ListRow:
    return ListRow(f"heading:{text}", text, selectable=False)


class RowList(Drawn):
    def __init__(self, look: Look, moved: Callable[[], None], id: str | None = None) -> None:
        super().__init__(look, id)
        self.rows: Sequence[ListRow] = ()
        self.cursor = 0
        self.active = True
        self._draw: Callable[[ListRow], Ends] = lambda row: ([(str(row.value), "")], [])
        self._moved = moved
        self._top = 0

    @property
    def current(self) -> ListRow | None:
        row = self.rows[self.cursor] if self.cursor < len(self.rows) else None
        return row if row and row.selectable else None

    @property
    def page(self) -> int:
        return max(self.size.height, 1)

    def show(self, rows: Sequence[ListRow], draw: Callable[[ListRow], Ends], *keys: str) -> None:
        """The cursor goes to the first of `keys` that is in the list, or else to the top."""
        self.rows, self._draw = rows, draw
        positions = {row.key: i for i, row in enumerate(rows) if row.selectable} if keys else {}
        self._place(next((positions[key] for key in keys if key in positions), 0), 1)

    def keys_from_cursor(self) -> list[str]:
        """Where the cursor should go when the list changes: this row, the next, the one before."""
        after, before = self.rows[self.cursor :], self.rows[: self.cursor]
        return [row.key for row in (*after, *reversed(before))]

    def move(self, rows: int) -> None:
        self._place(self.cursor + rows, -1 if rows < 0 else 1)
        self._moved()

    def move_to_end(self, bottom: bool) -> None:
        self.move(len(self.rows) if bottom else -len(self.rows))

    def _place(self, index: int, direction: int) -> None:
        index = max(min(index, len(self.rows) - 1), 0)
        forward, backward = (
            range(index, len(self.rows)),
            range(min(index, len(self.rows) - 1), -1, -1),
        )
        for way in (forward, backward)[::direction]:
            found = next((i for i in way if self.rows[i].selectable), None)
            if found is not None:
                index = found
                break
        self.cursor = index
        self.refresh()

    def row(self, y: int) -> Row:
        margin = min(1, (self.page - 1) // 2)
        self._top = min(self._top, self.cursor - margin, len(self.rows) - self.page)
        self._top = max(self._top, min(self.cursor + margin + 1, len(self.rows)) - self.page, 0)
        index = self._top + y
        if index >= len(self.rows):
            return []
        row, width = self.rows[index], self.size.width
        if not row.selectable:
            return spread(self.look, [(f" {row.value}", "strong")], [], width)
        left, right = self._draw(row)
        pointer = ">" if index == self.cursor else " "
        drawn = spread(self.look, [(pointer, "key"), *left], [*right, (" ", "")], width)
        if index == self.cursor and self.active:
            return [Segment(segment.text, Style(reverse=True)) for segment in drawn]
        return drawn

    def on_click(self, event: events.Click) -> None:
        self.move(self._top + event.y - self.cursor)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.move(1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.move(-1)
