"""A list of items with their evidence. The items bring their choices; this only offers them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.errors import NotedeskError
from notedesk.core.items import Answer, Choice, Excerpt, Item
from notedesk.core.reconcile.record import split_recheck
from notedesk.core.store.plan import Plan, combine
from notedesk.core.text import count
from notedesk.tui.blocks import Block, Line, Span, say
from notedesk.tui.evidence import evidence_blocks, excerpt_blocks
from notedesk.tui.views.base import Detail, Footer, View
from notedesk.tui.widgets.row_list import ListRow

if TYPE_CHECKING:
    from notedesk.tui.screens.main import MainScreen

SHORT_KINDS = {
    "values-change": "values",
    "one-way-supersession": "link",
    "supersession-mismatch": "mismatch",
    "supersession-cycle": "cycle",
    "contradiction": "differs",
    "promotable": "promote",
    "stale-status": "stale",
    "stale-state": "stale",
    "ledger-damage": "ledger",
}
DECISIONS = (
    "keep_local",
    "take_shared",
    "apply",
    "defer",
    "dismiss",
    "set_status",
    "fold",
    "send_issue",
    "send_branch",
)


class ItemsView(View):
    def __init__(self, screen: "MainScreen") -> None:
        super().__init__(screen)
        self.marked: set[str] = set()
        self.positions: dict[str, str] = {}
        self._answers: dict[str, Answer] = {}
        self._decided: tuple[Snapshot | None, set[str]] = None, set()

    def all_items(self) -> list[Item]:
        raise NotImplementedError

    def items(self) -> list[Item]:
        """Less those decided since the snapshot: in a large tree the next one takes a moment."""
        decided = self._decided[1] if self._decided[0] is self.snapshot else set()
        return [item for item in self.all_items() if item.id not in decided]

    def shown(self) -> list[Item]:
        return [
            i
            for i in self.items()
            if self.matches(i.kind, SHORT_KINDS.get(i.kind, ""), i.path, i.label, i.brief)
        ]

    @property
    def current(self) -> Item:
        row = self.screen.list.current
        if row is None or not isinstance(row.value, Item):
            raise NotedeskError("No item is under the cursor.", "Move to one first.")
        return row.value

    def answer(self, item: Item) -> Answer:
        return self._answers.get(item.id, Answer())

    def item_detail(self, item: Item) -> Detail:
        offers: list[Span] = []
        for choice in item.choices:
            offers += [(self.session.keymap.key(choice.action), "key"), (f" {choice.does}; ", "")]
        blocks: list[Block] = [say(item.why)]
        if offers:
            blocks.append(Line([*offers[:-1], (offers[-1][0].removesuffix("; ") + ".", "")]))
        if (answer := self.answer(item)) != Answer():
            blocks.append(say(f"Your reason: {answer.why} {answer.recheck}", "good"))
        try:
            blocks += evidence_blocks(item.evidence())
        except NotedeskError as error:
            blocks.append(say(str(error), "bad"))
        return Detail(item.label or item.path, blocks, self.position())

    def position(self) -> str:
        return self.positions.get(self.current.id, "")

    def number(self, rows: list[ListRow]) -> list[ListRow]:
        ids = [row.key for row in rows if isinstance(row.value, Item)]
        self.positions = {key: f"{n} of {len(ids)}" for n, key in enumerate(ids, 1)}
        return rows

    def footer(self, row: ListRow | None) -> Footer:
        if row is None or not isinstance(row.value, Item):
            return ["undo", "refresh", "filter"] if row is None else [("open", "fold or unfold")]
        editable: Footer = ["edit"] if "line" in row.value.facts or row.value.file else []
        return [
            *(choice.action for choice in row.value.choices),
            *editable,
            "undo",
            "filter",
            "mark",
        ]

    def copied(self, row: ListRow) -> str:
        return row.value.path if isinstance(row.value, Item) else ""

    def clear(self) -> None:
        super().clear()
        self.marked.clear()

    def handler(self, action: str) -> Callable[[], None] | None:
        return partial(self.decide, action) if action in DECISIONS else super().handler(action)

    def do_edit(self) -> None:
        self.edit_file(self.current.path, self.current.file)

    def do_mark(self) -> None:
        self.marked ^= {self.current.id}
        self.screen.list.move(1)

    def do_comment(self) -> None:
        item = self.current

        def answered(text: str) -> None:
            why, recheck = split_recheck(text)
            self._answers[item.id] = Answer(why=why, recheck=recheck)
            self.screen.show_detail()

        title = "Reason for the decision; add a rule such as ttl:P30D to be asked again"
        self.ask(title, answered, f"{self.answer(item).why} {self.answer(item).recheck}".strip())

    def decide(self, action: str) -> None:
        if marked := [item for item in self.items() if item.id in self.marked]:
            self.decide_many(marked, action)
            return
        item = self.current
        choice = self._choice(item, action)

        def go(text: str) -> None:
            plan = self.snapshot.completed(choice.plan(replace(self.answer(item), text=text)))
            self.carry_out(
                plan, choice.confirm, partial(self.settled, [] if choice.stays else [item])
            )

        if choice.sends:
            self._confirm_sending(item, choice, choice.sends)
        elif choice.question:
            self.ask(choice.question.prompt, go, choice.question.draft)
        else:
            go("")

    def decide_many(self, items: list[Item], action: str) -> None:
        """One plan, so one confirmation and one undo."""
        choices = [self._choice(item, action) for item in items]
        if any(choice.question or choice.sends for choice in choices):
            raise NotedeskError("That asks a question about each item.", "Decide them one by one.")
        plans = [
            choice.plan(self.answer(item)) for item, choice in zip(items, choices, strict=True)
        ]
        label = self.session.keymap.actions[action].label
        plan: Plan = combine(f"Decided {count(len(items), 'item')}: {label}", plans)
        self.carry_out(
            self.snapshot.completed(plan), confirm=True, applied=partial(self.settled, items)
        )

    def settled(self, items: list[Item]) -> None:
        ids = {item.id for item in items}
        earlier = self._decided[1] if self._decided[0] is self.snapshot else set()
        self._decided = self.snapshot, earlier | ids
        self.marked -= ids
        self._answers = {key: answer for key, answer in self._answers.items() if key not in ids}
        self.screen.redraw()

    def _confirm_sending(self, item: Item, choice: Choice, text: Excerpt) -> None:
        from notedesk.tui.screens.dialogs import Reader

        title = f"Send exactly this text? It {choice.does}."
        blocks = [say(item.why, "caution"), *excerpt_blocks(text)]
        sent = partial(
            self.session.commit_slowly, partial(choice.plan, self.answer(item)), "sending"
        )
        self.session.open(Reader(self.session, title, blocks, sent, final=True))

    def do_propose(self) -> None:
        self.propose(self.current.path)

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
