"""The single lines at the top and bottom of a screen."""

from collections.abc import Callable, Sequence

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from notedesk.tui.blocks import Line, Row, Span, justified, width_of
from notedesk.tui.theme import Theme, Tone

_KEY_NAMES = {"esc": "escape", "j/k": "j", "↑/↓": "down"}


class Drawn(Widget):
    """A widget that draws its own rows, one at a time."""

    ALLOW_SELECT = False

    def __init__(self, theme: Theme, id: str | None = None) -> None:
        super().__init__(id=id)
        self.theme = theme
        self._style: Style | None = None
        self.painted_size = Size()

    def row(self, y: int) -> Row:
        raise NotImplementedError

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._style = None

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works these out afresh whenever it is asked.
        self._style, self.painted_size = self._style or self.rich_style, self.size
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width = self.painted_size.width
        row = Segment.adjust_line_length(self.row(y), width)
        return Strip(Segment.apply_style(row, self._style), width)


class Bar(Drawn):
    def __init__(self, theme: Theme, clicked: Callable[[int], None] | None = None) -> None:
        super().__init__(theme)
        self._ends: tuple[Sequence[Span], Sequence[Span]] = (), ()
        self._clicked = clicked

    def show(self, left: Sequence[Span], right: Sequence[Span] = ()) -> None:
        if (left, right) != self._ends:
            self._ends = left, right
            self.refresh()

    def row(self, y: int) -> Row:
        return justified(self.theme, *self._ends, self.size.width)

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return width_of(self._ends[0])

    def on_click(self, event: events.Click) -> None:
        if self._clicked:
            self._clicked(event.x)


class KeyBar(Bar):
    """Its spans alternate: a key, and then what it does. A click presses the key."""

    def on_click(self, event: events.Click) -> None:
        spans, column = self._ends[0], event.x
        for key, label in zip(spans[::2], spans[1::2], strict=True):
            column -= width_of((key, label))
            if column < 0:
                name = key[0].strip()
                name = _KEY_NAMES.get(name, name)
                self.app.post_message(events.Key(name, name if len(name) == 1 else None))
                return

    def offer(
        self, keys: Sequence[tuple[str, str]], always: Sequence[tuple[str, str]] = ()
    ) -> None:
        """As many of `keys` as fit, and then `always`."""
        room = self.app.size.width - sum(len(key) + len(label) + 3 for key, label in always)
        spans: list[Span] = []
        for key, label in keys:
            room -= len(key) + len(label) + 3
            if room >= -1:
                spans += [(f" {key}", "key"), (f" {label} ", "")]
        for key, label in always:
            spans += [(f" {key}", "key"), (f" {label} ", "")]
        self.show([*spans[:-1], (spans[-1][0].rstrip(), "")])


class MessageLine(Drawn):
    """What just happened, or why it could not. It wraps, so no next step is cut off."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.text = ""
        self._tone = Tone.PLAIN
        self.add_class("-empty", update=False)  # it has no styles yet

    def show(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        if (text, tone) != (self.text, self._tone):
            self.text, self._tone = text, tone
            self.set_class(not text, "-empty")
            self.refresh(layout=True)

    def _sign(self) -> str:
        return " ! " if self._tone in (Tone.BAD, Tone.CAUTION) else " » "

    def _rows(self, width: int) -> list[Row]:
        line = Line([(self.text, self._tone)], [(self._sign(), self._tone)], repeat_gutter=False)
        return line.rows(self.theme, width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def row(self, y: int) -> Row:
        rows = self._rows(self.size.width)
        return rows[y] if y < len(rows) else []


class Headline(MessageLine):
    """The worst thing in the inbox."""

    def _sign(self) -> str:
        return " "
