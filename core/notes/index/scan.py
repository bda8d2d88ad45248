"""Finds a tree's pages, and says of each whether it may have changed."""

import os
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.paths import MAX_FILE_BYTES, is_inside
from notedesk.core.notes.copy_names import (
    ConflictCopy,
    conflict_copy,
    is_mergetool_file,
    unsure_copy,
)
from notedesk.core.notes.index.codec import storable
from notedesk.core.notes.page import Page
from notedesk.core.text.markdown.links import is_markdown

GENERATED_FOLDERS = ("node_modules", "__pycache__")
# File times move in ticks, so a file this fresh could change again without its time changing.
_SETTLING_NS = 50_000_000


class ScannedPage(NamedTuple):
    path: str
    stamp: int | None  # the same for as long as the file is; None where that cannot be relied on
    modified: float
    is_linked_in: bool  # reached through a symlink that leaves the tree
    problem: str = ""


@dataclass(frozen=True)
class Folder:
    """The files that make up a tree."""

    root: Path
    companions: dict[str, Path]  # files beside it that belong with it, by the name shown
    ignore: tuple[str, ...] = ()
    only: tuple[str, ...] | None = None  # of the root's folders, those that hold pages
    is_walked: bool = True  # otherwise its companions are all that it has
    copies: set[ConflictCopy] = field(default_factory=set)  # that a scan met; they are no pages

    def file(self, path: str) -> str:
        return str(self.companions.get(path) or os.path.join(self.root, path))

    def scan(self) -> Iterator[ScannedPage]:
        walk = _Walk(self.root, self.only)
        beside = (walk.found(name, str(file), False) for name, file in self.companions.items())
        for pages in (walk.pages(str(self.root), "", False) if self.is_walked else (), beside):
            for found in pages:
                if self.ignore and self.is_ignored(found.path):
                    continue
                if copy := conflict_copy(found.path) or unsure_copy(found.path, self.root):
                    self.copies.add(copy)
                else:
                    yield found

    def would_list(self, path: str) -> bool:
        """Whether a file at that path would be a page, by its name alone."""
        parts = path.split("/")
        is_apart = self.only is not None and len(parts) > 1 and parts[0] not in self.only
        is_left_out = is_apart or any(map(is_skipped, parts)) or self.is_ignored(path)
        return is_markdown(path) and not (is_left_out or conflict_copy(path))

    def is_ignored(self, path: str) -> bool:
        return any(fnmatch(path, g) or path.startswith(g.rstrip("/") + "/") for g in self.ignore)


class _Walk:
    def __init__(self, root: Path, only: tuple[str, ...] | None) -> None:
        self._root, self._only = root, only
        self._visited = {os.path.realpath(root)}
        self._settled = time.time_ns() - _SETTLING_NS

    def pages(self, folder: str, prefix: str, is_linked_in: bool) -> Iterator[ScannedPage]:
        below = []
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    name = entry.name
                    if is_skipped(name):
                        continue
                    if entry.is_symlink():
                        leaves = is_linked_in or not is_inside(Path(entry.path), self._root)
                        is_folder = os.path.isdir(entry.path)
                        if is_folder and not (leaves and self._is_new_ground(entry.path)):
                            continue
                    else:
                        leaves, is_folder = is_linked_in, entry.is_dir()
                    if is_folder:
                        below.append((entry.path, f"{prefix}{name}/", leaves))
                    elif is_markdown(name) and not is_mergetool_file(entry.path):
                        yield self.found(prefix + name, entry.path, leaves)
        except OSError as error:
            if prefix:
                yield ScannedPage(prefix, None, 0, is_linked_in, unreadable(error))
        if not prefix and self._only is not None:
            below = [each for each in below if each[1].rstrip("/") in self._only]
        for arguments in below:
            yield from self.pages(*arguments)

    def found(self, path: str, file: str, is_linked_in: bool) -> ScannedPage:
        try:
            status = os.stat(file)
        except OSError as error:
            return ScannedPage(path, None, 0, is_linked_in, unreadable(error))
        problem = ""
        if not stat.S_ISREG(status.st_mode):
            problem = "It is not a regular file. Move it out of the tree."
        elif status.st_size > MAX_FILE_BYTES:
            problem = f"It is larger than {MAX_FILE_BYTES // 2**20} MiB. Split it."
        changed = status.st_ctime_ns
        stamp = hash((status.st_ino, status.st_size, status.st_mtime_ns, changed, is_linked_in))
        settled = stamp if changed < self._settled else None
        return ScannedPage(path, settled, status.st_mtime, is_linked_in, problem)

    def _is_new_ground(self, link: str) -> bool:
        """A link back into the tree, or above it, would list every note twice."""
        real = os.path.realpath(link)
        is_new = real not in self._visited and not is_inside(self._root, Path(real))
        self._visited.add(real)
        return is_new


def read_page(folder: Folder, path: str, problem: str) -> Page:
    """Under the name that the index has for it. Nothing is read where the scan found a problem."""
    try:
        if not problem:
            with open(folder.file(path), "rb", buffering=0) as file:
                return Page.decoded(storable(path), file.read())
    except OSError as error:
        problem = unreadable(error)
    return Page(storable(path), problem=problem)


def is_skipped(name: str) -> bool:
    return name.startswith(".") or name in GENERATED_FOLDERS


def unreadable(error: OSError) -> str:
    return f"It cannot be read: {error.strerror}. Check its permissions or link."
