"""The panes of a merge: stacked when narrow, in three columns when wide."""

from collections.abc import Callable, Mapping
from functools import partial

from textual.containers import Container

from notedesk.core.items import MergeSource, SideName
from notedesk.core.merge.draft import Draft, DraftHunk, Origin
from notedesk.core.merge.model import Grade, Side
from notedesk.core.text import one_line
from notedesk.tui.actions import Keymap
from notedesk.tui.blocks import Block, Columns, Divider, Lazy, Span
from notedesk.tui.diffs import side_lines, text_lines
from notedesk.tui.key_queue import Step
from notedesk.tui.merge_layout import MARGINS, column_blocks, result_blocks, trails
from notedesk.tui.theme import Theme
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import Ends, ListRow, RowList

_THREE_COLUMNS_FROM = 150


class MergeView(Container):
    def __init__(
        self,
        theme: Theme,
        keymap: Keymap,
        chosen: Callable[[str], None],
        in_turn: Callable[[Step], None],
    ) -> None:
        self._sides = {side: Pane(theme) for side in Side}
        self._base = Pane(theme)
        self._columns, self._result = Pane(theme, "columns"), Pane(theme, "result")
        self._list = RowList(
            theme,
            moved=lambda: chosen(self._list.rows[self._list.cursor].key),
            in_turn=in_turn,
            id="changes",
        )
        self._list.active = False
        lower = Container(self._result, self._list, id="lower")
        super().__init__(*self._sides.values(), self._base, self._columns, lower)
        self._keymap = keymap
        self._trails: tuple[Draft | None, dict[str, str]] = None, {}
        self.active_pane = self._result
        self.base_expanded = False
        self.zoomed = False

    def activate_next(self) -> None:
        panes = [self._result, self._columns, *self._sides.values()]
        if self.base_expanded:
            panes.append(self._base)
        visible = [pane for pane in panes if pane.display]
        position = visible.index(self.active_pane) if self.active_pane in visible else -1
        self.active_pane = visible[(position + 1) % len(visible)]

    def show(
        self,
        source: MergeSource,
        draft: Draft,
        hunk: DraftHunk | None,
        keep_place: bool,
        reasons: Mapping[tuple[str, Side], str] | None = None,
        find: str = "",
    ) -> None:
        """`reasons` says why a side made a change, by the hunk's key. `find` is marked."""
        wide = self.app.size.width >= _THREE_COLUMNS_FROM
        self.screen.set_class(wide, "-wide")
        self._columns.display = wide and not self.zoomed
        self._list.display = wide and hunk is not None
        for pane in (*self._sides.values(), self._base):
            pane.display = not wide and not self.zoomed
        if not self.active_pane.display:
            self.active_pane = self._result
        names = source.names
        local = _title(names.local, "local")
        base = _title(names.base, "strong")
        shared = _title(names.shared, "shared")
        if wide:
            heavy = self.active_pane is self._columns
            self._columns.head(
                Columns([[Divider(title, heavy=heavy)] for title in (local, base, shared)])
            )
            blocks, at = column_blocks(draft, hunk)
            self._columns.show(blocks, keep_place, at)
            rows = [ListRow(change.key, change) for change in draft.changes]
            self._list.show(
                rows, partial(self._draw_change, source, draft), hunk.key if hunk else ""
            )
        else:
            self._show_side(Side.LOCAL, local, hunk, keep_place)
            self._show_side(Side.SHARED, shared, hunk, keep_place)
            self._show_base(base, hunk, keep_place)
        undecided = len(draft.undecided)
        state = (
            f"{undecided} undecided" if undecided else f"ready: {self._keymap.key('write')} writes"
        )
        self._result.head([("RESULT", "strong")], state, self.active_pane is self._result)
        blocks, at = result_blocks(draft, hunk)
        self._result.show(blocks, keep_place, at)

    def breadcrumb(self, steps: list[str], draft: Draft, hunk: DraftHunk | None) -> Ends:
        if hunk is None:
            return [(" " + " > ".join(steps), "strong")], []
        steps = [*steps, hunk.file.name, self._trail(draft, hunk)]
        peers = [
            h.key for h in draft.changes if h.raw.grade is hunk.raw.grade or not hunk.raw.is_open
        ]
        noun = {Grade.CONFLICT: "conflict", Grade.SUGGESTED: "suggestion"}.get(
            hunk.raw.grade, "change"
        )
        place = f"{noun} {peers.index(hunk.key) + 1} of {len(peers)} "
        return [(" " + " > ".join(filter(None, steps)), "strong")], [(place, "")]

    def _trail(self, draft: Draft, hunk: DraftHunk) -> str:
        if self._trails[0] is not draft:
            self._trails = draft, trails(draft)
        return self._trails[1][hunk.key].rpartition(" > ")[2]

    def _draw_change(self, source: MergeSource, draft: Draft, row: ListRow) -> Ends:
        hunk = row.value
        assert isinstance(hunk, DraftHunk)
        origin, names = draft.origin(hunk), source.names
        sides = {Origin.LOCAL: names.local.title, Origin.SHARED: names.shared.title}
        name = (
            self._trail(draft, hunk)
            or hunk.file.name
            or one_line((hunk.shown.local or hunk.shown.shared)[:60])
        )
        return [MARGINS[origin], (f" {name}", "")], [(sides.get(origin, origin).lower(), "quiet")]

    def _show_side(
        self, side: Side, title: list[Span], hunk: DraftHunk | None, keep_place: bool
    ) -> None:
        pane = self._sides[side]
        pane.head(title, self._keymap.key(f"use_{side}"), pane is self.active_pane)
        blocks: list[Block] = []
        if hunk:
            blocks = [Lazy(partial(side_lines, hunk.shown, side, hunk.file.merge.has_base))]
        self._fill(pane, blocks, keep_place)

    def _show_base(self, title: list[Span], hunk: DraftHunk | None, keep_place: bool) -> None:
        hint = f"{self._keymap.key('show_base')} {'folds' if self.base_expanded else 'opens'}"
        self._base.head(title, hint, self._base is self.active_pane)
        blocks = text_lines(hunk.shown.base or "(nothing)") if hunk and self.base_expanded else []
        self._fill(self._base, blocks, keep_place)

    def _fill(self, pane: Pane, blocks: list[Block], keep_place: bool) -> None:
        pane.show(blocks, keep_place, reveal=0)
        width, height = self.app.size
        shares = 5 if self.base_expanded else 4  # Result has two
        pane.styles.height = 1 + pane.height_of_all(width, (height - 6) // shares)


def _title(name: SideName, style: str) -> list[Span]:
    title = (name.title if name.is_literal else name.title.upper(), style)
    return [title, (f"  {name.caption}", "")] if name.caption else [title]
