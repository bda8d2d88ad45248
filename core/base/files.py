"""Durable writes: a file is whole or absent, whenever the power goes."""

import errno
import fcntl
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

_WRITER_PATIENCE = 1.0
# Backup and sync tools pass over a file that has kept both its size and its time.
_NOTICEABLE_NS = 2 * 10**9


def write_new(
    file: Path,
    content: bytes,
    mode: int | None,
    like: os.stat_result | None = None,
    modified: int | None = None,
) -> None:
    """Create and sync a file. `like` gives its owner and, without `mode`, its mode."""
    if mode is None and like:
        mode = like.st_mode & 0o7777
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    descriptor = os.open(file, flags, 0o666 if mode is None else 0o600)
    try:
        _write_all(descriptor, content)
        if like:
            with suppress(PermissionError):  # only root may give a file away
                os.fchown(descriptor, like.st_uid, like.st_gid)
        if mode is not None:
            os.fchmod(descriptor, mode)
        if modified is not None:
            if like and (like.st_size, like.st_mtime_ns) == (len(content), modified):
                modified += _NOTICEABLE_NS
            os.utime(descriptor, ns=(time.time_ns(), modified))
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_atomic(file: Path, content: bytes, mode: int | None = 0o600) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    staged = file.with_name(f".notedesk-{os.urandom(6).hex()}")
    try:
        write_new(staged, content, mode, stat_or_none(file))
        move(staged, file)
    except OSError as error:
        error.filename = str(file)  # the staged file's name would mean nothing to a person
        raise
    finally:
        staged.unlink(missing_ok=True)


def move(source: Path, target: Path) -> None:
    os.replace(source, target)
    sync_folder(target.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # some network file systems cannot sync a folder
            raise
    finally:
        os.close(descriptor)


def stat_or_none(file: Path) -> os.stat_result | None:
    try:
        return file.stat()
    except FileNotFoundError:
        return None


def append_lines(file: Path, lines: bytes) -> None:
    """Append in one write, never onto an unfinished line, and leave none behind on failure."""
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
    try:
        size = os.fstat(descriptor).st_size
        if size and os.pread(descriptor, 1, size - 1) != b"\n":
            lines = b"\n" + lines
        try:
            _write_all(descriptor, lines)
            os.fsync(descriptor)
        except OSError:
            if lines.startswith(os.pread(descriptor, len(lines) + 1, size)):
                os.ftruncate(descriptor, size)
            raise
    finally:
        os.close(descriptor)


def _write_all(descriptor: int, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def wait_for_writers(descriptor: int) -> bool:
    """Wait briefly until nobody has this file open for writing. False if somebody still may.

    Linux refuses a read lease while there is a writer. Elsewhere this returns at once.
    """
    deadline = time.monotonic() + _WRITER_PATIENCE
    while hasattr(fcntl, "F_SETLEASE") and time.monotonic() < deadline:
        try:
            # A broken lease sends SIGIO, which kills; this signal is ignored.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except BlockingIOError:
            time.sleep(0.002)
            continue
        except OSError:
            return False
        return True
    return False
