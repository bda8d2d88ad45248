"""Edits another program's JSON or TOML settings, and leaves the rest of them as they are."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from notedesk.core.notes.source import Source, Splice


def edited_json(source: Source, edit: Callable[[Any], None]) -> Source:
    before, settings = (json.loads(source.text.strip() or "{}") for _ in range(2))
    edit(settings)
    if settings == before:
        return source
    indent = re.search(r"(?m)^[ \t]+", source.text)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
    return source.splice(0, len(source.lines), text.split("\n"))


class _Statement(NamedTuple):
    start: int  # it is lines[start:end]
    end: int
    table: tuple[str, ...]
    key: str | None  # None for the table's header


def toml_table(source: Source, table: tuple[str, ...]) -> Any:
    """None where there is none."""
    found: Any = tomllib.loads(source.text)
    for name in table:
        found = (found or {}).get(name)
    return found


def with_toml_values(source: Source, table: tuple[str, ...], values: dict[str, Any]) -> Source:
    """The table's other keys, and all comments, stay."""
    present = toml_table(source, table)
    lines = {
        key: f"{key} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in values.items()
        if (present or {}).get(key) != value
    }
    if not lines:
        return source
    if own := [statement for statement in _statements(source) if statement.table == table]:
        splices = [
            Splice(s.start, s.end, [lines.pop(s.key)]) for s in own if s.key and s.key in lines
        ]
        edited = source.spliced([*splices, Splice(own[-1].end, own[-1].end, list(lines.values()))])
    else:
        edited = source.appended([f"[{'.'.join(table)}]", *lines.values()])
    tomllib.loads(edited.text)  # an inline table cannot be added to
    return edited


def without_toml_table(source: Source, table: tuple[str, ...]) -> Source:
    """With the tables inside it, and the blank line before each."""
    splices = []
    for start, end, within, key in _statements(source):
        if within[: len(table)] == table:
            follows_a_gap = key is None and start and not source.lines[start - 1].strip()
            splices.append(Splice(start - 1 if follows_a_gap else start, end, []))
    edited = source.spliced(splices)
    if toml_table(edited, table) is not None:
        raise ValueError(f"{'.'.join(table)} is not a table of its own")
    return edited


def _statements(source: Source) -> Iterator[_Statement]:
    """A statement is the fewest lines that parse, so no string or array is ever misread."""
    tomllib.loads(source.text)
    lines, start = source.lines, 0
    table: tuple[str, ...] = ()
    for end in range(1, len(lines) + 1):
        with suppress(tomllib.TOMLDecodeError):
            parsed = tomllib.loads("\n".join(lines[start:end]))
            if lines[start].lstrip().startswith("["):
                table = tuple(_names(parsed))
                yield _Statement(start, end, table, None)
            elif parsed:
                yield _Statement(start, end, table, next(iter(parsed)))
            start = end


def _names(header: Any) -> Iterator[str]:
    while header and isinstance(header, dict):
        [(name, header)] = header.items()
        yield name
