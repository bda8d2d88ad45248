"""Results that can always be computed again, as JSON. Deleting them changes nothing but speed."""

import json
import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from notedesk.core.base.hashing import short_id


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._loaded: dict[str, Any] = {}

    def get(self, name: str) -> Any:
        """None, or what this very code put there. So its shape needs no check."""
        if name not in self._loaded:
            self._loaded[name] = self._read(name)
        return self._loaded[name]

    def put(self, name: str, value: object) -> None:
        self._loaded[name] = value
        content = json.dumps(value, separators=(",", ":")).encode()
        staged = self.folder / f"{name}.{os.urandom(4).hex()}"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            staged.write_bytes(_seal(content) + b"\n" + content)
            staged.replace(self.folder / f"{name}.cache")
        except OSError:
            with suppress(OSError):
                staged.unlink()

    def clear(self) -> None:
        """The index goes too."""
        self._loaded.clear()
        for file in self.folder.glob("*"):
            file.unlink(missing_ok=True)

    def _read(self, name: str) -> Any:
        with suppress(OSError):
            seal, _, content = (self.folder / f"{name}.cache").read_bytes().partition(b"\n")
            if seal == _seal(content):
                return json.loads(content)
        return None


def _seal(content: bytes) -> bytes:
    """Differs for a file that is damaged, or that other code wrote."""
    return f"{code_stamp()} {zlib.crc32(content)}".encode()


@cache
def code_stamp() -> str:
    """Changes with the code, so that no upgrade reads an older parser's results."""
    stamps = []
    for folder, below, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        below[:] = [name for name in below if name != "__pycache__"]
        sources = (os.stat(f"{folder}/{name}") for name in names if name.endswith(".py"))
        stamps += [(source.st_mtime_ns, source.st_size) for source in sources]
    return short_id(*sorted(stamps))
