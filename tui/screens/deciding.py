"""Screens that open from a tab, and end with a plan written or with none."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult

from notedesk.core.store.plan import Plan
from notedesk.tui.actions import TABS, Scope
from notedesk.tui.key_queue import Step
from notedesk.tui.key_screen import Mover
from notedesk.tui.screens.base import ActionScreen
from notedesk.tui.session import Session
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import RowList


class DecidingScreen(ActionScreen):
    written: Plan | None = None
    next_tab: Scope | None = None

    def handler(self, action: str) -> Step | None:
        is_tab = action in TABS
        return partial(self.leave_for, Scope(action)) if is_tab else super().handler(action)

    async def leave_for(self, tab: Scope) -> None:
        self.next_tab, self.is_finished = tab, True

    async def finish_with(self, make: Callable[[], Plan]) -> None:
        def write() -> Plan:
            plan = make()
            self.session.write(plan)
            return plan

        self.written = await self.session.work(write, writes=True)
        self.is_finished = True


class RowsScreen(DecidingScreen):
    """Rows above, and below them the one that the cursor is on."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._list = RowList(self.theme, moved=self._describe, in_turn=session.keys.add, id="parts")
        self._detail = Pane(self.theme, id="outcome")

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self._list, self._detail, self.message, self.key_bar)

    @property
    def mover(self) -> Mover:
        return self._list if self._list.active else self._detail

    def do_next_pane(self) -> None:
        self._list.active = self._list.display and not self._list.active
        self._list.refresh()
        self._describe()

    def do_zoom(self) -> None:
        self._list.display = self._list.active = not self._list.display
        self._describe()

    async def do_quit(self) -> None:
        if self._list.active:
            self.is_finished = await self.may_leave()
        else:
            self._list.display = self._list.active = True
            self._describe()

    async def do_cancel(self) -> None:
        await self.do_quit()

    async def leave_for(self, tab: Scope) -> None:
        if await self.may_leave():
            await super().leave_for(tab)

    async def may_leave(self) -> bool:
        self.session.say("Nothing was written.")
        return True

    def _describe(self) -> None:
        raise NotImplementedError
