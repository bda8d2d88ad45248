"""The panes of a merge: stacked when narrow, in three columns when wide."""

from collections.abc import Callable
from functools import partial

from textual.containers import Container

from notedesk.core.merge.model import Grade
from notedesk.core.reconcile.draft import Draft, Spot
from notedesk.core.reconcile.inbox import base_caption, shared_caption
from notedesk.core.text import one_line
from notedesk.tui.actions import Keymap
from notedesk.tui.blocks import Block, Columns, Divider, Lazy, Span
from notedesk.tui.diffs import Side, side_lines, text_lines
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

    def show(self, draft: Draft, spot: Spot | None, keep_place: bool) -> None:
        wide = self.app.size.width >= _THREE_COLUMNS_FROM
        self.screen.set_class(wide, "-wide")
        self._columns.display = wide and not self.zoomed
        self._list.display = wide and spot is not None
        for pane in (*self._sides.values(), self._base):
            pane.display = not wide and not self.zoomed
        if not self.active_pane.display:
            self.active_pane = self._result
        local = [("LOCAL", "local")]
        base = [("LAST REVIEWED", "strong"), (f"  {base_caption(draft.divergence)}", "")]
        shared = [("SHARED", "shared"), (f"  {shared_caption(draft.divergence)}", "")]
        if wide:
            heavy = self.active_pane is self._columns
            self._columns.head(
                Columns([[Divider(title, heavy=heavy)] for title in (local, base, shared)])
            )
            blocks, at = column_blocks(draft, spot)
            self._columns.show(blocks, keep_place, at)
            rows = [ListRow(change.key, change) for change in draft.changes]
            self._list.show(rows, partial(self._draw_change, draft), spot.key if spot else "")
        else:
            self._show_side(Side.LOCAL, local, spot, keep_place)
            self._show_side(Side.SHARED, shared, spot, keep_place)
            self._show_base(base, spot, keep_place)
        undecided = len(draft.undecided)
        state = (
            f"{undecided} undecided" if undecided else f"ready: {self._keymap.key('write')} writes"
        )
        self._result.head([("RESULT", "strong")], state, self.active_pane is self._result)
        blocks, at = result_blocks(draft, spot)
        self._result.show(blocks, keep_place, at)

    def breadcrumb(self, draft: Draft, spot: Spot | None) -> Ends:
        steps = ["Inbox", draft.divergence.label]
        if spot is None:
            return [(" " + " > ".join(steps), "strong")], []
        steps += [spot.file.name, self._trail(draft, spot)]
        peers = [
            s.key for s in draft.changes if s.hunk.grade is spot.hunk.grade or not spot.hunk.is_open
        ]
        noun = {Grade.CONFLICT: "conflict", Grade.SUGGESTED: "suggestion"}.get(
            spot.hunk.grade, "change"
        )
        place = f"{noun} {peers.index(spot.key) + 1} of {len(peers)} "
        return [(" " + " > ".join(filter(None, steps)), "strong")], [(place, "")]

    def _trail(self, draft: Draft, spot: Spot) -> str:
        if self._trails[0] is not draft:
            self._trails = draft, trails(draft)
        return self._trails[1][spot.key].rpartition(" > ")[2]

    def _draw_change(self, draft: Draft, row: ListRow) -> Ends:
        spot = row.value
        assert isinstance(spot, Spot)
        source = draft.source(spot)
        name = (
            self._trail(draft, spot)
            or spot.file.name
            or one_line((spot.shown.local or spot.shown.shared)[:60])
        )
        return [MARGINS[source], (f" {name}", "")], [(source, "quiet")]

    def _show_side(
        self, side: Side, title: list[Span], spot: Spot | None, keep_place: bool
    ) -> None:
        pane = self._sides[side]
        pane.head(title, self._keymap.key(f"use_{side}"), pane is self.active_pane)
        blocks: list[Block] = []
        if spot:
            blocks = [Lazy(partial(side_lines, spot.shown, side, spot.file.merge.has_base))]
        self._fill(pane, blocks, keep_place)

    def _show_base(self, title: list[Span], spot: Spot | None, keep_place: bool) -> None:
        hint = f"{self._keymap.key('show_base')} {'folds' if self.base_expanded else 'opens'}"
        self._base.head(title, hint, self._base is self.active_pane)
        blocks = text_lines(spot.shown.base or "(nothing)") if spot and self.base_expanded else []
        self._fill(self._base, blocks, keep_place)

    def _fill(self, pane: Pane, blocks: list[Block], keep_place: bool) -> None:
        pane.show(blocks, keep_place, reveal=0)
        width, height = self.app.size
        shares = 5 if self.base_expanded else 4  # Result has two
        pane.styles.height = 1 + pane.height_of_all(width, (height - 6) // shares)
