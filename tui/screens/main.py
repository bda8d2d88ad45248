"""The main screen: tabs over one list and one detail pane, which the current view fills.

Other screens are imported when they open, since the first frame waits for this one.
"""

import math
import time
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from operator import attrgetter
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container
from textual.timer import Timer

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.store.across import JointHistory
from notedesk.core.store.items import Answer, Item, MergeSource
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.store.undo import History
from notedesk.tui.actions import OFFERED_BY_ITEMS, TABS, Scope
from notedesk.tui.blocks import Span, paragraph, width_of
from notedesk.tui.external import copy
from notedesk.tui.key_queue import Step
from notedesk.tui.key_screen import MOVEMENTS, Mover, move
from notedesk.tui.screens.base import SIDE_BY_SIDE_FROM, ActionScreen
from notedesk.tui.session import Session
from notedesk.tui.theme import Tone
from notedesk.tui.views.base import Detail, View
from notedesk.tui.views.inbox import InboxView
from notedesk.tui.widgets.bars import Headline
from notedesk.tui.widgets.field import Field
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import TOP, ListRow, RowList
from notedesk.tui.workers import Latest

if TYPE_CHECKING:
    from notedesk.tui.screens.deciding import DecidingScreen

_DETAIL_PATIENCE = 0.2  # seconds that the last row's detail stays up while the next is made
REACTION_TIME = 0.5  # seconds in which a key was still meant for the screen before

# These tabs are imported behind the first frame.
_LATER_VIEWS = {
    Scope.NOTES: "notedesk.tui.views.notes:NotesView",
    Scope.HISTORY: "notedesk.tui.views.history:HistoryView",
    Scope.LOADS: "notedesk.tui.views.loads:LoadsView",
}

RowId = tuple[Scope, str]


class MainScreen(ActionScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = Scope.INBOX
        self._opened = clock.timestamp()
        self._list = RowList(self.theme, moved=self.show_detail, in_turn=session.keys.add)
        self._detail = Pane(self.theme)
        self._body = Container(self._list, self._detail, id="body")
        self._headline = Headline(self.theme)
        self._inbox = InboxView(session, self)
        self._views: dict[Scope, View] = {Scope.INBOX: self._inbox}
        self._row_work = Latest(session.workers, self._rows_failed)
        self._wanted_keys: tuple[str, ...] = ()
        self._detail_work = Latest(session.workers, self._detail_failed)
        self._detail_timer: Timer | None = None
        self._detailed: RowId | None = None
        self._places: dict[Scope, list[str]] = {}
        self._displaced_at = -math.inf  # when a reading that no key asked for moved the cursor
        self._filter: Field | None = None
        self._is_opening = True  # until a key is pressed, or the first findings are in

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self._headline, self._body, self.message, self.key_bar)

    @property
    def view(self) -> View:
        return self._views[self.scope]

    @property
    def mover(self) -> Mover:
        return self._list if self._list.active else self._detail

    @property
    def takes_text(self) -> bool:
        return self._filter is not None

    def on_resize(self) -> None:
        self._arrange()
        self.show_progress()
        self.show_detail()

    async def press(self, key: str) -> None:
        self._is_opening = False
        if self._filter:
            await self._type_filter(self._filter, key)
        else:
            await super().press(key)

    async def perform(self, action: str) -> None:
        if action in MOVEMENTS and not self._list.active:
            await self.session.wait_for(self._detail_work.shown())
        await super().perform(action)

    def handler(self, action: str) -> Step | None:
        if action in TABS:
            return partial(self._switch, Scope(action))
        own = self.view.handler(action) if self.session.reading else None
        return own or super().handler(action)

    def is_of_use(self, action: str) -> bool:
        reading = self.session.reading
        if action in OFFERED_BY_ITEMS:
            return any(item.choice(action) for item in self._inbox.items())
        if action == "why":
            return bool(reading and reading.has_transcripts)
        has_shared = bool(reading and reading.has_shared)
        if action == "propose":
            return has_shared or bool(self.session.host.settings.linear_team)
        return has_shared or action != "compare"

    async def show_reading(self, *, unasked: bool) -> None:
        before = self._row_id
        row, reading, was_opening = self._list.current, self.session.reading, self._is_opening
        self._is_opening &= not (reading and reading.is_checked)
        if was_opening and not (row and isinstance(row.value, Item)):
            await self.list_rows(TOP)  # there is no item that a key could have been meant for
            return
        await (self.list_rows(TOP) if was_opening else self.list_rows())
        if unasked and self._row_id != before:
            self._displaced_at = time.monotonic()

    def show_progress(self) -> None:
        tabs = [span for spans in self._tabs().values() for span in spans]
        state = self.session.state_of_shared + " "
        is_tight = width_of(tabs) + len(state) >= self.app.size.width
        right = [(state.removeprefix("shared ") if is_tight else state, "quiet")]
        if self.view.query and not self._filter and not self.session.keys_are_waiting:
            right = [(f"filter: {self.view.query} ", "caution")]
        self.top_bar.show(tabs, right)

    def chosen_row(self) -> ListRow | None:
        if self.session.keys.asked_at < self._displaced_at + REACTION_TIME:
            raise NotedeskError(
                "The list changed just as you pressed that key, so it did nothing.",
                "See what is under the cursor now.",
            )
        return self._list.current

    async def list_rows(self, *keys: str) -> None:
        self._request_rows(*keys)
        await self.session.wait_for(self._row_work.shown())

    async def detail_shown(self) -> None:
        await self._detail_work.shown()

    async def import_views(self) -> None:
        for name in (*_LATER_VIEWS.values(), "notedesk.tui.markdown"):
            await self.session.workers.run(partial(resolve_name, name))

    def repaint_rows(self) -> None:
        self._list.refresh()

    def move_down(self) -> None:
        self._list.move(1)

    def show_detail(self, *, from_top: bool = False) -> None:
        if from_top:
            self._detailed = None
        if self._row_work.is_pending:
            return  # the rows may be another tab's; the detail follows the new ones
        if self.session.reading is None:
            self._show_no_reading()
            return
        row, view = self._list.current, self.view
        self.offer(view.footer(row), "quit" if self._list.active else "back")
        self._detail_work.request(partial(view.detail, row), self._show_detail)
        view.prepare_rows(self._list.around_cursor(self.app.size.height))
        view.cursor_is_on(row)
        if self._detail_timer is None and self._detailed != self._row_id:
            self._detail_timer = self.set_timer(_DETAIL_PATIENCE, self._detail_is_late)

    async def resolve(self, source: MergeSource, answer: Answer) -> Plan | None:
        from notedesk.tui.screens.resolve import ResolveScreen
        from notedesk.tui.screens.resolve_work import open_draft

        draft, greeting = await self.session.work(partial(open_draft, self.session.host, source))
        screen = ResolveScreen(self.session, source, draft, answer, greeting)
        screen.opened_from = self.scope.title()
        return await self._visit(screen)

    async def keep_or_revert(self, source: MergeSource, answer: Answer) -> Plan | None:
        from notedesk.tui.screens.changes import ChangesScreen

        screen = ChangesScreen(self.session, source, await self.session.work(source.draft), answer)
        return await self._visit(screen)

    async def fit(self, name: str) -> Plan | None:
        from notedesk.tui.screens.fit import FitScreen, proposal_for

        fitting = await self.session.work(partial(proposal_for, self.session.project, name))
        screen = FitScreen(self.session, name, fitting)
        return await self._visit(screen)

    async def review_text(self, item: Item, answer: Answer) -> tuple[Plan | None, bool]:
        from notedesk.tui.screens.clean_up import CleanUpScreen, contents_of

        contents = await self.session.work(partial(contents_of, self.session.project, item))
        screen = CleanUpScreen(self.session, item, *contents, answer)
        return await self._visit(screen), screen.wants_files

    def top_bar_clicked(self, column: int) -> None:
        for tab, spans in self._tabs().items():
            column -= width_of(spans)
            if column < 0:
                self.session.keys.add(partial(self._tab_clicked, tab))
                return

    async def do_checks(self) -> None:
        await self._switch(Scope.INBOX)
        if self.session.reading:
            await self._inbox.go_to_findings()

    async def do_filter(self) -> None:
        self._set_zoom(False)
        self._filter = Field(self.theme, "/", self.view.query)
        await self.mount(self._filter, before=self.key_bar)
        self.key_bar.display = False
        self.take_focus()

    def do_next_pane(self) -> None:
        if not self._body.has_class("-zoomed"):
            self._list.active = not self._list.active
            self._list.refresh()
            self.show_detail()

    def do_zoom(self) -> None:
        self._set_zoom(not self._body.has_class("-zoomed"))
        self.show_detail()

    async def do_copy(self) -> None:
        if text := self._list.current and self.view.copied(self._list.current):
            await copy(self.session, text)
            self.session.say(f"Copied {text}")

    async def do_trees(self) -> None:
        from notedesk.tui.screens.trees import TreeList, tree_names

        session, host = self.session, self.session.host
        names = await session.work(partial(tree_names, host))
        own = next(iter(names))
        trees = TreeList(self.theme, self.keymap, session.workers, host.environment, names, own)
        await session.dialogs.run(trees)
        if trees.picked and trees.picked != own and await self._may_leave():
            self.app.exit(await session.work(partial(trees.picked.opened, host.environment)))

    async def do_tidy(self) -> None:
        session = self.session
        await session.work(partial(import_module, "notedesk.tui.tidying"))
        from notedesk.tui import tidying

        if session.tidying:
            await tidying.offer_to_cancel(session, "Cancel the clean-up?")
            return
        if not await session.work(partial(attrgetter("proposed"), session.project)):
            await session.read_again()  # a draft may just have come
        if groups := await session.work(partial(attrgetter("draft_groups"), session.project)):
            await self._switch(Scope.INBOX)
            await self.list_rows(groups[0].id)
            session.say("This draft waits. Apply it or drop it before you start another.")
        else:
            await tidying.start(session)

    async def do_finish(self) -> None:
        from notedesk.tui.screens.finish import FinishScreen

        screen = FinishScreen(self.session)
        await screen.read()
        await self.session.dialogs.run(screen)
        if screen.next_action:
            await self.perform(screen.next_action)

    async def do_undo(self) -> None:
        history = await self.session.work(partial(JointHistory, self.session.hosts))
        entry = await self.session.work(partial(self.session.own_steps.to_undo, history))
        await self._reverse(history, entry)

    async def do_redo(self) -> None:
        history = await self.session.work(partial(JointHistory, self.session.hosts))
        entry = await self.session.work(partial(self.session.own_steps.to_redo, history))
        await self._reverse(history, entry)

    async def do_cancel(self) -> None:
        if self._list.active:
            self.view.clear()
        self._set_zoom(False)
        await self.list_rows()

    async def do_quit(self) -> None:
        if not self._list.active:
            await self.do_cancel()
        elif await self._may_leave():
            self.app.exit()

    def paste(self, text: str) -> None:
        super().paste(text)
        self._apply_filter()

    @property
    def _row_id(self) -> RowId:
        row = self._list.current
        return self.scope, row.key if row else ""

    async def _visit(self, screen: "DecidingScreen") -> Plan | None:
        await self.session.dialogs.run(screen)
        if screen.next_tab:
            await self.perform(screen.next_tab)
        return screen.written

    async def _may_leave(self) -> bool:
        if not self.session.tidying:
            return True
        from notedesk.tui.tidying import offer_to_cancel

        return await offer_to_cancel(self.session, "Leave, and cancel the clean-up?")

    async def _tab_clicked(self, tab: Scope) -> None:
        if self.app.screen is self:  # a key before the click may have opened a dialog
            await self.perform(tab)

    async def _switch(self, tab: Scope) -> None:
        if tab not in self._views:
            kind = await self.session.work(partial(resolve_name, _LATER_VIEWS[tab]))
            self._views[tab] = kind(self.session, self)
        self._places[self.scope] = self._list.keys_from_cursor()
        self.scope, self._displaced_at = tab, -math.inf
        self._set_zoom(False)
        await self.list_rows(*self._places.get(tab, [TOP]))

    def _request_rows(self, *keys: str) -> None:
        self._detail_work.cancel()
        # A new reading must not make a slow search forget where its cursor was to go.
        keys = self._wanted_keys = keys or (self._wanted_keys if self._row_work.is_pending else ())
        if self.session.reading:
            self._row_work.request(self.view.rows, lambda rows: self._show_rows(rows, keys))
        else:
            self._row_work.cancel()
            self._show_rows([])

    def _show_rows(self, rows: Sequence[ListRow], keys: Sequence[str] = ()) -> None:
        self.view.keep_marks_among(rows)
        self._list.show(rows, self.view.draw, *(keys or self._list.keys_from_cursor()))
        worst = self._inbox.headline if self.view is self._inbox and rows else ""
        self._headline.show(worst, Tone.CAUTION)
        self._arrange()
        self.show_progress()
        self.show_detail()

    def _rows_failed(self, error: NotedeskError) -> None:
        self._show_rows([])
        self.session.complain(error)

    def _show_detail(self, detail: Detail) -> None:
        if self._detail_timer:
            self._detail_timer.stop()
            self._detail_timer = None
        is_same_row = self._detailed == self._row_id
        self._detail.head([(detail.title, "strong")], detail.hint, active=not self._list.active)
        self._detail.show(detail.blocks, keep_place=is_same_row, reveal=detail.reveal)
        self._detailed = self._row_id

    def _detail_failed(self, error: NotedeskError) -> None:
        self._show_detail(Detail(self.scope.title(), [paragraph(str(error), "bad")]))

    def _detail_is_late(self) -> None:
        """One row's evidence must not stand under another."""
        self._detail_timer = None
        if self._detail_work.is_pending and self._detailed != self._row_id:
            self._detailed = None
            self._detail.head([])
            self._detail.show([paragraph("Reading…", "quiet")])

    def _show_no_reading(self) -> None:
        self._detail.head([])
        if failure := self.session.failure:
            self._detail.show([paragraph(failure, "bad")])
            self.offer(["refresh", "trees"], "quit")
        else:
            self._detail.show([paragraph(f"Reading {self.session.host.tree}…", "quiet")])
            self.offer([], "quit")

    async def _reverse(self, history: History, entry: JournalEntry) -> None:
        """What a program did, or another workbench while this one was open, is shown first."""
        is_news = entry.timestamp >= self._opened and not self.session.own_steps.is_own(entry)
        confirm = entry.by is not Actor.PERSON or is_news
        if plan := await self.view.reverse(history, entry, confirm):
            # Back to what was undone, or the next key would decide the item after it.
            paths = [*(str(e.get("path")) for e in plan.events), *(c.name for c in plan.writes)]
            await self.list_rows(*self.view.rows_about(paths), *self._list.keys_from_cursor())

    def _tabs(self) -> dict[Scope, list[Span]]:
        tabs = {}
        for tab in map(Scope, TABS):
            number = self._count(tab)
            text = f"{self.keymap.key(tab)} {tab.title()}" + (f" {number:,}" if number else "")
            tabs[tab] = [
                (" ", ""),
                (f"[{text}]", "key") if tab is self.scope else (f" {text} ", ""),
            ]
        return tabs

    def _count(self, tab: Scope) -> int | None:
        if (reading := self.session.reading) is None:
            return None
        if tab is Scope.NOTES:
            return reading.note_count
        return self._views[tab].count() if tab in self._views else None

    def _set_zoom(self, zoomed: bool) -> None:
        self._body.set_class(zoomed, "-zoomed")
        self._list.active = not zoomed

    def _arrange(self) -> None:
        width, height = self.app.size
        is_wide = width >= SIDE_BY_SIDE_FROM
        self._body.set_class(is_wide, "-wide")
        rows = min(len(self._list.rows), max(height * 2 // 5 - 1, 3))
        self._list.styles.height = "1fr" if is_wide else rows

    async def _type_filter(self, field: Field, key: str) -> None:
        """Letters never wait for the list; any key that acts on it does."""
        if key in ("up", "down"):
            await self.session.wait_for(self._row_work.shown())
            move(self._list, key)
        elif key in ("enter", "escape"):
            if key == "escape":
                field.input.value = ""
            self._apply_filter()
            self._filter, self.key_bar.display = None, True
            await field.remove()
            await self.session.wait_for(self._row_work.shown())
            self.show_progress()
        else:
            await field.press(key)
            self._apply_filter()

    def _apply_filter(self) -> None:
        if self._filter and self._filter.input.value != self.view.query and self.session.reading:
            self.view.query, self._detailed = self._filter.input.value, None
            self._request_rows(TOP)
