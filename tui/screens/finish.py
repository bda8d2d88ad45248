"""The end of a pass: everything that it changed, and the commit of that."""

from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container

from notedesk.core.base.errors import NotedeskError, StaleError
from notedesk.core.base.strings import count
from notedesk.core.desk.monthly import monthly_page
from notedesk.core.desk.pass_summary import PassSummary, summarise_pass
from notedesk.core.review.commit.committing import Made, commit
from notedesk.core.review.commit.pending import Pending
from notedesk.core.review.commit.shared_ledger import sharing_plan
from notedesk.tui.actions import TABS, Footer, Scope
from notedesk.tui.blocks import BLANK, paragraph
from notedesk.tui.diffs import text_lines
from notedesk.tui.evidence import plan_blocks
from notedesk.tui.external import copy, with_terminal
from notedesk.tui.key_queue import Step
from notedesk.tui.key_screen import Mover
from notedesk.tui.pass_layout import FileRow, file_rows, overview_blocks
from notedesk.tui.screens.base import SIDE_BY_SIDE_FROM, ActionScreen
from notedesk.tui.session import Session
from notedesk.tui.theme import Tone
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import Ends, ListRow, RowList

_OVERVIEW = "overview"


class FinishScreen(ActionScreen):
    """It shows one reading until a key asks for another, so what is committed is what was seen."""

    scope = Scope.FINISH

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.next_action = ""  # for the main screen, once this one has closed
        self._summary = PassSummary([], {})
        self._with_accepted = False
        self._committed: set[Path] = set()
        self._subject = ""  # in place of the drafted one
        self._list = RowList(self.theme, moved=self._show_detail, in_turn=session.keys.add)
        self._detail = Pane(self.theme)
        self._body = Container(self._list, self._detail, id="body")

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self._body, self.message, self.key_bar)

    @property
    def mover(self) -> Mover:
        return self._list if self._list.active else self._detail

    def on_mount(self) -> None:
        self._show()

    def on_resize(self) -> None:
        self._show()

    def handler(self, action: str) -> Step | None:
        if action in (*TABS, "undo", "redo"):
            return partial(self._leave, action)
        return super().handler(action)

    async def read(self) -> None:
        self._summary = await self.session.work(self._summarise)
        if self.is_attached:
            self._show()

    async def do_commit(self) -> None:
        shown = self._pending
        if shown.obstacle:
            raise shown.obstacle
        if not shown.files:
            raise NotedeskError("There is nothing to commit.", "The list says what stays out.")
        try:
            pending = await self.session.work(partial(self._with_monthly_entry, shown), writes=True)
            made = await self._commit(pending, self._message(shown))
        except NotedeskError as error:
            await self.read()
            if "\n" not in error.message:
                raise
            said = [*text_lines(error.message), BLANK, paragraph(error.hint, "caution")]
            await self.session.dialogs.show("Not committed", said)
            return
        self._subject = ""
        self._committed.update(file.change.file for file in pending.files)
        await self.read()
        files, branch = count(len(pending.files), "file"), pending.checkout.branch
        told = f"Committed {files} to {branch} as {made.commit[:7]}. Nothing was pushed."
        self.session.say(told, Tone.GOOD)

    async def do_edit_message(self) -> None:
        subject = self._message(self._pending).partition("\n")[0]
        if (
            answer := await self.session.dialogs.prompt("The commit's subject", subject)
        ) is not None:
            self._subject = answer
            self._show()

    async def do_with_accepted(self) -> None:
        if not (self._with_accepted or self._pending.accepted):
            raise NotedeskError(
                "git has every note that you accepted.", "There is none to include."
            )
        self._with_accepted = not self._with_accepted
        await self.read()

    async def do_keep_decisions(self) -> None:
        session = self.session
        plan = await session.work(partial(sharing_plan, session.host, self._pending.checkout))
        preview = await session.work(partial(plan_blocks, plan))
        if await session.dialogs.confirm("Keep decisions in the repository?", preview):
            await session.work(partial(session.write, plan), writes=True)
            await session.announce(plan)
            await self.read()

    async def do_refresh(self) -> None:
        await self.read()

    async def do_copy(self) -> None:
        row = self._list.current
        if row and isinstance(row.value, FileRow):
            await copy(self.session, row.value.net.name)
            self.session.say(f"Copied {row.value.net.name}")

    def do_next_pane(self) -> None:
        if not self._body.has_class("-zoomed"):
            self._list.active = not self._list.active
            self._show()

    def do_zoom(self) -> None:
        self._body.toggle_class("-zoomed")
        self._list.active = not self._body.has_class("-zoomed")
        self._show()

    def do_quit(self) -> None:
        self.is_finished = self._list.active
        self._body.remove_class("-zoomed")
        self._list.active = True
        self._show()

    do_cancel = do_quit

    @property
    def _pending(self) -> Pending:
        if self._summary.pending is None:
            why = self._summary.git_failure or "This tree is not in a git repository."
            raise NotedeskError(why, "Its changes are already saved.")
        return self._summary.pending

    def _leave(self, action: str) -> None:
        self.next_action, self.is_finished = action, True

    def _summarise(self) -> PassSummary:
        session = self.session
        return summarise_pass(
            session.hosts, set(session.applied), with_accepted=self._with_accepted
        )

    def _message(self, pending: Pending) -> str:
        subject, gap, body = pending.message.partition("\n")
        return (self._subject or subject) + gap + body

    def _with_monthly_entry(self, shown: Pending) -> Pending:
        """Written now, or quitting would leave it uncommitted. It is all that may be new."""
        if (page := monthly_page(self.session.host)) is None:
            return shown
        self.session.note_pass()
        pending = self._summarise().pending or shown
        old, new = (
            [f for f in p.files if f.change.file != page.resolve()] for p in (shown, pending)
        )
        if old != new:
            raise StaleError(
                "The notes changed, so nothing was committed.", "Look again and retry."
            )
        return pending

    async def _commit(self, pending: Pending, message: str) -> Made:
        work = partial(commit, pending, message)
        if self.app.is_headless or not await self.session.work(pending.checkout.may_prompt):
            return await self.session.work(work, writes=True)
        return with_terminal(self.session, "Committing. Hooks and signing may ask here.", work)

    def _show(self) -> None:
        summary = self._summary
        files = [
            ListRow(str(r.net.file), r, name=r.label, keeps_right=True)
            for r in file_rows(summary, self._committed)
        ]
        rows = [ListRow(_OVERVIEW, None), *files]
        self._list.show(rows, self._draw, *self._list.keys_from_cursor())
        self._list.refresh()
        width, height = self.app.size
        self._body.set_class(is_wide := width >= SIDE_BY_SIDE_FROM, "-wide")
        self._list.styles.height = "1fr" if is_wide else min(len(rows), max(height * 2 // 5 - 1, 3))
        branch = summary.pending.checkout.branch if summary.pending else "not in git"
        self.top_bar.show([(" The end of the pass", "strong")], [(f"{branch} ", "quiet")])
        self.offer(self._footer(), "back")
        self._show_detail()

    def _footer(self) -> Footer:
        keys: Footer = []
        if pending := self._summary.pending:
            if pending.files and not pending.obstacle:
                keys += ["commit", "edit_message"]
            if pending.accepted:
                keys.append(
                    ("with_accepted", "drop accepted" if self._with_accepted else "add accepted")
                )
            if self._summary.can_share_ledger:
                keys.append("keep_decisions")
        return [*keys, "zoom"]

    def _draw(self, row: ListRow) -> Ends:
        if isinstance(file := row.value, FileRow):
            return [(f" {file.verb:7}", "quiet"), (file.label, "")], [file.fate.value]
        decisions, files = len(self._summary.decisions), len(self._summary.changes)
        told = f"{count(decisions, 'decision')}, {count(files, 'file')} changed"
        return [(" This pass", "strong")], [(told, "quiet")]

    def _show_detail(self) -> None:
        row, pending = self._list.current, self._summary.pending
        if row and isinstance(row.value, FileRow):
            title, blocks = row.value.label, row.value.blocks
        else:
            message = self._message(pending) if pending else ""
            title, blocks = "This pass", overview_blocks(self._summary, message, self.keymap)
        self._detail.head([(title, "strong")], active=not self._list.active)
        self._detail.show(blocks)
