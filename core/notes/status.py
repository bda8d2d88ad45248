"""A note's status, in whichever form it is written."""

import re
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from notedesk.core.notes.header import Header, read_header
from notedesk.core.notes.header_edit import set_field
from notedesk.core.notes.source import Source, line_at
from notedesk.core.regexes import lazy

OPEN = frozenset(
    ("pending", "parked", "proposed", "draft", "in-progress", "blocked", "deferred", "provisional")
)
# Agents should no longer act on these.
ENDED = frozenset(("superseded", "retired", "archived", "deprecated", "obsolete", "rejected"))
SETTLED = frozenset(("resolved", "done", "fixed", "complete", "completed", "closed"))

_LINE = lazy(r"(?im)^[ \t>*_#+-]{0,8}status(?:[*_]*:[*_]*)[ \t]+(?=\S)(.+)$")
_SECTION = lazy(r"(?im)^#{1,4}[ \t]+status:?[ \t]*\n\s*^(?!#)(.+)$")
_PARKED = lazy(r"(?im)^#{2,4}[ \t]+(parked)[ \t]*\n\s*^(?:[-*+] |#{3})")
# Further down, a `Status:` line belongs to a task or a service and not to the note.
_TOP_LINES = 30


class Status(NamedTuple):
    text: str
    form: str  # header, line, section, tasks or index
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


def read_status(header: Header, prose: str) -> Status | None:
    if (key := header.find("status")) and header.text("status"):
        return Status(intern(header.text("status")), "header", header.fields[key].start + 1)
    lowered = prose.lower()
    found = []
    for regex, form, cue in ((_LINE, "line", "status"), (_SECTION, "section", "# status")):
        if cue in lowered and (match := regex.search(prose)):
            line = line_at(prose, match.start(1))
            if form == "section" or line <= header.length + _TOP_LINES:
                found.append(Status(match[1].strip(), form, line))
    if not found and "# parked" in lowered and (match := _PARKED.search(prose)):
        return Status(match[1], "tasks", line_at(prose, match.start()))
    return min(found, key=lambda status: status.line, default=None)


def with_status(source: Source, old: Status | None, text: str, form: str = "line") -> Source:
    """Rewrite the status where it stands. A note without one gets it in its header, or in `form`."""
    if old and old.form in ("line", "section"):
        line = source.lines[old.line - 1]
        lead, _, trail = line.rpartition(old.text)
        return source.with_line(old.line - 1, lead + _cased(text, old.text) + trail)
    if read_header(source.text).length or form == "header":
        return set_field(source, "status", _cased(text, old.text) if old else text)
    if form == "section":
        first = next((i for i, line in enumerate(source.lines) if line.startswith("## ")), None)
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
    lines, at = source.lines, read_header(source.text).length
    first = next((i for i in range(at, len(lines)) if lines[i].strip()), at)
    if first < len(lines) and lines[first].startswith("# "):
        at = first + 1
    after = [""] if at < len(lines) and lines[at].strip() else []
    return source.splice(at, at, [*([""] if at else []), *block, *after])
