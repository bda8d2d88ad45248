"""The pieces that every pane is made of. Outside text is sanitised here, as it is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Protocol

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text

from notedesk.core.guard import safe
from notedesk.core.text import printable
from notedesk.tui.theme import Theme

Span = tuple[str, str]  # text, and the name of its style
Row = list[Segment]

_BRACKETS = {"added": "{{+{}+}}", "removed": "[-{}-]"}
_LONGEST_LINE = 50_000


class Block(Protocol):
    def rows(self, theme: Theme, width: int) -> list[Row]: ...


def styled(theme: Theme, spans: Sequence[Span]) -> Text:
    text = Text(end="")
    previous = ""
    for content, style in spans:
        if theme.colour and (previous, style) == ("removed", "added"):
            text.append(" ")  # or 7 and 30 would read as 730
        previous = style
        shown = safe(content[:_LONGEST_LINE]).replace("\t", "    ").replace("\n", "^J")
        if not theme.colour and style in _BRACKETS:
            shown = _BRACKETS[style].format(shown)
        text.append(f"{shown}…" if len(content) > _LONGEST_LINE else shown, style)
    return text


def justified(
    theme: Theme, left: Sequence[Span], right: Sequence[Span], width: int, fill: str = " "
) -> Row:
    """One row with text at both ends. The left is cut first, but keeps half the room."""
    start, end = styled(theme, left), styled(theme, right)
    end.truncate(max(width - start.cell_len - 1, width // 2), overflow="ellipsis")
    least_gap = 1 if right else 0
    start.truncate(max(width - end.cell_len - least_gap, 1), overflow="ellipsis")
    gap = Text(fill * (width - start.cell_len - end.cell_len), "quiet" if fill != " " else "")
    return list(Text.assemble(start, gap, end, end="").render(theme.console))


@dataclass(frozen=True, slots=True)
class Line:
    """One line of text, wrapped, with a gutter that repeats beside each of its rows."""

    spans: Sequence[Span]
    gutter: Sequence[Span] = ((" ", ""),)
    repeat_gutter: bool = True

    def rows(self, theme: Theme, width: int) -> list[Row]:
        gutter = styled(theme, self.gutter)
        first = list(gutter.render(theme.console))
        later = first if self.repeat_gutter else [Segment(" " * gutter.cell_len)]
        wrapped = styled(theme, self.spans).wrap(theme.console, max(width - gutter.cell_len, 4))
        return [
            [*(later if index else first), *part.render(theme.console)]
            for index, part in enumerate(wrapped)
        ] or [first]


def paragraph(text: str, style: str = "") -> Line:
    return Line([(text, style)])


def labelled(label: Span, text: str, style: str = "") -> Line:
    """A paragraph that hangs from a label."""
    return Line([(text, style)], [label], repeat_gutter=False)


BLANK = paragraph("")


@dataclass(frozen=True)
class Divider:
    title: Sequence[Span] = ()
    hint: str = ""
    heavy: bool = False

    def rows(self, theme: Theme, width: int) -> list[Row]:
        bar = "━" if self.heavy else "─"
        left = [(bar * 2 + " ", "quiet"), *self.title, (" ", "")] if self.title else []
        right = [(f" {self.hint} ", ""), (bar * 2, "quiet")] if self.hint else []
        return [justified(theme, left, right, width, bar)]


@dataclass(frozen=True)
class Lazy:
    """Blocks that cost something to make, made only if they come into view.

    That happens while painting, so `make` must not touch a file.
    """

    make: Callable[[], Sequence[Block]]

    def rows(self, theme: Theme, width: int) -> list[Row]:
        return [row for block in self.make() for row in block.rows(theme, width)]


@dataclass(frozen=True)
class Columns:
    cells: Sequence[Sequence[Block]]

    def rows(self, theme: Theme, width: int) -> list[Row]:
        each = (width + 1) // len(self.cells) - 1
        columns = [[row for b in cell for row in b.rows(theme, each)] for cell in self.cells]
        divider = Segment("│", theme.console.get_style("quiet"))
        rows = []
        for first, *others in zip_longest(*columns):
            row = Segment.adjust_line_length(first or [], each)
            for part in others:
                row += [divider, *Segment.adjust_line_length(part or [], each)]
            rows.append(row)
        return rows


@dataclass(frozen=True)
class Prose:
    """A few paragraphs of Markdown, rendered."""

    markdown: str

    def rows(self, theme: Theme, width: int) -> list[Row]:
        # Importing Rich's Markdown would add a tenth to the imports before the first frame.
        from notedesk.tui.markdown import render_markdown

        # Sanitised again: an entity such as `&#27;` becomes a control only when it is rendered.
        rendered = render_markdown(theme.console, safe(self.markdown), max(width - 2, 8))
        rows = [[Segment(" "), *(Segment(printable(s.text), s.style) for s in r)] for r in rendered]
        while rows and not any(segment.text.strip() for segment in rows[0]):
            rows.pop(0)
        return [*rows, []]


def first_marked_row(theme: Theme, rows: list[Row]) -> int | None:
    """The first row with a contested word, or failing that with a changed one."""
    for names, signs in ((["contested"], ("<<",)), (["added", "removed"], ("{+", "[-"))):
        styles = [theme.console.get_style(name) for name in names]
        for index, row in enumerate(rows):
            if any(s.style in styles if theme.colour else s.text.startswith(signs) for s in row):
                return index
    return None


def width_of(spans: Sequence[Span]) -> int:
    return sum(cell_len(text) for text, _ in spans)
