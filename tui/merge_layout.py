"""Lays a draft out for the Resolve screen."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from notedesk.core.store.items import MergeSource
from notedesk.core.text.guard.masking import Masker
from notedesk.core.text.markdown.flow import FlowUnit, Form
from notedesk.core.text.merge.draft import Draft, DraftHunk, HunkOrigin
from notedesk.core.text.merge.model import Grade, Side
from notedesk.core.text.merge.searching import change_has, has_words
from notedesk.tui.blocks import BLANK, Block, Columns, Divider, Lazy, Span, paragraph
from notedesk.tui.contests import contest_marks
from notedesk.tui.diffs import SIGNED, text_lines
from notedesk.tui.marking import (
    FOCUS,
    Marked,
    compared,
    focused_on_change,
    unmarked,
    without_removals,
)
from notedesk.tui.sheet import Part, Passage, Sheet
from notedesk.tui.sides import (
    absence,
    base_units,
    beside,
    current_marks,
    deed,
    in_context,
    move_remark,
    nothing,
    remark,
    version_marks,
)
from notedesk.tui.typeset import SIGN, typeset

MARGINS = {
    HunkOrigin.SAME: (" ", ""),
    HunkOrigin.UNDECIDED: ("?", "bad"),
    HunkOrigin.LOCAL: ("L", "local"),
    HunkOrigin.SHARED: ("S", "shared"),
    HunkOrigin.BOTH: ("B", "good"),
    HunkOrigin.SUGGESTION: ("A", "good"),
    HunkOrigin.EDITED: ("E", "caution"),
}


class Found(NamedTuple):
    """A place that has some text."""

    text: str
    key: str  # of its hunk
    block: int  # in `result` and `columns`
    unit: FlowUnit | None = None  # where it is in unchanged text


class _File:
    def __init__(self, hunks: list[DraftHunk], path: str) -> None:
        self.hunks, self.name = hunks, hunks[0].file.name
        self.sheet = Sheet(hunks[0].file.shown, self.name or path)


_Draw = Callable[[_File, Passage], list[Block]]


class MergeLayout:
    """Made once for a draft: its files are parsed once, and a passage is set only when in view."""

    def __init__(self, source: MergeSource, draft: Draft) -> None:
        self.draft, self._names = draft, source.names
        by_file: dict[str, list[DraftHunk]] = {}
        for hunk in draft.hunks:
            by_file.setdefault(hunk.file.name, []).append(hunk)
        self._files = [_File(hunks, source.path) for hunks in by_file.values()]
        self._places = {h.key: (f, at) for f in self._files for at, h in enumerate(f.hunks)}
        self.has_base = any(file.merge.has_base for file in draft.files)

    def heading(self, hunk: DraftHunk) -> str:
        """The nearest one above it."""
        file, at = self._places[hunk.key]
        return file.sheet.trail(at).rpartition(" > ")[2]

    def deed(self, hunk: DraftHunk, side: Side) -> str:
        """What a side did in a change, where its text does not show that."""
        file, at = self._places[hunk.key]
        return deed(file.sheet, at, side)

    def version(self, hunk: DraftHunk, version: str, find: str) -> list[Block]:
        """A side or the base of one change."""
        file, at = self._places[hunk.key]
        marks = in_context(file.sheet, at, current_marks(file.sheet, at, version))
        return typeset(beside(marks, SIGNED), find)

    def result(self, current: DraftHunk | None, found: Found | None) -> list[Block]:
        mask = self.draft.masker()
        stranded: list[Block] = []
        for text in map(mask, self.draft.stranded):
            stranded += [
                paragraph("You typed this for a passage that has since changed:", "caution")
            ]
            stranded += [*text_lines(text), BLANK]
        return [Lazy(lambda: stranded), *self._blocks(partial(self._result, current, found, mask))]

    def columns(self, current: DraftHunk | None, found: Found | None) -> list[Block]:
        """Local, the base and the other side, aligned passage by passage."""
        return [Lazy(list), *self._blocks(partial(self._columns, current, found))]

    def block_of(self, key: str) -> int:
        """Where a hunk starts in `result` and `columns`."""
        return next((block for block, hunk, _ in self._parts() if hunk.key == key), 0)

    def places_with(self, text: str) -> list[Found]:
        """Each change that has it, and each unchanged paragraph, row or line."""
        places: list[Found] = []
        for block, hunk, part in self._parts():
            if not part.unchanged or hunk.key in self.draft.picks:
                is_new = not places or places[-1].key != hunk.key
                if is_new and change_has(self.draft, hunk, text):
                    places.append(Found(text, hunk.key, block))
            else:
                units = (unit for unit in part.unchanged if has_words(unit.text, text))
                places += [Found(text, hunk.key, block, unit) for unit in units]
        return places

    def _parts(self) -> Iterator[tuple[int, DraftHunk, Part]]:
        for block, (file, passage) in enumerate(self._entries(), 1):
            yield from ((block, file.hunks[part.hunk], part) for part in passage)

    def _entries(self) -> Iterator[tuple[_File, Passage]]:
        """One for each block. A file's title is an empty passage."""
        for file in self._files:
            if file.name:
                yield file, []
            yield from ((file, passage) for passage in file.sheet.passages)

    def _blocks(self, draw: _Draw) -> Iterator[Block]:
        for file, passage in self._entries():
            yield (
                Lazy(partial(draw, file, passage)) if passage else Divider([(file.name, "strong")])
            )

    def _result(
        self,
        current: DraftHunk | None,
        found: Found | None,
        mask: Masker,
        file: _File,
        passage: Passage,
    ) -> list[Block]:
        remarks: list[Marked] = []
        marks: list[Marked] = []
        for part in passage:
            hunk = file.hunks[part.hunk]
            origin, is_current = self.draft.origin(hunk), hunk is current
            gutter: list[Span] = [_pointer(is_current), MARGINS[origin], (" ", "")]
            weight = (
                4 * is_current
                + 2 * (origin is HunkOrigin.UNDECIDED)
                + (origin is not HunkOrigin.SAME)
            )
            if hunk.raw.rules and hunk.key not in self.draft.picks:
                how = "Suggested" if hunk.raw.is_open else "Settled"
                remarks += beside([remark(f"({how}: {hunk.raw.reason})", "caption")], gutter)
            lines = self._result_marks(file, part, mask)
            marks += beside(lines if is_current else _unfocused(lines), gutter, weight)
        return _typeset([*remarks, *marks], found)

    def _result_marks(self, file: _File, part: Part, mask: Masker) -> list[Marked]:
        sheet, at, hunk = file.sheet, part.hunk, file.hunks[part.hunk]
        is_chosen = hunk.key in self.draft.picks
        if part.unchanged and not is_chosen:
            return unmarked(part.unchanged)
        if part.unchanged and part is not sheet.first_part(at):
            return []  # it was edited in $EDITOR, and is drawn whole at its first part
        if hunk.raw.grade is Grade.CONFLICT and not is_chosen:
            return contest_marks(sheet, at, self._names)
        text = mask(self.draft.text(hunk)) if is_chosen else hunk.shown.result
        kept = without_removals(compared(base_units(sheet, at), sheet.units_of(at, text)))
        moved = move_remark(sheet, at, text)
        if moved and any(style and words for line in kept for words, style in line.spans):
            return [*moved, *focused_on_change(kept)]
        return focused_on_change([*moved, *kept] or [nothing(sheet, at, absence(hunk.shown))])

    def _columns(
        self, current: DraftHunk | None, found: Found | None, file: _File, passage: Passage
    ) -> list[Block]:
        is_prose = all(unit.form is Form.PROSE for part in passage for unit in part.unchanged)
        style = "context" if is_prose and len(passage) > 1 else "quiet"

        def column(version: str) -> list[Block]:
            marks: list[Marked] = []
            for part in passage:
                is_current = file.hunks[part.hunk] is current
                marks_of = current_marks if is_current else version_marks
                lines = unmarked(part.unchanged, style) or marks_of(file.sheet, part.hunk, version)
                gutter = [_pointer(is_current), SIGN, (" ", "")]
                marks += beside(lines if is_current else _unfocused(lines), gutter, is_current)
            return _typeset(marks, found)

        versions = ("local", "base", "shared") if self.has_base else ("local", "shared")
        return [Columns([column(version) for version in versions])]


def _typeset(lines: list[Marked], found: Found | None) -> list[Block]:
    """A long table has many matches, and opens at the one that was found."""
    if found and any(line.unit is found.unit for line in lines):
        lines = [
            line._replace(spans=[FOCUS, *line.spans]) if line.unit is found.unit else line
            for line in _unfocused(lines)
        ]
    return typeset(lines, found.text if found else "")


def _pointer(is_current: bool) -> Span:
    return ">" if is_current else " ", "key"


def _unfocused(lines: list[Marked]) -> list[Marked]:
    return [line._replace(spans=[span for span in line.spans if span != FOCUS]) for line in lines]
