"""Rich's Markdown, made plain enough to read in a narrow pane."""

from typing import ClassVar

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


def render_markdown(console: Console, markdown: str, width: int) -> list[list[Segment]]:
    # Terminal hyperlinks would hide their targets, so links are written out.
    note = _Note(markdown, hyperlinks=False)
    return console.render_lines(note, console.options.update(width=width, height=None), pad=False)
