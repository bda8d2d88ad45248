"""Checksums of the index's files. SQLite keeps none, and takes damaged bytes for data."""

import math
import time
import zlib
from pathlib import Path

from notedesk.core.base.cache import Cache

_QUICKLY_READ = 2 * 2**20  # bytes; a millisecond, which every hook pays
_CHUNK = 2**18


class Seal:
    """It is kept in the cache, so it holds for no index that other code wrote."""

    def __init__(self, database: Path) -> None:
        self._database, self._log = database, log_of(database)
        self._name = f"{database.name}-seal"

    def renew(self) -> None:
        lengths = size_of(self._database), size_of(self._log)
        self._cache.put(self._name, [lengths[1], self._checksums(lengths, math.inf)])

    def holds(self, trust: float) -> bool:
        """A large file that nothing has written to is read again only after `trust` seconds."""
        if not (sealed := self._cache.get(self._name)):
            return False
        # A writer that is at work, or was killed, has only added to the log.
        log_length, checksums = sealed
        return bool(checksums == self._checksums((size_of(self._database), log_length), trust))

    @property
    def _cache(self) -> Cache:
        return Cache(self._database.parent)  # anew, since other processes write to it

    def _checksums(self, lengths: tuple[int, int], trust: float) -> list[int | None]:
        files = zip((self._database, self._log), lengths, strict=True)
        return [self._checksum(file, length, trust) for file, length in files]

    def _checksum(self, file: Path, length: int, trust: float) -> int | None:
        try:
            if length <= _QUICKLY_READ:
                return _crc(file, length) if length else 0
            status, name = file.stat(), f"{file.name}-checksum"
            stamp = [length, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
            known = self._cache.get(name)
            if not (known and known["stamp"] == stamp and 0 <= time.time() - known["at"] < trust):
                known = {"stamp": stamp, "at": time.time(), "crc": _crc(file, length)}
                self._cache.put(name, known)
            return int(known["crc"])
        except FileNotFoundError:
            return None


def log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}-wal")


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def _crc(file: Path, length: int) -> int:
    crc = 0
    with open(file, "rb", buffering=0) as opened:
        while chunk := opened.read(min(length, _CHUNK)):
            crc, length = zlib.crc32(chunk, crc), length - len(chunk)
    return crc
