"""The Checks tab: every finding, by rule."""

from functools import partial
from itertools import groupby

from notedesk.core.curate.check import fix_plan
from notedesk.core.errors import NotedeskError
from notedesk.core.items import Item
from notedesk.tui.blocks import BLANK, say
from notedesk.tui.views.base import Detail, Footer
from notedesk.tui.views.items import ItemsView
from notedesk.tui.widgets.row_list import Ends, ListRow, heading

_TONES = {"error": "bad", "warning": "caution"}


class ChecksView(ItemsView):
    def all_items(self) -> list[Item]:
        return self.snapshot.finding_items

    def count(self) -> int:
        return len(self.items())

    def rows(self) -> list[ListRow]:
        rows = []
        for rule, members in groupby(self.shown(), lambda item: item.kind):
            items = [ListRow(item.id, item) for item in members]
            rows += [heading(f"{rule} ({len(items)})"), *items]
        return self.number(rows)

    def draw(self, row: ListRow) -> Ends:
        item = row.value
        assert isinstance(item, Item)
        severity = str(item.facts["severity"])
        left = [
            ("*" if item.id in self.marked else " ", "key"),
            (f"{severity:11}", _TONES.get(severity, "")),
        ]
        place = [(item.path, ""), (f":{item.facts['line']}", "quiet")]
        return [*left, *place], [("fixable" if item.facts["fixable"] else item.brief, "quiet")]

    def detail(self, row: ListRow | None) -> Detail:
        if row and isinstance(row.value, Item):
            return self.item_detail(row.value)
        text = (
            "Nothing matches."
            if self.query
            else f"Nothing wrong. Read as: {self.snapshot.tree.dialect.label}."
        )
        if self.snapshot.is_sketch or not self.snapshot.tree.pages:
            text = "The notes are still being checked." if self.snapshot.is_sketch else "No notes."
            return Detail("Checks", [BLANK, say(text, "quiet")])
        return Detail("Checks", [BLANK, say(text, "good")])

    def footer(self, row: ListRow | None) -> Footer:
        offered = super().footer(row)
        fixable = row and isinstance(row.value, Item) and row.value.facts["fixable"]
        return [*offered[:1], ("apply_all", "fix all"), *offered[1:]] if fixable else offered

    def do_apply_all(self) -> None:
        shown = {item.id: item for item in self.shown()}
        fixable = [
            finding for finding in self.snapshot.findings if finding.fix and finding.id in shown
        ]
        if not fixable:
            raise NotedeskError("None of these has a mechanical fix.", "Decide them one by one.")
        settled = partial(self.settled, [shown[finding.id] for finding in fixable])
        self.carry_out(fix_plan(self.snapshot, fixable), confirm=True, applied=settled)
