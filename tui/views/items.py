"""A list of items with their evidence. The items bring their choices; this only offers them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from notedesk.core.base.errors import NotedeskError, StaleError
from notedesk.core.base.strings import count
from notedesk.core.desk.jointly import jointly
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.review.reconcile.record import split_recheck
from notedesk.core.store.items import Answer, Choice, Excerpt, Item
from notedesk.core.store.plan import Plan
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import Block, Line, Span, paragraph
from notedesk.tui.evidence import evidence_blocks, excerpt_blocks
from notedesk.tui.key_queue import Step
from notedesk.tui.session import Session
from notedesk.tui.views.base import Detail, ListAndDetail, View
from notedesk.tui.widgets.row_list import ListRow

_SHORT_KINDS = {
    "mirror-deletions": "mirror",
    "mirror-secret": "mirror",
}
DECISIONS = (
    "keep_local",
    "take_shared",
    "apply",
    "defer",
    "dismiss",
    "set_status",
    "fold",
    "repoint",
    "unlink",
    "send_issue",
    "send_branch",
)


def word_for(item: Item) -> str:
    return item.word or _SHORT_KINDS.get(item.kind, item.kind)


def numbered(rows: list[ListRow]) -> list[ListRow]:
    ids = [row.key for row in rows if isinstance(row.value, Item)]
    positions = {key: f"{number} of {len(ids)}" for number, key in enumerate(ids, 1)}
    return [row._replace(position=positions.get(row.key, "")) for row in rows]


def _replanned(
    snapshot: ProjectSnapshot,
    choice: Choice,
    answer: Answer,
    *,
    known: dict[Path, bytes | None],
    refusal: StaleError,
) -> Plan:
    """It may replace only bytes that the person was shown, or wrote."""
    plan = snapshot.completed(choice.plan(answer))
    if any(change.before != known.get(change.file) for change in plan.changes):
        raise refusal
    return plan


class ItemsView(View):
    def __init__(self, session: Session, screen: ListAndDetail) -> None:
        super().__init__(session, screen)
        self._answers: dict[str, Answer] = {}
        self._split: set[str] = set()  # the ids of items that are listed as their members
        self._settled: list[str] = []  # ids, oldest first

    def items(self) -> list[Item]:
        """Less those decided since the reading: in a large tree the next one takes a moment."""
        reading = self.session.reading
        if reading is None:
            return []
        return [item for item in self._opened(reading.inbox) if item.id not in reading.decided]

    def _opened(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if item.id in self._split:
                yield from (replace(each, group=item.group) for each in self._opened(item.members))
            else:
                yield item

    def shown(self) -> list[Item]:
        return [
            i
            for i in self.items()
            if self.matches(i.kind, word_for(i), i.path, i.label, i.brief, i.keywords)
        ]

    async def take_all(self) -> list[Item]:
        """The marked items, or else all that pass the filter."""
        marked = set(self.marked)
        await self.catch_up()
        return [item for item in self.shown() if item.id in marked or not marked]

    def chosen_item(self) -> Item:
        row = self.screen.chosen_row()
        if row is None or not isinstance(row.value, Item):
            raise NotedeskError("No item is under the cursor.", "Move to one first.")
        return row.value

    def answer(self, item: Item) -> Answer:
        return self._answers.get(item.id, Answer())

    def item_detail(self, item: Item, position: str) -> Detail:
        offers: list[Span] = []
        if item.can_be_fitted:
            offers += [(self.session.keymap.key("open"), "key"), (" makes it fit; ", "")]
        for choice in item.choices:
            offers += [(self.session.keymap.key(choice.action), "key"), (f" {choice.does}; ", "")]
        blocks: list[Block] = [paragraph(item.why)]
        if offers:
            blocks.append(Line([*offers[:-1], (offers[-1][0].removesuffix("; ") + ".", "")]))
        if (answer := self.answer(item)) != Answer():
            blocks.append(paragraph(f"Your reason: {answer.why} {answer.recheck}", "good"))
        try:
            blocks += evidence_blocks(item.evidence())
        except NotedeskError as error:
            blocks.append(paragraph(str(error), "bad"))
        return Detail(item.label or item.path, blocks, position)

    def footer(self, row: ListRow | None) -> Footer:
        if row is None or not isinstance(row.value, Item):
            return ["undo", "refresh", "filter"] if row is None else [("open", "show or hide")]
        editable: Footer = ["edit"] if row.value.is_note or row.value.file else []
        return [
            *((c.action, c.label) if c.label else c.action for c in row.value.choices),
            *([("open", "one by one")] if row.value.members else []),
            *editable,
            "undo",
            "filter",
            "mark",
        ]

    def copied(self, row: ListRow) -> str:
        return row.value.path if isinstance(row.value, Item) else ""

    def rows_about(self, paths: Collection[str]) -> list[str]:
        recency = {id_: position for position, id_ in enumerate(self._settled)}
        ids = [item.id for item in self.items() if item.path in paths]
        return sorted(ids, key=lambda id_: -recency.get(id_, -1))

    def clear(self) -> None:
        super().clear()
        self._split.clear()

    def handler(self, action: str) -> Step | None:
        return partial(self.decide, action) if action in DECISIONS else super().handler(action)

    async def do_open(self) -> None:
        row = self.screen.chosen_row()
        if row and isinstance(item := row.value, Item) and item.members:
            self._split.add(item.id)
            await self.screen.list_rows(item.members[0].id)
        else:
            await super().do_open()

    async def do_edit(self) -> None:
        item = self.chosen_item()
        await self.edit_file(item.path, item.file, item.line)

    async def do_propose(self) -> None:
        await self.propose(self.chosen_item().path)

    def do_mark(self) -> None:
        self.marked ^= {self.chosen_item().id}
        self.screen.move_down()

    async def do_comment(self) -> None:
        item = self.chosen_item()
        title = "Reason for the decision; add a rule such as ttl:P30D to be asked again"
        earlier = f"{self.answer(item).why} {self.answer(item).recheck}".strip()
        if (text := await self.dialogs.prompt(title, earlier)) is not None:
            why, recheck = split_recheck(text)
            self._answers[item.id] = Answer(why=why, recheck=recheck)
            self.screen.show_detail()

    async def decide(self, action: str) -> None:
        if self.marked:
            if not (marked := await self.take_all()):
                raise NotedeskError("What was marked is no longer listed.", "Nothing was changed.")
            await self.decide_many(marked, action)
            return
        item = self.chosen_item()
        choice, answer = self._choice(item, action), self.answer(item)
        if choice.sends:
            await self._send(item, choice, choice.sends)
            return
        if choice.question:
            if (text := await self.dialogs.prompt(*choice.question)) is None:
                return
            answer = replace(answer, text=text)
        await self._decide_one(item, choice, answer)

    async def decide_many(self, items: list[Item], action: str) -> None:
        """One plan, so one confirmation and one undo."""
        able = [item for item in items if item.choice(action)] or items
        labels = {self._choice(item, action).label for item in able}
        label = (len(labels) == 1 and min(labels)) or self.session.keymap.actions[action].label
        answered = [(item, self.answer(item)) for item in items]
        snapshot = self.session.project

        plan, decided = await self.session.work(partial(jointly, answered, action, label))
        await self.carry_out(
            partial(snapshot.completed, plan, was_shown=False),
            confirm=True,
            question=f"{label.capitalize()}: {count(len(decided), 'item')}?",
            show_effect=partial(self.settled, decided),
        )

    async def catch_up(self) -> None:
        """Wait for a reading that has all of our own writes."""
        if self.session.written_since_reading:
            await self.session.read_again()

    async def settled(self, items: list[Item]) -> None:
        """Take decided items off the list now, ahead of the next reading."""
        ids = {item.id for item in items}
        if self.session.reading:
            self.session.reading.decided.update(ids)
        self.marked -= ids
        self._settled += reversed([item.id for item in items])
        self._answers = {key: answer for key, answer in self._answers.items() if key not in ids}
        await self.screen.list_rows()

    async def _decide_one(self, item: Item, choice: Choice, answer: Answer) -> None:
        """Two quick decisions may share a file, such as the index. The second is then planned again."""
        shown: dict[Path, bytes | None] = {}

        def as_shown(snapshot: ProjectSnapshot) -> Plan:
            plan = snapshot.completed(choice.plan(answer))
            shown.update({change.file: change.before for change in plan.changes})
            return plan

        carry_out = partial(
            self.carry_out,
            confirm=choice.confirm,
            show_effect=None if choice.stays else partial(self.settled, [item]),
        )
        try:
            await carry_out(partial(as_shown, self.session.project))
        except StaleError as error:
            own = dict(self.session.written_since_reading)
            if not own:
                raise
            await self.catch_up()
            renewed = next((i.choice(choice.action) for i in self.items() if i.id == item.id), None)
            if renewed is None:
                raise
            await carry_out(
                partial(
                    _replanned,
                    self.session.project,
                    renewed,
                    answer,
                    known=shown | own,
                    refusal=error,
                )
            )

    async def _send(self, item: Item, choice: Choice, text: Excerpt) -> None:
        title = f"Send exactly this text? It {choice.does}."
        blocks = [paragraph(item.why, "caution"), *excerpt_blocks(text)]
        if await self.dialogs.confirm(title, blocks, irreversible=True):
            self.session.send(partial(choice.plan, self.answer(item)))

    def _choice(self, item: Item, action: str) -> Choice:
        if choice := item.choice(action):
            return choice
        keymap = self.session.keymap
        keys = ", ".join(keymap.key(choice.action) for choice in item.choices)
        refusal = item.refusal if action in ("apply", "keep_local", "take_shared") else ""
        label = keymap.actions[action].label
        raise NotedeskError(
            refusal or f'"{label}" does not apply to {item.label or item.path}.',
            f"Keys here: {keys}.",
        )
