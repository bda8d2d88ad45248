"""A list with a cursor that draws only the rows in view."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip

from notedesk.core.base.strings import one_name
from notedesk.core.text.guard import safe
from notedesk.tui.blocks import Row, Span, justified, width_for_paths, width_of
from notedesk.tui.key_queue import Step
from notedesk.tui.names import shortened
from notedesk.tui.theme import Theme
from notedesk.tui.widgets.bars import Drawn

Ends = tuple[Sequence[Span], Sequence[Span]]

_MEASURED_ROWS = 60
_LEAST_SUMMARY = 8  # columns
TOP = ""  # the key of no row, so a cursor sent there goes to the first


class ListRow(NamedTuple):
    key: str  # the cursor stays with it when the list changes
    value: object
    selectable: bool = True
    position: str = ""  # such as "2 of 6"
    name: str = ""  # the span of its drawing that tells it from the other rows
    keeps_right: bool = False  # its right end is no summary, and a long name leaves room for it


def heading(text: str) -> ListRow:
    return ListRow(f"heading:{text}", text, selectable=False)


def _position(rows: Sequence[ListRow], keys: Sequence[str]) -> int:
    """The first key is nearly always there, and then no table of every row is needed."""
    for wanted in (keys[:1], keys[1:]):
        asked = set(wanted)
        found = {row.key: i for i, row in enumerate(rows) if row.selectable and row.key in asked}
        if found:
            return next(found[key] for key in wanted if key in found)
    return 0


def _place_of_name(row: ListRow, left: Sequence[Span]) -> int | None:
    places = (at for at, (text, _) in enumerate(left) if row.name and text.lstrip(" ") == row.name)
    return next(places, None)


def _width_for(row: ListRow, left: Sequence[Span], right: Sequence[Span]) -> int:
    """For neither its name nor a path in it to be cut."""
    at = None if row.keeps_right else _place_of_name(row, left)
    for_name = 0 if at is None else width_of(left[: at + 1]) + 1 + width_of(right)
    return max(for_name, width_for_paths(left, right))


def _as_shown(name: str) -> str:
    """Masked before it is cut, since a part of a secret would not be known for one."""
    return one_name(safe(name))


def _may_exceed(name: str, room: int) -> bool:
    return cell_len(name) > room or not name.isprintable()


def _clipped(spans: Sequence[Span], room: int) -> Sequence[Span]:
    """Nothing, where too little would be left to read."""
    if width_of(spans) <= room:
        return spans
    kept: list[Span] = []
    for text, style in spans if room >= _LEAST_SUMMARY else ():
        shown, left = _as_shown(text), room - width_of(kept)
        if cell_len(shown) >= left:
            return [*kept, (set_cell_size(shown, left - 1) + "…", style)]
        kept.append((shown, style))
    return kept


_drawn = lru_cache(maxsize=256)(justified)  # a key changes two rows, and all are painted again


class RowList(Drawn):
    def __init__(
        self,
        theme: Theme,
        *,
        moved: Callable[[], None] = lambda: None,
        in_turn: Callable[[Step], object] = lambda step: step(),
        id: str | None = None,
    ) -> None:
        """The mouse's moves go through `in_turn`, so that they overtake no key."""
        super().__init__(theme, id)
        self.rows: Sequence[ListRow] = ()
        self.cursor = 0
        self.active = True
        self._draw: Callable[[ListRow], Ends] = lambda row: ([(str(row.value), "")], [])
        self._moved = moved
        self._in_turn = in_turn
        self._top = 0
        self._wanted_width = 0
        self._short_names: dict[int, dict[str, str]] = {}  # by the room that they have
        self._fit = lru_cache(maxsize=256)(self._fitted)

    @property
    def current(self) -> ListRow | None:
        row = self.rows[self.cursor] if self.cursor < len(self.rows) else None
        return row if row and row.selectable else None

    @property
    def page(self) -> int:
        return max(self.size.height, 1)

    def show(self, rows: Sequence[ListRow], draw: Callable[[ListRow], Ends], *keys: str) -> None:
        """The cursor goes to the first of `keys` that is in the list, or else to the top."""
        self.rows, self._draw, self._short_names = rows, draw, {}
        self._fit.cache_clear()
        self._place(_position(rows, keys), 1)
        measured = (_width_for(row, *draw(row)) for row in rows[:_MEASURED_ROWS] if row.selectable)
        width = max(measured, default=0) + len(">  ")
        if width != self._wanted_width:
            self._wanted_width = width
            self.refresh(layout=True)

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return self._wanted_width

    def keys_from_cursor(self) -> list[str]:
        """Where the cursor should go when the list changes: this row, the next, the one before."""
        after, before = self.rows[self.cursor :], self.rows[: self.cursor]
        return [row.key for row in chain(after, reversed(before))]

    def around_cursor(self, distance: int) -> Sequence[ListRow]:
        return self.rows[max(self.cursor - distance, 0) : self.cursor + distance + 1]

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
        for way in (forward, backward) if direction > 0 else (backward, forward):
            found = next((i for i in way if self.rows[i].selectable), None)
            if found is not None:
                index = found
                break
        self.cursor = index
        self._scroll_to_cursor()
        self.refresh()

    def _scroll_to_cursor(self) -> None:
        if not self.size.height:  # hidden by a zoom; it comes back as it was
            return
        margin = min(1, (self.page - 1) // 2)
        self._top = min(self._top, self.cursor - margin, len(self.rows) - self.page)
        self._top = max(self._top, min(self.cursor + margin + 1, len(self.rows)) - self.page, 0)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._scroll_to_cursor()  # the height may have changed
        return super().render_lines(crop)

    def row(self, y: int) -> Row:
        index = self._top + y
        if index >= len(self.rows):
            return []
        row, width = self.rows[index], self.painted_size.width
        if not row.selectable:
            return justified(self.theme, [(f" {row.value}", "strong")], [], width)
        left, right = self._fit(index, *map(tuple, self._draw(row)), width - len("> "))
        pointer = ">" if index == self.cursor else " "
        drawn = _drawn(
            self.theme, ((pointer, "key"), *left), (*right, (" ", "")) if right else (), width
        )
        if index == self.cursor and self.active:
            return [Segment(segment.text, Style(reverse=True)) for segment in drawn]
        return drawn

    def _fitted(self, index: int, left: Sequence[Span], right: Sequence[Span], width: int) -> Ends:
        """The name keeps its room, and what stands beside it gives way."""
        row = self.rows[index]
        at = _place_of_name(row, left)
        if at is None or width_of(left) + 1 + width_of(right) <= width:
            return left, right
        (text, style), name = left[at], _as_shown(row.name)
        lead = [*left[:at], (text.removesuffix(row.name), style)]
        spared = min(width_of(right), width // 3) + 1 if row.keeps_right else 0
        room = width - width_of(lead) - spared
        if cell_len(name) > room:
            if room not in self._short_names:
                names = (_as_shown(r.name) for r in self.rows if _may_exceed(r.name, room))
                self._short_names[room] = shortened(names, room)
            name = self._short_names[room].get(name, name)
        named = [*lead, (name, style)]
        right = _clipped(right, width - width_of(named) - 1) if width_of(right) else ()
        rest = width - width_of(named) - (width_of(right) + 1 if right else 0)
        return [*named, *_clipped(left[at + 1 :], rest)], right

    def on_click(self, event: events.Click) -> None:
        if (index := self._top + event.y) < len(self.rows):
            self._in_turn(partial(self._move_to, self.rows[index]))

    def _move_to(self, row: ListRow) -> None:
        if (
            index := next((i for i, r in enumerate(self.rows) if r.key == row.key), None)
        ) is not None:
            self.move(index - self.cursor)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._in_turn(partial(self.move, 1))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._in_turn(partial(self.move, -1))
