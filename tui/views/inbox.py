"""The Inbox tab."""

from functools import partial
from itertools import groupby
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.strings import count
from notedesk.core.desk.headline import headline
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.store.items import BeforeAndAfter, Group, Item
from notedesk.core.store.plan import combine
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import BLANK, Block, Divider, Lazy, Line, labelled, paragraph
from notedesk.tui.diffs import difference_blocks
from notedesk.tui.session import QUICK_READING, Session
from notedesk.tui.views.base import Detail, ListAndDetail
from notedesk.tui.views.items import ItemsView, numbered, word_for
from notedesk.tui.widgets.row_list import Ends, ListRow, heading

_TONES = {
    Group.DECIDE: "bad",
    Group.FLAGGED: "bad",
    Group.NOT_LOADED: "bad",
    Group.PROPOSED: "",
    Group.READ_FIRST: "caution",
    Group.CHANGED: "",
    Group.UPSTREAM: "good",
    Group.ACCEPTED_ELSEWHERE: "good",
    Group.CLEAN: "good",
    Group.WARNING: "caution",
    Group.APPROVE: "",
}
_MOST_PREVIEWED = 300  # changes; past that, the preview only names them
_COLLAPSED_BECAUSE = {
    Group.TIDINESS: "Headers, links between notes and suggestions. They do an agent little harm.",
    Group.JOURNALS: "These record what happened, and lost no text. Accepting all takes them too.",
    Group.DEFERRED: "These were put off. Nothing unattended touches them until a person decides.",
    Group.HOST_OWNED: "These pages describe this machine, so local is kept unless you choose otherwise.",
    Group.SENT: "These wait for someone else. Each is listed until it is merged, or you drop it.",
}


class InboxView(ItemsView):
    def __init__(self, session: Session, screen: ListAndDetail) -> None:
        super().__init__(session, screen)
        self._expanded: set[Group] = set()
        self.headline = ""  # of the rows that were last made

    def count(self) -> int:
        return sum(not item.group.is_collapsed for item in self.items())

    def rows(self) -> list[ListRow]:
        rows, shown = [], self.shown()
        for group, members in groupby(shown, lambda item: item.group):
            items = list(members)
            title = f"{group.value} ({len(items):,})"
            rows.append(ListRow(group.name, title) if group.is_collapsed else heading(title))
            if self._is_open(group):
                rows += (ListRow(i.id, i, name=i.label or i.path) for i in items)
        self.headline = "" if self.query else headline(shown)
        return numbered(rows)

    def draw(self, row: ListRow) -> Ends:
        if isinstance(item := row.value, Item):
            kind = word_for(item)
            mark = "*" if item.id in self.marked else " "
            left = [(mark, "key"), (f"{kind:11}", _TONES.get(item.group, "quiet"))]
            brief = item.brief or (f"line {item.line}" if item.line > 1 else "")
            return [*left, (item.label or item.path, "")], [(brief, "quiet")]
        return [(f"{'-' if self._is_open(Group[row.key]) else '+'} {row.value}", "strong")], []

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
            doubts.append("The shared repository is out of reach, and may have more changes.")
        ending: list[Block] = []
        if session.applied:
            finish = (f" {session.keymap.key('finish')} ", "key")
            ending = [
                BLANK,
                labelled(finish, "shows what this pass changed, and in git commits it."),
            ]
        if doubts:
            opening = paragraph("The inbox is empty, but not all is well.", "caution")
            return [opening, *(labelled((" ! ", "bad"), doubt) for doubt in doubts), *ending, BLANK]
        blocks: list[Block] = [paragraph("Nothing needs you.", "good")]
        if reading.has_shared:
            blocks.append(paragraph(last_compared(snapshot.survey)))
        blocks.append(paragraph(since_when(snapshot.review), "quiet"))
        if reading.offer:
            key = session.keymap.key("look_back")
            blocks.append(paragraph(f"{reading.offer.text} {key} reviews what they changed."))
        elif repository_root(snapshot.host.project or snapshot.host.tree):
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
        if row and isinstance(row.value, Item) and row.value.can_be_fitted:
            return [("open", "fit it"), *offered]
        if row and isinstance(row.value, Item) and row.value.group is Group.PROPOSED:
            return [("open", "read it"), *offered[:2], "undo"]
        if _is_fixable(row):
            return [*offered[:1], ("apply_all", "fix all"), *offered[1:]]
        if row and isinstance(row.value, Item) and row.value.merge:
            clean: Footer = [("apply_all", "all")] if row.value.group is Group.CLEAN else []
            return [("open", "resolve"), *offered[:1], *clean, *offered[1:]]
        if row and isinstance(row.value, Item) and row.value.group.is_change:
            by_change: Footer = [("open", "change by change")] if row.value.by_change else []
            why: Footer = ["why"] if self.session.current.has_transcripts else []
            if row.value.compared:
                return [
                    ("open", "read it"),
                    *offered[:2],
                    ("apply_all", "accept all"),
                    *why,
                    "undo",
                ]
            what = "these" if row.value.group.is_vouched_for else "all"
            return [*offered[:2], *why, *by_change, ("apply_all", f"accept {what}"), *offered[2:]]
        return offered

    async def do_open(self) -> None:
        row = self.screen.chosen_row()
        if row and not isinstance(row.value, Item):
            self._expanded ^= {Group[row.key]}
            await self.screen.list_rows()
            return
        item = self.chosen_item()
        if item.can_be_fitted:
            if fitted := await self.screen.fit(item.path):
                await self.session.announce(fitted)
            return
        if item.compared:
            written, wants_files = await self.screen.review_text(item, self.answer(item))
            if written:
                await self.settled([item])
                await self.session.announce(written, is_shown=True)
            elif wants_files:
                await super().do_open()
            return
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
        if _is_fixable(row):
            await self._fix_all(items)
            return
        clean = [item for item in items if item.group is Group.CLEAN]
        changes = [item for item in items if item.group.is_change]
        if row and isinstance(row.value, Item) and row.value.group.is_vouched_for:
            changes = [item for item in changes if item.group is row.value.group]
        if changes and (is_on_a_change or not clean):
            await self._accept_all(changes)
        elif clean:
            await self.decide_many(clean, "apply")
        elif any(item.facts.get("fixable") for item in items):
            await self._fix_all(items)
        else:
            raise NotedeskError("Nothing here applies cleanly.", "Decide the rest one by one.")

    async def go_to_findings(self) -> None:
        if not self.session.current.is_checked:
            raise NotedeskError("The notes are still being checked.", "Try again in a moment.")
        first = next((item for item in self.shown() if "severity" in item.facts), None)
        if first is None:
            self.session.say("Nothing matches." if self.query else "No rule finds anything wrong.")
            return
        self._expanded.add(Group.TIDINESS)
        await self.screen.list_rows(first.id)

    async def do_look_back(self) -> None:
        from notedesk.core.desk.looking_back import look_back

        title = "Review what changed since: a date, `last week`, or a commit"
        if offer := self.session.current.offer:
            title = f"Review what changed since {offer.since}, or another date or a commit"
        typed = await self.dialogs.prompt(title)
        if since := offer.since if offer and typed == "" else typed:
            await self.carry_out(partial(look_back, self.session.project, since))

    async def do_why(self) -> None:
        item, project = self.chosen_item(), self.session.project
        if item.group.is_change:
            await self.show_why(item.label or item.path, lambda: project.origins().of_changes(item))
        else:
            file = Path(str(project.to_json(item)["file"]))
            await self.show_why(item.path, lambda: project.origins().of_file(file).in_full())

    def _is_open(self, group: Group) -> bool:
        return not group.is_collapsed or group in self._expanded or bool(self.query)

    async def _fix_all(self, items: list[Item]) -> None:
        from notedesk.core.desk.project_findings import fixes_of

        if not (fixable := [item for item in items if item.facts.get("fixable")]):
            raise NotedeskError("None of these has a sure fix.", "Decide them one by one.")
        await self.carry_out(
            partial(fixes_of, self.session.project, fixable),
            confirm=True,
            show_effect=partial(self.settled, fixable),
        )

    async def _accept_all(self, changes: list[Item]) -> None:
        items = [item for item in changes if not item.is_flagged]
        if not items:
            raise NotedeskError(
                "The guard flags every change that is left.", "Decide them one by one."
            )
        files = [each for item in items for each in item.leaves]
        preview = await self.session.work(
            partial(_acceptance_preview, self.session.project, files, len(changes) - len(items))
        )
        number = count(len(files), "change")
        folded = sum(not self._is_open(item.group) for item in items)
        question = f"Accept {number}" + (
            f", with {count(folded, 'hidden work log')}" * bool(folded)
        )
        if await self.dialogs.confirm(f"{question}?", preview):
            plans = (self._choice(item, "apply").plan(self.answer(item)) for item in items)
            await self.carry_out(
                lambda: combine(f"Accepted {number}", plans),
                show_effect=partial(self.settled, items),
            )


def _is_fixable(row: ListRow | None) -> bool:
    if row and isinstance(row.value, Item):
        return bool(row.value.facts.get("fixable"))
    return bool(row and row.key == Group.TIDINESS.name)


def _acceptance_preview(project: ProjectSnapshot, items: list[Item], flagged: int) -> list[Block]:
    blocks: list[Block] = [paragraph("No note changes. These are marked as reviewed:")]
    if (own := project.clean_up.of(items)).forgotten:
        blocks.insert(0, paragraph(f"Accepting them {own.loss}: {own.tally}.", "caution"))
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
