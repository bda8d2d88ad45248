"""Editing a passage without leaving the workbench."""

import re
from collections.abc import Callable

from textual.timer import Timer
from textual.widgets import TextArea

from notedesk.core.base.strings import printable
from notedesk.tui.dialogs import Dialog
from notedesk.tui.theme import Theme
from notedesk.tui.widgets.field import character, run_binding

_SAVE_AFTER = 0.4


class TextEdit(Dialog):
    """Passes the text to `changed` while it is typed, so a dropped connection loses none."""

    def __init__(self, theme: Theme, title: str, text: str, changed: Callable[[str], None]) -> None:
        # Controls are spelled out while editing, and put back in the lines that were not touched.
        self._originals = {printable(line): line for line in text.split("\n")}
        self._area = TextArea(printable(text), soft_wrap=True, highlight_cursor_line=False)
        self._area.cursor_blink = False
        self._changed = changed
        self._saved: str | None = None
        self._timer: Timer | None = None
        keys = [("esc", "done"), ("ctrl+z", "undo typing")]
        super().__init__(theme, f" {title} ", keys, self._area, tall=False)
        self.add_class("-half")  # the sides stay in view above it

    async def press(self, key: str) -> None:
        typed = {"enter": "\n", "tab": "    "}.get(key) or character(key)
        if key in ("escape", "ctrl+s"):
            self.is_finished = True
            self._pass_on()
        elif typed:
            self.paste(typed)
        else:
            await run_binding(self._area, key)

    def paste(self, text: str) -> None:
        self._area.replace(text, *self._area.selection, maintain_selection_offset=False)

    def on_text_area_changed(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_SAVE_AFTER, self._pass_on)

    def save_work(self) -> None:
        self._pass_on()

    def _pass_on(self) -> None:
        text = re.sub(
            r"[^\n]+", lambda line: self._originals.get(line[0], line[0]), self._area.text
        )
        if text != self._saved and (self._saved is not None or self._area.history.undo_stack):
            self._saved = text
            self._changed(text)
