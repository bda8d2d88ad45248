"""What every screen has: it is handed each key in order, and finds the action for it."""

from collections.abc import Callable
from typing import Protocol

from textual.screen import Screen

from notedesk.tui.blocks import BLANK, Block, Line, say
from notedesk.tui.session import Session
from notedesk.tui.widgets.bars import Bar, KeyBar, MessageLine

WIDE_ENOUGH = 140


class Mover(Protocol):
    @property
    def page(self) -> int: ...
    def move(self, rows: int) -> None: ...
    def move_to_end(self, bottom: bool) -> None: ...


class KeyScreen(Screen[None]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.look = session.look
        self.keymap = session.keymap

    async def press(self, key: str) -> None:
        raise NotImplementedError

    @property
    def takes_text(self) -> bool:
        return False

    def take_focus(self) -> None:
        """Focus the text field, if there is one, before the next key arrives."""
        self.set_focus(next(iter(self.focus_chain), None))

    def save_work(self) -> None:
        """Called when the terminal is closing."""

    def move(self, mover: Mover, action: str) -> bool:
        """Carry out an action if it is a movement, and say whether it was."""
        distances = {"down": 1, "up": -1, "page_down": mover.page, "page_up": -mover.page}
        if action in distances:
            mover.move(distances[action])
        elif action in ("top", "bottom"):
            mover.move_to_end(action == "bottom")
        else:
            return False
        return True


class ActionScreen(KeyScreen):
    """A full screen whose keys come from the table. An action named `x` runs `do_x`."""

    scope: str

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.top_bar = Bar(self.look, self.top_bar_clicked)
        self.message = MessageLine(self.look)
        self.key_bar = KeyBar(self.look)

    @property
    def mover(self) -> Mover:
        raise NotImplementedError

    def redraw(self) -> None:
        """The snapshot changed."""

    def show_progress(self) -> None:
        """The work in the background moved on."""

    def top_bar_clicked(self, column: int) -> None:
        pass

    def handler(self, action: str) -> Callable[[], None] | None:
        return getattr(self, f"do_{action}", None)

    async def press(self, key: str) -> None:
        if action := self.keymap.lookup(self.scope, key):
            self.perform(action.name)

    def perform(self, action: str) -> None:
        self.session.say("")
        if not self.move(self.mover, action) and (handler := self.handler(action)):
            self.session.attempt(handler)

    def offer(self, actions: list[str | tuple[str, str]], leaving: str) -> None:
        """Fill the footer. An action may come with a label to use in place of its own."""
        named = [(a, self.keymap.actions[a].label) if isinstance(a, str) else a for a in actions]
        keys = [(self.keymap.key(name), label) for name, label in named]
        always = [(self.keymap.key("help"), "keys"), (self.keymap.key("quit"), leaving)]
        self.key_bar.offer(keys, always)

    def do_refresh(self) -> None:
        self.session.fetch(announce=True)

    def do_help(self) -> None:
        from notedesk.tui.screens.dialogs import Reader

        blocks: list[Block] = []
        for action in self.keymap.available(self.scope):
            if action.name == "down":
                blocks += [BLANK, say("Everywhere", "strong")]
            blocks.append(
                Line([(action.about, "")], [(f" {' '.join(action.keys):13}", "key")], False)
            )
        self.session.open(Reader(self.session, f"Keys: {self.scope}", blocks))

    def do_palette(self) -> None:
        from notedesk.tui.screens.dialogs import Option, Picker

        options = [
            Option(action.about, action.keys[0], action.name)
            for action in self.keymap.available(self.scope)
        ]
        self.session.open(Picker(self.session, "Actions", options, self.perform))
