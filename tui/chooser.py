"""The application that comes before the workbench, where it is not obvious which tree is meant."""

from collections.abc import Mapping

from textual import events
from textual.app import App

from notedesk.core.desk.overview import Reviewable
from notedesk.core.notes.settings.options import Settings
from notedesk.tui.actions import Keymap
from notedesk.tui.escapes import keep_escapes
from notedesk.tui.key_screen import INTERRUPTS, STYLES, key_name
from notedesk.tui.screens.trees import TreeList
from notedesk.tui.theme import Theme
from notedesk.tui.workers import WorkEnded, Workers


class Chooser(App[Reviewable]):
    """It opens no tree, so one that is broken stops nothing. Ends with the one that was picked."""

    CSS = STYLES
    ENABLE_COMMAND_PALETTE = False
    TITLE = "Notedesk"

    def __init__(
        self, names: Mapping[Reviewable, str], settings: Settings, environment: Mapping[str, str]
    ) -> None:
        super().__init__(ansi_color=True)
        keep_escapes()
        theme = Theme(settings.theme, environment)
        self.theme = "ansi-light" if theme.light else "ansi-dark"
        self._list = TreeList(theme, Keymap(settings.keys), Workers(self), environment, names)

    def get_default_screen(self) -> TreeList:
        return self._list

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key):
            await super().on_event(event)
        elif key_name(event) in INTERRUPTS:
            self.exit()
        elif not self._list.is_finished:
            await self._list.press(key_name(event))
            if self._list.is_finished:
                self.exit(self._list.picked)

    def on_work_ended(self, message: WorkEnded) -> None:
        message.resume_waiter()
