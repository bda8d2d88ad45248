"""A note's status, in whichever form it is written."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from notedesk.core.markdown.document import Document, Heading, Role, parse
from notedesk.core.notes.document import document_of
from notedesk.core.notes.header import Header, read_header
from notedesk.core.notes.header_edit import set_field
from notedesk.core.notes.source import Source
from notedesk.core.regexes import lazy

OPEN = frozenset(
    ("pending", "parked", "proposed", "draft", "in-progress", "blocked", "deferred", "provisional")
)
# Agents should no longer act on these.
ENDED = frozenset(("superseded", "retired", "archived", "deprecated", "obsolete", "rejected"))
SETTLED = frozenset(("resolved", "done", "fixed", "complete", "completed", "closed"))

_LINE = lazy(r"(?im)^[ \t>*_#+-]{0,8}status(?:[*_]*:[*_]*)[ \t]+(?=\S)(.+)$")
# Further down, a `Status:` line belongs to a task or a service and not to the note.
_TOP_LINES = 30


class Form(StrEnum):
    """Where a status or a claim is written."""

    HEADER = "header"
    LINE = "line"
    SECTION = "section"  # under a "Status" heading
    TASKS = "tasks"  # a "Parked" heading over a list
    INDEX = "index"  # on the note's index entry
    STATUS = "status"  # a claim that is part of the status


class Status(NamedTuple):
    text: str
    form: Form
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


def read_status(header: Header, document: Document) -> Status | None:
    if (key := header.find("status")) and header.text("status"):
        return Status(header.text("status"), Form.HEADER, header.fields[key].start + 1)
    found = []
    top = document.line_starts[min(header.length + _TOP_LINES, len(document.lines))]
    if match := _LINE.search(document.prose, 0, top):
        found.append(Status(match[1].strip(), Form.LINE, document.line_of(match.start(1))))
    parked = None
    for heading in document.headings:
        name = heading.text.lower().removesuffix(":")
        if name in ("status", "parked") and (below := _first_line_below(document, heading)):
            role = document.roles[below]
            if name == "status" and role is not Role.HEADING:
                found.append(Status(document.lines[below].strip(), Form.SECTION, below + 1))
            elif name == "parked" and heading.level > 1 and _holds_tasks(document, heading, below):
                parked = parked or Status(heading.text, Form.TASKS, heading.start + 1)
    return min(found, key=lambda status: status.line, default=parked)


def _first_line_below(document: Document, heading: Heading) -> int | None:
    roles = document.roles
    lines = range(heading.end, min(heading.end + _TOP_LINES, len(roles)))
    return next((at for at in lines if roles[at] not in (Role.BLANK, Role.CODE)), None)


def _holds_tasks(document: Document, heading: Heading, below: int) -> bool:
    deeper = document.lines[below].startswith("#" * (heading.level + 1))
    return document.roles[below] is Role.ITEM or deeper


def with_status(source: Source, old: Status | None, text: str, form: Form = Form.LINE) -> Source:
    """Rewrite the status where it stands. A note without one gets it in its header, or in `form`."""
    if old and old.form in (Form.LINE, Form.SECTION):
        line = source.lines[old.line - 1]
        lead, _, trail = line.rpartition(old.text)
        return source.with_line(old.line - 1, lead + _cased(text, old.text) + trail)
    if read_header(source.text).length or form is Form.HEADER:
        return set_field(source, "status", _cased(text, old.text) if old else text)
    if form is Form.SECTION:
        first = next((h.start for h in parse(source.text).headings if h.level == 2), None)
        block = ["## Status", "", _cased(text, "Like this")]
        return (
            source.appended(block) if first is None else source.splice(first, first, [*block, ""])
        )
    return below_title(source, [f"Status: {text}"])


def _cased(text: str, like: str) -> str:
    letters = re.search(r"[^\W\d_]+", like)
    return text[:1].upper() + text[1:] if letters and letters[0][0].isupper() else text


def below_title(source: Source, block: list[str]) -> Source:
    """Insert a paragraph where a reader meets it first: under the header and the title."""
    document = document_of(source.text)
    lines, at, title = source.lines, document.header_lines, document.title
    if title and title.start == document.blocks[0].start:
        at = title.end
    after = [""] if at < len(lines) and lines[at].strip() else []
    return source.splice(at, at, [*([""] if at else []), *block, *after])
