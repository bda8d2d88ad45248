"""What each line of one side is, from one parse of that side."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.text.markdown.document import Role, parse
from notedesk.core.text.merge.units import BULLET, ParsedLine, UnitKind, is_gap

KEY = lazy(r"\A[\w.-]+:(?:\s|$)")
_DEFINITION = lazy(r"\[[^\]]+\]: ")  # of a link; the parser reports none
_LONGEST_HEADER = 200
# Parsing costs many times what git's whole merge does, so a longer side is abridged first.
_LONGEST_PARSED_WHOLE = 2000
_FAR_REACHING = ("```", "~~~", "<!--", "-->")
_KINDS = {
    Role.BLANK: UnitKind.BLANK,
    Role.HEADING: UnitKind.HEADING,
    Role.RULE: UnitKind.HEADING,  # it parts sections too
    Role.ROW: UnitKind.ROW,
    Role.CODE: UnitKind.CODE,
}


class SideLayout:
    def __init__(self, lines: list[str], wanted: Iterable[slice]) -> None:
        """`wanted` are the stretches that will be asked about."""
        self._lines = lines
        header = _header_length(lines)
        is_long = len(lines) > _LONGEST_PARSED_WHOLE
        parsed: Sequence[int | None] = (
            _abridged(lines, header, wanted) if is_long else range(len(lines))
        )
        document = parse("".join("\n" if n is None else lines[n] for n in parsed), header)
        self.document = document  # its lines are the side's only where all of them were wanted
        roles = zip(parsed, document.roles, strict=False)
        self._roles = {number: role for number, role in roles if number is not None}
        self._continuing = {n for code in document.code for n in parsed[code.start + 1 : code.end]}
        self._headings = [n for n, role in self._roles.items() if role is Role.HEADING]

    @classmethod
    def of_all(cls, lines: list[str]) -> "SideLayout":
        return cls(lines, [slice(0, len(lines))])

    def lines(self, stretch: slice) -> list[ParsedLine]:
        return [
            ParsedLine(_kind(self._roles[n], self._lines[n]), self._lines[n], n in self._continuing)
            for n in range(*stretch.indices(len(self._lines)))
        ]

    def headings_above(self, line: int) -> int:
        return bisect_left(self._headings, line)


class Layouts(NamedTuple):
    base: SideLayout
    local: SideLayout
    shared: SideLayout


def _kind(role: Role, line: str) -> UnitKind:
    if role is Role.HEADER:
        return kind_in_header(line)
    if role is Role.PROSE and is_gap(line):
        return UnitKind.BLANK
    if role is Role.ITEM and BULLET.match(line):  # one in a quote is part of that quote
        return UnitKind.ITEM
    return _KINDS.get(role) or (UnitKind.ITEM if _DEFINITION.match(line) else UnitKind.PROSE)


def kind_in_header(line: str) -> UnitKind:
    if not line.strip():
        return UnitKind.BLANK
    if line.strip() == "---":
        return UnitKind.HEADING
    if KEY.match(line):
        return UnitKind.KEY
    return UnitKind.ITEM if BULLET.match(line) else UnitKind.PROSE


def _header_length(lines: list[str]) -> int:
    if lines[:1] != ["---\n"]:
        return 0
    closing = (n for n, line in enumerate(lines[1:_LONGEST_HEADER], 2) if line.strip() == "---")
    return next(closing, 0)


def _abridged(lines: list[str], header: int, wanted: Iterable[slice]) -> list[int | None]:
    """The numbers of the lines that bear on the wanted ones, with None for each gap.

    Those are each stretch from the start of its block, and any line that may open or close
    code, a comment or a section.
    """
    kept = set(range(header))
    whole = "".join(lines)
    for cue in (cue for cue in _FAR_REACHING if cue[0] in whole and cue in whole):
        kept.update(n for n, line in enumerate(lines) if cue in line)
    if "#" in whole:
        kept.update(n for n, line in enumerate(lines) if line[0] == "#")
    covered = 0
    for stretch in sorted(wanted, key=lambda stretch: stretch.start):
        start = min(stretch.start, len(lines) - 1)
        while start > covered and not _starts_afresh(lines, start):
            start -= 1
        # The next line may make the last one a heading, or the head of a table.
        end = min(stretch.stop + 1, len(lines))
        kept.update(range(start, end))
        covered = max(covered, end)
    numbers: list[int | None] = []
    for number in sorted(kept):
        numbers += [None, number] if number and number - 1 not in kept else [number]
    return numbers


def _starts_afresh(lines: list[str], number: int) -> bool:
    """Whether, outside code and comments, the line reads the same whatever stands above it."""
    line = lines[number]
    return line.startswith(("- ", "* ")) or not (line[0].isspace() or lines[number - 1].strip())
