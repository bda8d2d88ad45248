"""Follows `@path` as Gemini CLI and Copilot do: in any text but code, and never out of the project."""

import os
from collections.abc import Iterator
from pathlib import Path
from re import Pattern

from notedesk.core.base.paths import is_inside
from notedesk.core.notes.agents.offers import later
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    PlaceInFile,
    names_a_file,
    read,
    whole,
)

_PUNCTUATION = ".,;:!?)"


class Inliner:
    """Gathers instruction files with all that they import. Each is named once."""

    def __init__(self, agent: str, syntax: Pattern[str], deepest: int) -> None:
        """`syntax` matches either code, or an import and its `path`."""
        self._agent, self._syntax, self._deepest = agent, syntax, deepest
        self._parts: dict[object, Part] = {}
        self._depths: dict[tuple[str, Path], int] = {}

    @property
    def parts(self) -> list[Part]:
        return list(self._parts.values())

    def add(self, part: Part, root: Path | None = None, depth: int = 0) -> None:
        """Its imports must stay inside `root`. With none, they are not followed."""
        real = os.path.realpath(part.file)
        key = (real, part.named_at) if part.fault else real
        known = self._parts.get(key)
        if not known or list(Fate).index(part.fate) < list(Fate).index(known.fate):
            self._parts[key] = part
        if not root or part.fate is Fate.SKIPPED:
            return
        if depth < self._depths.get((real, root), depth + 1):
            self._depths[real, root] = depth
            for found in self._imports(part, root, depth + 1):
                self.add(found, root, depth + 1)

    def _imports(self, part: Part, root: Path, depth: int) -> Iterator[Part]:
        text, line, counted = read(part.file) or "", 1, 0
        for match in self._syntax.finditer(text) if "@" in text else ():
            if not (typed := match["path"]):
                continue
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            meant = typed.rstrip(_PUNCTUATION)
            file = Path(os.path.normpath(part.file.parent / meant))
            is_in_a_path = text[match.start() - 1 : match.start()] == "/"
            if not (os.path.isfile(file) if is_in_a_path else names_a_file(meant, file)):
                continue
            if reason := self._obstacle(typed, file, root, depth):
                why = f"It imports {meant}, {reason}."
                found = Part(file, Fate.SKIPPED, why=why, fault=LoadFault.DEAD_IMPORT)
            elif part.fate is Fate.LOADED:
                found = whole(file, UTF16)
            else:
                found = later(file, f"It loads with {part.file.name}.")
            yield found._replace(named_at=PlaceInFile(part.file, line), kind=PartKind.IMPORT)

    def _obstacle(self, typed: str, file: Path, root: Path, depth: int) -> str:
        if typed.startswith("~/") or not is_inside(file, root):
            return f"but {self._agent} imports nothing from outside {root}"
        if not os.path.isfile(file):
            return "which does not exist"
        if typed[-1] in _PUNCTUATION:
            return f"but {self._agent} takes the `{typed[-1]}` after it for part of the name"
        if depth > self._deepest and os.path.realpath(file) not in self._parts:
            return f"but {self._agent} follows only {self._deepest} imports in a row"
        return ""
