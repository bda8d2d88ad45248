"""The date that a note gives for itself."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import chain
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.document import document_of
from notedesk.core.notes.header import Header, read_header
from notedesk.core.notes.header_edit import set_field
from notedesk.core.notes.properties import Property, read_properties
from notedesk.core.notes.source import EditableText, line_at

_UPDATE_KEYS = (
    *("updated", "modified", "last_updated", "last-updated", "lastupdated", "updated_at"),
    *("last_modified", "last-modified", "lastmod"),
)
_CREATION_KEYS = ("timestamp", "date", "created", "created_at", "decided", "decision_date")
# Each is matched against a label, or a header's key, with spaces between its words.
_VERIFIED = lazy(
    r"(?:last ?)?(?:verified|reviewed|validated|checked|confirmed)(?: (?:on|at|date))?"
)
_UPDATED = lazy(r"(?:last )?(?:updated?|modified|revised)(?: on)?")
_CREATED = lazy(r"(?:decision )?date|date (?:created|decided|accepted|proposed)|created|decided")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# It starts with the line feed before it, since a pattern that starts with plain text is far quicker.
_LINE = r"(?im)\n[ \t>*_-]{0,8}+(%s)[*_]*:[*_ \t]*(\S.*)$"
_UPDATED_LINE = lazy(_LINE % "last[ -]updated|last modified|updated")
_VERIFIED_LINE = lazy(_LINE % "last[ _-](?:verified|reviewed|validated|checked|confirmed)")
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


class _Typed(NamedTuple):
    text: str
    origin: str
    line: int
    key: str = ""  # where it is in the header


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


def leading_date(text: str) -> date | None:
    """The date that the text opens with."""
    text = text.lstrip("*_`~ ")
    return parse_date(text)[0] if (match := _search(text)) and not match.start() else None


def without_day(name: str) -> str:
    """Less anything that would date a note, if it stood in its file's name."""
    return re.sub(r"(?<!\d)20\d\d[\W_]*+\d\d[\W_]*+\d\d(?!\d)", " ", name)


def read_stamp(header: Header, prose: str, properties: list[Property], name: str) -> Stamp | None:
    """When the note was written or last verified, whichever is later."""
    written = _first_readable(chain(_written(header, prose, properties), _in_name(name)))
    verified = _first_readable(_verifications(header, prose, properties))
    if not (written and verified):
        return written or verified
    latest = max(written, verified, key=lambda stamp: stamp.day or date.min)
    trouble = written if written.problem else verified if verified.problem else latest
    return trouble._replace(day=latest.day, origin=latest.origin)


def touched(source: EditableText, day: date) -> EditableText:
    """Move a "last updated" date to `day`. The date of a decision is history, and stays."""
    return _redated(source, _updates, day) or source


def confirmed(source: EditableText, day: date) -> EditableText:
    """Move a "last verified" date to `day`, or else a "last updated" one."""
    return _redated(source, _verifications, day) or touched(source, day)


def _first_readable(candidates: Iterable[_Typed]) -> Stamp | None:
    """A date that cannot be read is passed over, and reported."""
    trouble: Stamp | None = None
    for typed, origin, line, _ in candidates:
        day, problem = parse_date(typed)
        if day:
            return trouble._replace(day=day, origin=origin) if trouble else Stamp(day, origin, line)
        if problem and origin != "file name":
            trouble = trouble or Stamp(None, origin, line, problem)
    return trouble


def _written(header: Header, prose: str, properties: list[Property]) -> Iterator[_Typed]:
    yield from _in_header(header, (*_UPDATE_KEYS, *_CREATION_KEYS))
    yield from _in_body(prose, _UPDATED_LINE, properties, _UPDATED)
    yield from _in_body(prose, _DATE_LINE, properties, _CREATED)


def _updates(header: Header, prose: str, properties: list[Property]) -> Iterator[_Typed]:
    yield from _in_header(header, _UPDATE_KEYS)
    yield from _in_body(prose, _UPDATED_LINE, properties, _UPDATED)


def _verifications(header: Header, prose: str, properties: list[Property]) -> Iterator[_Typed]:
    keys = (key.removeprefix("metadata.") for key in header.fields)
    own = [key for key in keys if _VERIFIED.fullmatch(re.sub("[_-]", " ", key))]
    # `verified: true` is no date.
    yield from (typed for typed in _in_header(header, own) if _search(typed.text))
    yield from _in_body(prose, _VERIFIED_LINE, properties, _VERIFIED)


def _in_header(header: Header, keys: Iterable[str]) -> Iterator[_Typed]:
    for key in keys if header.length else ():
        if found := header.find(key):
            yield _Typed(header.text(key), f"header `{key}`", header.fields[found].start + 1, found)


def _in_body(
    prose: str, line: re.Pattern[str], properties: list[Property], labels: re.Pattern[str]
) -> Iterator[_Typed]:
    if match := line.search(f"\n{prose}"):
        yield _Typed(match[2], f"`{match[1]}:` line", line_at(prose, match.start()))
    for label, value, number, _ in properties:
        if labels.fullmatch(label) and _search(value):
            yield _Typed(value, f"`{label.capitalize()}`", number)


def _in_name(name: str) -> Iterator[_Typed]:
    if match := _IN_NAME.search(name):
        yield _Typed("-".join(match.groups()), "file name", 1)


def _redated(
    source: EditableText, find: Callable[[Header, str, list[Property]], Iterator[_Typed]], day: date
) -> EditableText | None:
    document = document_of(source.text)
    for typed in find(read_header(source.text), document.prose, read_properties(document)):
        if typed.key:
            return set_field(source, typed.key, day.isoformat())
        if old := _search(typed.text):
            before, _, after = source.lines[typed.line - 1].rpartition(typed.text)
            value = typed.text.replace(old[0], day.isoformat(), 1)
            return source.with_line(typed.line - 1, before + value + after)
    return None
