"""Names that are one name to a person, and to some disks."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def composed(path: str) -> str:
    """A Mac may save an accent apart from its letter."""
    return path if path.isascii() else unicodedata.normalize("NFC", path)


def caseless(path: str) -> str:
    return composed(path).casefold()


def spelled_in(root: Path, path: str) -> str:
    """The path as this disk has it, so far as it is there."""
    if path.isascii() or os.path.lexists(root / path):
        return path
    parts: list[str] = []
    for part in path.split("/"):
        names: list[str] = []
        with suppress(OSError):
            names = os.listdir(root.joinpath(*parts))
        alike = (name for name in names if composed(name) == composed(part))
        parts.append(part if part in names else next(alike, part))
    return "/".join(parts)
