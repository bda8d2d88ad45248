"""The Checks tab: every finding, by rule."""

from functools import partial
from itertools import groupby

from notedesk.core.base.errors import NotedeskError
from notedesk.core.store.items import Item
from notedesk.core.store.plan import Plan
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import BLANK, paragraph
from notedesk.tui.readings import Reading
from notedesk.tui.views.base import Detail
from notedesk.tui.views.items import ItemsView, numbered
from notedesk.tui.widgets.row_list import Ends, ListRow, heading

_TONES = {"error": "bad", "warning": "caution"}


class ChecksView(ItemsView):
    def items_of(self, reading: Reading) -> list[Item]:
        return reading.checks

    def count(self) -> int:
        return sum(len(item.members) or 1 for item in self.items())

    def rows(self) -> list[ListRow]:
        rows = []
        for rule, members in groupby(self.shown(), lambda item: item.kind):
            items = [ListRow(item.id, item) for item in members]
            rows += [heading(f"{rule} ({len(items)})"), *items]
        return numbered(rows)

    def draw(self, row: ListRow) -> Ends:
        item = row.value
        assert isinstance(item, Item)
        severity = str(item.facts["severity"])
        left = [
            ("*" if item.id in self.marked else " ", "key"),
            (f"{severity:11}", _TONES.get(severity, "")),
        ]
        if item.members:
            return [*left, (item.label, "")], [(item.brief, "quiet")]
        place = [(item.path, ""), (f":{item.facts['line']}", "quiet")]
        return [*left, *place], [("fixable" if item.facts["fixable"] else item.brief, "quiet")]

    def detail(self, row: ListRow | None) -> Detail:
        if row and isinstance(row.value, Item):
            return self.item_detail(row.value, row.position)
        reading = self.session.current
        snapshot = reading.project.main
        if not reading.is_checked:
            verdict = paragraph("The notes are still being checked.", "quiet")
        elif not snapshot.tree.index.count():
            verdict = paragraph("No notes.", "quiet")
        elif self.query:
            verdict = paragraph("Nothing matches.", "good")
        else:
            verdict = paragraph(f"Nothing wrong. Read as: {snapshot.tree.dialect.label}.", "good")
        return Detail("Checks", [BLANK, verdict])

    def footer(self, row: ListRow | None) -> Footer:
        offered = super().footer(row)
        fixable = row and isinstance(row.value, Item) and row.value.facts["fixable"]
        return [*offered[:1], ("apply_all", "fix all"), *offered[1:]] if fixable else offered

    async def do_apply_all(self) -> None:
        fixable = {item.id: item for item in await self.take_all() if item.facts["fixable"]}
        if not self.session.current.is_checked:
            raise NotedeskError("The notes are still being checked.", "Try again in a moment.")
        if not fixable:
            raise NotedeskError("None of these has a mechanical fix.", "Decide them one by one.")
        project = self.session.project

        def make() -> Plan:
            from notedesk.core.desk.project_findings import findings_in, fixes

            places = {
                (e.path, e.facts["line"], e.kind)
                for i in fixable.values()
                for e in i.members or (i,)
            }
            return fixes(
                project,
                [
                    f
                    for f in findings_in(project)
                    if (f.name, f.finding.line, f.finding.rule) in places
                ],
            )

        await self.carry_out(
            make, confirm=True, show_effect=partial(self.settled, [*fixable.values()])
        )
