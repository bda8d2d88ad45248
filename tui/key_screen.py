"""What every screen and dialog has: it is handed each key in order."""

from pathlib import Path
from typing import Protocol

from textual import events
from textual.screen import Screen
from textual.widgets import Input

from notedesk import styles

MOVEMENTS = ("down", "up", "page_down", "page_up", "top", "bottom")
INTERRUPTS = ("ctrl+c", "ctrl+q")
STYLES = Path(styles.__file__).with_name("workbench.tcss").read_text()


def key_name(event: events.Key) -> str:
    """As the table of actions spells it."""
    is_named = not event.is_printable or event.key == "space" or event.key.startswith("alt+")
    return event.key if is_named else event.character or ""


class Mover(Protocol):
    @property
    def page(self) -> int: ...
    def move(self, rows: int) -> None: ...
    def move_to_end(self, bottom: bool) -> None: ...


def move(mover: Mover, movement: str) -> None:
    distances = {"down": 1, "up": -1, "page_down": mover.page, "page_up": -mover.page}
    if movement in distances:
        mover.move(distances[movement])
    else:
        mover.move_to_end(bottom=movement == "bottom")


class KeyScreen(Screen[None]):
    is_finished = False  # set by a key, to hand the next one back to the screen beneath

    async def press(self, key: str) -> None:
        raise NotImplementedError

    @property
    def takes_text(self) -> bool:
        return False

    def take_focus(self) -> None:
        """Focus the text field, if there is one, before the next key arrives."""
        self.set_focus(next(iter(self.focus_chain), None))

    def paste(self, text: str) -> None:
        if isinstance(field := self.focused, Input):
            field.replace(next(iter(text.splitlines()), ""), *field.selection)

    def stop_work(self) -> None:
        """Called as it closes, which may be before anything that it asked for has come."""

    def save_work(self) -> None:
        """Called when the terminal is closing."""
