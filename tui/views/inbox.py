"""The Inbox tab."""

from functools import partial
from itertools import groupby

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.strings import count
from notedesk.core.store.items import BeforeAndAfter, Group, Item
from notedesk.core.store.plan import combine
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import BLANK, Block, Divider, Lazy, Line, labelled, paragraph
from notedesk.tui.diffs import difference_blocks
from notedesk.tui.readings import Reading
from notedesk.tui.session import QUICK_READING, Session
from notedesk.tui.views.base import Detail, ListAndDetail
from notedesk.tui.views.items import ItemsView, numbered, word_for
from notedesk.tui.widgets.row_list import Ends, ListRow, heading

_TONES = {
    Group.DECIDE: "bad",
    Group.READ_FIRST: "caution",
    Group.CHANGED: "",
    Group.UPSTREAM: "good",
    Group.ACCEPTED_ELSEWHERE: "good",
    Group.CLEAN: "good",
    Group.WARNING: "caution",
}
_MOST_PREVIEWED = 300  # changes; past that, the preview only names them
_COLLAPSED_BECAUSE = {
    Group.JOURNALS: "These record what happened, and lost no text. Accepting all takes them too.",
    Group.DEFERRED: "These are on hold. Nothing unattended touches them until a person decides.",
    Group.HOST_OWNED: "These pages describe this host, so local is kept unless you choose otherwise.",
    Group.SENT: "These wait for someone else. Each is listed until it is merged, or you drop it.",
}


class InboxView(ItemsView):
    def __init__(self, session: Session, screen: ListAndDetail) -> None:
        super().__init__(session, screen)
        self._expanded: set[Group] = set()

    def items_of(self, reading: Reading) -> list[Item]:
        return reading.inbox

    def count(self) -> int:
        return sum(not item.group.is_collapsed for item in self.items())

    def rows(self) -> list[ListRow]:
        rows = []
        for group, members in groupby(self.shown(), lambda item: item.group):
            items = [ListRow(item.id, item) for item in members]
            if group.is_collapsed:
                rows.append(ListRow(group.name, (group, len(items))))
                rows += items if self._is_open(group) else []
            else:
                rows += [heading(f"{group.value} ({len(items)})"), *items]
        return numbered(rows)

    def draw(self, row: ListRow) -> Ends:
        if isinstance(item := row.value, Item):
            kind = word_for(item)
            mark = "*" if item.id in self.marked else " "
            left = [(mark, "key"), (f"{kind:10}", _TONES.get(item.group, "quiet"))]
            return [*left, (item.label or item.path, "")], [(item.brief, "quiet")]
        assert isinstance(row.value, tuple)
        group, number = row.value
        return [(f"{'-' if self._is_open(group) else '+'} {group.value} ({number})", "strong")], []

    def detail(self, row: ListRow | None) -> Detail:
        if row and isinstance(row.value, Item):
            return self.item_detail(row.value, row.position)
        if self.query and row is None:
            return Detail("Inbox", [BLANK, paragraph("Nothing matches. Escape clears the filter.")])
        if row is None:
            return Detail("Inbox", [BLANK, *self._when_empty()])
        group, verdict = Group[row.key], [] if self.count() else self._when_empty()
        return Detail(group.value, [BLANK, *verdict, paragraph(_COLLAPSED_BECAUSE[group])])

    def _when_empty(self) -> list[Block]:
        reading, session = self.session.current, self.session
        if not reading.is_checked:
            return [paragraph("Nothing so far. The notes are still being checked.", "quiet"), BLANK]
        # Neither is needed for the first frame.
        from notedesk.core.review.inbox import since_when
        from notedesk.core.review.reconcile.inbox import last_compared

        snapshot = reading.project.main
        doubts = [concern.text for concern in reading.project.concerns]
        if session.unreachable:
            doubts.append("Shared could not be reached, so it may have changes that are not here.")
        ending: list[Block] = []
        if session.applied:
            key = (f" {session.keymap.key('finish')} ", "key")
            ending = [BLANK, labelled(key, "shows what this pass changed, and in git commits it.")]
        if doubts:
            opening = paragraph("The inbox is empty, but not all is well.", "caution")
            return [opening, *(labelled((" ! ", "bad"), doubt) for doubt in doubts), *ending, BLANK]
        blocks: list[Block] = [
            paragraph("Nothing needs you.", "good"),
            paragraph(last_compared(snapshot.survey)),
        ]
        if minor := len(snapshot.findings):
            blocks.append(paragraph(f"Checks lists {count(minor, 'smaller finding')}."))
        blocks.append(paragraph(since_when(snapshot.review), "quiet"))
        if repository_root(snapshot.host.project or snapshot.host.tree):
            blocks.append(
                paragraph(
                    f"{session.keymap.key('look_back')} reviews what changed since a date or a commit.",
                    "quiet",
                )
            )
        return [*blocks, *ending, BLANK]

    def footer(self, row: ListRow | None) -> Footer:
        offered = super().footer(row)
        if self.session.applied and not self.count():
            offered = ["finish", *offered]
        if row and isinstance(row.value, Item) and row.value.merge:
            clean: Footer = [("apply_all", "all")] if row.value.group is Group.CLEAN else []
            return [("open", "resolve"), *offered[:1], *clean, *offered[1:]]
        if row and isinstance(row.value, Item) and row.value.group.is_change:
            by_change: Footer = [("open", "change by change")] if row.value.by_change else []
            what = "these" if row.value.group.is_vouched_for else "all"
            return [*offered[:2], *by_change, ("apply_all", f"accept {what}"), *offered[2:]]
        return offered

    async def do_open(self) -> None:
        row = self.screen.chosen_row()
        if row and not isinstance(row.value, Item):
            self._expanded ^= {Group[row.key]}
            await self.screen.list_rows()
            return
        item = self.chosen_item()
        source = item.merge or item.by_change
        decide = self.screen.resolve if item.merge else self.screen.keep_or_revert
        if source is None or not await self.session.work(source.can_be_drafted):
            await super().do_open()
        elif plan := await decide(source, self.answer(item)):
            await self.settled([item])
            await self.session.announce(plan, is_shown=True)
        else:
            await self.session.read_again(QUICK_READING)  # for the progress of its draft

    async def do_apply_all(self) -> None:
        row = self.screen.chosen_row()
        is_on_a_change = row and isinstance(row.value, Item) and row.value.group.is_change
        items = await self.take_all()
        clean = [item for item in items if item.group is Group.CLEAN]
        changes = [item for item in items if item.group.is_change]
        if row and isinstance(row.value, Item) and row.value.group.is_vouched_for:
            changes = [item for item in changes if item.group is row.value.group]
        if changes and (is_on_a_change or not clean):
            await self._accept_all(changes)
        elif clean:
            await self.decide_many(clean, "apply")
        else:
            raise NotedeskError("Nothing here applies cleanly.", "Decide the rest one by one.")

    async def do_look_back(self) -> None:
        from notedesk.core.desk.looking_back import look_back

        title = "Review what changed since: a date, `last week`, or a commit"
        if since := await self.dialogs.prompt(title):
            await self.carry_out(partial(look_back, self.session.project, since))

    def _is_open(self, group: Group) -> bool:
        return not group.is_collapsed or group in self._expanded or bool(self.query)

    async def _accept_all(self, changes: list[Item]) -> None:
        items = [item for item in changes if not item.is_flagged]
        if not items:
            raise NotedeskError(
                "The guard flags every change that is left.", "Decide them one by one."
            )
        files = [each for item in items for each in item.members or (item,)]
        preview = await self.session.work(
            partial(_acceptance_preview, files, len(changes) - len(items))
        )
        number = count(len(files), "change")
        folded = sum(not self._is_open(item.group) for item in items)
        question = f"Accept {number}" + (f", with {count(folded, 'folded journal')}" * bool(folded))
        if await self.dialogs.confirm(f"{question}?", preview):
            plans = (self._choice(item, "apply").plan(self.answer(item)) for item in items)
            await self.carry_out(
                lambda: combine(f"Accepted {number}", plans),
                show_effect=partial(self.settled, items),
            )


def _acceptance_preview(items: list[Item], flagged: int) -> list[Block]:
    blocks: list[Block] = [paragraph("No note changes. These are marked as reviewed:")]
    if flagged:
        blocks.insert(
            0,
            paragraph(
                f"The guard flags {count(flagged, 'other')}, which must be decided alone.",
                "caution",
            ),
        )
    blocks += [
        Line([(f"{i.kind:9}", "quiet"), (i.label or i.path, ""), (f"  {i.brief}", "quiet")])
        for i in items
    ]
    for item in items[:_MOST_PREVIEWED]:
        differences = (piece for piece in item.evidence() if isinstance(piece, BeforeAndAfter))
        blocks += [BLANK, Divider([(item.label or item.path, "strong")], item.kind)]
        blocks += [Lazy(partial(difference_blocks, *piece)) for piece in differences]
    return blocks
