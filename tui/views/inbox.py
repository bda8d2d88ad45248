"""The Inbox tab."""

from itertools import groupby
from typing import TYPE_CHECKING

from notedesk.core.errors import NotedeskError
from notedesk.core.items import Group, Item
from notedesk.core.reconcile.inbox import last_compared
from notedesk.core.text import count
from notedesk.tui.blocks import BLANK, Block, Line, say
from notedesk.tui.views.base import Detail, Footer
from notedesk.tui.views.items import SHORT_KINDS, ItemsView
from notedesk.tui.widgets.row_list import Ends, ListRow, heading

if TYPE_CHECKING:
    from notedesk.tui.screens.main import MainScreen

_TONES = {Group.DECIDE: "bad", Group.CLEAN: "good", Group.WARNING: "caution"}
_FOLDED_BECAUSE = {
    Group.DEFERRED: "These are on hold. Nothing unattended touches them until a person decides.",
    Group.HOST_OWNED: "These pages describe this host, so local is kept unless you choose otherwise.",
}


class InboxView(ItemsView):
    def __init__(self, screen: "MainScreen") -> None:
        super().__init__(screen)
        self._unfolded: set[Group] = set()

    def all_items(self) -> list[Item]:
        return self.snapshot.items

    def count(self) -> int:
        return sum(not item.group.folded for item in self.items())

    def rows(self) -> list[ListRow]:
        rows = []
        for group, members in groupby(self.shown(), lambda item: item.group):
            items = [ListRow(item.id, item) for item in members]
            if group.folded:
                rows.append(ListRow(group.name, (group, len(items))))
                rows += items if group in self._unfolded or self.query else []
            else:
                rows += [heading(f"{group.value} ({len(items)})"), *items]
        return self.number(rows)

    def draw(self, row: ListRow) -> Ends:
        if isinstance(item := row.value, Item):
            kind = SHORT_KINDS.get(item.kind, item.kind)
            mark = "*" if item.id in self.marked else " "
            left = [(mark, "key"), (f"{kind:10}", _TONES.get(item.group, "quiet"))]
            return [*left, (item.label or item.path, "")], [(item.brief, "quiet")]
        assert isinstance(row.value, tuple)
        group, number = row.value
        return [
            (f"{'-' if group in self._unfolded else '+'} {group.value} ({number})", "strong")
        ], []

    def detail(self, row: ListRow | None) -> Detail:
        if row and isinstance(row.value, Item):
            return self.item_detail(row.value)
        if self.query and row is None:
            return Detail("Inbox", [BLANK, say("Nothing matches. Escape clears the filter.")])
        done = self._when_empty()
        if row is None:
            return Detail("Inbox", [BLANK, *done])
        group = Group[row.key]
        return Detail(
            group.value, [BLANK, *(done * (not self.count())), say(_FOLDED_BECAUSE[group])]
        )

    def _when_empty(self) -> list[Block]:
        snapshot, session = self.snapshot, self.session
        doubts = [concern.text for concern in snapshot.concerns]
        if session.unreachable:
            doubts.append("Shared could not be reached, so it may have changes that are not here.")
        if doubts:
            opening = say("The inbox is empty, but not all is well.", "caution")
            return [opening, *(Line([(d, "")], [(" ! ", "bad")], False) for d in doubts), BLANK]
        if snapshot.is_sketch:
            return [say("Nothing so far. The notes are still being checked.", "quiet"), BLANK]
        blocks: list[Block] = [
            say("Nothing needs you.", "good"),
            say(last_compared(snapshot.survey)),
        ]
        if minor := len(snapshot.findings):
            blocks.append(say(f"Checks lists {count(minor, 'smaller finding')}."))
        return [*blocks, BLANK]

    def footer(self, row: ListRow | None) -> Footer:
        offered = super().footer(row)
        if row and isinstance(row.value, Item) and "subject" in row.value.facts:
            clean: Footer = [("apply_all", "all")] if row.value.group is Group.CLEAN else []
            return [("open", "resolve"), *offered[:1], *clean, *offered[1:]]
        return offered

    def do_open(self) -> None:
        row = self.screen.list.current
        if row and not isinstance(row.value, Item):
            self._unfolded ^= {Group[row.key]}
            self.screen.redraw()
            return
        item = self.current
        case = next((case for case in self.snapshot.survey.cases if case.id == item.id), None)
        if case is None or (case.kind == "removed" and not case.moved_to):
            super().do_open()
        elif case.pair.problem:
            raise NotedeskError(case.pair.problem, "Nothing can be merged until then.")
        else:
            from notedesk.tui.screens.resolve import ResolveScreen

            screen = ResolveScreen(
                self.session, case, self.answer(item), lambda: self.settled([item])
            )
            self.session.open(screen)

    def do_apply_all(self) -> None:
        clean = [item for item in self.shown() if item.group is Group.CLEAN]
        if not clean:
            raise NotedeskError("Nothing here applies cleanly.", "Decide the rest one by one.")
        self.decide_many(clean, "apply")
