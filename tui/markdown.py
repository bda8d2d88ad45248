"""Rich's Markdown, made plain enough to read in a narrow pane."""

from copy import copy
from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement
from rich.padding import Padding
from rich.segment import Segment
from rich.text import Text


class _LeftHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _PlainCode(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Padding(Text(self.text.plain.rstrip(), "markdown.code_block"), (0, 0, 0, 2))


class _Note(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _LeftHeading,
        "fence": _PlainCode,
        "code_block": _PlainCode,
    }


# Rich makes a parser for each text, which takes longer than the parse and leaves much garbage.
_PARSER = MarkdownIt().enable("strikethrough").enable("table")
# Terminal hyperlinks would hide their targets, so links are written out.
_EMPTY = _Note("", hyperlinks=False)


def render_markdown(console: Console, markdown: str, width: int) -> list[list[Segment]]:
    note = copy(_EMPTY)
    note.parsed = _PARSER.parse(markdown)
    return console.render_lines(note, console.options.update(width=width, height=None), pad=False)
