"""Turns pyromark's events into a tree of blocks, and the spans that links are found in."""

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any, NamedTuple

from notedesk.core.base.regexes import lazy

_DEEPEST = 40  # anything nested further is plain text of the block that holds it
# Agents wrap Markdown in tags of their own, with no blank line. CommonMark would read none of it.
_TAG_ON_A_LINE = lazy(r"(?im)^( {0,3})<(?=[a-z/?])(?!(?:pre|script|style|textarea)\b)")
_TAG = lazy(r"</?[A-Za-z][\w:-]{0,60}[ />\n]")


class BlockKind(IntEnum):
    HEADING = auto()
    PARAGRAPH = auto()
    LIST = auto()
    STEPS = auto()  # a numbered list
    ITEM = auto()
    TABLE = auto()
    ROW = auto()
    CODE = auto()
    QUOTE = auto()
    HTML = auto()
    RULE = auto()
    DEFINITION = auto()  # of a link; the parser gives no block for one


_KINDS = {
    "Heading": BlockKind.HEADING,
    "Paragraph": BlockKind.PARAGRAPH,
    "List": BlockKind.LIST,
    "Item": BlockKind.ITEM,
    "Table": BlockKind.TABLE,
    "TableRow": BlockKind.ROW,
    "CodeBlock": BlockKind.CODE,
    "BlockQuote": BlockKind.QUOTE,
    "HtmlBlock": BlockKind.HTML,
}
_LINKS = ("Link", "Image")


@dataclass(slots=True)
class Block:
    """A paragraph, a list, an item of one, or the like."""

    kind: BlockKind
    start: int  # it is lines[start:end]
    end: int
    level: int = 0  # of a heading
    children: list["Block"] = field(default_factory=list)


class Code(NamedTuple):
    """A block of code, at any depth: lines[start:end], with its fences."""

    start: int
    end: int
    is_fenced: bool


# Plain tuples, since a named one takes several times as long to make, and a page has thousands.
Offsets = tuple[int, int]  # the start and the end of a part of the text
InlineLink = tuple[int, int, int]  # its start, its label's end, and its end


class Structure:
    def __init__(self, text: str, line_starts: list[int]) -> None:
        self.blocks: list[Block] = []
        self.code: list[Code] = []
        self.code_spans: list[Offsets] = []
        self.comments: list[Offsets] = []
        self.links: list[InlineLink] = []  # and images
        self._text = text
        self._line_starts = line_starts
        self._opened: list[Block | None] = []
        self._labels: list[int] = []  # how far each open link's label has got
        # With one byte for each character, the parser's offsets are the text's.
        plain = text.encode("ascii", "replace").decode().replace("\r", " ").replace("\0", "?")
        if "<" in plain:
            plain = _TAG_ON_A_LINE.sub(r"\1(", plain)
        import pyromark  # slow to import for a hook, which parses only what has changed

        events: Any = pyromark.events_with_range(plain, options=pyromark.Options.ENABLE_TABLES)
        for event, span in events:
            if "Start" in event:
                self._open(event["Start"], span["start"], span["end"])
                continue
            if "End" in event:
                self._opened.pop()
                if self._labels and event["End"] in _LINKS:
                    self._close_link(span["start"], span["end"])
            elif "Text" not in event:
                self._read_leaf(event, span["start"], span["end"])
            if self._labels:
                self._labels[-1] = span["end"]

    def _read_leaf(self, event: Any, start: int, end: int) -> None:
        if event == "Rule":
            self._add(BlockKind.RULE, start, end)
        elif isinstance(event, str):
            pass
        elif "Code" in event and not self._labels:
            self.code_spans.append((start, end))
        elif event.get("InlineHtml", "").startswith("<!--"):
            self.comments.append((start, end))

    def _open(self, tag: Any, start: int, end: int) -> None:
        name, detail = (tag, None) if isinstance(tag, str) else tag.popitem()
        kind = _KINDS.get(name)
        if kind is None:
            if name in _LINKS:
                self._labels.append(start)
            self._opened.append(None)
            return
        if name == "Paragraph":
            if self._text[start] == "<" and _TAG.match(self._text, start):
                kind = BlockKind.HTML
        elif name == "CodeBlock":
            self.code.append(Code(*self._lines(start, end), is_fenced=detail != "Indented"))
        elif name == "HtmlBlock" and self._text.startswith("<!--", start):
            closing = self._text.find("-->", start, end)
            if closing >= 0:
                self.comments.append((start, closing + len("-->")))
        elif name == "List" and detail is not None:
            kind = BlockKind.STEPS
        level = int(detail["level"][1]) if name == "Heading" and detail else 0
        self._opened.append(self._add(kind, start, end, level))

    def _close_link(self, start: int, end: int) -> None:
        label_end = self._text.find("](", self._labels.pop(), end)
        if label_end >= 0:  # otherwise it is a reference, and its definition is the link
            self.links.append((start, label_end, end))

    def _add(self, kind: BlockKind, start: int, end: int, level: int = 0) -> Block | None:
        siblings = self.blocks
        if self._opened:
            if (parent := self._opened[-1]) is None or len(self._opened) >= _DEEPEST:
                return None
            siblings = parent.children
        first, after = self._lines(start, end)
        siblings.append(block := Block(kind, first, after, level))
        return block

    def _lines(self, start: int, end: int) -> tuple[int, int]:
        """A span may take in blank space on either side, which is no part of the block."""
        text, starts = self._text, self._line_starts
        while start < end - 1 and text[start] in " \t\n":
            start += 1
        while end > start + 1 and text[end - 1] in " \t\n":
            end -= 1
        below = bisect_right(starts, start)
        return below - 1, below if start < end <= starts[below] else bisect_right(starts, end - 1)
