"""What tells a tree's folder from any other, wherever it is. It is kept in our state folder."""

import fcntl
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.hashing import digest
from notedesk.core.base.records import read_untyped, write_json
from notedesk.core.base.state_folder import Stored

_WITNESSES = 24
_LARGEST_WITNESS = 256 * 1024
_ENTRIES_SEARCHED = 20_000
_GET_GENERATION = 0x80087601  # FS_IOC_GETVERSION
_STATX_BTIME = 0x800
_STATX = "=I76xqI164x"  # of its answer: which fields are known, and the time of birth


class FolderId(NamedTuple):
    device: int
    inode: int
    birth: int  # tells apart two folders that had one inode in turn; 0 where that is not known


class WitnessNote(NamedTuple):
    """One of a few notes that stand for the tree."""

    path: str
    inode: int
    modified: int  # in whole seconds, which every file system keeps
    hash: str


class TreeMark(NamedTuple):
    tree: str  # its real path
    folder: FolderId
    witnesses: list[WitnessNote]
    replaced: str = ""  # when another folder, with other notes, took that path
    formerly: tuple[str, ...] = ()  # the paths that it has moved from

    def is_of(self, tree: Path) -> bool:
        """Whether that is the very folder, under any name."""
        now = folder_id(tree)
        if now is None or now.inode != self.folder.inode:
            return False
        if now.birth and self.folder.birth:  # a device's number may change at a restart
            return now.birth == self.folder.birth
        if not self.witnesses:
            return now.device == self.folder.device and str(tree) == self.tree
        return any(new[1:3] == old[1:3] for old, new in self._again(tree))

    def has_notes_of(self, tree: Path) -> bool:
        return self._is_most(sum(new.hash == old.hash for old, new in self._again(tree)))

    def has_files_of(self, tree: Path) -> bool:
        """With their times too, as a move keeps them, and a clone or a template does not."""
        return self._is_most(sum(new[2:] == old[2:] for old, new in self._again(tree)))

    def find_nearby(self) -> Path | None:
        """Where the folder is now, if that is not far from where it was."""
        old = Path(self.tree)
        starts = [parent for parent in old.parents if parent.name and parent.is_dir()][:3]
        for entry in islice(_entries(starts), _ENTRIES_SEARCHED):
            with suppress(OSError):
                if entry.inode() == self.folder.inode and self.is_of(Path(entry.path)):
                    return Path(entry.path)
        return None

    def _again(self, tree: Path) -> Iterator[tuple[WitnessNote, WitnessNote]]:
        return ((old, new) for old in self.witnesses if (new := _witness(tree, old.path)))

    def _is_most(self, number: int) -> bool:
        return number * 2 > len(self.witnesses)


def folder_id(folder: Path) -> FolderId | None:
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return None
    try:
        status = os.fstat(descriptor)
        birth = int(getattr(status, "st_birthtime", 0) * 10**6)
        if sys.platform == "linux":
            with suppress(OSError):  # not every file system counts
                birth = int.from_bytes(fcntl.ioctl(descriptor, _GET_GENERATION, bytes(8)))
        return FolderId(status.st_dev, status.st_ino, birth)
    finally:
        os.close(descriptor)


def predates_its_mark(state: Path, mark: TreeMark, tree: Path) -> bool:
    """A folder that had this inode when the mark was written is the very one, whatever it holds.

    For a file system that keeps a folder's time of birth, and no generation.
    """
    now = folder_id(tree)
    if sys.platform != "linux" or now != mark.folder or mark.folder.birth:
        return False
    import ctypes  # slow to import, and `os` has no statx
    import struct

    found = ctypes.create_string_buffer(struct.calcsize(_STATX))
    with suppress(AttributeError):  # an old C library has none either
        ctypes.CDLL(None).statx(-1, os.fsencode(tree), 0, _STATX_BTIME, found)
    known, seconds, nanoseconds = struct.unpack(_STATX, found.raw)
    born = seconds * 10**9 + nanoseconds
    return bool(known & _STATX_BTIME and born < (state / Stored.PLACE).stat().st_mtime_ns)


def read_mark(state: Path) -> TreeMark | None:
    """A damaged one counts as missing, and is written again."""
    with suppress(TypeError, KeyError, ValueError, OverflowError):
        stored = read_untyped(state / Stored.PLACE)
        folder = FolderId(*map(int, stored["folder"]))
        witnesses = [WitnessNote(str(path), *rest) for path, *rest in stored["witnesses"]]
        tree, formerly = os.fspath(stored["tree"]), tuple(map(str, stored.get("formerly", ())))
        return TreeMark(tree, folder, witnesses, str(stored["replaced"]), formerly)
    return None


def update_mark(state: Path, tree: Path, replaced: str = "") -> None:
    """Best effort: a full or read-only disk must not stop anyone from reading."""
    tree, old = Path(os.path.realpath(tree)), read_mark(state)
    if folder := folder_id(tree):
        notes = (e for e in islice(_entries([tree]), _ENTRIES_SEARCHED) if e.name.endswith(".md"))
        found = filter(None, (_witness(tree, os.path.relpath(e.path, tree)) for e in notes))
        witnesses = sorted(islice(found, _WITNESSES))
        mark = TreeMark(str(tree), folder, witnesses, replaced or (old.replaced if old else ""))
        if old and not replaced:
            paths = dict.fromkeys((*old.formerly, old.tree))
            mark = mark._replace(formerly=tuple(path for path in paths if path != mark.tree))
        if mark != old and state.is_dir():
            with suppress(OSError):
                write_json(state / Stored.PLACE, mark._asdict())


def _witness(tree: Path, path: str) -> WitnessNote | None:
    file = tree / path
    with suppress(OSError, ValueError):
        status = file.stat()
        if file.is_file() and 0 < status.st_size <= _LARGEST_WITNESS:
            return WitnessNote(path, status.st_ino, int(status.st_mtime), digest(file.read_bytes()))
    return None


def _entries(folders: list[Path]) -> Iterator[os.DirEntry[str]]:
    """The nearest first, and no hidden ones."""
    waiting = deque(map(str, folders))
    seen = set(waiting)
    while waiting:
        with suppress(OSError), os.scandir(waiting.popleft()) as entries:
            for entry in (entry for entry in entries if not entry.name.startswith(".")):
                yield entry
                if entry.is_dir(follow_symlinks=False) and entry.path not in seen:
                    waiting.append(entry.path)
