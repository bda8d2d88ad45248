"""A note's status, in whichever form it is written."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.document import document_of
from notedesk.core.notes.header import Header, read_header
from notedesk.core.notes.header_edit import remove_field, set_field
from notedesk.core.notes.properties import TOP_LINES, Property, PropertyForm, first_line_below
from notedesk.core.notes.source import EditableText
from notedesk.core.text.markdown.cells import in_a_cell
from notedesk.core.text.markdown.document import Document, Heading, Role, parse

_UNDECIDED = ("pending", "proposed", "draft", "provisional")
OPEN = frozenset((*_UNDECIDED, "planned", "in-progress", "parked", "blocked", "deferred"))
# Agents should no longer act on these.
_GIVEN_UP = ("rejected", "withdrawn", "abandoned")
ENDED = frozenset((*_GIVEN_UP, "superseded", "retired", "archived", "deprecated", "obsolete"))
SETTLED = frozenset(("resolved", "done", "fixed", "complete", "completed", "closed"))
IN_FORCE = frozenset(("accepted", "approved", "adopted", "active", "implemented"))
KNOWN = OPEN | ENDED | SETTLED | IN_FORCE

_LINE = lazy(r"(?im)^[ \t>*_#+-]{0,8}status(?:[*_]*:[*_]*)[ \t]+(?=\S)(.+)$")
# These have other uses, so they give a status only with a word that is known for one.
_OTHER_KEYS = ("state", "lifecycle", "adr_status", "adr-status", "decision_status", "doc_status")
_LABELS = lazy(r"(?:(?:adr|decision|document|current) )?status|state|lifecycle")
# Codex writes its memory_summary.md afresh unless this is the first line.
_FORMAT_MARK = lazy(r"v\d+\s*")
_FLAGS = ("deprecated", "obsolete", "archived", "superseded")


class Status(NamedTuple):
    text: str
    form: PropertyForm
    line: int

    @property
    def word(self) -> str:
        return status_word(self.text)


@lru_cache(maxsize=1024)
def status_word(text: str) -> str:
    """`✅ Accepted (lazy consensus)` is `accepted`."""
    match = re.search(r"in[ _-]progress|[^\W\d_]+", re.sub(r":\w+:", "", text.lower()))
    word = re.sub("[ _]", "-", match[0]) if match else ""
    return "superseded" if word == "superceded" else word


def read_status(header: Header, document: Document, properties: list[Property]) -> Status | None:
    if stated := next(_in_header(header), None):
        return stated
    found = [
        Status(value, form, line)
        for label, value, line, form in properties
        if _LABELS.fullmatch(label) and status_word(value) in KNOWN
    ]
    top = document.line_starts[min(header.length + TOP_LINES, len(document.lines))]
    if match := _LINE.search(document.prose, 0, top):
        found.append(Status(match[1].strip(), PropertyForm.LINE, document.line_of(match.start(1))))
    parked = None
    for heading in document.headings:
        name = heading.text.lower().removesuffix(":")
        if name in ("status", "parked") and (below := first_line_below(document, heading.end)):
            role = document.roles[below]
            if name == "status" and role not in (Role.HEADING, Role.ROW):
                text = document.lines[below].strip()
                # A labelled line under the heading is read as such, or is about something else.
                if not any(
                    x.line == below + 1 and x.form is not PropertyForm.SECTION for x in found
                ):
                    found.append(Status(text, PropertyForm.SECTION, below + 1))
            elif name == "parked" and heading.level > 1 and _holds_tasks(document, heading, below):
                parked = parked or Status(heading.text, PropertyForm.TASKS, heading.start + 1)
    return min(found, key=lambda status: status.line, default=parked)


def _in_header(header: Header) -> Iterator[Status]:
    for key in (*_FLAGS, "status", *_OTHER_KEYS) if header.length else ():
        if (name := header.find(key)) and (text := header.text(key)):
            line = header.fields[name].start + 1
            if key not in _FLAGS and (key == "status" or status_word(text) in KNOWN):
                yield Status(text, PropertyForm.HEADER, line)
            elif key in _FLAGS and text.lower() in ("true", "yes"):
                yield Status(key, PropertyForm.FLAG, line)


def _holds_tasks(document: Document, heading: Heading, below: int) -> bool:
    deeper = document.lines[below].startswith("#" * (heading.level + 1))
    return document.roles[below] is Role.ITEM or deeper


def with_status(
    source: EditableText, old: Status | None, text: str, form: PropertyForm = PropertyForm.LINE
) -> EditableText:
    """Rewrite the status where it stands. A note without one gets it in its header, or in `form`."""
    header = read_header(source.text)
    if old and old.form is PropertyForm.FLAG:
        return set_field(remove_field(source, old.text), "status", text)
    if old and old.form is PropertyForm.HEADER:
        keys = (key for key, field in header.fields.items() if field.start == old.line - 1)
        return set_field(source, next(keys, "status"), _cased(text, old.text))
    if old and old.form in (PropertyForm.LINE, PropertyForm.SECTION, PropertyForm.CELL):
        line = source.lines[old.line - 1]
        written = in_a_cell(text) if old.form is PropertyForm.CELL else text
        lead, _, trail = line.rpartition(old.text)
        return source.with_line(old.line - 1, lead + _cased(written, old.text) + trail)
    if header.length or form is PropertyForm.HEADER:
        return set_field(source, "status", _cased(text, old.text) if old else text)
    if form is PropertyForm.SECTION:
        first = next((h.start for h in parse(source.text).headings if h.level == 2), None)
        block = ["## Status", "", _cased(text, "Like this")]
        return (
            source.appended(block) if first is None else source.splice(first, first, [*block, ""])
        )
    return below_title(source, [f"Status: {text}"])


def _cased(text: str, like: str) -> str:
    letters = re.search(r"[^\W\d_]+", like)
    return text[:1].upper() + text[1:] if letters and letters[0][0].isupper() else text


def below_title(source: EditableText, block: list[str]) -> EditableText:
    """Insert a paragraph where a reader meets it first: under the header and the title."""
    document = document_of(source.text)
    lines, at, title = source.lines, document.header_lines, document.title
    if not at and lines and _FORMAT_MARK.fullmatch(lines[0]):
        at = 1
    if title and not any(map(str.strip, lines[at : title.start])):
        at = title.end
    after = [""] if at < len(lines) and lines[at].strip() else []
    return source.splice(at, at, [*([""] if at else []), *block, *after])
