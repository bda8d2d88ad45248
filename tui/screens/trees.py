"""The trees on this machine, each with what waits in it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from notedesk.core.base.paths import tilde
from notedesk.core.desk.overview import (
    Reviewable,
    TreeBacklog,
    Turns,
    look_into,
    places_named,
    tree_name,
)
from notedesk.core.notes.index.terms import searchable
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import home_of
from notedesk.core.store.items import Group
from notedesk.tui.actions import Keymap, Scope
from notedesk.tui.blocks import paragraph
from notedesk.tui.dialogs import Dialog
from notedesk.tui.key_screen import MOVEMENTS, move
from notedesk.tui.theme import Theme
from notedesk.tui.widgets.field import Field
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import Ends, ListRow, RowList
from notedesk.tui.workers import Workers


class TreeList(Dialog):
    """Workers fill it in, so its rows keep their order and a key never meets another tree."""

    def __init__(
        self,
        theme: Theme,
        keymap: Keymap,
        workers: Workers,
        environment: Mapping[str, str],
        names: Mapping[Reviewable, str],
        current: Reviewable | None = None,
    ) -> None:
        self.picked: Reviewable | None = None
        self._keymap, self._workers, self._environment = keymap, workers, environment
        self._names, self._current = names, current
        self._places = {str(place): place for place in names}
        self._waiting: dict[Reviewable, TreeBacklog] = {}
        self._turns = Turns()
        self._is_filtering = False
        self._field, self._about = Field(theme, "/"), Pane(theme, "about")
        self._list = RowList(theme, moved=self._describe)
        self._field.display = False
        keys = [
            ("enter", "open"),
            (f"{keymap.key('down')}/{keymap.key('up')}", "move"),
            (keymap.key("filter"), "filter"),
            (keymap.key("quit"), "back" if current else "quit"),
        ]
        parts = self._list, self._about, self._field
        super().__init__(theme, "Trees on this machine", keys, *parts, tall=True)

    @property
    def takes_text(self) -> bool:
        return self._is_filtering

    def on_mount(self) -> None:
        self._narrow()
        for tree in self._names:
            self._workers.spawn(partial(self._fill_in, tree))

    def on_unmount(self) -> None:
        self._turns.is_cancelled = True

    async def press(self, key: str) -> None:
        is_letter = len(key) == 1 or key == "space"
        action = self._keymap.lookup(Scope.INBOX, key)
        name = action.name if action and not (self._is_filtering and is_letter) else ""
        if key == "enter":
            if row := self._list.current:
                self.picked, self.is_finished = self._places[row.key], True
        elif name in MOVEMENTS:
            move(self._list, name)
        elif name in ("quit", "cancel"):
            self.is_finished = not self._is_filtering
            self._field.input.value = ""
            self._set_filtering(False)
        elif name == "filter":
            self._set_filtering(True)
        elif self._is_filtering or is_letter:
            self._set_filtering(True)
            await self._field.press(key)
        self._narrow()

    def paste(self, text: str) -> None:
        self._set_filtering(True)
        super().paste(text)
        self._narrow()

    def _set_filtering(self, is_on: bool) -> None:
        self._is_filtering = self._field.display = is_on
        self.set_focus(self._field.input if is_on else None)

    async def _fill_in(self, tree: Reviewable) -> None:
        look = partial(look_into, tree, self._environment)
        if waiting := await self._workers.run(partial(self._turns.take, look)):
            self._waiting[tree] = waiting
            self._list.refresh()
            self._describe()

    def _narrow(self) -> None:
        words = searchable(self._field.input.value).split()
        rows = [
            ListRow(str(tree), name, name=name)
            for tree, name in self._names.items()
            if all(word in searchable(self._keywords(tree)) for word in words)
        ]
        self._list.show(rows, self._draw, *self._list.keys_from_cursor())
        self._describe()

    def _draw(self, row: ListRow) -> Ends:
        waiting = self._waiting.get(self._places[row.key])
        name = [
            (f" {row.value}", ""),
            (" (open) " * (self._places[row.key] == self._current), "quiet"),
        ]
        if waiting is None:
            return name, [("reading…", "quiet")]
        is_urgent = waiting.failure or waiting.groups[Group.DECIDE] or waiting.groups[Group.FLAGGED]
        return name, [
            (waiting.words, "bad" if is_urgent else "good" if waiting.is_clear else "caution")
        ]

    def _describe(self) -> None:
        self._about.head([])
        if (row := self._list.current) is None:
            self._about.show([paragraph("Nothing matches. Escape clears the filter.")])
        elif (waiting := self._waiting.get(self._places[row.key])) and waiting.failure:
            self._about.show([paragraph(waiting.failure, "bad")])
        else:
            words = [paragraph(waiting.words)] if waiting else []
            self._about.show([paragraph(self._place(self._places[row.key]), "quiet"), *words])

    def _keywords(self, tree: Reviewable) -> str:
        others = (tilde(folder, home_of(self._environment)) for folder in tree.others)
        return " ".join((self._names[tree], self._place(tree), *others))

    def _place(self, tree: Reviewable) -> str:
        return tilde(tree.folder, home_of(self._environment))


def tree_names(host: Host) -> dict[Reviewable, str]:
    """The open one first."""
    found, real = places_named(Path.cwd(), host.environment), host.tree.resolve()

    def is_open(place: Reviewable) -> bool:
        is_its_project = host.project and place.project == host.project
        is_its_tree = place.folder.resolve() == real and not place.holds_instructions
        return bool(is_its_project or is_its_tree)

    own = next(filter(is_open, found), Reviewable(host.tree, host.holds_instructions))
    return {own: found.get(own) or tree_name(host.tree, host.environment), **found}
