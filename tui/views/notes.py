"""The Notes tab. The list holds only paths; the rest of a row is looked up as it nears the view."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from notedesk.core import clock
from notedesk.core.desk.reading_order import grouped_notes
from notedesk.core.errors import NotedeskError
from notedesk.core.index.matching import find
from notedesk.core.notes.status import ENDED, OPEN
from notedesk.core.notes.tree import Tree
from notedesk.core.text import count
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import BLANK, paragraph
from notedesk.tui.dialogs import Option
from notedesk.tui.session import Session
from notedesk.tui.views.base import Detail, ListAndDetail
from notedesk.tui.views.note_actions import NoteActionsView
from notedesk.tui.views.preview import preview
from notedesk.tui.widgets.row_list import Ends, ListRow, heading
from notedesk.tui.workers import Latest

_MOST_HITS, _MOST_CLOSEST = 500, 10


class _Window(NamedTuple):
    """The rows around the cursor, as one reading of the tree describes them."""

    tree: Tree | None
    rows: dict[str, Ends]


class NotesView(NoteActionsView):
    def __init__(self, session: Session, screen: ListAndDetail) -> None:
        super().__init__(session, screen)
        self._as_source = False
        self._trail: list[str] = []
        self._window = _Window(None, {})
        self._window_work = Latest(session.workers, session.complain)

    def count(self) -> int | None:
        return self.session.reading.note_count if self.session.reading else None

    def rows(self) -> list[ListRow]:
        tree, query = self.session.snapshot.tree, self.query
        groups = _search(tree, query) if query.strip() else grouped_notes(tree)
        return [
            row
            for name, paths in groups.items()
            for row in (heading(name), *(ListRow(path, path) for path in paths))
        ]

    def prepare_rows(self, rows: Sequence[ListRow]) -> None:
        tree, paths = self.session.snapshot.tree, [row.key for row in rows if row.selectable]
        known = self._window.rows if self._window.tree is tree else {}
        if all(path in known for path in paths):
            self._window_work.cancel()
        else:
            self._window_work.request(
                lambda: _Window(tree, {p: known.get(p) or _describe(tree, p) for p in paths}),
                self._show_window,
            )

    def draw(self, row: ListRow) -> Ends:
        return self._window.rows.get(row.key) or ([(f" {row.key}", "")], [])

    def detail(self, row: ListRow | None) -> Detail:
        if row is None:
            text = "Nothing matches." if self.query else f"{self.session.host.tree} has no notes."
            return Detail("Notes", [BLANK, paragraph(text)])
        return preview(self.session.snapshot, row.key, self._as_source, self.query)

    def footer(self, row: ListRow | None) -> Footer:
        back: Footer = ["go_back"] if self._trail else []
        return [
            ("filter", "search"),
            ("open", "read"),
            "follow",
            *back,
            "edit",
            "new",
            "brief",
            "source",
            "set_status",
            "pin",
            "move",
            "supersede",
            "retire",
        ]

    def do_source(self) -> None:
        self._as_source = not self._as_source
        self.screen.show_detail(from_top=True)

    async def do_follow(self) -> None:
        path = self.chosen_path()
        options = await self.session.work(partial(_linked, self.session.snapshot.tree, path))
        if not options:
            raise NotedeskError("No link joins this note to another.", "Search with / instead.")
        if target := await self.dialogs.pick(f"Links of {path}", options):
            self._trail.append(path)
            await self._go_to(target)

    async def do_go_back(self) -> None:
        if not self._trail:
            raise NotedeskError("No link has been followed.", "There is nowhere to go back to.")
        await self._go_to(self._trail.pop())

    async def _go_to(self, path: str) -> None:
        self.query = ""
        await self.screen.list_rows(path)

    def _show_window(self, window: _Window) -> None:
        self._window = window
        self.screen.repaint_rows()


def _search(tree: Tree, query: str) -> dict[str, list[str]]:
    hits, closest = find(tree, query, _MOST_HITS)
    matches = count(len(hits), "match", "matches")
    groups = {f"The best {matches}" if len(hits) == _MOST_HITS else matches: hits}
    return groups | {"Closest": closest[:_MOST_CLOSEST]} if closest else groups


def _describe(tree: Tree, path: str) -> Ends:
    if tree.page(path).problem:
        return [(f" {path}", "")], [("unreadable", "bad")]
    word = status.word if (status := tree.status(path)) else ""
    tone = "caution" if word in OPEN else "quiet"
    days = max((clock.today() - tree.dated(path)[0]).days, 0)
    age = f"{days}d" if days < 730 else f"{days // 365}y"
    name = (f" {path}", "quiet" if word in ENDED else "")
    word = "pinned" if tree.page(path).pinned and word not in ENDED else word
    return [name, (f"  {tree.summary(path)}", "quiet")], [(word, tone), (f" {age:>4}", "quiet")]


def _linked(tree: Tree, path: str) -> list[Option]:
    """The notes that replace this one, then those it links to, then those that link here."""
    chain = tree.lineage.chain(path)
    targets = (tree.resolver.resolve(path, link)[0] for link in tree.links(path))
    outgoing = dict.fromkeys((t for t in targets if tree.is_note(t)), "")
    incoming = dict.fromkeys(tree.backlinks(path), "links here")
    ways = dict.fromkeys(reversed(chain[1:]), "replaces it")
    ways |= {target: way for target, way in (outgoing | incoming).items() if target not in chain}
    return [Option(f"{t}  {tree.page(t).title}", way, t) for t, way in ways.items()]
