"""What one side did in one change, as marked text."""

from collections.abc import Sequence

from notedesk.core.base.strings import one_line, shorten
from notedesk.core.text.markdown.flow import FlowUnit, Form
from notedesk.core.text.merge.model import End, Hunk, Move, Side
from notedesk.core.text.merge.words import opening
from notedesk.tui.blocks import Span
from notedesk.tui.marking import (
    Marked,
    compared,
    compared_as_source,
    focused,
    unmarked,
    without_removals,
)
from notedesk.tui.sheet import Sheet, Wrapping

_NAME_OF_A_BLOCK = 40  # characters


def remark(text: str, style: str = "quiet") -> Marked:
    """Our own words, among the file's."""
    return Marked(FlowUnit(Form.FIXED, "", text), [(text, style)])


def beside(lines: Sequence[Marked], gutter: Sequence[Span], weight: int = 0) -> list[Marked]:
    return [line._replace(gutter=[*gutter, *line.gutter], weight=weight) for line in lines]


def difference(sheet: Sheet, old: Sequence[FlowUnit], new: Sequence[FlowUnit]) -> list[Marked]:
    if sheet.wrapping is Wrapping.SOURCE:
        return compared_as_source(*("".join(unit.source for unit in x) for x in (old, new)))
    return compared(old, new)


def base_units(sheet: Sheet, at: int) -> list[FlowUnit]:
    """What a change is read against. For a block that arrived, that is the block as it left."""
    return sheet.units(at if sheet.hunks[at].base else sheet.origin(at), "base")


def move_remark(sheet: Sheet, at: int, text: str) -> list[Marked]:
    """Says where a block went or came from, if with `text` in its place it did."""
    hunk = sheet.hunks[at]
    if hunk.move is None or bool(text.strip()) != (hunk.move.end is End.ARRIVED):
        return []
    place = _other_place(hunk.move)
    if hunk.move.end is End.ARRIVED:
        return [remark(f"← moved from {place}", "moved")]
    name = shorten(one_line(hunk.base.strip().partition("\n")[0]), _NAME_OF_A_BLOCK)
    return [remark(f'→ moved to {place}: "{name}"', "moved")]


def deed(sheet: Sheet, at: int, side: Side) -> str:
    """For the side's title, since a long block opens far below the remark that it moved."""
    hunk = sheet.hunks[at]
    if hunk.move is None:
        is_untouched = sheet.has_base and hunk.text_of(side) == hunk.base
        return "did not change this" if is_untouched else ""
    if hunk.move.end is End.ARRIVED and hunk.move.by in (side, None):
        return f"moved this from {_other_place(hunk.move)}"
    return "did not move this" if sheet.moved_block(at) else ""


def absence(hunk: Hunk) -> str:
    """For a change whose result is no text."""
    is_arrival = hunk.move and hunk.move.end is End.ARRIVED
    return "(not moved here)" if is_arrival else "(nothing here)"


def _other_place(move: Move) -> str:
    return move.other_place.rpartition(" > ")[2]


def side_marks(sheet: Sheet, at: int, side: Side) -> list[Marked]:
    """One side against the base; in a two-way view, against the other side."""
    hunk, own = sheet.hunks[at], sheet.units(at, side)
    if not sheet.has_base:
        other = Side.SHARED if side is Side.LOCAL else Side.LOCAL
        return without_removals(difference(sheet, sheet.units(at, other), own))
    if not (own or hunk.base):
        return []
    moved = move_remark(sheet, at, hunk.text_of(side))
    if moved and hunk.move and hunk.move.by in (side, None):
        is_gone = hunk.move.end is End.LEFT
        return (
            moved
            if is_gone
            else [*moved, *difference(sheet, _solid(base_units(sheet, at)), _solid(own))]
        )
    return difference(sheet, sheet.units(at, "base"), own)


def _solid(units: list[FlowUnit]) -> list[FlowUnit]:
    """Less the blank lines around a block, which stay behind when it moves."""
    filled = [at for at, unit in enumerate(units) if unit.text.strip()]
    return units[filled[0] : filled[-1] + 1] if filled else []


def current_marks(sheet: Sheet, at: int, version: str) -> list[Marked]:
    """For the change that is being decided. A moved block is shown whole, at either end."""
    block, move = sheet.moved_block(at), sheet.hunks[at].move
    if block is None or move is None:
        return version_marks(sheet, at, version)
    is_mover = version != "base" and move.by in (version, None)
    moved = move_remark(sheet, at, getattr(sheet.hunks[at], version)) if is_mover else []
    lines = version_marks(block, 0, version)
    if moved and block.hunks[0].local == block.hunks[0].base == block.hunks[0].shared:
        return focused([*moved, *unmarked(block.units(0, version))])
    return [*moved, *lines]


def version_marks(sheet: Sheet, at: int, version: str) -> list[Marked]:
    """A side or the base, with the focus on the same words in each."""
    hunk = sheet.hunks[at]
    is_base = version == "base"
    lines = unmarked(sheet.units(at, version)) if is_base else side_marks(sheet, at, Side(version))
    skip = 0 if hunk.move else opening(hunk, sheet.has_base)[version]
    words = "(nothing)" if hunk.base or is_base or not sheet.has_base else "(adds nothing here)"
    return focused(lines or [nothing(sheet, at, words)], skip)


def nothing(sheet: Sheet, at: int, words: str) -> Marked:
    """Stands for no text. Within a paragraph, it is part of it."""
    is_within = bool(sheet.around(at)[0])
    unit = FlowUnit(Form.PROSE if is_within else Form.FIXED, "", words, runs_on=is_within)
    return Marked(unit, [(words, "quiet")])


def in_context(sheet: Sheet, at: int, lines: Sequence[Marked]) -> list[Marked]:
    """With the rest of its paragraph, or under the head of its table."""
    before, after = sheet.around(at)
    if len(lines) > 1 and list(lines[0].spans) == [("", "")]:  # an unchanged blank line
        lines = lines[1:]
    if lines and lines[0].unit.form is Form.ROW and lines[0].unit.runs_on:
        return [table_head(lines[0].unit), *lines]
    return [*unmarked(before, "context"), *lines, *unmarked(after, "context")]


def table_head(row: FlowUnit) -> Marked:
    text = row.head.strip()
    return Marked(FlowUnit(Form.ROW, row.head, text, head=row.head), [(text, "quiet")])
