"""Turns pyromark's events into a tree of blocks, and the spans that links are found in."""

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from notedesk.core.base.regexes import lazy

_DEEPEST = 40  # anything nested further is plain text of the block that holds it
# Agents wrap Markdown in tags of their own, with no blank line. CommonMark would read none of it.
_TAG_ON_A_LINE = lazy(r"(?im)^( {0,3})<(?=[a-z/?])(?!(?:pre|script|style|textarea)\b)")
_TAG = lazy(r"</?[A-Za-z][\w:-]{0,60}[ />\n]")


class BlockKind(Enum):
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
_ONLY_TEXT = ("Strong", "TableCell", "Emphasis")  # the commonest tags that make no block


@dataclass(slots=True)
class Block:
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


class Span(NamedTuple):
    start: int  # offsets in the text
    end: int


class InlineLink(NamedTuple):
    start: int
    label_end: int
    end: int


class Structure:
    def __init__(self, text: str, line_starts: list[int]) -> None:
        self.blocks: list[Block] = []
        self.code: list[Code] = []
        self.code_spans: list[Span] = []
        self.comments: list[Span] = []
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

        for event, span in pyromark.events_with_range(
            plain, options=pyromark.Options.ENABLE_TABLES
        ):
            # Most events are plain text, which matters only as a link's label.
            if self._labels or "Text" not in event:
                self._read(event, span["start"], span["end"])

    def _read(self, event: Any, start: int, end: int) -> None:
        if event == "Rule":
            self._add(BlockKind.RULE, start, end)
        elif isinstance(event, str) or "Text" in event:
            pass
        elif "Start" in event:
            self._open(event["Start"], start, end)
            return
        elif "End" in event:
            self._close(event["End"], start, end)
        elif "Code" in event and not self._labels:
            self.code_spans.append(Span(start, end))
        elif event.get("InlineHtml", "").startswith("<!--"):
            self.comments.append(Span(start, end))
        if self._labels:
            self._labels[-1] = end

    def _open(self, tag: Any, start: int, end: int) -> None:
        if tag in _ONLY_TEXT:
            self._opened.append(None)
            return
        name, detail = next(iter(tag.items())) if isinstance(tag, dict) else (tag, None)
        kind, block = _KINDS.get(name), None
        if name in ("Link", "Image"):
            self._labels.append(start)
        elif kind is BlockKind.CODE:
            self.code.append(Code(*self._lines(start, end), is_fenced=detail != "Indented"))
        elif kind is BlockKind.HTML and self._text.startswith("<!--", start):
            closing = self._text.find("-->", start, end)
            if closing >= 0:
                self.comments.append(Span(start, closing + len("-->")))
        elif kind is BlockKind.LIST and detail is not None:
            kind = BlockKind.STEPS
        elif kind is BlockKind.PARAGRAPH and _TAG.match(self._text, start):
            kind = BlockKind.HTML
        if kind and (block := self._add(kind, start, end)) and kind is BlockKind.HEADING:
            block.level = int(detail["level"][1]) if detail else 0
        self._opened.append(block)

    def _close(self, tag: Any, start: int, end: int) -> None:
        self._opened.pop()
        if tag in ("Link", "Image"):
            label_end = self._text.find("](", self._labels.pop(), end)
            if label_end >= 0:  # otherwise it is a reference, and its definition is the link
                self.links.append(InlineLink(start, label_end, end))

    def _add(self, kind: BlockKind, start: int, end: int) -> Block | None:
        parent = self._opened[-1] if self._opened else None
        if (self._opened and parent is None) or len(self._opened) >= _DEEPEST:
            return None
        block = Block(kind, *self._lines(start, end))
        (parent.children if parent else self.blocks).append(block)
        return block

    def _lines(self, start: int, end: int) -> tuple[int, int]:
        """A span may take in blank space on either side, which is no part of the block."""
        text = self._text
        while start < end - 1 and text[start] in " \t\n":
            start += 1
        while end > start + 1 and text[end - 1] in " \t\n":
            end -= 1
        return bisect_right(self._line_starts, start) - 1, bisect_right(self._line_starts, end - 1)
