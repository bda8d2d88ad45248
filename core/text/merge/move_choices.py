"""What each choice writes at the ends of a move. None of them writes the block twice."""

from collections.abc import Callable, Sequence

from notedesk.core.text.merge.blocks import Padded
from notedesk.core.text.merge.following import as_one, placed
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.model import Grade, Hunk, Side
from notedesk.core.text.merge.three_way import merge_block
from notedesk.core.text.merge.words import favouring, narrow


def for_side(ends: Sequence[Hunk], side: Side) -> list[str]:
    """That side's place or words, whichever is in question, and the edits of both."""
    block = as_one(ends)
    if not (block.local and block.shared) or (len(ends) == 2 and not block.is_open):
        return [end.text_of(side) for end in ends]
    if block.grade is Grade.SUGGESTED:
        own = (end.text_of(side) for end in ends)
        return [text and Padded.of(text).holding(block.result) for text in own]
    return placed(ends, _settled(block, lambda hunk: favouring(narrow(hunk), side)), side)


def for_both(ends: Sequence[Hunk], first: Side) -> list[str]:
    """At the new place, with both wordings of whatever is contested."""
    block = as_one(ends)
    if not (block.local and block.shared):
        return placed(ends, block.local or block.shared)
    order = sorted(Side, key=lambda side: side is not first)
    text = _settled(block, lambda hunk: "".join(ended(hunk.text_of(side)) for side in order))
    return placed(ends, text, first)


def _settled(block: Hunk, settle: Callable[[Hunk], str]) -> str:
    hunks = merge_block(block).hunks
    return "".join(settle(h) if h.grade is Grade.CONFLICT else h.result for h in hunks)
