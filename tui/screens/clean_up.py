"""A clean-up, opened on what no file says any more."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rich.cells import set_cell_size

from notedesk.core.base.errors import NotedeskError, StaleError
from notedesk.core.base.strings import count, listing, one_line
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.notes.targets import stem
from notedesk.core.review.cleanup.clean_up import CleanUp, rewrite_of
from notedesk.core.review.cleanup.comparison import Destiny, Traced, once_each
from notedesk.core.review.cleanup.putting_back import accepted_with
from notedesk.core.review.cleanup.spots import spot_for
from notedesk.core.store.items import Answer, Excerpt, Group, Item
from notedesk.core.store.plan import Plan
from notedesk.core.text.merge.words import word_diff
from notedesk.tui.actions import Footer, Scope
from notedesk.tui.blocks import BLANK, Block, Line, Span, paragraph
from notedesk.tui.diffs import difference_blocks
from notedesk.tui.evidence import excerpt_blocks, plan_blocks
from notedesk.tui.external import copy
from notedesk.tui.names import shortened
from notedesk.tui.screens.deciding import RowsScreen
from notedesk.tui.session import Session
from notedesk.tui.widgets.row_list import Ends, ListRow, heading
from notedesk.tui.workers import Latest

_SECTIONS = {
    Destiny.GONE: "Gone",
    Destiny.CHANGED: "Changed in meaning",
    Destiny.OUT_OF_REACH: "Now only where the agent will not find it",
    Destiny.NEW: "New, and from nowhere",
    Destiny.REWORDED: "Reworded",
}
_NAME = 22  # columns for a file's name


class _Passage(NamedTuple):
    traced: Traced
    spans: list[Span]
    files: int


class _Dropped(NamedTuple):
    path: str
    passages: int


class _Remark(NamedTuple):
    path: str
    text: str


class _Flow(NamedTuple):
    path: str
    sources: list[str]


def contents_of(project: ProjectSnapshot, item: Item) -> tuple[CleanUp, list[ListRow]]:
    """It masks secrets, so it is no work for the UI thread."""
    whole = project.draft if item.group is Group.PROPOSED else project.clean_up
    clean_up = whole.of(map(whole.by_path.__getitem__, item.compared))
    remarks = ((each.path, each.revision.remarks) for each in clean_up.items if each.revision)
    sections: dict[str, list[object]] = {
        "Before you decide": [_Remark(path, text) for path, own in remarks for text in own],
        "Whole notes dropped": [_Dropped(*each) for each in clean_up.dropped.items()],
    }
    for destiny, title in _SECTIONS.items():
        sections[title] = [
            _Passage(row[0], _spans(clean_up, row[0]), len({each.path for each in row}))
            for row in once_each(clean_up.traced, [destiny])
            if not (destiny is Destiny.GONE and row[0].path in clean_up.dropped and not row[1:])
        ]
    sections["Where the rest went"] = [_Flow(to, list(own)) for to, own in clean_up.flows.items()]
    sections["Files"] = list(clean_up.items)
    short = _short_names({each.path for each in clean_up.traced})
    rows = []
    for title, values in sections.items():
        rows += [heading(f"{title} ({len(values):,})")] if values else []
        rows += [ListRow(f"{title}:{_key(v)}", v, name=_name(v, short)) for v in values]
    return clean_up, rows


def _short_names(paths: set[str]) -> dict[str, str]:
    """A file's folder is named only where another file has the same name."""
    stems = Counter(map(stem, paths))
    names = {p: stem(p) if stems[stem(p)] == 1 else p.removesuffix(".md") for p in paths}
    short = shortened(names.values(), _NAME - 1)
    return {path: short.get(name, name) for path, name in names.items()}


def _key(value: object) -> str:
    """A mark stays with its row when the files are read again."""
    if isinstance(value, _Passage):
        return value.traced.statement.key
    assert isinstance(value, _Dropped | _Flow | _Remark | Item)
    return f"{value.path} {value.text if isinstance(value, _Remark) else ''}"


def _name(value: object, short: dict[str, str]) -> str:
    if isinstance(value, _Passage):
        name = f"{value.files} files" if value.files > 1 else short[value.traced.path]
        return set_cell_size(name, _NAME)
    if isinstance(value, Item):
        return value.label or value.path
    assert isinstance(value, _Dropped | _Flow | _Remark)
    return value.path


def _spans(clean_up: CleanUp, traced: Traced) -> list[Span]:
    old, new = map(one_line, clean_up.then_and_now(traced))
    if not new:
        return [(old, "")]
    return [(text, "" if kind == "same" else kind) for kind, text in word_diff(old, new)]


class CleanUpScreen(RowsScreen):
    scope = Scope.CLEAN_UP

    def __init__(
        self, session: Session, item: Item, clean_up: CleanUp, rows: list[ListRow], answer: Answer
    ) -> None:
        super().__init__(session)
        self.wants_files = False  # to decide them one by one
        self._item, self._clean_up, self._rows, self._answer = item, clean_up, rows, answer
        self._project, self._tally = session.project, clean_up.tally
        self._detail_work = Latest(session.workers, session.complain)
        self._verdicts: dict[str, bool] = {}  # by row, whether it is to be put back
        self._earlier: list[tuple[str, dict[str, bool]]] = []

    def on_mount(self) -> None:
        self._list.show(self._rows, self._draw)
        title = [(" Inbox > ", "quiet"), (self._item.label, "strong")]
        self.top_bar.show(title, [(f"{self._tally} ", "")])
        self._describe()

    def do_put_back(self) -> None:
        value = self._list.current and self._list.current.value
        if not (isinstance(value, _Dropped) or self._is_lost(value)):
            raise NotedeskError("This row lost nothing that could be put back.", "")
        self._rule(is_wanted=True)

    def do_let_go(self) -> None:
        self._rule(is_wanted=False)

    def do_undo(self) -> None:
        if not self._earlier:
            raise NotedeskError("There is no choice to undo.", "Go back for what was written.")
        key, self._verdicts = self._earlier.pop()
        self._list.show(self._rows, self._draw, key)
        self._describe()

    async def do_apply(self) -> None:
        wanted = [row.value for row in self._rows if self._verdicts.get(row.key)]
        passages = {each.traced for each in wanted if isinstance(each, _Passage)}
        notes = {each.path for each in wanted if isinstance(each, _Dropped)}
        make = partial(accepted_with, self._clean_up, passages, notes, self._answer)
        await self._write(make, confirm=bool(wanted))

    async def do_dismiss(self) -> None:
        if choice := self._item.choice("dismiss"):
            await self._write(partial(choice.plan, self._answer), confirm=choice.confirm)

    async def do_open(self) -> None:
        if row := self._list.current:
            paths = self._paths_of(row.value)
            blocks = await self.session.work(partial(self._differences, paths))
            await self.session.dialogs.show(listing(paths, 2), blocks)

    async def do_one_by_one(self) -> None:
        self.wants_files = self.is_finished = await self.may_leave()

    async def do_copy(self) -> None:
        if (row := self._list.current) and isinstance(row.value, _Passage):
            await copy(
                self.session,
                self._clean_up.shown(row.value.traced.path, row.value.traced.statement.text),
            )
            self.session.say("Copied this passage.")

    async def may_leave(self) -> bool:
        wanted = sum(self._verdicts.values())
        return not wanted or await self.session.dialogs.confirm(
            f"Leave, and put none of those {wanted} back?",
            [paragraph(f"{self.keymap.key('apply')} writes them, as it accepts the rest.")],
        )

    async def _write(self, make: Callable[[], Plan], *, confirm: bool) -> None:
        try:
            plan = await self.session.work(lambda: self._project.completed(make()))
            if not confirm or await self.session.dialogs.confirm(
                f"Preview: {plan.title}", await self.session.work(partial(plan_blocks, plan))
            ):
                await self.finish_with(lambda: plan)
        except StaleError as error:
            await self._read_again()
            raise NotedeskError(
                error.message, "This is how it is now, with your marks kept."
            ) from error

    async def _read_again(self) -> None:
        await self.session.read_again()
        self._project, paths = self.session.project, set(self._item.compared)
        items = await self.session.work(lambda: self._project.items_by_cause)
        same = (i for i in items if i.group.is_change == self._item.group.is_change)
        if item := next((i for i in same if not paths.isdisjoint(i.compared)), None):
            self._item = item
            self._clean_up, self._rows = await self.session.work(
                partial(contents_of, self._project, item)
            )
            self._tally, keys = self._clean_up.tally, {row.key for row in self._rows}
            self._verdicts = {key: wanted for key, wanted in self._verdicts.items() if key in keys}
            self.on_mount()
        else:
            self.is_finished = True

    def _is_lost(self, value: object) -> bool:
        return isinstance(value, _Passage) and value.traced.destiny is not Destiny.NEW

    def _rule(self, *, is_wanted: bool) -> None:
        if row := self._list.current:
            self._earlier.append((row.key, self._verdicts))
            self._verdicts = self._verdicts | {row.key: is_wanted}
            self._list.move(1)

    def _paths_of(self, value: object) -> list[str]:
        if isinstance(value, _Passage):
            paths = [value.traced.path, value.traced.now.path if value.traced.now else ""]
        else:
            assert isinstance(value, _Dropped | _Flow | _Remark | Item)
            paths = [value.path, *(value.sources if isinstance(value, _Flow) else ())]
        return [path for path in dict.fromkeys(paths) if path in self._clean_up.by_path]

    def _differences(self, paths: list[str]) -> list[Block]:
        blocks: list[Block] = []
        for path, before, after in (rewrite_of(self._clean_up.by_path[path]) for path in paths[:5]):
            blocks += [paragraph(path, "strong"), *difference_blocks(before, after, path), BLANK]
        return blocks

    def _draw(self, row: ListRow) -> Ends:
        value, verdict = row.value, self._verdicts.get(row.key)
        mark: Span = ("+", "good") if verdict else (" " if verdict is None else "·", "quiet")
        if isinstance(value, _Passage):
            return [mark, (row.name, "quiet"), *_from_the_change(value.spans)], []
        if isinstance(value, _Dropped):
            return [mark, (value.path, "bad")], [(count(value.passages, "passage"), "quiet")]
        if isinstance(value, _Remark):
            return [mark, (value.text, "caution")], []
        if isinstance(value, _Flow):
            return [mark, (value.path, "")], [(f"from {listing(value.sources, 1)}", "quiet")]
        assert isinstance(value, Item)
        return [mark, (f"{value.kind:8}", "quiet"), (value.label or value.path, "")], []

    def _describe(self) -> None:
        row, wanted = self._list.current, sum(self._verdicts.values())
        is_lost = row and (isinstance(row.value, _Dropped) or self._is_lost(row.value))
        own: Footer = ["put_back", "let_go"] if is_lost else []
        yes, no = ("apply", "drop") if self._clean_up.is_a_draft else ("accept", "revert")
        accept = "apply", f"{yes}, with {wanted} back" if wanted else f"{yes} all"
        self.offer(
            [*own, accept, ("dismiss", f"{no} all"), ("open", "diffs"), "one_by_one"], "back"
        )
        if row:
            self._detail_work.request(partial(self._about, row.value), self._show_detail)

    def _show_detail(self, detail: tuple[str, list[Block]]) -> None:
        self._detail.head([(detail[0], "strong")], active=not self._list.active)
        self._detail.show(detail[1])

    def _about(self, value: object) -> tuple[str, list[Block]]:
        paths = self._paths_of(value)
        if not isinstance(value, _Passage):
            return listing(paths[:1]), self._differences(paths[:1])[1:]
        traced, blocks = value.traced, list[Block]([Line(value.spans)])
        if traced.destiny is not Destiny.GONE and (traced.now or traced.elsewhere):
            home = traced.now.path if traced.now else traced.elsewhere
            blocks.append(paragraph(f"Now in {home}.", "quiet"))
        elif traced.destiny is Destiny.GONE:
            home = spot_for(self._clean_up, traced).path
            blocks.append(paragraph(f"{self.keymap.key('put_back')} puts it in {home}.", "quiet"))
        rewrite = rewrite_of(self._clean_up.by_path[traced.path])
        is_new = traced.destiny is Destiny.NEW
        title, text = ("Where it is", rewrite.after) if is_new else ("Where it was", rewrite.before)
        return traced.path, [
            *blocks,
            *excerpt_blocks(Excerpt(title, text, self._clean_up.line_of(traced))),
        ]


def _from_the_change(spans: list[Span]) -> list[Span]:
    """A row opens near the first changed word."""
    (first, style), *rest = spans or [("", "")]
    return [(f"…{first[-20:]}", style), *rest] if rest and not style and len(first) > 24 else spans
