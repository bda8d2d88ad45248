"""The Inbox tab."""

from itertools import groupby

from notedesk.core.errors import NotedeskError
from notedesk.core.items import Group, Item
from notedesk.core.reconcile.inbox import last_compared
from notedesk.core.text import count
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import BLANK, Block, labelled, paragraph
from notedesk.tui.readings import Reading
from notedesk.tui.session import Session
from notedesk.tui.views.base import Detail, ListAndDetail
from notedesk.tui.views.items import SHORT_KINDS, ItemsView, numbered
from notedesk.tui.widgets.row_list import Ends, ListRow, heading

_TONES = {Group.DECIDE: "bad", Group.CLEAN: "good", Group.WARNING: "caution"}
_COLLAPSED_BECAUSE = {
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
                rows += items if group in self._expanded or self.query else []
            else:
                rows += [heading(f"{group.value} ({len(items)})"), *items]
        return numbered(rows)

    def draw(self, row: ListRow) -> Ends:
        if isinstance(item := row.value, Item):
            kind = SHORT_KINDS.get(item.kind, item.kind)
            mark = "*" if item.id in self.marked else " "
            left = [(mark, "key"), (f"{kind:10}", _TONES.get(item.group, "quiet"))]
            return [*left, (item.label or item.path, "")], [(item.brief, "quiet")]
        assert isinstance(row.value, tuple)
        group, number = row.value
        return [
            (f"{'-' if group in self._expanded else '+'} {group.value} ({number})", "strong")
        ], []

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
        snapshot, session = self.session.snapshot, self.session
        doubts = [concern.text for concern in snapshot.concerns]
        if session.unreachable:
            doubts.append("Shared could not be reached, so it may have changes that are not here.")
        if doubts:
            opening = paragraph("The inbox is empty, but not all is well.", "caution")
            return [opening, *(labelled((" ! ", "bad"), doubt) for doubt in doubts), BLANK]
        if snapshot.is_sketch:
            return [paragraph("Nothing so far. The notes are still being checked.", "quiet"), BLANK]
        blocks: list[Block] = [
            paragraph("Nothing needs you.", "good"),
            paragraph(last_compared(snapshot.survey)),
        ]
        if minor := len(snapshot.findings):
            blocks.append(paragraph(f"Checks lists {count(minor, 'smaller finding')}."))
        return [*blocks, BLANK]

    def footer(self, row: ListRow | None) -> Footer:
        offered = super().footer(row)
        if row and isinstance(row.value, Item) and row.value.merge:
            clean: Footer = [("apply_all", "all")] if row.value.group is Group.CLEAN else []
            return [("open", "resolve"), *offered[:1], *clean, *offered[1:]]
        return offered

    async def do_open(self) -> None:
        row = self.screen.chosen_row()
        if row and not isinstance(row.value, Item):
            self._expanded ^= {Group[row.key]}
            await self.screen.list_rows()
            return
        item = self.chosen_item()
        source = item.merge
        if source is None or not await self.session.work(source.can_be_drafted):
            await super().do_open()
        elif plan := await self.screen.resolve(source, self.answer(item)):
            await self.settled([item])
            await self.session.announce(plan, is_shown=True)

    async def do_apply_all(self) -> None:
        await self.catch_up()
        clean = [item for item in self.shown() if item.group is Group.CLEAN]
        if not clean:
            raise NotedeskError("Nothing here applies cleanly.", "Decide the rest one by one.")
        await self.decide_many(clean, "apply")
