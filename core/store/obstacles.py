"""What would stop a plan, found before anything is written."""

import os
from collections.abc import Iterable
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.store.plan import Change


def first_obstacle(changes: Iterable[Change]) -> NotedeskError | None:
    names: dict[Path, str] = {}
    for change in (change for change in changes if change.writes):
        real = change.real
        if real in names:
            message = f"{names[real]} and {change.name} are one file."
            return NotedeskError(message, "Replace the link with a copy.", real)
        names[real] = change.name
        if problem := _problem(change, real):
            return NotedeskError(*problem, real)
    return None


def _problem(change: Change, real: Path) -> tuple[str, str] | None:
    if change.after is None and os.path.islink(change.file) and not change.relinks:
        return f"{change.name} is a symlink, which undo could not bring back.", "Remove it by hand."
    if os.path.isdir(real) and not change.link_before:
        return f"{change.name} is a folder here, and should be a file.", "Move it out of the way."
    folder = next(parent for parent in real.parents if os.path.lexists(parent))
    if not os.path.isdir(folder):
        return f"{folder} is a file here, and should be a folder.", "Move it out of the way."
    if not os.access(folder, os.W_OK | os.X_OK):
        return f"{folder} cannot be written to.", "Check its owner and permissions."
    return None
