"""One note's changes, to keep or revert one by one."""

from functools import partial

from textual.app import ComposeResult

from notedesk.core.base.errors import NotedeskError, StaleError
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.store.items import Answer, MergeSource
from notedesk.core.text.merge.draft import Draft, DraftHunk, HunkOrigin, Pick
from notedesk.core.text.merge.model import Side
from notedesk.tui.actions import Scope
from notedesk.tui.blocks import BLANK, Block, Divider, Lazy
from notedesk.tui.diffs import changed_blocks
from notedesk.tui.external import copy
from notedesk.tui.key_screen import Mover
from notedesk.tui.screens.deciding import DecidingScreen
from notedesk.tui.screens.resolve_work import confirm_doubles
from notedesk.tui.session import Session
from notedesk.tui.sheet import Sheet
from notedesk.tui.theme import Tone
from notedesk.tui.widgets.pane import Pane

_VERDICTS = {HunkOrigin.LOCAL: ("kept  ", "good"), HunkOrigin.SHARED: ("reverted  ", "bad")}


class ChangesScreen(DecidingScreen):
    scope = Scope.CHANGES

    def __init__(self, session: Session, source: MergeSource, draft: Draft, answer: Answer) -> None:
        super().__init__(session)
        self._source, self._draft, self._answer = source, draft, answer
        self._sheet = Sheet(draft.files[0].shown, source.path)
        self._pane = Pane(self.theme, id="result")
        self._at = 0
        self._earlier: list[tuple[int, dict[str, Pick]]] = []

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self._pane, self.message, self.key_bar)

    def on_mount(self) -> None:
        self._show()

    @property
    def mover(self) -> Mover:
        return self._pane

    def do_next_change(self) -> None:
        self._go_to((self._at + 1) % len(self._draft.changes))

    def do_previous_change(self) -> None:
        self._go_to((self._at - 1) % len(self._draft.changes))

    def do_keep_change(self) -> None:
        self._choose(Side.LOCAL)

    def do_revert_change(self) -> None:
        self._choose(Side.SHARED)

    def do_undo(self) -> None:
        if not self._earlier:
            raise NotedeskError("There is no choice to undo.", "Go back for what was written.")
        at, self._draft.picks = self._earlier.pop()
        self._go_to(at)

    async def do_refresh(self) -> None:
        """Never unasked: writing keeps what was passed over, so no text may slip in unseen."""
        await self.session.read_again()
        source = await self.session.work(partial(self._source_in, self.session.project))
        if source is None:
            self.is_finished = True
            self.session.say("It has no changes to go through now. Nothing was written.")
            return
        if source.sides == self._source.sides:
            self.session.say("Refreshed.", Tone.GOOD)
            return
        new = await self.session.work(source.draft)
        known = {hunk.key for hunk in self._draft.changes}
        new.picks = self._draft.picks
        self._source, self._draft, self._earlier = source, new, []
        self._sheet = Sheet(new.files[0].shown, source.path)
        self._go_to(next((at for at, h in enumerate(new.changes) if h.key not in known), 0))
        self.session.say(f"{source.label} changed on disk. Other choices are kept.", Tone.CAUTION)

    async def do_write(self) -> None:
        if not await confirm_doubles(self.session, self._source, self._draft):
            return

        try:
            await self.finish_with(partial(self._source.plan, self._draft, self._answer))
        except StaleError as error:
            way_on = f"{self.keymap.key('refresh')} shows it as it is now."
            raise NotedeskError(error.message, way_on) from error

    async def do_copy(self) -> None:
        await copy(self.session, self._draft.changes[self._at].shown.local)
        self.session.say("Copied this change.")

    def do_quit(self) -> None:
        self.is_finished = True
        if self._draft.picks:
            self.session.say("Nothing was written.")

    do_cancel = do_quit

    def _source_in(self, project: ProjectSnapshot) -> MergeSource | None:
        found = next((i.by_change for i in project.changes if i.id == self._source.id), None)
        return found if found and found.can_be_drafted() else None

    def _choose(self, side: Side) -> None:
        self._earlier.append((self._at, dict(self._draft.picks)))
        self._draft.take(self._draft.changes[self._at], side)
        self._go_to(min(self._at + 1, len(self._draft.changes) - 1))
        if len(self._draft.chosen) == len(self._draft.changes):
            self.session.say(f"That was the last. {self.keymap.key('write')} writes the note.")

    def _go_to(self, position: int) -> None:
        self._at = position
        self._show()

    def _heading(self, number: int, hunk: DraftHunk, trail: str) -> Block:
        is_current, pick = number == self._at, self._draft.picks.get(hunk.key)
        place = [(f"{'>' if is_current else ' '} {number + 1} ", "key")]
        verdict = [_VERDICTS[pick.origin]] if pick else []
        return Divider(
            [*place, *verdict, (trail, "strong" if is_current else "quiet")], heavy=is_current
        )

    def _change(self, number: int, index: int) -> list[Block]:
        heading = self._heading(number, self._draft.hunks[index], self._sheet.trail(index))
        return [heading, *changed_blocks(self._sheet, index)]

    def _show(self) -> None:
        draft, blocks, reveal = self._draft, list[Block](), 0
        numbers = {hunk.key: number for number, hunk in enumerate(draft.changes)}
        for index, hunk in enumerate(draft.hunks):
            if hunk.key in numbers:
                reveal = len(blocks) if numbers[hunk.key] == self._at else reveal
                blocks += [Lazy(partial(self._change, numbers[hunk.key], index)), BLANK]
        self._pane.show(blocks, reveal=reveal)
        reverted = sum(draft.picks[hunk.key].origin is HunkOrigin.SHARED for hunk in draft.chosen)
        self.top_bar.show(
            [(" Inbox > ", "quiet"), (self._source.label, "strong")],
            [(f"change {self._at + 1} of {len(numbers)}, {reverted} reverted ", "")],
        )
        write = "write", "write, and keep the rest" if len(draft.chosen) < len(numbers) else "write"
        self.offer(
            ["keep_change", "revert_change", "next_change", "previous_change", write, "undo"],
            "back",
        )
