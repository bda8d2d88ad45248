"""The date that a note gives for itself."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from notedesk.core.notes.document import document_of
from notedesk.core.notes.header import Header, read_header
from notedesk.core.notes.header_edit import set_field
from notedesk.core.notes.source import Source, line_at
from notedesk.core.regexes import lazy

_UPDATE_KEYS = ("updated", "modified", "last_updated", "last-updated")
_KEYS = (*_UPDATE_KEYS, "timestamp", "date", "created")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LINE = r"(?im)^[ \t>*_-]{0,8}(%s)[*_]*:[*_ \t]*(\S.*)$"
_UPDATED_LINE = lazy(_LINE % "last[ -]updated|last modified|updated")
_DATE_LINE = lazy(_LINE % "date|created")
_SPELLINGS = (
    r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)(?!\d)",
    r"(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
    r"(?<!\d)(?P<d>\d\d?)(?:st|nd|rd|th)?[ -](?P<m>[A-Za-z]{3,9})\.?,?[ -](?P<y>\d{4})",
    r"(?P<m>[A-Za-z]{3,9})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})",
    r"(?<!\d)(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y>\d{4}|\d\d)(?!\d)",
    r"(?<!\d)(?P<y>20\d\d)(?P<m>\d\d)(?P<d>\d\d)(?!\d)",
)
_IN_NAME = lazy(r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?!\d)")


class Stamp(NamedTuple):
    day: date | None
    origin: str  # in words: "header `updated`", "file name", "git"
    line: int = 1
    problem: str = ""


def parse_date(text: str) -> tuple[date | None, str]:
    """A date, or why the one in the text cannot be read. Neither, if the text holds none."""
    match = _search(text)
    if match is None:
        return None, ""
    parts = match.groupdict()
    if "a" in parts:
        first, second = int(parts["a"]), int(parts["b"])
        if len(parts["y"]) == 2 or (first != second and max(first, second) <= 12):
            return None, f"{match[0]} is ambiguous. Write it as YYYY-MM-DD."
        parts |= {"d": str(max(first, second)), "m": str(min(first, second))}
    try:
        month = (
            int(parts["m"]) if parts["m"].isdigit() else _MONTHS.index(parts["m"][:3].lower()) + 1
        )
        return date(int(parts["y"]), month, int(parts["d"])), ""
    except ValueError:
        return None, f"{match[0]} is not a date that can be read. Write it as YYYY-MM-DD."


def _search(text: str) -> re.Match[str] | None:
    return next((match for regex in _SPELLINGS if (match := re.search(regex, text[:80]))), None)


def read_stamp(header: Header, prose: str, name: str) -> Stamp | None:
    """The note's own date. A date that cannot be read is passed over, and reported."""
    trouble: Stamp | None = None
    for typed, origin, line in _candidates(header, prose, name):
        day, problem = parse_date(typed)
        if day:
            return trouble._replace(day=day, origin=origin) if trouble else Stamp(day, origin, line)
        if problem and origin != "file name":
            trouble = trouble or Stamp(None, origin, line, problem)
    return trouble


def _candidates(header: Header, prose: str, name: str) -> Iterator[tuple[str, str, int]]:
    for key in _KEYS:
        if found := header.find(key):
            yield header.text(key), f"header `{key}`", header.fields[found].start + 1
    for regex in (_UPDATED_LINE, _DATE_LINE):
        if match := regex.search(prose):
            yield match[2], f"`{match[1]}:` line", line_at(prose, match.start())
    if match := _IN_NAME.search(name):
        yield "-".join(match.groups()), "file name", 1


def touched(source: Source, day: date) -> Source:
    """Move a "last updated" date to `day`. The date of a decision is history, and stays."""
    if key := read_header(source.text).find(*_UPDATE_KEYS):
        return set_field(source, key, day.isoformat())
    prose = document_of(source.text).prose
    line = _UPDATED_LINE.search(prose)
    if line and (old := _search(line[2])):
        return source.with_line(
            line_at(prose, line.start()) - 1, line[0].replace(old[0], day.isoformat(), 1)
        )
    return source
