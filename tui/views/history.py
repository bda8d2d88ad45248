"""The History tab."""

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.desk.timeline import Moment, MomentKind, run_log, timeline
from notedesk.core.store.across import JointHistory
from notedesk.core.store.plan import Actor
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import BLANK, Block, paragraph
from notedesk.tui.diffs import text_lines
from notedesk.tui.evidence import changes_blocks
from notedesk.tui.views.base import Detail, View
from notedesk.tui.widgets.row_list import Ends, ListRow

_EVENTS_SHOWN = 6
_WHO: dict[str, str] = {Actor.PERSON: "a person", Actor.AGENT: "an agent"}


class HistoryView(View):
    def rows(self) -> list[ListRow]:
        moments = timeline([(m.host, m.ledger) for m in self.session.project.members])
        return [
            ListRow(m.id, m, name=m.title, keeps_right=True)
            for m in moments
            if self.matches(m.title, m.by, m.id)
        ]

    def draw(self, row: ListRow) -> Ends:
        moment = _moment(row)
        title = (moment.title, "quiet" if moment.undone or not moment.entry else "")
        by = "undone" if moment.undone else moment.by
        return [(f" {clock.minute(moment.timestamp)[5:]}  ", "quiet"), title], [(by, "quiet")]

    def detail(self, row: ListRow | None) -> Detail:
        if row is None:
            return Detail(
                "History", [BLANK, paragraph("Nothing matches." if self.query else "Nothing yet.")]
            )
        moment, host = _moment(row), self.session.host
        if moment.kind is MomentKind.DAMAGED:
            return Detail(
                "A damaged entry", [paragraph(moment.title, "bad"), paragraph("Move it away.")]
            )
        who = _WHO.get(moment.by, f"the {moment.by}")
        blocks: list[Block] = [paragraph(f"By {who}, {clock.minute(moment.timestamp)}.", "quiet")]
        if entry := moment.entry:
            events = [*entry.events, *(e for _, own in moment.elsewhere for e in own.events)]
            for event in events[:_EVENTS_SHOWN]:
                reason = f": {event['rationale']}" if event["rationale"] != entry.title else ""
                blocks.append(
                    paragraph(f"Decision: {event['decision']} {event.get('path') or ''}{reason}")
                )
            if len(events) > _EVENTS_SHOWN:
                blocks.append(paragraph(f"and {len(events) - _EVENTS_SHOWN} more events", "quiet"))
            blocks += changes_blocks(moment.changes(host))
        elif moment.event:
            blocks += [paragraph(moment.event.rationale), BLANK]
            blocks += text_lines(run_log(host, moment.event.run_id))
        return Detail(moment.title, blocks, moment.id)

    def footer(self, row: ListRow | None) -> Footer:
        ours: Footer = ["undo_this"] if row and _moment(row).entry else []
        return [*ours, ("undo", "undo last"), "redo", ("open", "zoom"), "filter"]

    async def do_undo_this(self) -> None:
        row = self.screen.chosen_row()
        entry = _moment(row).entry if row else None
        if entry is None:
            raise NotedeskError(
                "Only Notedesk's own changes can be undone.", "Move to one of those."
            )
        history = await self.session.work(lambda: JointHistory(self.session.hosts))
        await self.reverse(history, entry, confirm=True)


def _moment(row: ListRow) -> Moment:
    assert isinstance(row.value, Moment)
    return row.value
