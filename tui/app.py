"""The application: it queues keys for the screen on top, and takes the workers' messages."""

import asyncio
import os
import signal
import time
from collections import deque
from contextlib import suppress
from functools import partial

from textual import events
from textual.app import App
from textual.screen import Screen

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.project import Project
from notedesk.tui.actions import OPEN_A_FIELD
from notedesk.tui.escapes import keep_escapes
from notedesk.tui.key_screen import INTERRUPTS, STYLES, KeyScreen, key_name
from notedesk.tui.screens.base import ActionScreen
from notedesk.tui.screens.main import MainScreen
from notedesk.tui.session import Session
from notedesk.tui.theme import Tone
from notedesk.tui.workers import Progressed, WorkEnded

# All in seconds.
_FIRST_READING = 1  # keys typed at the start wait this long for something to act on
_HEAD_START = 0.2  # that the keys before a quitting key always get
_STUCK = 1  # `q` does not wait for a key that has been at work for this long


class Workbench(App[Project]):
    """Ends with the tree to open next, if the person picked one."""

    CSS = STYLES
    ENABLE_COMMAND_PALETTE = False
    TITLE = "Notedesk"

    def __init__(self, project: Project) -> None:
        # Without `ansi_color` here, NO_COLOR turns the terminal's own colours into black on black.
        super().__init__(ansi_color=True)
        keep_escapes()
        self.session = Session(project, app=self, display=self)
        self.theme = "ansi-light" if self.session.theme.light else "ansi-dark"
        self.stylesheet.set_variables(self.get_css_variables())
        self._typed_ahead: deque[str] = deque()
        self.session.keys.add(self._start)

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(self.session)

    def refresh_css(self, animate: bool = True) -> None:
        """The theme never changes, and Textual would parse every style again for it at the start."""

    def on_mount(self) -> None:
        self.run_worker(self.session.keys.run_until(lambda: False))
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self._hang_up, number)

    def on_unmount(self) -> None:
        self.session.stop_background_work()

    async def on_event(self, event: events.Event) -> None:
        """Over a slow link keys arrive in bursts, so each only joins the queue here."""
        if isinstance(event, events.Key):
            self._queue_key(key_name(event))
        elif isinstance(event, events.Paste) and not event.is_forwarded:
            self.session.keys.add(partial(self._paste, event.text))
        else:
            await super().on_event(event)

    def on_work_ended(self, message: WorkEnded) -> None:
        message.resume_waiter()

    def on_progressed(self, message: Progressed) -> None:
        self.session.report(message.task, message.text)

    def on_changed_on_disk(self) -> None:
        self.session.changed_on_disk()

    def say(self, text: str, tone: Tone) -> None:
        for screen in self._action_screens:
            screen.message.show(text, tone)

    async def show_reading(self, *, unasked: bool) -> None:
        for screen in self._action_screens:
            await screen.show_reading(unasked=unasked)

    def show_progress(self) -> None:
        for screen in self._action_screens:
            screen.show_progress()

    @property
    def _action_screens(self) -> list[ActionScreen]:
        return [screen for screen in self.screen_stack if isinstance(screen, ActionScreen)]

    @property
    def _top_screen(self) -> KeyScreen:
        assert isinstance(self.screen, KeyScreen)
        return self.screen

    async def _start(self) -> None:
        session, screen = self.session, self.screen
        assert isinstance(screen, MainScreen)
        await session.read_again(_FIRST_READING)

        async def behind_the_first_frame() -> None:
            await screen.detail_shown()
            painted = asyncio.Event()
            self.call_after_refresh(painted.set)
            await painted.wait()
            await screen.import_views()  # first, since a key may be waiting for one
            await session.begin_background_work()

        session.workers.spawn(behind_the_first_frame)

    def _queue_key(self, key: str) -> None:
        self._typed_ahead.append(key)
        self.session.keys.add(self._press_next)
        if key in INTERRUPTS:
            self.set_timer(_HEAD_START, self._quit)
        elif key in self.session.keymap.actions["quit"].keys:
            self.set_timer(_HEAD_START, self._quit_if_stuck)

    async def _press_next(self) -> None:
        key, screen = self._typed_ahead.popleft(), self._top_screen
        if self._exit:
            return
        if key in INTERRUPTS:
            self._quit()
        elif key.startswith("alt+") and not screen.takes_text:
            # Escape and one key, arriving together, look just the same.
            self.say("Nothing was done: that was Alt, or a key too close to Escape.", Tone.CAUTION)
        else:
            await screen.press(key)

    def _paste(self, text: str) -> None:
        self._top_screen.paste(text)

    def _quit_if_stuck(self) -> None:
        """`q` keeps its place in the queue, where it may mean "back", unless work hangs."""
        waiting, keymap = self._typed_ahead, self.session.keymap
        if not waiting or waiting[-1] not in keymap.actions["quit"].keys:
            return
        ahead = (keymap.lookup(self._action_screens[-1].scope, key) for key in waiting)
        if self._top_screen.takes_text or any(a and a.name in OPEN_A_FIELD for a in ahead):
            return  # it is a letter of some text
        if time.monotonic() - self.session.keys.began_at < _STUCK:
            self.set_timer(_HEAD_START, self._quit_if_stuck)
        else:
            self._quit()

    def _quit(self) -> None:
        if self._exit:
            return
        self._save_work()
        quitting = (*INTERRUPTS, *self.session.keymap.actions["quit"].keys)
        has_dropped = any(key not in quitting for key in self._typed_ahead)
        self.exit(
            message="The last keys that you typed were not carried out." if has_dropped else None
        )

    def _save_work(self) -> None:
        for screen in reversed(self.screen_stack):
            if isinstance(screen, KeyScreen):
                with suppress(NotedeskError):
                    screen.save_work()

    def _hang_up(self, number: int) -> None:
        if number == signal.SIGTERM:
            self._quit()
            return
        self._save_work()
        with suppress(NotedeskError, OSError):
            self.session.close()
        # The terminal is gone, and an orderly exit would wait on it for ever.
        os._exit(128 + number)
