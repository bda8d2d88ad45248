"""Lays a draft out for the Resolve screen."""

from functools import partial

from notedesk.core.guard.masking import Masker
from notedesk.core.merge.model import Grade
from notedesk.core.reconcile.draft import Draft, Spot
from notedesk.tui.blocks import BLANK, Block, Columns, Divider, Lazy, paragraph
from notedesk.tui.diffs import (
    Gutter,
    Side,
    contest_lines,
    lines,
    located,
    marked,
    side_lines,
    text_lines,
)

MARGINS = {
    "same": (" ", ""),
    "undecided": ("?", "bad"),
    "local": ("L", "local"),
    "shared": ("S", "shared"),
    "both": ("B", "good"),
    "suggestion": ("A", "good"),
    "edited": ("E", "caution"),
}


def trails(draft: Draft) -> dict[str, str]:
    """The headings above each spot."""
    found = (trail for file in draft.divergence.files for _, trail in located(file.shown))
    return {spot.key: trail for spot, trail in zip(draft.spots, found, strict=True)}


def result_blocks(draft: Draft, current: Spot | None) -> tuple[list[Block], int]:
    """The whole result, and the block at which the current change starts."""
    blocks: list[Block] = []
    mask = draft.masker()
    for text in map(mask, draft.stranded):
        blocks += [paragraph("You typed this for a passage that has since changed:", "caution")]
        blocks += [*text_lines(text), BLANK]
    at, file = 0, None
    for spot in draft.spots:
        if spot.file is not file and spot.file.name:
            blocks.append(Divider([(spot.file.name, "strong")]))
        file, source = spot.file, draft.source(spot)
        gutter = [(">" if spot is current else " ", "key"), MARGINS[source], (" ", "")]
        if spot is current:
            at = len(blocks)
        if source == "same":
            blocks += text_lines(spot.shown.result, gutter)
        else:
            blocks.append(Lazy(partial(_result_lines, draft, spot, gutter, mask)))
    return blocks, at


def _result_lines(draft: Draft, spot: Spot, gutter: Gutter, mask: Masker) -> list[Block]:
    if spot.hunk.grade is Grade.CONFLICT and spot.key not in draft.picks:
        return contest_lines(spot.shown, spot.file.merge.has_base, gutter)
    chosen = spot.key in draft.picks
    text = mask(draft.text(spot)) if chosen else spot.shown.result
    kept = lines(marked(spot.shown.base, text, removals=False), gutter)
    how = "Suggested" if spot.hunk.is_open else "Settled"
    named = (
        text_lines(f"({how}: {spot.hunk.reason})", gutter, "quiet")
        if spot.hunk.rules and not chosen
        else []
    )
    return [*named, *(kept or text_lines("(nothing here)", gutter, "quiet"))]


def column_blocks(draft: Draft, current: Spot | None) -> tuple[list[Block], int]:
    """Local, Last reviewed and Shared, aligned hunk by hunk."""
    blocks: list[Block] = []
    at, file = 0, None
    for spot in draft.spots:
        if spot.file is not file and spot.file.name:
            blocks.append(Divider([(spot.file.name, "strong")]))
        file = spot.file
        if spot is current:
            at = len(blocks)
        if spot.hunk.grade is Grade.SAME:
            blocks += [
                Columns([[line], [line], [line]])
                for line in text_lines(spot.shown.base, style="quiet")
            ]
        else:
            blocks.append(Lazy(partial(_three_sides, spot, spot is current)))
    return blocks, at


def _three_sides(spot: Spot, is_current: bool) -> list[Block]:
    gutter, has_base = [("> " if is_current else "  ", "key")], spot.file.merge.has_base
    local, shared = (side_lines(spot.shown, side, has_base, gutter) for side in Side)
    return [Columns([local, text_lines(spot.shown.base, gutter), shared])]
