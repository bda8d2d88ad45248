"""An index entry that an ended note keeps, in a block of code at its end, until it is restored."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote
from zlib import crc32

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.source import EditableText, Splice, line_at
from notedesk.core.notes.targets import ARCHIVE

_INFO = "index-entry"
_OPENING = lazy(rf"(`{{3,}}){_INFO} (\S+):(\d{{1,9}})((?: [0-9a-f]{{6}})*)")
_START_OF_A_RUN = lazy(r"#| *+\|[ |:]*+-[ |:-]*+$")  # a heading, or the rule under a table's head
_END_OF_A_LINK = lazy(r"\.mdc?[)`]|\]\]")
_LONGEST_RUN = 200  # lines
_NEAR, _FAR = 6, 2  # how many places are kept, from each end of the run


class KeptEntry(NamedTuple):
    page: str
    line: int
    places: tuple[str, ...]  # where it goes back: its own place, and then those above it
    lines: list[str]

    @property
    def block(self) -> list[str]:
        ticks = (len(run) for line in self.lines for run in re.findall("`+", line))
        fence = "`" * max(3, max(ticks, default=0) + 1)
        about = " ".join([f"{quote(self.page)}:{self.line}", *self.places])
        return [f"{fence}{_INFO} {about}", *self.lines, fence]

    def position(self, lines: Sequence[str], places: Sequence[str]) -> int | None:
        """In a page with these lines and places. It never parts an item from its sub-items."""
        for place in self.places:
            if found := [at for at, other in enumerate(places) if other == place]:
                at = min(found, key=lambda at: abs(at + 1 - self.line))
                return end_of_deeper(lines, at, indent_of(self.lines[0]))
        return None


def places_in(lines: Sequence[str]) -> list[str]:
    """A name for the place before each line, and for the end, which holds while other lines move."""
    above, places = 0, ["0" * 6]
    for line in lines:
        link = _END_OF_A_LINK.search(line)  # an entry's summary is often rewritten
        name = line[: link.end() if link else None].replace(ARCHIVE, "")
        above = crc32(name.encode(errors="replace")) if name.strip() else above + 1
        places.append(f"{above % 16**6:06x}")
    return places


def places_above(lines: Sequence[str], places: Sequence[str], at: int) -> tuple[str, ...]:
    reach = max(at - _LONGEST_RUN, 0)
    top = next((n for n in range(at, reach, -1) if _START_OF_A_RUN.match(lines[n - 1])), reach)
    run = places[top : at + 1][::-1]
    return tuple(dict.fromkeys([*run[:_NEAR], *run[-_FAR:]]))


def in_page_order(entries: list[KeptEntry]) -> Iterator[KeptEntry]:
    """Each after the one that it stood below, since its place is known by that one."""
    waiting = [(entry, places_in([*entry.lines, ""])[1:]) for entry in entries]
    while waiting:
        absent = {place for _, places in waiting for place in places}
        below = [pair for pair in waiting if absent.intersection(pair[0].places[:1])]
        below = below if len(below) < len(waiting) else below[1:]  # a circle starts anywhere
        later = {id(entry) for entry, _ in below}
        yield from (entry for entry, _ in waiting if id(entry) not in later)
        waiting = below


def indent_of(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())


def end_of_deeper(lines: Sequence[str], start: int, indent: int) -> int:
    """Where the lines from `start` that are indented further come to an end."""
    end = start
    for at in range(start, len(lines)):
        if lines[at].strip():
            if indent_of(lines[at]) <= indent:
                break
            end = at + 1
    return end


def kept_entries(source: EditableText) -> list[tuple[KeptEntry, Splice]]:
    """Each with the edit that takes it out of the note."""
    first = source.text.find(f"```{_INFO} ")
    if first < 0:
        return []
    lines, found = source.lines, []
    start, opening = 0, None
    for at in range(line_at(source.text, first) - 1, len(lines)):
        if opening is None:
            start, opening = at, _OPENING.fullmatch(lines[at])
        elif lines[at] == opening[1]:
            page, places = unquote(opening[2]), tuple(opening[4].split())
            entry = KeptEntry(page, int(opening[3]), places, lines[start + 1 : at])
            is_spaced = start > 0 and not lines[start - 1].strip()
            found += [(entry, Splice(start - is_spaced, at + 1, []))] if entry.lines else []
            opening = None
    return found


def with_kept(source: EditableText, entries: Iterable[KeptEntry]) -> EditableText:
    end = len(source.lines)
    return source.splice(end, end, [line for entry in entries for line in ("", *entry.block)])


def without_kept(source: EditableText) -> EditableText:
    return source.spliced(removal for _, removal in kept_entries(source))
