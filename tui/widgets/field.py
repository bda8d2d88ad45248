"""A labelled line of text to type into."""

from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Input

from notedesk.core.base.strings import printable
from notedesk.tui.theme import Theme
from notedesk.tui.widgets.bars import Bar


class Field(Widget):
    def __init__(self, theme: Theme, label: str, value: str = "") -> None:
        super().__init__()
        self.input = Input(printable(value), select_on_focus=False)
        self.input.cursor_blink = False  # an idle screen sends nothing
        self._label = Bar(theme)
        self._label.show([(f" {label} ", "key")])

    def compose(self) -> ComposeResult:
        yield self._label
        yield self.input

    async def press(self, key: str) -> None:
        if typed := character(key):
            self.input.replace(typed, *self.input.selection)
        else:
            await run_binding(self.input, key)


def character(key: str) -> str:
    return " " if key == "space" else key if len(key) == 1 else ""


async def run_binding(widget: Widget, key: str) -> None:
    """Run the widget's own action for a key now, so that it keeps its place among other keys."""
    bound = widget.screen.active_bindings.get(key)
    if bound and bound.node is widget:
        await widget.run_action(bound.binding.action)
