"""The pieces that every pane is made of. Outside text is sanitised here, as it is drawn."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple, Protocol, runtime_checkable

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import printable
from notedesk.core.text.guard import safe
from notedesk.tui.theme import Theme

Span = tuple[str, str]  # text, and the name of its style
Row = list[Segment]

FOCUS_MARK = Segment("", Style(meta={"focus": True}))  # in the row at which a pane should open

_ADDED, _REMOVED = "{{+{}+}}", "[-{}-]"
_BRACKETS = {"added": _ADDED, "inserted": _ADDED, "removed": _REMOVED, "deleted": _REMOVED}
_DRIFT = 4  # rows by which the focus of one column may stand above that of another
_LONGEST_LINE = 50_000
_SHORTEST_PATH = 15
_WORD = lazy(r"\S+")
_PATH = lazy(r"\w/[\w.]|\.md\b")


@runtime_checkable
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
    start = _cut(start, max(width - end.cell_len - least_gap, 1))
    gap = Text(fill * (width - start.cell_len - end.cell_len), "quiet" if fill != " " else "")
    return list(Text.assemble(start, gap, end, end="").render(theme.console))


def _cut(text: Text, width: int) -> Text:
    """A path loses its middle, since its end tells it from its neighbours. Words lose their end."""
    excess = text.cell_len - width
    if excess <= 0:
        return text
    paths = [word for word in _WORD.finditer(text.plain) if _PATH.search(word[0])]
    if paths and cell_len(text.plain[: paths[-1].end()]) >= width:
        room = (sum(len(path[0]) for path in paths) - excess) // len(paths)
        for path in reversed(paths):
            kept = max(room, _SHORTEST_PATH) - 1
            if kept + 1 < len(path[0]):
                head = text[: path.start() + kept // 3]
                text = Text.assemble(head, "…", text[path.end() - (kept - kept // 3) :], end="")
    text.truncate(width, overflow="ellipsis")
    return text


class Line(NamedTuple):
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


class Caption(NamedTuple):
    """Quiet words that may take only so many rows."""

    text: str
    most: int

    def rows(self, theme: Theme, width: int) -> list[Row]:
        text, room = styled(theme, [(self.text, "caption")]), max(width - 3, 4)
        parts = list(text.wrap(theme.console, room))
        if len(parts) > self.most:
            parts[self.most - 1 :] = [text[sum(map(len, parts[: self.most - 1])) :]]
            parts[-1].truncate(room, overflow="ellipsis")
        return [[Segment("   "), *part.render(theme.console)] for part in parts if part]


class Divider(NamedTuple):
    title: Sequence[Span] = ()
    hint: str = ""
    heavy: bool = False

    def rows(self, theme: Theme, width: int) -> list[Row]:
        bar = "━" if self.heavy else "─"
        left = [(bar * 2 + " ", "quiet"), *self.title, (" ", "")] if self.title else []
        right = [(f" {self.hint} ", ""), (bar * 2, "quiet")] if self.hint else []
        return [justified(theme, left, right, width, bar)]


class Lazy(NamedTuple):
    """Blocks that cost something to make, made only if they come into view.

    That happens while painting, so `make` must not touch a file.
    """

    make: Callable[[], Sequence[Block]]

    def rows(self, theme: Theme, width: int) -> list[Row]:
        return [row for block in self.make() for row in block.rows(theme, width)]


class Columns(NamedTuple):
    cells: Sequence[Sequence[Block]]

    def rows(self, theme: Theme, width: int) -> list[Row]:
        each = (width + 1) // len(self.cells) - 1
        columns = [[row for b in cell for row in b.rows(theme, each)] for cell in self.cells]
        foci = [at for column in columns if (at := focus_row(column)) is not None]
        if len(foci) == len(columns) and max(foci) - min(foci) > _DRIFT:
            columns = [[[]] * (max(foci) - at) + x for x, at in zip(columns, foci, strict=True)]
        divider = Segment("│", theme.console.get_style("quiet"))
        rows = []
        for first, *others in zip_longest(*columns):
            row = list(Segment.adjust_line_length(first or [], each))
            for part in others:
                row += [divider, *Segment.adjust_line_length(part or [], each)]
            rows.append(row)
        return rows


class Prose(NamedTuple):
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


def focus_row(rows: Sequence[Row]) -> int | None:
    return next((at for at, row in enumerate(rows) if any(s is FOCUS_MARK for s in row)), None)


def opening_row(theme: Theme, rows: list[Row]) -> int:
    """The row that a pane must show: a match of the search from the focus on, or the focus."""
    focus, found = focus_row(rows), theme.console.get_style("found")
    matches = [
        at
        for at, row in enumerate(rows)
        if any(s.style and s.style + found == s.style for s in row)
    ]
    return next((at for at in matches if at >= (focus or 0)), matches[0] if matches else focus or 0)


def width_of(spans: Sequence[Span]) -> int:
    return sum(cell_len(text) for text, _ in spans)


def width_for_paths(left: Sequence[Span], right: Sequence[Span]) -> int:
    """How wide a justified row must be, for no path in it to be cut."""
    text = "".join(text for text, _ in left)
    end = max((word.end() for word in _WORD.finditer(text) if _PATH.search(word[0])), default=0)
    return cell_len(text[:end]) + 1 + width_of(right) if end else 0
