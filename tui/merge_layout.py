"""Lays a draft out for the Resolve screen."""

from functools import partial

from notedesk.core.guard.masking import Masker
from notedesk.core.merge.draft import Draft, DraftHunk, Origin
from notedesk.core.merge.model import Grade, Side
from notedesk.tui.blocks import BLANK, Block, Columns, Divider, Lazy, paragraph
from notedesk.tui.diffs import (
    Gutter,
    contest_lines,
    lines,
    located,
    marked,
    side_lines,
    text_lines,
)

MARGINS = {
    Origin.SAME: (" ", ""),
    Origin.UNDECIDED: ("?", "bad"),
    Origin.LOCAL: ("L", "local"),
    Origin.SHARED: ("S", "shared"),
    Origin.BOTH: ("B", "good"),
    Origin.SUGGESTION: ("A", "good"),
    Origin.EDITED: ("E", "caution"),
}


def trails(draft: Draft) -> dict[str, str]:
    """The headings above each hunk."""
    found = (trail for file in draft.files for _, trail in located(file.shown))
    return {hunk.key: trail for hunk, trail in zip(draft.hunks, found, strict=True)}


def result_blocks(draft: Draft, current: DraftHunk | None) -> tuple[list[Block], int]:
    """The whole result, and the block at which the current change starts."""
    blocks: list[Block] = []
    mask = draft.masker()
    for text in map(mask, draft.stranded):
        blocks += [paragraph("You typed this for a passage that has since changed:", "caution")]
        blocks += [*text_lines(text), BLANK]
    at, file = 0, None
    for hunk in draft.hunks:
        if hunk.file is not file and hunk.file.name:
            blocks.append(Divider([(hunk.file.name, "strong")]))
        file, origin = hunk.file, draft.origin(hunk)
        gutter = [(">" if hunk is current else " ", "key"), MARGINS[origin], (" ", "")]
        if hunk is current:
            at = len(blocks)
        if origin is Origin.SAME:
            blocks += text_lines(hunk.shown.result, gutter)
        else:
            blocks.append(Lazy(partial(_result_lines, draft, hunk, gutter, mask)))
    return blocks, at


def _result_lines(draft: Draft, hunk: DraftHunk, gutter: Gutter, mask: Masker) -> list[Block]:
    if hunk.raw.grade is Grade.CONFLICT and hunk.key not in draft.picks:
        return contest_lines(hunk.shown, hunk.file.merge.has_base, gutter)
    chosen = hunk.key in draft.picks
    text = mask(draft.text(hunk)) if chosen else hunk.shown.result
    kept = lines(marked(hunk.shown.base, text, removals=False), gutter)
    how = "Suggested" if hunk.raw.is_open else "Settled"
    named = (
        text_lines(f"({how}: {hunk.raw.reason})", gutter, "quiet")
        if hunk.raw.rules and not chosen
        else []
    )
    return [*named, *(kept or text_lines("(nothing here)", gutter, "quiet"))]


def column_blocks(draft: Draft, current: DraftHunk | None) -> tuple[list[Block], int]:
    """Local, the base and the other side, aligned hunk by hunk."""
    blocks: list[Block] = []
    at, file = 0, None
    for hunk in draft.hunks:
        if hunk.file is not file and hunk.file.name:
            blocks.append(Divider([(hunk.file.name, "strong")]))
        file = hunk.file
        if hunk is current:
            at = len(blocks)
        if hunk.raw.grade is Grade.SAME:
            blocks += [
                Columns([[line], [line], [line]])
                for line in text_lines(hunk.shown.base, style="quiet")
            ]
        else:
            blocks.append(Lazy(partial(_three_sides, hunk, hunk is current)))
    return blocks, at


def _three_sides(hunk: DraftHunk, is_current: bool) -> list[Block]:
    gutter, has_base = [("> " if is_current else "  ", "key")], hunk.file.merge.has_base
    local, shared = (side_lines(hunk.shown, side, has_base, gutter) for side in Side)
    return [Columns([local, text_lines(hunk.shown.base, gutter), shared])]
