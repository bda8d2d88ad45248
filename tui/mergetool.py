"""Resolve by itself, for one file that git hands over."""

import os
from dataclasses import replace
from functools import partial

from textual.screen import Screen

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.project import Project
from notedesk.core.review.conflicts.given_files import GivenFiles
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from notedesk.core.store.plan import Plan
from notedesk.core.text.merge.draft import Draft
from notedesk.tui.actions import TABS
from notedesk.tui.app import Workbench
from notedesk.tui.key_queue import Step
from notedesk.tui.screens.resolve import ResolveScreen
from notedesk.tui.screens.resolve_work import Greeting, open_draft
from notedesk.tui.session import Session
from notedesk.tui.theme import Tone


class _OnlyScreen(ResolveScreen):
    opened_from = "Merge"
    leaving = "give up"
    source: GivenFiles

    def __init__(
        self, session: Session, source: GivenFiles, draft: Draft, greeting: Greeting, keeper: Host
    ) -> None:
        super().__init__(session, source, draft, Answer(), greeting)
        self._keeper = keeper

    def handler(self, action: str) -> Step | None:
        return self._refuse if action in TABS else super().handler(action)

    def carry_out(self, plan: Plan) -> Plan:
        file, tree = self.source.file, self._keeper.tree.resolve()
        name = os.path.relpath(file, tree) if file.is_relative_to(tree) else str(file)
        plan = replace(plan, changes=tuple(replace(change, name=name) for change in plan.changes))
        if not plan.is_empty:
            apply(self._keeper, plan)
        return plan

    async def show_reading(self, *, unasked: bool) -> None:
        """The tree that is read is not this file's."""

    async def do_write(self) -> None:
        if not await self._follow_the_file():
            await super().do_write()

    async def do_refresh(self) -> None:
        if not await self._follow_the_file():
            self.session.say(f"{self.source.label} has not changed.")

    def do_cancel(self) -> None:
        """Giving up ends git's whole run of files, which is too much for a stray Escape."""

    async def _follow_the_file(self) -> bool:
        """Whether someone has written to it. Choices stay with the changes that are still there."""
        new = await self.session.work(self.source.again)
        if new.working.content == self.source.working.content:
            return False
        if not await self.session.work(new.can_be_drafted):
            raise NotedeskError(f"{new.label} has been settled by someone else.", "Give up here.")
        picks = self.draft.picks if new.id == self.source.id else {}
        self.source, self.draft = new, await self.session.work(partial(new.draft, picks))
        self._show(keep_place=True)
        self._look_into_it()
        again = "Choose what is undecided" if self.draft.undecided else "Look again"
        self.session.say(f"{new.label} changed on disk. {again}, and then write.", Tone.CAUTION)
        return True

    def _refuse(self) -> None:
        raise NotedeskError("Only this merge is open.", "`notedesk` opens the workbench.")


class MergeTool(Workbench):
    def __init__(self, host: Host, source: GivenFiles, keeper: Host) -> None:
        """`host` keeps the draft, and `keeper` the history."""
        self._source, self._keeper = source, keeper
        self._draft, self._greeting = open_draft(host, source)
        self.written: Plan | None = None
        super().__init__(Project(host))

    def get_default_screen(self) -> Screen[None]:
        return _OnlyScreen(self.session, self._source, self._draft, self._greeting, self._keeper)

    async def _start(self) -> None:
        screen = self.screen
        assert isinstance(screen, _OnlyScreen)
        await self.session.keys.run_until(lambda: screen.is_finished)
        self.written = screen.written
        self.exit()
