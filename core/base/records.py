"""Typed records in JSON.

The standard library parses them, because msgspec's parser refuses the lone surrogates in which
Python spells a file name that is not UTF-8.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from notedesk.core.base.errors import DamagedError, NotedeskError
from notedesk.core.base.files import write_atomic
from notedesk.core.base.paths import MAX_RECORD_BYTES, read_file

T = TypeVar("T")


class Versioned(TypedDict):
    """Read first, to tell a newer format from damage."""

    format: int


def typed(value: object, kind: type[T]) -> T | None:
    """None where the value does not fit. A NamedTuple is a list, and unknown keys are dropped."""
    import msgspec  # slow to import for a hook

    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError):
        return None


def parsed(content: bytes | str, kind: type[T]) -> T | None:
    try:
        return typed(json.loads(content), kind)
    except (ValueError, RecursionError):
        return None


def read_json(file: Path, kind: type[T]) -> T | None:
    """None where there is no file. Raises DamagedError unless it fits."""
    with suppress(NotedeskError):
        content = read_file(file, MAX_RECORD_BYTES)
        if content is None:
            return None
        if (value := parsed(content, kind)) is not None:
            return value
    raise damaged(file)


def read_rebuildable(file: Path, kind: type[T]) -> T | None:
    """For a file that its next write makes whole again: a damaged one counts as missing."""
    try:
        return read_json(file, kind)
    except DamagedError:
        return None


def read_untyped(file: Path) -> Any:
    """Likewise, for the two files that every hook reads: most have no other use for msgspec."""
    try:
        return json.loads(read_file(file, MAX_RECORD_BYTES) or b"null")
    except (NotedeskError, ValueError, RecursionError):
        return None


def write_json(file: Path, value: object) -> None:
    write_atomic(file, json.dumps(value).encode() + b"\n")


def damaged(file: Path) -> DamagedError:
    return DamagedError(f"{file} is damaged or unreadable.", "Move it away and try again.", file)
