"""A view fills the main screen's list and detail, and has the actions of its tab."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.errors import NotedeskError
from notedesk.core.notes.search import fold
from notedesk.core.paths import read_file
from notedesk.core.store.plan import Change, Plan
from notedesk.core.store.values import values_change
from notedesk.core.text import count
from notedesk.tui.blocks import Block
from notedesk.tui.diffs import text_lines
from notedesk.tui.evidence import plan_blocks
from notedesk.tui.widgets.row_list import Ends, ListRow

if TYPE_CHECKING:
    from notedesk.tui.screens.main import MainScreen

Footer = list[str | tuple[str, str]]


class Detail(NamedTuple):
    title: str
    blocks: Sequence[Block]
    hint: str = ""
    reveal: int | None = None


class View:
    def __init__(self, screen: "MainScreen") -> None:
        self.screen = screen
        self.session = screen.session
        self.query = ""

    @property
    def snapshot(self) -> Snapshot:
        assert self.session.snapshot is not None  # the screen asks nothing of a view before then
        return self.session.snapshot

    def count(self) -> int | None:
        return None

    def rows(self) -> Sequence[ListRow]:
        raise NotImplementedError

    def draw(self, row: ListRow) -> Ends:
        raise NotImplementedError

    def detail(self, row: ListRow | None) -> Detail:
        raise NotImplementedError

    def footer(self, row: ListRow | None) -> Footer:
        raise NotImplementedError

    def copied(self, row: ListRow) -> str:
        return row.key

    def handler(self, action: str) -> Callable[[], None] | None:
        return getattr(self, f"do_{action}", None)

    def filter(self, query: str) -> None:
        self.query = query
        self.screen.redraw("")

    def clear(self) -> None:
        self.query = ""

    def matches(self, *texts: str) -> bool:
        return not self.query or all(w in fold(" ".join(texts)) for w in fold(self.query).split())

    def do_brief(self) -> None:
        from notedesk.core.recall.brief import brief
        from notedesk.core.recall.reader import Reader as AgentReader
        from notedesk.tui.screens.dialogs import Reader

        host, budget = self.session.host, self.session.host.settings.brief_budget
        given = brief(AgentReader(host, self.snapshot.tree, Path.cwd()), budget)
        title = f"An agent's brief: {given.tokens:,} of {budget:,} tokens, {count(len(given.paths), 'note')}"
        self.session.open(Reader(self.session, title, text_lines(given.text)))

    def do_open(self) -> None:
        self.screen.do_zoom()

    def carry_out(
        self, plan: Plan, confirm: bool = False, applied: Callable[[], None] | None = None
    ) -> None:
        if not confirm and not values_change(self.session.host, plan):
            self.session.commit(plan, applied)
            return
        from notedesk.tui.screens.dialogs import Reader

        title = f"Preview: {plan.title}"
        self.session.open(
            Reader(
                self.session, title, plan_blocks(plan), lambda: self.session.commit(plan, applied)
            )
        )

    def edit_file(self, path: str, file: Path | None = None) -> None:
        """A note of the tree, or else the given file."""
        from notedesk.core.curate.actions import NoteActions
        from notedesk.tui.outside import edit_outside

        snapshot = self.snapshot
        if file is None and path not in snapshot.tree.pages:
            raise NotedeskError(f"{path} is not a note of this tree.", "Edit it outside Notedesk.")
        before, edited = read_file(file or snapshot.tree.file(path)) or b"", list[Plan]()

        def take(content: bytes) -> None:
            own = file and Plan(f"Edited {file.name}", (Change(file, path, before, content),))
            edited.append(own or NoteActions(snapshot, path).rewrite(before, content))
            self.session.write(
                edited[0]
            )  # at once: if the terminal closed, the workbench is ending

        edit_outside(self.screen.app, snapshot.host, path, before, take)
        for plan in edited:
            self.session.announce(plan)

    def propose(self, path: str) -> None:
        from notedesk.core.proposals.drafting import Details, Drafter

        snapshot = self.snapshot
        plan = Drafter(snapshot.host, snapshot.tree, Details()).from_path(snapshot.survey, path)
        self.carry_out(replace(plan, remark=f"It waits in the Inbox. {plan.remark}"))

    def ask(self, title: str, answered: Callable[[str], None], draft: str = "") -> None:
        from notedesk.tui.screens.dialogs import Prompt

        self.session.open(Prompt(self.session, title, answered, draft))
