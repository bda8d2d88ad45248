"""Errors that a person can act on: each names its cause and a next step."""

import errno
from pathlib import Path


class NotedeskError(Exception):
    def __init__(self, message: str, hint: str, file: Path | None = None) -> None:
        super().__init__(f"{message} {hint}")
        self.message = message
        self.hint = hint
        self.file = file  # the one file at fault, so that work on others can go on


class UsageError(NotedeskError):
    """The request itself is wrong, whatever is on disk."""


class StaleError(NotedeskError):
    """A file is no longer what a plan was made from."""


class BusyError(NotedeskError):
    """Another process holds a lock; the same request can be tried again."""


class TreeError(NotedeskError):
    """The tree's own folder is gone, or cannot be listed."""


class DamagedError(NotedeskError):
    """A file of our own does not hold what we wrote."""


_HINTS = {
    errno.ENOSPC: "Free some disk space and try again.",
    errno.EDQUOT: "Free some of your disk quota and try again.",
    errno.EACCES: "Check its owner and permissions.",
    errno.EPERM: "Check its owner and permissions.",
    errno.EROFS: "Remount the disk for writing.",
}


def from_os_error(error: OSError, doing: str) -> NotedeskError:
    place = f" ({error.filename})" if error.filename else ""
    hint = _HINTS.get(error.errno or 0, "Check the path and try again.")
    return NotedeskError(f"Could not {doing}: {error.strerror or error}{place}.", hint)
