"""The texts of the first sight. One database, since there may be tens of thousands."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import read_file
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.database import reading, transaction
from notedesk.core.store.state import prepare

_STAND_IN = b"\0unread: "  # opens the text that stands for a file which cannot be read
_TEXTS = "texts (hash TEXT PRIMARY KEY, deflated BLOB)"
_SMALL = 4 * 2**20  # bytes; up to here, deflating takes half the time and saves little room


class FirstTexts:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._file = host.state / Stored.FIRST_SIGHT

    def hashes(self) -> list[str]:
        return [hash_ for (hash_,) in self._rows("SELECT hash FROM texts")]

    def text(self, hash_: str) -> bytes | None:
        for (deflated,) in self._rows("SELECT deflated FROM texts WHERE hash = ?", hash_):
            content = _inflated(deflated)
            return content if digest(content) == hash_ else None
        return None

    def texts(self) -> Iterator[tuple[str, bytes]]:
        return ((hash_, _inflated(text)) for hash_, text in self._rows("SELECT * FROM texts"))

    def copy(self, files: Iterable[tuple[str, Path]]) -> dict[str, tuple[str, int | None]]:
        """Returns each file's hash and mode, by its key."""
        copied, size = {}, 0
        prepare(self._host)
        with transaction(self._file, _TEXTS) as database:
            for key, file in files:
                if (content := content_or_stand_in(file)) is not None:
                    size += len(content)
                    row = digest(content), zlib.compress(content, 1 if size > _SMALL else 0)
                    database.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", row)
                    copied[key] = row[0], _mode_of(file)
        return copied

    def forget(self, hashes: Iterable[str]) -> None:
        if (rows := [[hash_] for hash_ in hashes]) and self._file.exists():
            with transaction(self._file, _TEXTS) as database:
                database.executemany("DELETE FROM texts WHERE hash = ?", rows)

    def _rows(self, query: str, *parameters: object) -> Iterator[Any]:
        with reading(self._file, "texts") as database:
            yield from database.execute(query, parameters) if database else ()


def content_or_stand_in(file: Path) -> bytes | None:
    """A file that cannot be read still has a size and a time, by which a change to it shows."""
    with suppress(NotedeskError):
        if (content := read_file(file)) is not None:
            return content
    with suppress(OSError):
        status = file.stat() if os.path.exists(file) else file.lstat()
        return _STAND_IN + f"{status.st_size} {status.st_mtime_ns}".encode()
    return None


def is_stand_in(content: bytes | None) -> bool:
    return content is not None and content.startswith(_STAND_IN)


def _mode_of(file: Path) -> int | None:
    with suppress(OSError):
        return file.stat().st_mode & 0o7777
    return None


def _inflated(deflated: bytes) -> bytes:
    try:
        return zlib.decompress(deflated)
    except (zlib.error, TypeError):
        return b""
