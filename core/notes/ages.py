"""The ages of notes that Notedesk has tidied. Git and the file's time would call them new."""

import json
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.records import read_rebuildable


class Age(NamedTuple):
    """The note at `path` dates from `day` for as long as its text has this hash."""

    path: str
    digest: str
    day: date
    origin: str


def read_ages(file: Path) -> dict[tuple[str, str], Age]:
    """By path and hash. Without the file, ages come from git and file times again."""
    return {(age.path, age.digest): age for age in read_rebuildable(file, list[Age]) or ()}


def with_ages(file: Path, ages: Iterable[Age]) -> bytes:
    """What the file should hold once it has these too."""
    known = read_ages(file) | {(age.path, age.digest): age for age in ages}
    return json.dumps(list(known.values()), default=date.isoformat).encode() + b"\n"
