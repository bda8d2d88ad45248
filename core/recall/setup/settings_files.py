"""Edits another program's JSON or TOML settings, and leaves the rest of them as they are."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

import tomlkit

from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.text.merge.edits import edits


def edited_json(source: EditableText, edit: Callable[[Any], None]) -> EditableText:
    before, settings = (json.loads(source.text.strip() or "{}") for _ in range(2))
    edit(settings)
    if settings == before:
        return source
    indent = re.search(r"(?m)^[ \t]+", source.text)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
    return source.splice(0, len(source.lines), text.split("\n"))


def toml_table(source: EditableText, table: tuple[str, ...]) -> Any:
    """None where there is none."""
    found: Any = tomllib.loads(source.text)
    for name in table:
        found = (found or {}).get(name)
    return found


def with_toml_values(
    source: EditableText, table: tuple[str, ...], values: dict[str, Any]
) -> EditableText:
    """The table's other keys, and all comments, stay."""
    if (present := toml_table(source, table)) is None:
        # At the end: where tomlkit would put it, it can take the keys below for its own.
        edited = source.appended(
            [f"[{'.'.join(table)}]", *EditableText(tomlkit.dumps(values)).lines]
        )
    else:
        new = {key: value for key, value in values.items() if present.get(key) != value}
        edited = source.spliced(_splices(source, lambda all_: _table_in(all_, table).update(new)))
    return _checked(edited, table, (present or {}) | values)


def without_toml_table(source: EditableText, table: tuple[str, ...]) -> EditableText:
    """With the tables inside it, and the blank line before each."""
    if toml_table(source, table) is None:
        return source
    lines, splices = source.lines, []
    for start, end, new in _splices(
        source, lambda all_: _table_in(all_, table[:-1]).pop(table[-1])
    ):
        # To tomlkit, the gap and the comments above the next table are part of this one.
        while end > start and lines[end - 1].lstrip()[:1] in ("", "#"):
            end -= 1
        follows_a_gap = start and not (new or lines[start - 1].strip())
        splices.append(Splice(start - 1 if follows_a_gap else start, end, new))
    return _checked(source.spliced(splices), table, None)


def _splices(source: EditableText, edit: Callable[[Any], object]) -> list[Splice]:
    """Only the lines that tomlkit changes, so that the others keep their endings."""
    settings = tomlkit.parse(source.text)
    edit(settings)
    new = EditableText(settings.as_string()).lines
    return [Splice(e.start, e.end, new[e.new_start : e.new_end]) for e in edits(source.lines, new)]


def _table_in(settings: Any, table: tuple[str, ...]) -> Any:
    for name in table:
        settings = settings[name]
    return settings


def _checked(edited: EditableText, table: tuple[str, ...], wanted: Any) -> EditableText:
    if toml_table(edited, table) != wanted:
        raise ValueError(f"{'.'.join(table)} cannot be edited where it is")
    return edited
