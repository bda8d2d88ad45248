"""A text by its sections."""

from bisect import bisect_right
from itertools import pairwise

from notedesk.core.text.markdown.blocks import BlockKind
from notedesk.core.text.markdown.document import Document, Heading

_LONGEST_LIST = 3000  # characters


def sections(document: Document) -> list[tuple[int, str]]:
    """Top-level blocks, each with the line that it starts on, so each can be rendered alone."""
    offsets, starts = document.line_starts, []
    for block in document.blocks:
        starts.append(block.start)
        # A long bullet list is cut between its items too; an index can hold thousands.
        for item in block.children if block.kind is BlockKind.LIST else ():
            if offsets[item.start] - offsets[starts[-1]] > _LONGEST_LIST:
                starts.append(item.start)
    return [
        (start + 1, document.text[offsets[start] : offsets[end]])
        for start, end in pairwise([*starts, len(document.lines)])
    ]


class Trails:
    """The headings above any line of a text."""

    def __init__(self, document: Document) -> None:
        self._lines = [heading.start for heading in document.headings]
        self._trails: list[list[Heading]] = [[]]
        for heading in document.headings:
            above = [step for step in self._trails[-1] if step.level < heading.level]
            self._trails.append([*above, heading])

    def above(self, index: int) -> list[str]:
        return [heading.text for heading in self._trails[bisect_right(self._lines, index)]]
