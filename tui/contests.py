"""Draws an undecided conflict: a few words where they stand, and anything longer as two blocks."""

from collections.abc import Sequence
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.store.items import SideNames
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.core.text.markdown.cells import WALL
from notedesk.core.text.markdown.flow import FlowUnit, Form
from notedesk.core.text.merge.model import End, Side
from notedesk.core.text.merge.words import Contest, favouring, narrow
from notedesk.tui.blocks import Span
from notedesk.tui.marking import (
    FOCUS,
    Marked,
    focused,
    restyled,
    unmarked,
    without_removals,
)
from notedesk.tui.sheet import Sheet
from notedesk.tui.sides import beside, difference, move_remark, remark

_FEW_WORDS, _FEW_CHARACTERS = 6, 40
_LONG_ROW = 70  # characters
_SENTENCE_END = lazy(r"[.!?;:] +|。")
_AS_DISPUTED = {"added": "disputed", "inserted": ""}

Parts = list[str | Contest]


def contest_marks(sheet: Sheet, at: int, names: SideNames) -> list[Marked]:
    hunk = sheet.hunks[at]
    if hunk.move and (block := sheet.moved_block(at)):
        if hunk.move.end is End.LEFT:
            return focused(move_remark(sheet, at, ""))
        return [*move_remark(sheet, at, hunk.local + hunk.shared), *contest_marks(block, 0, names)]
    # Split into words, a secret would no longer be recognised.
    base, local, shared = map(mask_secrets, (hunk.base, hunk.local, hunk.shared))
    parts = narrow(hunk._replace(base=base, local=local, shared=shared), sheet.has_base)
    ours, theirs = (sheet.units_of(at, favouring(parts, side)) for side in Side)
    contests = [part for part in parts if isinstance(part, Contest)]
    has_rows = any(unit.form is Form.ROW for unit in (*ours, *theirs))
    if len(ours) == len(theirs) and not has_rows and all(map(_is_short, contests)):
        inline = _inline(parts, ours)
        if inline is not None:
            return inline
    return _two_blocks(sheet, ours, theirs, names)


def _is_short(contest: Contest) -> bool:
    return one_line(contest.local) != one_line(contest.shared) and all(
        len(side.split()) <= _FEW_WORDS and len(side) <= _FEW_CHARACTERS and "|" not in side
        for side in contest
    )


def _inline(parts: Parts, units: Sequence[FlowUnit]) -> list[Marked] | None:
    """`units` are of the parts with local's words. None, if a contest is not within one of them."""
    lines: list[list[Span]] = [[]]
    breaks = iter(
        [
            at == unit.source.count("\n") - 1
            for unit in units
            for at in range(unit.source.count("\n"))
        ]
    )
    is_wrapped = False
    for part in parts:
        if isinstance(part, Contest):
            inner = part.local.removesuffix("\n").count("\n")
            if any(next(breaks) for _ in range(inner)):
                return None
            local, shared = (one_line(side) or "nothing" for side in part)
            before = " " * (len(part.local) - len(part.local.lstrip(" ")) or part.shared[:1] == " ")
            lines[-1] += [(before, ""), FOCUS, (f"<<{local} | {shared}>>", "contested")]
            after = "\n" if part.local.endswith("\n") else ""
            part = after or " " * any(side.endswith(" ") for side in part)
            is_wrapped = False
        for index, text in enumerate(part.split("\n")):
            if index:
                is_wrapped = not next(breaks)
                lines[-1] += [(" ", "")] if is_wrapped else []
                lines += [] if is_wrapped else [[]]
            lines[-1].append((text.lstrip(" \t>") if is_wrapped else text, ""))
    return [Marked(unit, spans) for unit, spans in zip(units, lines, strict=False)] or None


def _two_blocks(
    sheet: Sheet, ours: Sequence[FlowUnit], theirs: Sequence[FlowUnit], names: SideNames
) -> list[Marked]:
    """What both agree on is said once, before and after."""
    start = _agreed(ours, theirs)
    end = _agreed(ours[start:][::-1], theirs[start:][::-1])
    before, after = unmarked(ours[:start]), unmarked(ours[len(ours) - end :])
    ours, theirs = ours[start : len(ours) - end], theirs[start : len(theirs) - end]
    place = ""
    if len(ours) == len(theirs) == 1 and (cell := _contested_cell(ours[0], theirs[0])):
        before.append(cell.row)
        ours, theirs, place = [cell.local], [cell.shared], cell.place
    if ours and theirs and ours[0].form is theirs[0].form is Form.PROSE:
        ours, theirs, opening = _without_opening(ours, theirs)
        before += opening
    if ours and theirs and ours[-1].form is theirs[-1].form is Form.PROSE:
        ours, theirs, closing = _without_closing(ours, theirs)
        after = closing + after

    def block(
        corner: str, title: str, side: Side, own: Sequence[FlowUnit], other: Sequence[FlowUnit]
    ) -> list[Marked]:
        lines = restyled(without_removals(difference(sheet, other, own)), _AS_DISPUTED)
        label = remark("")._replace(spans=[(f"{corner} {title}", side), (place, "quiet")])
        return [label, *beside(lines or [remark("(nothing)")], [("│ ", side)])]

    label, *local = block("┌", names.local.title, Side.LOCAL, ours, theirs)
    shared = block("├", names.shared.title, Side.SHARED, theirs, ours)
    return [*before, label._replace(spans=[FOCUS, *label.spans]), *local, *shared, *after]


class _Cell(NamedTuple):
    row: Marked  # with a gap for it
    place: str
    local: FlowUnit
    shared: FlowUnit


def _contested_cell(ours: FlowUnit, theirs: FlowUnit) -> _Cell | None:
    """Two long rows that differ in one cell would fill the pane with what they agree on."""
    local, shared, names = (WALL.split(x.strip()) for x in (ours.text, theirs.text, ours.head))
    if not (ours.form is theirs.form is Form.ROW and len(local) == len(shared) == len(names)):
        return None
    differing = [at for at, (a, b) in enumerate(zip(local, shared, strict=True)) if a != b]
    if len(differing) != 1 or len(ours.text) < _LONG_ROW:
        return None
    at = differing[0]
    start, end = "|".join([*local[:at], ""]), "|".join(["", *local[at + 1 :]])
    row = Marked(ours, [(start, ""), ("(see below)", "disputed"), (end, "")])
    name = next((cell.strip() for cell in local if cell.strip()), "")
    texts = (FlowUnit(Form.PROSE, f"{side[at]}\n", side[at].strip()) for side in (local, shared))
    return _Cell(row, f"  {shorten(name, _FEW_CHARACTERS)} > {names[at].strip()}", *texts)


def _agreed(ours: Sequence[FlowUnit], theirs: Sequence[FlowUnit]) -> int:
    differing = (
        at for at, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a.source != b.source
    )
    return next(differing, min(len(ours), len(theirs)))


def _without_opening(
    ours: Sequence[FlowUnit], theirs: Sequence[FlowUnit]
) -> tuple[Sequence[FlowUnit], Sequence[FlowUnit], list[Marked]]:
    """Less the sentences with which both begin, and those."""
    local, shared = ours[0], theirs[0]
    ends = (match.end() for match in _SENTENCE_END.finditer(local.text))
    cut = max((at for at in ends if shared.text.startswith(local.text[:at])), default=0)
    if cut < (1 if local.runs_on else _FEW_CHARACTERS) or local.text == shared.text:
        return ours, theirs, []
    rests = [_piece(unit, unit.text[cut:])._replace(runs_on=True) for unit in (local, shared)]
    agreed = unmarked([_piece(local, local.text[:cut].rstrip())])
    return [rests[0], *ours[1:]], [rests[1], *theirs[1:]], agreed


def _without_closing(
    ours: Sequence[FlowUnit], theirs: Sequence[FlowUnit]
) -> tuple[Sequence[FlowUnit], Sequence[FlowUnit], list[Marked]]:
    local, shared = ours[-1], theirs[-1]
    rests = (local.text[match.end() :] for match in _SENTENCE_END.finditer(local.text))
    rest = next((text for text in rests if shared.text.endswith(text)), "")
    if len(rest) < (1 if local.is_cut else _FEW_CHARACTERS) or local.text == shared.text:
        return ours, theirs, []
    firsts = [_piece(unit, unit.text.removesuffix(rest).rstrip()) for unit in (local, shared)]
    return [*ours[:-1], firsts[0]], [*theirs[:-1], firsts[1]], unmarked([_piece(local, rest)])


def _piece(unit: FlowUnit, text: str) -> FlowUnit:
    return unit._replace(source=f"{text}\n", text=text)
