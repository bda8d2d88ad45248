"""The Notes tab."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from notedesk.core import clock
from notedesk.core.desk.shelf import shelves
from notedesk.core.errors import NotedeskError
from notedesk.core.notes.search import Match, Searcher
from notedesk.core.notes.status import ENDED, OPEN
from notedesk.core.notes.tree import Tree
from notedesk.core.text import count
from notedesk.tui.blocks import BLANK, say
from notedesk.tui.jobs import Lane
from notedesk.tui.views.base import Detail, Footer
from notedesk.tui.views.note_actions import NoteActionsView
from notedesk.tui.views.preview import preview
from notedesk.tui.widgets.row_list import Ends, ListRow, heading

if TYPE_CHECKING:
    from notedesk.tui.screens.main import MainScreen


class NotesView(NoteActionsView):
    def __init__(self, screen: "MainScreen") -> None:
        super().__init__(screen)
        self._as_source = False
        self._trail: list[str] = []
        self._searcher = Searcher()
        self._searching: Lane[list[Match]] = Lane(self.session.deliver)
        self._matches: list[Match] = []
        self._searched: Tree | None = None

    def count(self) -> int:
        return len(self.snapshot.tree.notes)

    def rows(self) -> list[ListRow]:
        tree = self.snapshot.tree
        if not self.query.strip():
            groups = shelves(tree)
        else:
            if self._searched is not tree:
                self._search(to_top=False, patience=0)
            found = [match.path for match in self._matches if match.path in tree.pages]
            groups = {count(len(found), "match", "matches"): found}
        return [
            row
            for name, paths in groups.items()
            for row in (heading(name), *(ListRow(path, path) for path in paths))
        ]

    def draw(self, row: ListRow) -> Ends:
        tree, path = self.snapshot.tree, row.key
        if tree.pages[path].problem:
            return [(f" {path}", "")], [("unreadable", "bad")]
        word = status.word if (status := tree.status(path)) else ""
        tone = "caution" if word in OPEN else "quiet"
        days = max((clock.today() - tree.dated(path)[0]).days, 0)
        age = f"{days}d" if days < 730 else f"{days // 365}y"
        name = (f" {path}", "quiet" if word in ENDED else "")
        word = "pinned" if tree.pages[path].pinned and word not in ENDED else word
        return [name, (f"  {tree.summary(path)}", "quiet")], [(word, tone), (f" {age:>4}", "quiet")]

    def detail(self, row: ListRow | None) -> Detail:
        if row is None:
            text = "Nothing matches." if self.query else f"{self.session.host.tree} has no notes."
            return Detail("Notes", [BLANK, say(text)])
        return preview(self.snapshot, row.key, self._as_source, self.query)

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

    def filter(self, query: str) -> None:
        self.query = query
        self._search(to_top=True, patience=0.03)

    def do_source(self) -> None:
        self._as_source = not self._as_source
        self.screen.forget_detail()
        self.screen.show_detail()

    def do_follow(self) -> None:
        from notedesk.tui.screens.dialogs import Option, Picker

        tree, path = self.snapshot.tree, self.path
        targets = (tree.resolver.resolve(path, link)[0] for link in tree.pages[path].links)
        ways = dict.fromkeys(tree.backlinks.get(path, []), "links here")
        ways = dict.fromkeys((t for t in targets if t in tree.notes and t != path), "") | ways
        ways = dict.fromkeys(tree.lineage.chain(path)[:0:-1], "replaces it") | {
            target: way for target, way in ways.items() if target not in tree.lineage.chain(path)
        }
        if not ways:
            raise NotedeskError("No link joins this note to another.", "Search with / instead.")

        def follow(target: str) -> None:
            self._trail.append(path)
            self.go_to(target)

        options = [Option(f"{t}  {tree.pages[t].title}", way, t) for t, way in ways.items()]
        self.session.open(Picker(self.session, f"Links of {path}", options, follow))

    def do_go_back(self) -> None:
        if not self._trail:
            raise NotedeskError("No link has been followed.", "There is nowhere to go back to.")
        self.go_to(self._trail.pop())

    def go_to(self, path: str) -> None:
        self.query = ""
        self.screen.redraw(path)

    def _search(self, to_top: bool, patience: float) -> None:
        tree, query, session = self.snapshot.tree, self.query, self.session
        self._searched = tree

        def work() -> list[Match]:
            self._searcher.load(tree, lambda text: session.report_from_thread("search", text))
            session.report_from_thread("search", "")
            return self._searcher.search(query)

        def done(result: Callable[[], list[Match]]) -> None:
            self._matches = result()
            if self.screen.view is self:
                self.screen.forget_detail()
                self.screen.redraw(*[""] * to_top)

        self._searching.start(work, done, patience)
