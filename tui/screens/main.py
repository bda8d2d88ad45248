"""The main screen: tabs over one list and one detail pane, which the current view fills."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container

from notedesk.core import clock
from notedesk.core.paths import tilde
from notedesk.core.settings.places import all_trees
from notedesk.core.store.journal import Entry
from notedesk.core.store.undo import History
from notedesk.tui.actions import TABS
from notedesk.tui.blocks import Span, say, width_of
from notedesk.tui.screens.base import WIDE_ENOUGH, ActionScreen, Mover
from notedesk.tui.session import Session
from notedesk.tui.views.base import View
from notedesk.tui.views.checks import ChecksView
from notedesk.tui.views.history import HistoryView
from notedesk.tui.views.inbox import InboxView
from notedesk.tui.views.notes import NotesView
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from notedesk.tui.widgets.field import Field


class MainScreen(ActionScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = "inbox"
        self._opened = clock.timestamp()
        self.list = RowList(self.look, lambda: session.attempt(self.show_detail))
        self.detail = Pane(self.look)
        self._body = Container(self.list, self.detail, id="body")
        kinds = (InboxView, NotesView, ChecksView, HistoryView)
        self.views: dict[str, View] = {
            tab: kind(self) for tab, kind in zip(TABS, kinds, strict=True)
        }
        self._places: dict[str, list[str]] = {}
        self._expected: tuple[str, ...] = ()
        self._filter: Field | None = None
        self._detailed: tuple[str, str] | None = None

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self._body, self.message, self.key_bar)

    @property
    def view(self) -> View:
        return self.views[self.scope]

    @property
    def mover(self) -> Mover:
        return self.list if self.list.active else self.detail

    @property
    def takes_text(self) -> bool:
        return self._filter is not None

    def on_resize(self) -> None:
        self._arrange()
        self.show_detail()

    async def press(self, key: str) -> None:
        action = self.keymap.lookup(self.scope, key)
        if self._filter:
            await self._type_filter(self._filter, key)
        elif action and action.name == "filter":
            await self._open_filter()
        else:
            await super().press(key)

    def handler(self, action: str) -> Callable[[], None] | None:
        if action in TABS:
            return partial(self.switch, action)
        own = self.view.handler(action) if self.session.snapshot else None
        return own or super().handler(action)

    def switch(self, tab: str, key: str | None = None) -> None:
        self._places[self.scope] = self.list.keys_from_cursor()
        self.scope = tab
        self._set_zoom(False)
        self.redraw(*([key] if key else self._places.get(tab, [""])))

    def redraw(self, *keys: str) -> None:
        if self.session.snapshot:
            if self._expected and self._expected[0] in self.session.snapshot.tree.pages:
                keys, self._expected = (*self._expected, *self.list.keys_from_cursor()), ()
            self.list.show(
                self.view.rows(), self.view.draw, *(keys or self.list.keys_from_cursor())
            )
        else:
            self.list.show([], self.view.draw)
        self._arrange()
        self.show_progress()
        self.show_detail()

    def show_progress(self) -> None:
        right = [(self.session.state_of_shared + " ", "quiet")]
        if self.view.query and not self._filter:
            right = [(f"filter: {self.view.query} ", "caution")]
        self.top_bar.show([span for spans in self._tabs().values() for span in spans], right)

    def show_detail(self) -> None:
        if self.session.snapshot is None:
            failure, reading = self.session.failure, f"Reading {self.session.host.tree}…"
            self.detail.head([])
            self.detail.show([say(failure, "bad") if failure else say(reading, "quiet")])
            self.offer(["refresh", "trees"] if failure else [], "quit")
            return
        row = self.list.current
        shown, detail = (self.scope, row.key if row else ""), self.view.detail(row)
        self.detail.head([(detail.title, "strong")], detail.hint, active=not self.list.active)
        self.detail.show(detail.blocks, keep_place=shown == self._detailed, reveal=detail.reveal)
        self._detailed = shown
        self.offer(self.view.footer(row), "quit" if self.list.active else "back")

    def expect(self, *paths: str) -> None:
        """Put the cursor on a note as soon as a snapshot has it."""
        self._expected = paths

    def forget_detail(self) -> None:
        """The next detail is drawn from its top, even for the same row."""
        self._detailed = None

    def top_bar_clicked(self, column: int) -> None:
        for tab, spans in self._tabs().items():
            column -= width_of(spans)
            if column < 0:
                self.perform(tab)
                return

    def do_filter(self) -> None:
        self.call_later(self._open_filter)  # from the palette

    def do_next_pane(self) -> None:
        if not self._body.has_class("-zoomed"):
            self.list.active = not self.list.active
            self.list.refresh()
            self.show_detail()

    def do_zoom(self) -> None:
        self._set_zoom(not self._body.has_class("-zoomed"))
        self.show_detail()

    def do_copy(self) -> None:
        from notedesk.tui.outside import copy

        if text := self.list.current and self.view.copied(self.list.current):
            copy(self.app, self.session.host, text)
            self.session.say(f"Copied {text}")

    def do_trees(self) -> None:
        from notedesk.tui.screens.dialogs import Option, Picker

        host = self.session.host
        found = dict.fromkeys(
            [host.tree, *all_trees(Path.cwd(), host.environment, host.maintainer)]
        )
        options = [
            Option(tilde(t, host.home), "open now" * (t == host.tree), str(t)) for t in found
        ]

        def picked(tree: str) -> None:
            if tree != str(host.tree):
                self.app.exit(Path(tree))

        self.session.open(Picker(self.session, "Trees on this machine", options, picked))

    def do_undo(self) -> None:
        history = History(self.session.host)
        self._reverse(history, self.session.own_steps.to_undo(history))

    def do_redo(self) -> None:
        history = History(self.session.host)
        self._reverse(history, self.session.own_steps.to_redo(history))

    def do_cancel(self) -> None:
        if self.list.active:
            self.view.clear()
        self._set_zoom(False)
        self.redraw()

    def do_quit(self) -> None:
        if self.list.active:
            self.app.exit()
        else:
            self.do_cancel()

    def on_input_changed(self) -> None:
        self._apply_filter()  # for pasted text

    def _reverse(self, history: History, entry: Entry) -> None:
        """What a program did, or another workbench while this one was open, is shown first."""
        is_news = entry.timestamp >= self._opened and not self.session.own_steps.is_own(entry)
        self.view.carry_out(history.inverse(entry), confirm=entry.by != "person" or is_news)

    def _tabs(self) -> dict[str, list[Span]]:
        tabs = {}
        for tab, view in self.views.items():
            number = view.count() if self.session.snapshot else None
            text = f"{self.keymap.key(tab)} {tab.title()}" + (f" {number:,}" if number else "")
            tabs[tab] = [
                (" ", ""),
                (f"[{text}]", "key") if tab == self.scope else (f" {text} ", ""),
            ]
        return tabs

    def _set_zoom(self, zoomed: bool) -> None:
        self._body.set_class(zoomed, "-zoomed")
        self.list.active = not zoomed

    def _arrange(self) -> None:
        width, height = self.app.size
        self._body.set_class(width >= WIDE_ENOUGH, "-wide")
        rows = min(len(self.list.rows), max(height * 2 // 5 - 1, 3))
        self.list.styles.height = "1fr" if width >= WIDE_ENOUGH else rows

    async def _open_filter(self) -> None:
        from notedesk.tui.widgets.field import Field

        self._set_zoom(False)
        self._filter = Field(self.look, "/", self.view.query)
        await self.mount(self._filter, before=self.key_bar)
        self.key_bar.display = False
        self.take_focus()

    async def _type_filter(self, field: "Field", key: str) -> None:
        if key in ("up", "down"):
            self.move(self.list, key)
        elif key in ("enter", "escape"):
            if key == "escape":
                field.input.value = ""
            self._apply_filter()
            self._filter, self.key_bar.display = None, True
            await field.remove()
            self.show_progress()
        else:
            await field.press(key)
            self._apply_filter()

    def _apply_filter(self) -> None:
        if self._filter and self._filter.input.value != self.view.query and self.session.snapshot:
            self.view.filter(self._filter.input.value)
