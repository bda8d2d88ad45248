"""Keeps paths from other people inside the folder that they belong to."""

import os
import stat
from pathlib import Path

from notedesk.core.base.errors import NotedeskError, from_os_error

MAX_FILE_BYTES = 16 * 2**20
MAX_RECORD_BYTES = 2**30  # of what we write ourselves, such as the ledger
_DEEPEST = 100  # folders; a bound on recursion


def is_plain(relative: str) -> bool:
    """True for a relative path that cannot climb out of its folder or into git's own."""
    parts = relative.lower().split("/")
    return "\0" not in relative and not {"", ".", "..", ".git"}.intersection(parts)


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def located(file: Path) -> Path:
    """With every symlink followed but its own."""
    return Path(os.path.realpath(file.parent), file.name)


def link_at(file: Path) -> str:
    """Where it leads, if it is a symlink."""
    return os.readlink(file) if os.path.islink(file) else ""


def inside(folder: Path, relative: str) -> Path:
    if not is_plain(relative):
        raise NotedeskError(
            f"{relative} is not a path inside {folder}.", "Give a path relative to the tree."
        )
    return folder / relative


def read_file(path: Path, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """A file's bytes, or None if there is no file. Never blocks on a pipe or a device."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise NotedeskError(f"{path} is not a regular file.", "Move it out of the way.", path)
        if status.st_size > limit:
            message = f"{path} is larger than {limit // 2**20:,} MiB."
            raise NotedeskError(message, "Split it, or move it away.", path)
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise from_os_error(error, "read a file") from error


def identity(path: Path | str) -> tuple[int, int] | str:
    """Equal for two paths to one file, whether it exists yet or not."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


class RealPaths:
    """`os.path.realpath` for many files at one moment. Each folder is looked at once."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def of(self, path: Path | str) -> str:
        if (path := os.fspath(path)) not in self._known:
            folder, name = os.path.split(path)
            if name in ("", ".", "..") or folder.count("/") > _DEEPEST:
                self._known[path] = os.path.realpath(path)
            else:
                own = os.path.join(self.of(folder), name)
                self._known[path] = os.path.realpath(own) if os.path.islink(own) else own
        return self._known[path]


def tilde(path: Path, home: Path) -> str:
    return f"~/{path.relative_to(home)}" if path.is_relative_to(home) else str(path)
