"""Small facts that Notedesk adds to a note: in its header if it has one, else as a `Label:` line."""

import re

from notedesk.core.notes.document import document_of
from notedesk.core.notes.header import Header, read_header
from notedesk.core.notes.header_edit import remove_field, set_field
from notedesk.core.notes.source import EditableText, line_at
from notedesk.core.notes.status import below_title

_TOP = 1500  # characters; further down, such a line is ordinary text


def _line(prose: str, name: str) -> re.Match[str] | None:
    label = f"{name.capitalize()}: "
    if label not in prose:
        return None
    top = len(prose) - len(prose.lstrip()) + _TOP
    return re.compile(rf"(?m)^{label} *(.+)$").search(prose, 0, top)


def read_label(header: Header, prose: str, name: str) -> str:
    return header.text(name) or (match[1].strip() if (match := _line(prose, name)) else "")


def with_label(source: EditableText, name: str, value: str) -> EditableText:
    source = without_label(source, name)
    if read_header(source.text).length:
        return set_field(source, name, value)
    return below_title(source, [f"{name.capitalize()}: {value}"])


def without_label(source: EditableText, name: str) -> EditableText:
    source = remove_field(source, name)
    prose = document_of(source.text).prose
    match = _line(prose, name)
    if match is None:
        return source
    at, lines = line_at(prose, match.start()) - 1, source.lines
    alone = not any(line.strip() for line in (*lines[max(at - 1, 0) : at], *lines[at + 1 : at + 2]))
    if not alone:
        return source.splice(at, at + 1, [])
    return source.splice(at - 1, at + 1, []) if at else source.splice(0, 2, [])
