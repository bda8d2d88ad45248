"""What is known about one note without opening it again."""

import re
from sys import intern
from typing import NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest
from notedesk.core.notes.claims import Claim, read_claims
from notedesk.core.notes.dates import Stamp, read_stamp
from notedesk.core.notes.header import Fault, Header, Value, read_header
from notedesk.core.notes.labels import read_label
from notedesk.core.notes.links import Link, find_links, stem
from notedesk.core.notes.source import Source, line_at, without_fences
from notedesk.core.notes.status import Status, read_status
from notedesk.core.regexes import lazy
from notedesk.core.text import one_line, shorten

_TITLE = lazy(r"^# +(\S.*)$|^(\S.*)\n={3,}[ \t]*$", re.M)
_PARAGRAPH = lazy(r"(?:^[ \t]*\S.*\n?)+", re.M)
_LISTED_LINK = lazy(r"(?m)^[ \t]*(?:[-*+|]|\d+[.)]) [^\w\n]{0,8}(?:\[(?![ x]\])|`[^`]+\.md`)")
_NOT_A_SENTENCE = lazy(r"[>|<!=]|---|[-*_ ]{0,20}[\w -]{1,20}[*_]*:|(?i:super[sc]ed)")


class Note(NamedTuple):
    path: str
    digest: str
    size: int
    problem: str = ""  # why it could not be read
    encoding: str = "utf-8"
    heading: str = ""
    heading_line: int = 0
    summary: str = ""
    header_length: int = 0
    values: dict[str, Value] = {}  # noqa: RUF012  (never written to)
    faults: tuple[Fault, ...] = ()
    status: Status | None = None
    stamp: Stamp | None = None
    links: tuple[Link, ...] = ()
    body_lines: int = 0  # not blank, and not the title
    listed_links: int = 0  # lines that are a list item or a row, and open with a link
    claims: tuple[Claim, ...] = ()
    pinned: bool = False
    error: str = ""  # the error that it has the fix for
    holds_secret: bool = False

    @property
    def title(self) -> str:
        return self.heading or self.field("title", "name") or stem(self.path)

    def field(self, *keys: str) -> str:
        return Header(self.header_length, self.values, {}).text(*keys)


def parse_note(path: str, content: bytes) -> Note:
    try:
        source = Source.decode(content, "The note")
    except NotedeskError as error:
        return Note(path, digest(content), len(content), problem=str(error))
    header = read_header(source.text)
    body = body_of(source.text, header.length)
    prose = without_fences(body)
    title, status = _TITLE.search(prose), read_status(header, prose)
    links, lines = tuple(find_links(prose)), body.split("\n")
    return Note(
        path,
        digest(content),
        len(content),
        encoding=source.encoding,
        heading=(title[1] or title[2]).strip() if title else "",
        heading_line=line_at(prose, title.start()) if title else 0,
        summary=shorten(one_line(header.text("description", "summary")), 240) or _opening(prose),
        header_length=header.length,
        values={intern(key): _shared(value) for key, value in header.values.items()},
        faults=header.faults,
        status=status,
        claims=read_claims(header, prose, status),
        pinned=read_label(header, prose, "pinned").lower() in ("true", "yes"),
        stamp=read_stamp(header, prose, stem(path)),
        error=read_label(header, prose, "error"),
        links=links,
        listed_links=sum(
            bool(_LISTED_LINK.match(lines[n - 1])) for n in {link.line for link in links}
        ),
        body_lines=sum(map(bool, map(str.strip, lines))) - bool(title),
    )


def _shared(value: Value) -> Value:
    """Short values repeat from note to note, and a large tree should hold each once."""
    if isinstance(value, str):
        return intern(value) if len(value) < 24 else value
    return tuple(map(intern, value))


def body_of(text: str, header_length: int) -> str:
    """The text with its header blanked, so that line numbers still hold."""
    parts = text.split("\n", header_length)
    return "\n" * header_length + (parts[-1] if len(parts) > header_length else "")


def first_sentence(text: str) -> str:
    return shorten(re.split(r"(?<=[^\d\s][.!?])\s+(?=[^a-z])", one_line(text), maxsplit=1)[0], 200)


def _opening(prose: str) -> str:
    """The first sentence of running text."""
    heading = ""
    for paragraph in _PARAGRAPH.finditer(prose[:4000]):
        lines = paragraph[0].strip().split("\n")
        while lines and lines[0].startswith("#"):
            heading = lines.pop(0).lower()
        if lines and "status" not in heading and not _NOT_A_SENTENCE.match(lines[0]):
            text = re.split(r"\n[^\S\n]*[-*+] ", "\n".join(lines))[0].lstrip("-*+ ")
            return first_sentence(re.sub(r"\[([^\[\]]*)\]\([^()]*\)|\*\*", r"\1", text))
    return ""
