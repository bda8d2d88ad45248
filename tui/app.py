"""The application: it hands keys to the screen on top, and results from threads to the screens."""

import asyncio
import os
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from textual import events
from textual.app import App
from textual.message import Message
from textual.screen import Screen

from notedesk.core.errors import NotedeskError
from notedesk.core.settings.host import Host
from notedesk.tui.screens.base import ActionScreen, KeyScreen
from notedesk.tui.screens.main import MainScreen
from notedesk.tui.session import Session


class Delivery(Message):
    def __init__(self, callback: Callable[[], None]) -> None:
        super().__init__()
        self.callback = callback


class Workbench(App[Path]):
    """Ends with the tree to open next, if the person picked one."""

    CSS = files("notedesk.styles").joinpath("workbench.tcss").read_text()
    ENABLE_COMMAND_PALETTE = False
    TITLE = "Notedesk"

    def __init__(self, host: Host, pick_tree: bool = False) -> None:
        # Without `ansi_color` here, NO_COLOR turns the terminal's own colours into black on black.
        super().__init__(ansi_color=True)
        self._pick_tree = pick_tree
        self.session = Session(host, self)
        self.theme = "ansi-light" if self.session.look.light else "ansi-dark"
        self._opening: Awaitable[None] | None = None

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(self.session)

    def on_mount(self) -> None:
        self.session.reload(patience=1)
        if self._pick_tree:
            self._action_screens[0].perform("trees")
        self.call_after_refresh(self.session.begin_background_work)
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self._hang_up, number)

    def on_unmount(self) -> None:
        self.session.stop_background_work()

    async def on_event(self, event: events.Event) -> None:
        """Finish each key before the next. Over a slow link keys arrive in bursts."""
        if not (isinstance(event, events.Key) and isinstance(self.screen, KeyScreen)):
            await super().on_event(event)
        elif event.key in ("ctrl+c", "ctrl+q"):
            self._save_work()
            self.exit()
        else:
            named = not event.is_printable or event.key == "space" or event.key.startswith("alt+")
            await self._press(event.key if named else event.character or "")

    async def _press(self, key: str) -> None:
        if isinstance(self.screen, KeyScreen):
            # Escape and the next key, arriving together, look just like Alt. So that neither
            # decides anything, it is Escape alone; where text is typed, it is the field's.
            is_escape = key.startswith("alt+") and not self.screen.takes_text
            await self.screen.press("escape" if is_escape else key)
        if opening := self._opening:
            self._opening = None
            await opening
            if isinstance(self.screen, KeyScreen):
                self.screen.take_focus()

    def on_delivery(self, delivery: Delivery) -> None:
        delivery.callback()

    def deliver(self, callback: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # a thread may outlive the event loop
            self.post_message(Delivery(callback))

    def open(self, screen: KeyScreen) -> None:
        self._opening = self.push_screen(screen)

    def say(self, text: str, tone: str) -> None:
        for screen in self._action_screens:
            screen.message.show(text, tone)

    def redraw(self) -> None:
        for screen in self._action_screens:
            screen.redraw()

    def show_progress(self) -> None:
        for screen in self._action_screens:
            screen.show_progress()

    @property
    def _action_screens(self) -> list[ActionScreen]:
        return [screen for screen in self.screen_stack if isinstance(screen, ActionScreen)]

    def _save_work(self) -> None:
        for screen in reversed(self.screen_stack):
            if isinstance(screen, KeyScreen):
                self.session.attempt(screen.save_work)

    def _hang_up(self, number: int) -> None:
        self._save_work()
        if number == signal.SIGTERM:
            self.exit()
            return
        with suppress(NotedeskError, OSError):
            self.session.close()
        # The terminal is gone, and an orderly exit would wait on it for ever.
        os._exit(128 + number)
