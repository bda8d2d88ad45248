"""The panes of a merge: stacked when narrow, in three columns when wide."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby
from typing import NamedTuple

from textual.containers import Container

from notedesk.core.base.strings import one_line
from notedesk.core.store.items import MergeSource, SideName
from notedesk.core.text.merge.draft import Draft, DraftHunk, HunkOrigin
from notedesk.core.text.merge.model import Grade, Side
from notedesk.tui.actions import Keymap
from notedesk.tui.blocks import Block, Caption, Columns, Divider, Lazy, Span
from notedesk.tui.key_queue import Step
from notedesk.tui.merge_layout import MARGINS, Found, MergeLayout
from notedesk.tui.theme import Theme
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import Ends, ListRow, RowList
from notedesk.tui.widgets.row_list import heading as heading_row

_THREE_COLUMNS_FROM = 150
_TWO_ROW_CAPTIONS_FROM = 32


class _Heading(NamedTuple):
    name: SideName
    style: str
    reason: str  # for the current change; it takes the place of the name's caption
    deed: str  # and so does this

    @property
    def title(self) -> list[Span]:
        name = self.name
        title = (name.title if name.is_literal else name.title.upper(), self.style)
        caption = self.deed or ("" if self.reason else name.caption)
        return [title, (f"  {caption}", "")] if caption else [title]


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
        self._laid_out: MergeLayout | None = None
        self.active_pane = self._result
        self.base_expanded = False
        self.zoomed = False

    @property
    def is_wide(self) -> bool:
        return self.app.size.width >= _THREE_COLUMNS_FROM

    def activate_next(self) -> None:
        panes = [self._result, self._columns, *self._sides.values()]
        if self.base_expanded:
            panes.append(self._base)
        visible = [pane for pane in panes if pane.display]
        position = visible.index(self.active_pane) if self.active_pane in visible else -1
        self.active_pane = visible[(position + 1) % len(visible)]

    def layout_of(self, source: MergeSource, draft: Draft) -> MergeLayout:
        if self._laid_out is None or self._laid_out.draft is not draft:
            self._laid_out = MergeLayout(source, draft)
        return self._laid_out

    def show(
        self,
        source: MergeSource,
        draft: Draft,
        hunk: DraftHunk | None,
        keep_place: bool,
        reasons: Mapping[tuple[str, Side], str] | None = None,
        found: Found | None = None,
    ) -> None:
        """`reasons` says why a side made a change, by the hunk's key. `found` is brought into view."""
        layout, key = self.layout_of(source, draft), hunk.key if hunk else ""
        wide = self.is_wide
        self._columns.display = wide and not self.zoomed
        self._list.display = wide and hunk is not None
        for pane in self._sides.values():
            pane.display = not wide and not self.zoomed
        self._base.display = not wide and not self.zoomed and layout.has_base
        if not self.active_pane.display:
            self.active_pane = self._result
        why = {side.value: (reasons or {}).get((key, side), "") for side in Side}
        deeds = {side.value: layout.deed(hunk, side) for side in Side} if hunk else {}
        headings = {
            version: _Heading(
                name,
                version if version in why else "strong",
                why.get(version, ""),
                deeds.get(version, ""),
            )
            for version, name in source.names._asdict().items()
            if version in why or layout.has_base
        }
        at, find = (found.block, found.text) if found else (layout.block_of(key), "")
        if wide:
            self._head_columns(list(headings.values()))
            self._columns.show(layout.columns(hunk, found), keep_place, at)
            self._list.show(_outline(draft), partial(self._draw_change, source, layout), key)
        else:
            for version, heading in headings.items():
                is_folded = version == "base" and not self.base_expanded
                shown = (
                    [] if is_folded or not hunk else [partial(layout.version, hunk, version, find)]
                )
                self._show_version(version, heading, list(map(Lazy, shown)), keep_place)
        undecided = len(draft.undecided)
        state = (
            f"{undecided} undecided" if undecided else f"ready: {self._keymap.key('write')} writes"
        )
        self._result.head([("RESULT", "strong")], state, self.active_pane is self._result)
        self._result.show(layout.result(hunk, found), keep_place, at)

    def breadcrumb(self, steps: list[str], draft: Draft, hunk: DraftHunk | None) -> Ends:
        if hunk is None:
            return [(" " + " > ".join(steps), "strong")], []
        layout = self._laid_out
        section = layout.heading(hunk) if layout and layout.draft is draft else ""
        steps = [*steps, hunk.file.name, section]
        peers = [
            h.key for h in draft.changes if h.raw.grade is hunk.raw.grade or not hunk.raw.is_open
        ]
        noun = {Grade.CONFLICT: "conflict", Grade.SUGGESTED: "suggestion"}.get(
            hunk.raw.grade, "change"
        )
        place = f"{noun} {peers.index(hunk.key) + 1} of {len(peers)} "
        return [(" " + " > ".join(filter(None, steps)), "strong")], [(place, "")]

    def _draw_change(self, source: MergeSource, layout: MergeLayout, row: ListRow) -> Ends:
        hunk = row.value
        assert isinstance(hunk, DraftHunk)
        origin, names = layout.draft.origin(hunk), source.names
        states = {
            HunkOrigin.LOCAL: names.local.title,
            HunkOrigin.SHARED: names.shared.title,
            HunkOrigin.SUGGESTION: "accepted",
        }
        name = layout.heading(hunk) or one_line((hunk.shown.local or hunk.shown.shared)[:80])
        state = states.get(origin, origin).lower()
        if origin is HunkOrigin.UNDECIDED and hunk.raw.grade is Grade.SUGGESTED:
            state = "suggested"
        moved = [("moved, ", "moved")] if hunk.raw.move else []
        return [MARGINS[origin], (f" {name}", "")], [*moved, (state, "quiet")]

    def _head_columns(self, headings: list[_Heading]) -> None:
        heavy = self.active_pane is self._columns
        self._columns.head(Columns([[Divider(each.title, heavy=heavy)] for each in headings]))
        self._columns.caption(Columns([[Caption(each.reason, 2)] for each in headings]))

    def _show_version(
        self, version: str, heading: _Heading, blocks: list[Block], keep_place: bool
    ) -> None:
        if version == "base":
            pane = self._base
            hint = f"{self._keymap.key('show_base')} {'hides' if self.base_expanded else 'shows'}"
        else:
            pane, hint = self._sides[Side(version)], self._keymap.key(f"use_{version}")
        width, height = self.app.size
        caption = Caption(heading.reason, 2 if height >= _TWO_ROW_CAPTIONS_FROM else 1)
        pane.head(heading.title, hint, pane is self.active_pane)
        pane.caption(caption)
        pane.show(blocks, keep_place, reveal=0)
        shares = 5 if self.base_expanded else 4  # Result has two
        body = pane.height_of_all(width, (height - 6) // shares)
        pane.styles.height = 1 + len(caption.rows(pane.theme, width)) + body


def _outline(draft: Draft) -> list[ListRow]:
    """The changes, under the name of each file."""
    rows = []
    for name, changes in groupby(draft.changes, key=lambda change: change.file.name):
        rows += [heading_row(name)] if name else []
        rows += [ListRow(change.key, change) for change in changes]
    return rows
