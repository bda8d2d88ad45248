"""Resolve by itself, for one file that git hands over."""

from textual.screen import Screen

from notedesk.core.errors import NotedeskError
from notedesk.core.items import Answer, MergeSource
from notedesk.core.settings.host import Host
from notedesk.core.store.apply import apply_unjournalled
from notedesk.core.store.plan import Plan
from notedesk.tui.actions import TABS
from notedesk.tui.app import Workbench
from notedesk.tui.key_queue import Step
from notedesk.tui.screens.resolve import ResolveScreen
from notedesk.tui.screens.resolve_work import open_draft


class _OnlyScreen(ResolveScreen):
    opened_from = "Merge"
    leaving = "give up"

    def handler(self, action: str) -> Step | None:
        return self._refuse if action in (*TABS, "refresh") else super().handler(action)

    def carry_out(self, plan: Plan) -> Plan:
        for change in plan.changes:
            apply_unjournalled(change)
        return plan

    def do_cancel(self) -> None:
        """Giving up ends git's whole run of files, which is too much for a stray Escape."""

    def _refuse(self) -> None:
        raise NotedeskError("Only this merge is open.", "`notedesk` opens the workbench.")


class MergeTool(Workbench):
    def __init__(self, host: Host, source: MergeSource) -> None:
        self._source = source
        self._draft, self._greeting = open_draft(host, source)
        self.is_written = False
        super().__init__(host)

    def get_default_screen(self) -> Screen[None]:
        return _OnlyScreen(self.session, self._source, self._draft, Answer(), self._greeting)

    async def _start(self) -> None:
        screen = self.screen
        assert isinstance(screen, _OnlyScreen)
        await self.session.keys.run_until(lambda: screen.is_finished)
        self.is_written = screen.written is not None
        self.exit()
