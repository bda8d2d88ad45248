"""Edits front matter in place: only the lines of the one key change."""

import json
import re
from dataclasses import replace

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.header import (
    Field,
    Header,
    Value,
    below_a_banner,
    blank_space,
    closing_line,
    is_enclosed,
    read_header,
)
from notedesk.core.notes.source import EditableText

_PLAIN = lazy(r"[^\W_][\w ./()+-]*(?<! )")
_RETYPED = lazy(r"(?i)null|yes|no|on|off|[\d_.e+]+")
_COMMENT = lazy(
    r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^"' ](?:.*?[^ \t\n])??|)([ \t]+#.*|[ \t]*$)"""
)


def scalar(value: str, quote: str = "") -> str:
    """YAML for one value, in the quotes that the key had if it had any."""
    if quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    if not quote and _PLAIN.fullmatch(value) and not _RETYPED.fullmatch(value):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)


def set_field(source: EditableText, key: str, value: Value) -> EditableText:
    """Set a key where it stands, or add it last. A note with no header gets one."""
    header = read_header(source.text)
    if not header.length:
        if header.faults:
            raise _refusal(key)
        return set_field(source.splice(0, 0, ["---", "---"]), key, value)
    name = header.find(key)
    if name is None:
        at = closing_line(source.text)
        edited = source.splice(at, at, [f"{key}: {_inline(value)}"])
    else:
        field = header.fields[name]
        edited = source.splice(field.start, field.end, _rewritten(source, field, value))
    return _verified(header, edited, name or key, value)


def remove_field(source: EditableText, key: str) -> EditableText:
    header = read_header(source.text)
    name = header.find(key)
    if name is None:
        return source
    field = header.fields[name]
    return _verified(header, source.splice(field.start, field.end, []), name, None)


def quote_field(source: EditableText, key: str) -> EditableText:
    """Quote a value exactly as it was typed, colons, hashes and inner quotes included."""
    header = read_header(source.text)
    _, start, end, column = header.fields[key]
    first, *rest = source.lines[start:end]
    typed = " ".join(line.strip() for line in [first[column:], *rest]).strip()
    if is_enclosed(typed):
        typed = typed[1:-1]
    edited = source.splice(start, end, [first[:column].rstrip() + " " + scalar(typed, '"')])
    return _verified(header, edited, key, typed)


def without_blank_top(source: EditableText) -> EditableText:
    return replace(source, raw=source.raw[blank_space(source.raw) :])


def above_its_banner(source: EditableText) -> EditableText:
    """The header goes to the top, and the banner follows it."""
    if not (place := below_a_banner(source.text)):
        return source
    header = list(source.lines[place.start : place.stop])
    return source.splice(place.start, place.stop, []).splice(0, 0, header)


def _inline(value: Value, quote: str = "") -> str:
    return scalar(value, quote) if isinstance(value, str) else f"[{', '.join(map(scalar, value))}]"


def _rewritten(source: EditableText, field: Field, value: Value) -> list[str]:
    first, *rest = source.lines[field.start : field.end]
    lead, typed = first[: field.column], first[field.column :]
    bullet = re.match(r" *- ", rest[0]) if rest else None
    if bullet and value and not isinstance(value, str):
        kept = [line for line in rest if line.strip(" -\"'") in value or "#" in line]
        new = [item for item in value if not any(item in line for line in kept)]
        return [first, *kept, *(bullet[0] + scalar(item) for item in new)]
    match = _COMMENT.match(" " + typed if typed.startswith("#") else typed)
    comment = match[1] if match else ""
    # Inside a block value, a line that starts with a hash is text and not a comment.
    notes = [] if typed[:1] in ("|", ">") else [x for x in rest if x.lstrip().startswith("#")]
    quote = typed[0] if typed[:1] in ("'", '"') else ""
    return [f"{lead if lead[-1].isspace() else lead + ' '}{_inline(value, quote)}{comment}", *notes]


def _verified(before: Header, edited: EditableText, name: str, value: Value | None) -> EditableText:
    """Parse the result again: the key has its value, and no other key has moved."""
    after = read_header(edited.text)

    def others(header: Header) -> dict[str, Value]:
        return {k: v for k, v in header.values.items() if k not in (name, "metadata")}

    if after.values.get(name) != value or others(after) != others(before):
        raise _refusal(name)
    return edited


def _refusal(key: str) -> NotedeskError:
    return NotedeskError(
        f"`{key}` cannot be changed without disturbing the rest of the header.",
        "Edit the note by hand.",
    )
