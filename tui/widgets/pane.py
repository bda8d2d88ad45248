"""A scrolling pane of blocks. Only the blocks in view are laid out, so length costs nothing."""

from collections.abc import Sequence

from textual import events

from notedesk.tui.blocks import Block, Divider, Row, Span, opening_row
from notedesk.tui.theme import Theme
from notedesk.tui.widgets.bars import Drawn

Position = tuple[int, int]  # a block, and a row within it


class Pane(Drawn):
    def __init__(self, theme: Theme, id: str | None = None) -> None:
        super().__init__(theme, id)
        self.active = False
        self._title: Sequence[Span] | Block | None = None
        self._hint = ""
        self._caption: Block | None = None
        self._blocks: Sequence[Block] = ()
        self._laid_out: dict[int, list[Row]] = {}
        self._width = 0
        self._top: Position = 0, 0
        self._wanted: int | None = None
        self._view: tuple[int, list[Row]] | None = None

    def head(self, title: Sequence[Span] | Block, hint: str = "", active: bool = False) -> None:
        """Set the rule that stays above the blocks."""
        if (title, hint, active) != (self._title, self._hint, self.active):
            self._title, self._hint, self.active = title, hint, active
            self._redraw()

    def caption(self, block: Block | None) -> None:
        """Set what stays under the rule."""
        self._caption = block
        self._redraw()

    def show(
        self, blocks: Sequence[Block], keep_place: bool = False, reveal: int | None = None
    ) -> None:
        """`reveal` is a block to bring into view, at its focus."""
        self._blocks, self._laid_out = blocks, {}
        if not keep_place:
            self._top, self._wanted = (0, 0), reveal
        self._redraw()

    def height_of_all(self, width: int, limit: int) -> int:
        total = 0
        for block in self._blocks:
            total += len(block.rows(self.theme, width))
            if total >= limit:
                break
        return min(total, limit)

    @property
    def page(self) -> int:
        fixed = 0 if self._title is None else 1 + len(self._caption_rows())
        return max(self.size.height - fixed, 1)

    def move(self, rows: int) -> None:
        self._settle()
        self._top = self._clamped(self._shifted(self._top, rows))
        self._redraw()

    def move_to_end(self, bottom: bool) -> None:
        self._top, self._wanted = self._clamped((len(self._blocks), 0)) if bottom else (0, 0), None
        self._redraw()

    def row(self, y: int) -> Row:
        if self._view is None or (self._width, self._view[0]) != self.painted_size:
            self._view = self.size.height, self._lay_out_view()
        return self._view[1][y] if y < len(self._view[1]) else []

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.move(3)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.move(-3)

    def _caption_rows(self) -> list[Row]:
        return self._caption.rows(self.theme, self.size.width or 80) if self._caption else []

    def _redraw(self) -> None:
        self._view = None
        self.refresh()

    def _lay_out_view(self) -> list[Row]:
        top = self._place()
        rows = self._rows_from(top, self.page + 1)
        if self._title is None:
            return rows
        title = self._title
        if not isinstance(title, Block):
            above = "↑" if top != (0, 0) else ""
            below = "↓" if len(rows) > self.page else ""
            title = Divider(title, f"{self._hint} {above}{below}".strip(), heavy=self.active)
        return [*title.rows(self.theme, self.size.width), *self._caption_rows(), *rows]

    def _settle(self) -> None:
        """Scrolling starts from where a reveal left the view."""
        self._top, self._wanted = self._place(), None

    def _place(self) -> Position:
        if self._width != self.size.width:
            self._width, self._laid_out = self.size.width, {}
        if self._wanted is None or self._wanted >= len(self._blocks):
            return self._clamped(self._top)
        marked = opening_row(self.theme, self._rows(self._wanted))
        lead = self.page // 5
        is_in_view = marked < self.page // 2 or len(self._rows(self._wanted)) <= self.page
        offset = min(marked - lead, 0) if is_in_view else marked - lead
        return self._clamped(self._shifted((self._wanted, 0), offset))

    def _rows(self, index: int) -> list[Row]:
        if index not in self._laid_out:
            self._laid_out[index] = self._blocks[index].rows(self.theme, self._width or 80)
        return self._laid_out[index]

    def _rows_from(self, position: Position, limit: int) -> list[Row]:
        rows: list[Row] = []
        index, skip = position
        while index < len(self._blocks) and len(rows) < limit:
            rows += self._rows(index)[skip : skip + limit]
            index, skip = index + 1, 0
        return rows[:limit]

    def _shifted(self, position: Position, rows: int) -> Position:
        index, row = min(position[0], len(self._blocks)), position[1] + rows
        while row < 0 and index > 0:
            index -= 1
            row += len(self._rows(index))
        while index < len(self._blocks) and row >= len(self._rows(index)):
            row -= len(self._rows(index))
            index += 1
        return index, max(row, 0)

    def _clamped(self, position: Position) -> Position:
        if len(self._rows_from(position, self.page)) == self.page:
            return position
        return self._shifted((len(self._blocks), 0), -self.page)
