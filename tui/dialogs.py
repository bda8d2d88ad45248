"""Small screens that show or ask one thing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.text import Text
from textual.app import App, ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from notedesk.core.notes.index.query import Sought
from notedesk.core.notes.index.terms import searchable
from notedesk.core.text.guard import safe
from notedesk.tui.actions import Keymap, Scope
from notedesk.tui.blocks import Block
from notedesk.tui.key_queue import KeyQueue
from notedesk.tui.key_screen import MOVEMENTS, KeyScreen, move
from notedesk.tui.names import is_path
from notedesk.tui.theme import Theme
from notedesk.tui.widgets.bars import KeyBar
from notedesk.tui.widgets.field import Field
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import Ends, ListRow, RowList

_YES = ("y", "enter")
_WIDEST = 120  # columns, as in the style sheet
_PICKER_MOVEMENTS = {"up": "up", "down": "down", "pageup": "page_up", "pagedown": "page_down"}


class Dialog(KeyScreen, ModalScreen[None]):
    def __init__(
        self, theme: Theme, title: str, keys: list[tuple[str, str]], *parts: Widget, tall: bool
    ) -> None:
        super().__init__()
        key_bar = KeyBar(theme)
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


class Pager(Dialog):
    """Shows blocks until it is closed. With `yes_keys`, it asks whether to go ahead."""

    def __init__(
        self,
        theme: Theme,
        keymap: Keymap,
        title: str,
        blocks: Sequence[Block],
        *,
        yes_keys: Sequence[str] = (),
        tall: bool = True,
    ) -> None:
        self._pane = Pane(theme)
        self._pane.show(blocks)
        self._keymap = keymap
        self._yes_keys = yes_keys
        self.is_confirmed = False
        keys = [("y", "go ahead"), ("n", "cancel")] if yes_keys else [("q", "close")]
        keys += [("j/k", "scroll")] if tall else []
        super().__init__(theme, title, keys, self._pane, tall=tall)

    def on_resize(self) -> None:
        if not self.has_class("-tall"):
            width = min(self.size.width, _WIDEST) - 2
            self._pane.styles.height = self._pane.height_of_all(width, self.size.height // 2)

    async def press(self, key: str) -> None:
        action = self._keymap.lookup(Scope.INBOX, key)
        if key in (self._yes_keys or _YES):
            self.is_finished = self.is_confirmed = True
        elif key == "n" or (action and action.name in ("quit", "cancel", "help")):
            self.is_finished = True
        elif action and action.name in MOVEMENTS:
            move(self._pane, action.name)


class Prompt(Dialog):
    def __init__(self, theme: Theme, title: str, draft: str) -> None:
        self._field = Field(theme, ">", draft)
        self.answer: str | None = None
        keys = [("enter", "accept"), ("esc", "cancel"), ("ctrl+u", "clear")]
        super().__init__(theme, title, keys, self._field, tall=False)

    async def press(self, key: str) -> None:
        if key == "enter":
            self.answer, self.is_finished = self._field.input.value.strip(), True
        elif key == "escape":
            self.is_finished = True
        else:
            await self._field.press(key)


class Option(NamedTuple):
    label: str
    hint: str
    value: str
    keywords: str = ""  # other words for it, parted by commas; typing one puts it first


class Picker(Dialog):
    def __init__(self, theme: Theme, title: str, options: list[Option]) -> None:
        self._field = Field(theme, ">")
        self._list = RowList(theme)
        self._options = options
        self.picked: str | None = None
        keys = [("enter", "choose"), ("↑/↓", "move"), ("esc", "cancel")]
        super().__init__(theme, title, keys, self._field, self._list, tall=True)
        self._query: str | None = None
        self._narrow()

    async def press(self, key: str) -> None:
        if key == "enter" and (row := self._list.current):
            self.picked, self.is_finished = row.key, True
        elif key == "escape":
            self.is_finished = True
        elif key in _PICKER_MOVEMENTS:
            move(self._list, _PICKER_MOVEMENTS[key])
        else:
            await self._field.press(key)
            self._narrow()

    def paste(self, text: str) -> None:
        super().paste(text)
        self._narrow()

    def _narrow(self) -> None:
        query = searchable(self._field.input.value)
        if query != self._query:
            self._query, sought = query, Sought(query)
            options = [o for o in self._options if sought.is_in(searchable(" ".join(o)))]
            options.sort(key=lambda option: not (query and query in option.keywords.split(", ")))
            rows = [
                ListRow(o.value, o, name=o.label, keeps_right=not is_path(o.label)) for o in options
            ]
            self._list.show(rows, _draw_option)


def _draw_option(row: ListRow) -> Ends:
    assert isinstance(row.value, Option)
    return [(f" {row.value.label}", "")], [(row.value.hint, "quiet")]


class Dialogs:
    """An action awaits a dialog's answer, and meanwhile the keys go to the dialog."""

    def __init__(self, app: App[Any], keys: KeyQueue, theme: Theme, keymap: Keymap) -> None:
        self._app = app
        self._keys = keys
        self._theme = theme
        self._keymap = keymap

    async def run(self, screen: KeyScreen) -> None:
        await self._app.push_screen(screen)
        screen.take_focus()
        await self._keys.run_until(lambda: screen.is_finished)
        screen.stop_work()
        await self._app.pop_screen()

    async def show(self, title: str, blocks: Sequence[Block]) -> None:
        await self.run(Pager(self._theme, self._keymap, title, blocks))

    async def confirm(
        self, title: str, blocks: Sequence[Block], *, irreversible: bool = False, tall: bool = True
    ) -> bool:
        yes_keys = ("y",) if irreversible else _YES  # no stray Enter for what has no undo
        pager = Pager(self._theme, self._keymap, title, blocks, yes_keys=yes_keys, tall=tall)
        await self.run(pager)
        return pager.is_confirmed

    async def prompt(self, title: str, draft: str = "") -> str | None:
        prompt = Prompt(self._theme, title, draft)
        await self.run(prompt)
        return prompt.answer

    async def pick(self, title: str, options: list[Option]) -> str | None:
        picker = Picker(self._theme, title, options)
        await self.run(picker)
        return picker.picked
