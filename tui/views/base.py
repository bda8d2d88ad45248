"""A view fills the main screen's list and detail, and has the actions of its tab.

The first frame waits for this file, so a key imports the feature that it needs.
"""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import count, each_line
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.notes.index.query import Sought
from notedesk.core.notes.index.terms import searchable
from notedesk.core.store.items import Answer, ContestedError, Evidence, Item, MergeSource
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import Change, Plan
from notedesk.core.store.undo import History
from notedesk.core.store.values import values_change
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import Block
from notedesk.tui.diffs import text_lines
from notedesk.tui.evidence import evidence_blocks, plan_blocks
from notedesk.tui.external import edit_externally
from notedesk.tui.key_queue import Step
from notedesk.tui.session import Session
from notedesk.tui.widgets.row_list import Ends, ListRow


class Detail(NamedTuple):
    title: str
    blocks: Sequence[Block]
    hint: str = ""
    reveal: int | None = None


class ListAndDetail(Protocol):
    """What a view may ask of the screen that shows it."""

    def chosen_row(self) -> ListRow | None:
        """The row that the running key is meant for."""

    async def list_rows(self, *keys: str) -> None:
        """Ask the view for its rows again. The cursor goes to one of `keys`, or else stays."""

    async def resolve(self, source: MergeSource, answer: Answer) -> Plan | None:
        """Open Resolve, and return the plan that it wrote."""

    async def keep_or_revert(self, source: MergeSource, answer: Answer) -> Plan | None:
        """Likewise for a note's changes since the last review."""

    async def fit(self, name: str) -> Plan | None:
        """Likewise for a page that is too long."""

    async def review_text(self, item: Item, answer: Answer) -> tuple[Plan | None, bool]:
        """Likewise for a clean-up; and whether its files are wanted one by one."""

    def is_of_use(self, action: str) -> bool: ...
    def repaint_rows(self) -> None: ...
    def show_detail(self, *, from_top: bool = False) -> None: ...
    def move_down(self) -> None: ...
    def do_zoom(self) -> None: ...


class View:
    """`rows` and `detail` run in a worker, and change nothing. The rest runs on the UI thread."""

    def __init__(self, session: Session, screen: ListAndDetail) -> None:
        self.session = session
        self.screen = screen
        self.dialogs = session.dialogs
        self.query = ""
        self.marked: set[str] = set()  # the keys of rows, and only of those that are listed
        self._listed_for = ""

    def rows(self) -> Sequence[ListRow]:
        raise NotImplementedError

    def detail(self, row: ListRow | None) -> Detail:
        raise NotImplementedError

    def count(self) -> int | None:
        return None

    def prepare_rows(self, rows: Sequence[ListRow]) -> None:
        """These are in view, or nearly."""

    def cursor_is_on(self, row: ListRow | None) -> None:
        """For what is too slow for its detail to wait for."""

    def draw(self, row: ListRow) -> Ends:
        raise NotImplementedError

    def footer(self, row: ListRow | None) -> Footer:
        raise NotImplementedError

    def copied(self, row: ListRow) -> str:
        return row.key

    def rows_about(self, paths: Collection[str]) -> list[str]:
        """The keys of the rows for these paths, the likeliest first."""
        return list(paths)

    def handler(self, action: str) -> Step | None:
        return getattr(self, f"do_{action}", None)

    def clear(self) -> None:
        self.query = ""
        self.marked.clear()

    def keep_marks_among(self, rows: Sequence[ListRow]) -> None:
        """A key must not take what a filter or a folded group hides."""
        hidden = self.marked and self.marked.difference(row.key for row in rows)
        self.marked -= hidden
        if hidden and self.query != self._listed_for:
            self.session.say("What the filter hides is no longer marked.")
        self._listed_for = self.query

    def matches(self, *texts: str) -> bool:
        return not self.query or Sought(self.query).is_in(*map(searchable, texts))

    async def do_brief(self) -> None:
        await self.dialogs.show(
            *await self.session.work(partial(_brief, self.session.project.main))
        )

    async def show_why(self, name: str, told: Callable[[], Iterable[Evidence]]) -> None:
        if not (blocks := await self.session.work(lambda: evidence_blocks(told()))):
            raise NotedeskError(
                f"No transcript accounts for {name}.",
                "A person, a script or another agent wrote it, or the transcript is gone.",
            )
        await self.dialogs.show(f"Why {name} was written", blocks[1:])  # less a gap

    async def do_open(self) -> None:
        self.screen.do_zoom()

    async def carry_out(
        self,
        make: Callable[[], Plan],
        *,
        confirm: bool = False,
        question: str = "",
        show_effect: Callable[[], Awaitable[None]] | None = None,
    ) -> Plan | None:
        """Make a plan in a worker and apply it. None if the person declines."""
        session = self.session

        def make_and_write() -> tuple[Plan, list[Block] | None]:
            # One job, so that quitting between the two cannot lose a decision.
            plan = make()
            if confirm or any(values_change(host, plan) for host in session.hosts):
                remark = f"{plan.remark} {session.unreached(plan)}".strip()
                return plan, plan_blocks(replace(plan, remark=remark))
            session.write(plan)
            return plan, None

        try:
            plan, preview = await session.work(make_and_write, writes=not confirm)
        except ContestedError as contest:
            written = await self.screen.resolve(contest.source(session.host), Answer())
            if written is None:
                return None
            plan, preview = written, None
        if preview is not None:
            title = question or (f"{plan.title}?" if plan.is_empty else f"Preview: {plan.title}")
            if not await self.dialogs.confirm(title, preview, tall=not plan.is_empty):
                return None
            await session.work(partial(session.write, plan), writes=True)
        if show_effect:
            await show_effect()
        await session.announce(plan, is_shown=show_effect is not None)
        return plan

    async def reverse(self, history: History, entry: JournalEntry, confirm: bool) -> Plan | None:
        """Undo or redo. Where it conflicts with a later change, the person decides in Resolve."""
        from notedesk.core.desk.undoing import undo_plan

        make = partial(undo_plan, self.session.host, history, entry)
        return await self.carry_out(make, confirm=confirm)

    async def edit_file(
        self, name: str, file: Path | None = None, line: int = 0, words: str = ""
    ) -> None:
        """A page of one of the trees, or else the given file. It opens at the line, or the words."""
        project = self.session.project
        if file and (own := await self.session.work(partial(project.name_of, file))):
            name, file = own, None
        snapshot, path = project.locate(name)
        before = await self.session.work(partial(_content, snapshot, path, file))
        if words:
            line = await self.session.work(partial(_line_with, words, before))

        def write(content: bytes) -> Plan:
            from notedesk.core.curate.actions import NoteActions

            if file:
                plan = Plan(f"Edited {file.name}", (Change(file, name, before, content),))
            else:
                plan = project.placed(
                    snapshot, NoteActions(snapshot, path).rewrite(before, content)
                )
            self.session.write(plan)  # at once: if the terminal closed, the workbench is ending
            return plan

        if plan := await edit_externally(self.session, name, before, write, line):
            await self.session.announce(plan)

    async def propose(self, name: str) -> None:
        project = self.session.project
        snapshot, path = project.locate(name)
        await self.carry_out(lambda: project.placed(snapshot, _proposal(snapshot, path)))


def _brief(snapshot: Snapshot) -> tuple[str, list[Block]]:
    from notedesk.core.recall.agent_view import AgentView
    from notedesk.core.recall.brief import brief

    budget = snapshot.host.settings.brief_budget
    given = brief(AgentView(snapshot.host, snapshot.tree, Path.cwd()), budget)
    size = f"{given.tokens:,} of {budget:,} tokens, {count(len(given.paths), 'note')}"
    return f"An agent's brief: {size}", text_lines(given.text)


def _content(snapshot: Snapshot, path: str, file: Path | None) -> bytes:
    if file is None and not snapshot.tree.has(path):
        raise NotedeskError(f"{path} is not a note of this tree.", "Edit it outside Notedesk.")
    return read_file(file or snapshot.tree.file(path)) or b""


def _line_with(words: str, content: bytes) -> int:
    from notedesk.core.notes.index.matching import best_line

    return best_line(each_line(text_of(content)), words).number


def _proposal(snapshot: Snapshot, path: str) -> Plan:
    from notedesk.core.sync.proposals.drafting import Details, Drafter

    plan = Drafter(snapshot.host, snapshot.tree, Details()).from_path(snapshot.survey, path)
    return replace(plan, remark=f"It waits in the Inbox. {plan.remark}")
