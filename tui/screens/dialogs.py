"""Small screens that show or ask one thing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from notedesk.core.guard import safe
from notedesk.core.notes.search import fold
from notedesk.tui.blocks import Block
from notedesk.tui.screens.base import KeyScreen
from notedesk.tui.session import Session
from notedesk.tui.widgets.bars import KeyBar
from notedesk.tui.widgets.field import Field
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import Ends, ListRow, RowList


class Dialog(KeyScreen, ModalScreen[None]):
    def __init__(
        self, session: Session, title: str, keys: list[tuple[str, str]], *parts: Widget, tall: bool
    ) -> None:
        super().__init__(session)
        key_bar = KeyBar(self.look)
        key_bar.show(
            [span for key, label in keys for span in ((f" {key}", "key"), (f" {label} ", ""))]
        )
        self._box = Vertical(*parts, key_bar, id="box")
        self._box.border_title = Text(safe(title))
        self.set_class(tall, "-tall")

    def compose(self) -> ComposeResult:
        yield self._box

    @property
    def takes_text(self) -> bool:
        return bool(self.focus_chain)

    def close(self, then: Callable[[], None] | None = None) -> None:
        self.app.pop_screen()
        if then:
            self.session.attempt(then)


class Reader(Dialog):
    """Shows blocks. Given `confirmed`, it asks whether to go ahead."""

    def __init__(
        self,
        session: Session,
        title: str,
        blocks: Sequence[Block],
        confirmed: Callable[[], None] | None = None,
        final: bool = False,
    ) -> None:
        self._pane = Pane(session.look)
        self._pane.show(blocks)
        self._confirmed = confirmed
        self._yes = ("y",) if final else ("y", "enter")  # no stray Enter for what has no undo
        keys = [("y", "go ahead"), ("n", "cancel")] if confirmed else [("q", "close")]
        super().__init__(session, title, [*keys, ("j/k", "scroll")], self._pane, tall=True)

    async def press(self, key: str) -> None:
        action = self.keymap.lookup("inbox", key)
        if key in self._yes:
            self.close(self._confirmed)
        elif key == "n" or (action and action.name in ("quit", "cancel", "help")):
            self.close()
        elif action:
            self.move(self._pane, action.name)


class Prompt(Dialog):
    def __init__(
        self, session: Session, title: str, answered: Callable[[str], None], draft: str = ""
    ) -> None:
        self._field = Field(session.look, ">", draft)
        self._answered = answered
        keys = [("enter", "accept"), ("esc", "cancel"), ("ctrl+u", "clear")]
        super().__init__(session, title, keys, self._field, tall=False)

    async def press(self, key: str) -> None:
        if key == "enter":
            self.close(lambda: self._answered(self._field.input.value.strip()))
        elif key == "escape":
            self.close()
        else:
            await self._field.press(key)


class Option(NamedTuple):
    label: str
    hint: str
    value: str


class Picker(Dialog):
    def __init__(
        self, session: Session, title: str, options: list[Option], picked: Callable[[str], None]
    ) -> None:
        self._field = Field(session.look, ">")
        self._list = RowList(session.look, lambda: None)
        self._options = options
        self._picked = picked
        keys = [("enter", "choose"), ("↑/↓", "move"), ("esc", "cancel")]
        super().__init__(session, title, keys, self._field, self._list, tall=True)
        self._query: str | None = None
        self._narrow()

    async def press(self, key: str) -> None:
        if key == "enter" and (row := self._list.current):
            self.close(lambda: self._picked(row.key))
        elif key == "escape":
            self.close()
        elif not self.move(self._list, key.replace("page", "page_")):
            await self._field.press(key)
            self._narrow()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow()  # for pasted text

    def _narrow(self) -> None:
        query = fold(self._field.input.value)
        if query != self._query:
            self._query, words = query, query.split()
            options = [o for o in self._options if all(w in fold(" ".join(o)) for w in words)]
            self._list.show([ListRow(option.value, option) for option in options], _draw_option)


def _draw_option(row: ListRow) -> Ends:
    assert isinstance(row.value, Option)
    return [(f" {row.value.label}", "")], [(row.value.hint, "quiet")]
