"""Works out which file a link names."""

import os
import re
import unicodedata
from functools import cached_property
from pathlib import Path

from notedesk.core.notes.links import Link, beside, file_part, stem
from notedesk.core.notes.note import Note


def loose(name: str) -> str:
    """A name as wikilinks compare it."""
    return re.sub(r"[-_ ]+", "-", unicodedata.normalize("NFC", name).strip().lower())


def leaves_tree(path: str) -> bool:
    return path.startswith(("../", "/", "~")) or path == ".."


class Resolver:
    def __init__(self, root: Path, notes: dict[str, Note]) -> None:
        self._root = root
        self._notes = notes

    def resolve(self, origin: str, link: Link) -> tuple[str, bool]:
        """The path that a link names, and whether it is there. Nothing outside is looked at."""
        if "/" not in origin and link.target in self._notes:  # by far the most common
            return link.target, True
        if link.kind == "wiki":
            found = self.by_name(link.target, origin)
            return found or link.target.removesuffix(".md") + ".md", found is not None
        target = link.target if link.kind == "code" else file_part(link.target)
        if target.startswith(("~", "/")):
            return self._own_part(target), not self._is_lost(target)
        near = beside(origin, target)
        if near in self._notes:
            return near, True
        candidates = [near, near + ".md", beside(origin, link.target)]
        if link.kind == "code":
            candidates += [beside("", target), beside("", target) + ".md"]
        for path in candidates:
            if path in self._notes or (not leaves_tree(path) and self._exists(path)):
                return path, True
        composed = self._composed.get(unicodedata.normalize("NFC", near))
        return composed or near, composed is not None or leaves_tree(near)

    def by_name(self, name: str, origin: str = "") -> str | None:
        """By path, then by file name, then by the header's `name`."""
        bare = re.sub(r"(?i)\.md$", "", name.strip())
        for path in (beside(origin, bare) + ".md", bare + ".md"):
            if path in self._notes:
                return path
        return self._names.get(loose(bare.rpartition("/")[2]))

    def _own_part(self, target: str) -> str:
        """`~/codex-notes/a.md` is the tree's own `a.md`."""
        if target.startswith(f"{self._root}/"):
            return target.removeprefix(f"{self._root}/")
        return target.removeprefix(f"~/{self._root.name}/").rstrip("/")

    def _is_lost(self, target: str) -> bool:
        path = self._own_part(target)
        return not leaves_tree(path) and not self._exists(path)

    def _exists(self, path: str) -> bool:
        return "\0" not in path and os.path.exists(os.path.join(self._root, path))

    @cached_property
    def _names(self) -> dict[str, str]:
        notes = list(reversed(self._notes.values()))
        declared = {loose(name): note.path for note in notes if (name := note.field("name", "id"))}
        return declared | {loose(stem(note.path)): note.path for note in notes}

    @cached_property
    def _composed(self) -> dict[str, str]:
        """macOS saves accents in names as two code points, and editors type them as one."""
        return {unicodedata.normalize("NFC", p): p for p in self._notes if not p.isascii()}
