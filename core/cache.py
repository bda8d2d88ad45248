"""Results that can always be computed again. Deleting the cache changes nothing but speed."""

import os
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from notedesk.core.hashing import short_id

_CACHING_PACKAGES = (
    "notes",
    "git",
    "guard",
    "merge",
    "curate",
    "curate/rules",
    "store",
    "reconcile",
)


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._loaded: dict[str, Any] = {}

    def get(self, name: str) -> Any:
        if name not in self._loaded:
            self._loaded[name] = self._read(name)
        return self._loaded[name]

    def put(self, name: str, value: object) -> None:
        self._loaded[name] = value
        staged = self.folder / f".{name}.{os.urandom(4).hex()}"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            staged.write_bytes(_code_stamp() + pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
            staged.replace(self.folder / name)
        except OSError:
            with suppress(OSError):
                staged.unlink()

    def clear(self) -> None:
        self._loaded.clear()
        for file in self.folder.glob("*"):
            file.unlink(missing_ok=True)

    def _read(self, name: str) -> Any:
        stamp = _code_stamp()
        # A damaged pickle can raise nearly anything, and every failure is just a miss.
        with suppress(Exception), open(self.folder / name, "rb") as file:
            # Unpickling runs code, so only this user's own files are trusted.
            if os.fstat(file.fileno()).st_uid == os.geteuid() and file.read(len(stamp)) == stamp:
                return pickle.load(file)
        return None


@cache
def _code_stamp() -> bytes:
    """Changes with the code, so that no upgrade reads an older parser's results."""
    core = os.path.dirname(__file__)
    files = (file for name in _CACHING_PACKAGES for file in os.scandir(os.path.join(core, name)))
    return short_id(*sorted(f.stat().st_mtime_ns for f in files if f.name.endswith(".py"))).encode()
