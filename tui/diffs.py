"""Draws differences with their changed words marked, and only as much else as places them."""

from collections.abc import Iterable, Sequence
from functools import partial

from notedesk.core.base.decoding import text_of
from notedesk.core.store.items import SideNames
from notedesk.core.store.plan import Change
from notedesk.core.text.guard.masking import masked_together
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.core.text.markdown.flow import Form
from notedesk.core.text.merge.model import Grade, Merge, Side, same
from notedesk.core.text.merge.three_way import compare
from notedesk.tui.blocks import BLANK, Block, Divider, Lazy, Line, Span, paragraph
from notedesk.tui.marking import Marked, unmarked
from notedesk.tui.sheet import Passage, Sheet, Wrapping
from notedesk.tui.sides import beside, in_context, remark, side_marks, table_head, version_marks
from notedesk.tui.typeset import SIGN, typeset

Gutter = Sequence[Span]

PLAIN: Gutter = [("  ", "")]
SIGNED: Gutter = [(" ", ""), SIGN, (" ", "")]
_LETTERS = {Side.LOCAL: (" L", "local"), Side.SHARED: (" S", "shared")}
_BOTH: Span = (" =", "quiet")
_LEAD_IN = 70  # characters of unchanged text that a summary shows beside a change


def lines(spans: Iterable[Span], gutter: Gutter) -> list[Block]:
    rows: list[list[Span]] = [[]]
    for text, style in spans:
        for index, part in enumerate(text.split("\n")):
            if index:
                rows.append([])
            if part:
                rows[-1].append((part, style))
    return [Line(row, gutter) for row in (rows if rows[-1] else rows[:-1])]


def text_lines(text: str, gutter: Gutter = PLAIN, style: str = "") -> list[Block]:
    return lines([(mask_secrets(text), style)], gutter)


def merge_summary(sheet: Sheet, names: SideNames | None = None) -> list[Block]:
    """Only the changes, conflicts first. Without `names`, the sides are L and S."""
    changes = [at for at, hunk in enumerate(sheet.hunks) if hunk.grade is not Grade.SAME]
    blocks: list[Block] = []
    previous = None
    for at in sorted(changes, key=lambda at: not sheet.hunks[at].is_open):
        hunk, trail = sheet.hunks[at], sheet.trail(at)
        verdict = "conflict" if hunk.grade is Grade.CONFLICT else hunk.reason
        heading = f"{trail} ({verdict})" if trail and verdict else trail or hunk.reason
        blocks += [BLANK, *([paragraph(heading, "place")] if heading not in ("", previous) else [])]
        previous = heading
        if sheet.has_base and not (hunk.base or hunk.local or hunk.move):  # often a whole new note
            added = unmarked(sheet.units(at, "shared"), "inserted")
            blocks += _by_sides(added, [Side.SHARED], names)
        else:
            blocks.append(Lazy(partial(_hunk_summary, sheet, at, names)))
    return blocks or [
        paragraph("The sides differ only in line endings or a byte order mark.", "quiet")
    ]


def _hunk_summary(sheet: Sheet, at: int, names: SideNames | None) -> list[Block]:
    hunk = sheet.hunks[at]
    blocks: list[Block] = []
    for sides in [list(Side)] if hunk.local == hunk.shared else [[side] for side in Side]:
        if hunk.text_of(sides[0]) != hunk.base:
            marks = _trimmed(in_context(sheet, at, side_marks(sheet, at, sides[0])))
            is_long = sum(len(line.unit.text) for line in marks) > 2 * _LEAD_IN
            blocks += [BLANK] if blocks and is_long and not names else []
            blocks += _by_sides(marks, sides, names)
    return blocks


def _by_sides(marks: list[Marked], sides: list[Side], names: SideNames | None) -> list[Block]:
    """Beside the letter of the side that wrote them, or under its name."""
    if names is None:
        letter = _BOTH if sides[1:] else _LETTERS[sides[0]]
        return typeset(beside(marks, [letter, SIGN, (" ", "")]))
    title = " and ".join(getattr(names, side).title for side in sides)
    return [paragraph(title, "strong" if sides[1:] else sides[0]), *typeset(beside(marks, SIGNED))]


def _trimmed(marks: list[Marked]) -> list[Marked]:
    """Cuts long unchanged ends, so that the first changed word is on screen."""
    for edge in (0, -1) if marks else ():
        line = marks[edge]
        spans = list(line.spans)
        if line.unit.form is Form.PROSE and spans and spans[edge][1] in ("", "context"):
            text, style = spans[edge]
            if len(text) > 2 * _LEAD_IN and (len(spans) > 1 or style):
                start, end = text[:_LEAD_IN].rpartition(" ")[0], text[-_LEAD_IN:].partition(" ")[2]
                spans[edge] = (f"{start} …" if edge else f"… {end}", style)
                marks[edge] = line._replace(spans=spans)
    return marks


def change_blocks(change: Change, wrapping: Wrapping = Wrapping.FLOWED) -> list[Block]:
    """What a plan does to one file."""
    title = Divider([(f"{change.verb} {change.name}", "")])
    texts = text_of(change.before), text_of(change.after)
    return [title, *difference_blocks(*texts, change.file.name, wrapping)]


def difference_blocks(
    before: str, after: str, path: str = "", wrapping: Wrapping = Wrapping.FLOWED
) -> list[Block]:
    if before == after:
        return [paragraph("The text is the same.", "quiet")] if before else []
    if not (before and after):  # a tint on every word would point out none
        whole = Sheet(Merge((same(mask_secrets(before or after)),)), path, wrapping)
        sign = (" - ", "bad") if before else (" + ", "good")
        return typeset(beside(unmarked(whole.units(0, "local")), [sign]))
    sheet = Sheet(compare(*masked_together(before, after)), path, wrapping)
    blocks: list[Block] = []
    previous = ""
    for passage in sheet.passages:
        changed = [part.hunk for part in passage if not part.unchanged]
        if changed:
            trail = sheet.trail(changed[0])
            blocks += [BLANK] if blocks else []
            blocks += [paragraph(trail, "place")] if trail not in ("", previous) else []
            blocks.append(Lazy(partial(_passage_difference, sheet, passage)))
            previous = trail
    return blocks or [paragraph("The text is the same.", "quiet")]


def _passage_difference(sheet: Sheet, passage: Passage) -> list[Block]:
    marks: list[Marked] = []
    for part in passage:
        if not part.unchanged:
            marks += side_marks(sheet, part.hunk, Side.SHARED)
        else:
            marks += unmarked([u for u in part.unchanged if u.form is not Form.ROW], "context")
    if marks and marks[0].unit.form is Form.ROW and marks[0].unit.runs_on:
        marks.insert(0, table_head(marks[0].unit))
    elif not passage[0].unchanged:
        marks[:0] = _line_above(sheet, passage[0].hunk)
    return typeset(beside(_trimmed(marks), SIGNED))


def changed_blocks(sheet: Sheet, at: int) -> list[Block]:
    """What local did in one change."""
    marks = in_context(sheet, at, version_marks(sheet, at, Side.LOCAL))
    above = [] if marks[0].unit.form is Form.ROW or sheet.around(at)[0] else _line_above(sheet, at)
    return typeset(beside([*above, *marks], SIGNED))


def _line_above(sheet: Sheet, at: int) -> list[Marked]:
    """The end of the text before a change. A heading is left to the trail."""
    unit = sheet.text_above(at)
    if unit is None:
        return []
    text = unit.text
    if len(text) > _LEAD_IN:
        text = "… " + text[-_LEAD_IN:].partition(" ")[2]
    return [remark(text)]
