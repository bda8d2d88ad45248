"""Marks what differs between two runs of paragraphs, rows and lines."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.core.text.markdown.cells import WALL
from notedesk.core.text.markdown.flow import FlowUnit, Form
from notedesk.core.text.merge.align import align
from notedesk.core.text.merge.edits import edits
from notedesk.core.text.merge.words import word_diff
from notedesk.tui.blocks import Span

FOCUS: Span = ("", "focus")  # where a pane should open

_GONE = ("removed", "deleted")
_WORD = lazy(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
_ASCII_WORD = lazy(r"\w+")  # the same, and many times quicker to compile
_GAP = lazy(r"(\s+)")
_DASHES = lazy(r"-+")
_SPACING = str.maketrans({" ": "·", "\t": "→", "\n": "↵"})
_ALIKE = 0.45  # the share of words below which two paragraphs read better whole, one after another
_FEW_WORDS = 6
_MOST_PAIRS = 2500  # to weigh against each other; beyond it, lines pair by position


class Marked(NamedTuple):
    """A unit as it is to be drawn.

    Words are `added` or `removed`. A unit that is wholly new or gone is `inserted` or `deleted`.
    """

    unit: FlowUnit
    spans: Sequence[Span]
    gutter: Sequence[Span] = ()
    weight: int = 0  # where several share a row, the heaviest gives it its gutter


def unmarked(units: Sequence[FlowUnit], style: str = "") -> list[Marked]:
    """All in one style."""
    return [Marked(unit, [(unit.text, style)]) for unit in units]


def compared(old: Sequence[FlowUnit], new: Sequence[FlowUnit]) -> list[Marked]:
    """One longer cell pads a whole table anew. That is marked only where nothing else differs."""
    lines = _compared(old, new, _unpadded)
    has_rows = any(unit.form is Form.ROW for unit in new)
    if not has_rows or any(style for line in lines for _, style in line.spans):
        return lines
    return _compared(old, new, lambda unit: unit.source)


def _unpadded(unit: FlowUnit) -> str:
    if unit.form is not Form.ROW:
        return unit.source
    cells = (cell.strip() for cell in WALL.split(unit.source))
    return "|".join(_DASHES.sub("-", cell) if not cell.strip(":-") else cell for cell in cells)


def _compared(
    old: Sequence[FlowUnit], new: Sequence[FlowUnit], key: Callable[[FlowUnit], str]
) -> list[Marked]:
    lines: list[Marked] = []
    position = 0
    # A blank line matches any other, so it must not decide what is compared with what.
    keys = ([key(unit) if unit.text.strip() else object() for unit in x] for x in (old, new))
    for edit in edits(*keys):
        lines += unmarked(new[position : edit.new_start])
        lines += _replaced(old[edit.start : edit.end], new[edit.new_start : edit.new_end])
        position = edit.new_end
    return lines + unmarked(new[position:])


def compared_as_source(old: str, new: str) -> list[Marked]:
    """With the line breaks of the file, wherever they fall."""
    rows: list[list[Span]] = [[]]
    for text, style in _words(old, new, exact=False):
        for index, part in enumerate(text.split("\n")):
            rows += [[]] if index else []
            rows[-1] += [(part, style)] if part else []
        if style and text == "\n":
            rows[-2].append(("↵", style))
    return [Marked(FlowUnit(Form.FIXED, "", ""), row) for row in (rows if rows[-1] else rows[:-1])]


def without_removals(lines: Sequence[Marked]) -> list[Marked]:
    return [
        line._replace(spans=[span for span in line.spans if span[1] != "removed"])
        for line in lines
        if not any(style == "deleted" for _, style in line.spans)
    ]


def restyled(lines: Sequence[Marked], styles: dict[str, str]) -> list[Marked]:
    return [x._replace(spans=[(t, styles.get(s, s)) for t, s in x.spans]) for x in lines]


def focused(lines: Sequence[Marked], skip: int = 0) -> list[Marked]:
    """With the focus on what follows `skip` visible characters of the new text."""
    for row, line in enumerate(lines):
        for at, (text, style) in enumerate(line.spans):
            visible = [] if text.strip("·→↵") == "" and style else _visible(text)
            if style in _GONE and skip:
                continue
            if skip < len(visible):
                cut = visible[skip]
                parts = [(text[:cut], style), FOCUS, (text[cut:], style)]
                # A marked span stays whole, or it would be bracketed twice.
                middle = [FOCUS, (text, style)] if style not in ("", "quiet") else parts
                spans = [*line.spans[:at], *middle, *line.spans[at + 1 :]]
                return [*lines[:row], line._replace(spans=spans), *lines[row + 1 :]]
            skip -= len(visible)
    return [*lines[:-1], *(x._replace(spans=[*x.spans, FOCUS]) for x in lines[-1:])]


def focused_on_change(lines: Sequence[Marked]) -> list[Marked]:
    for row, line in enumerate(lines):
        for at, (text, style) in enumerate(line.spans):
            if text and style:
                spans = [*line.spans[:at], FOCUS, *line.spans[at:]]
                return [*lines[:row], line._replace(spans=spans), *lines[row + 1 :]]
    return focused(lines)


def _visible(text: str) -> list[int]:
    return [at for at, character in enumerate(text) if not character.isspace()]


def _replaced(old: Sequence[FlowUnit], new: Sequence[FlowUnit]) -> Iterator[Marked]:
    if len(old) != len(new) and _is_same_prose(old, new):
        whole = new[0]._replace(form=Form.PROSE, is_cut=new[-1].is_cut)
        yield Marked(whole, _respaced(*("".join(u.source for u in side) for side in (old, new))))
        return
    before = after = 0
    for i, j in [*_pairs(old, new), (len(old), len(new))]:
        yield from unmarked(old[before:i], "deleted")
        yield from unmarked(new[after:j], "inserted")
        if i < len(old):
            yield Marked(new[j], _changed(old[i], new[j]))
        before, after = i + 1, j + 1


def _is_same_prose(old: Sequence[FlowUnit], new: Sequence[FlowUnit]) -> bool:
    words = [[word for unit in side for word in unit.text.split()] for side in (old, new)]
    is_prose = all(unit.form is Form.PROSE or not unit.text for unit in (*old, *new))
    return is_prose and bool(words[0]) and words[0] == words[1]


def _pairs(old: Sequence[FlowUnit], new: Sequence[FlowUnit]) -> list[tuple[int, int]]:
    """Which unit became which."""
    old_words, new_words = ([_vocabulary(unit.text) for unit in x] for x in (old, new))
    if len(old) == len(new) == 1 and old[0].text and new[0].text:
        is_short = max(len(old_words[0]), len(new_words[0])) <= _FEW_WORDS
        if is_short and old[0].form is new[0].form:
            return [(0, 0)]

    def score(i: int, j: int) -> float:
        found = _likeness(old[i], new[j], old_words[i], new_words[j])
        return found if found >= _ALIKE else 0

    places = range(len(old)), range(len(new))
    return align(*places, score, in_order=True, clues=lambda place: [place], most=_MOST_PAIRS)


def _likeness(old: FlowUnit, new: FlowUnit, old_words: set[str], new_words: set[str]) -> float:
    if not (old.text.strip() and new.text.strip()):
        return _ALIKE if old.text.strip() == new.text.strip() else 0
    if (old.form is Form.ROW) != (new.form is Form.ROW):
        return 0
    if old.form is Form.PROSE and ((old.runs_on and new.runs_on) or (old.is_cut and new.is_cut)):
        return 2  # parts of one paragraph
    if old.form is Form.ROW and WALL.split(old.text)[:2] == WALL.split(new.text)[:2]:
        return 1
    if not (old_words and new_words):
        return _ALIKE if old_words == new_words else 0
    common, least = len(old_words & new_words), min(len(old_words), len(new_words))
    is_extended = least > 2 and common >= 0.9 * least
    return max(2 * common / (len(old_words) + len(new_words)), _ALIKE if is_extended else 0)


def _changed(old: FlowUnit, new: FlowUnit) -> list[Span]:
    if old.source == new.source:
        return [(new.text, "")]
    spans = _cells(old.text, new.text) if new.form is Form.ROW else _words(old.text, new.text)
    if not any(style for _, style in spans):
        return _respaced(old.source, new.source)
    return [(t.translate(_SPACING) if s and t.isspace() else t, s) for t, s in spans]


def _cells(old: str, new: str) -> list[Span]:
    before, after = ([cell.strip() for cell in WALL.split(row)] for row in (old, new))
    if len(before) != len(after):
        return _words(" | ".join(before), " | ".join(after))
    return [x for a, b in zip(before, after, strict=True) for x in (("|", ""), *_words(a, b))][1:]


def _words(old: str, new: str, exact: bool = True) -> list[Span]:
    """Secrets are masked first: split into words, they would no longer be recognised."""
    spans = word_diff(mask_secrets(old), mask_secrets(new), exact=exact)
    return [(text, "" if kind == "same" else kind) for kind, text in spans]


def _respaced(old: str, new: str) -> list[Span]:
    """Where only spacing differs, the spacing is spelled out."""
    if old.endswith("\n") and new.endswith("\n"):
        old, new = old[:-1], new[:-1]
    before, after = (_GAP.split(mask_secrets(side)) for side in (old, new))
    if before[::2] != after[::2]:
        return [
            (t.translate(_SPACING) if s else t.replace("\n", " "), s) for t, s in _words(old, new)
        ]
    spans: list[Span] = []
    for was, now in zip(before, after, strict=True):
        if was == now:
            spans.append((" " if "\n" in now else now, ""))
        else:
            gaps = (was, "removed"), (now, "added")
            spans += [(gap.translate(_SPACING), style) for gap, style in gaps if gap != " "]
            spans.append((" ", ""))
    return spans


def _vocabulary(text: str) -> set[str]:
    return set((_ASCII_WORD if text.isascii() else _WORD).findall(text.lower()))
