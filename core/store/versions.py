"""Versions of files that we may need again, stored by their hash."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from notedesk.core.base.files import write_atomic
from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import MAX_RECORD_BYTES, read_file
from notedesk.core.base.records import read_rebuildable, write_json
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host


def is_hash(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"sha256:[0-9a-f]{64}", text))


class VersionStore:
    def __init__(self, host: Host) -> None:
        self._folder = host.state / Stored.KEPT
        self._sets = host.state / Stored.KEPT_SETS

    def put(self, content: bytes) -> str:
        key = digest(content)
        if self.get(key) is None:
            write_atomic(self.file(key), content)
        return key

    def get(self, key: str) -> bytes | None:
        """The bytes, if they are here and still what their hash says."""
        content = read_file(self.file(key), MAX_RECORD_BYTES) if is_hash(key) else None
        return content if content is not None and digest(content) == key else None

    def file(self, key: str) -> Path:
        return self._folder / key.removeprefix("sha256:")

    def put_set(self, key: str, files: Mapping[str, bytes]) -> None:
        """A version that is a whole folder, such as a skill's."""
        write_json(self.set_file(key), {name: self.put(content) for name, content in files.items()})

    def members(self, key: str) -> dict[str, str]:
        """Of a set: each file's hash, by its name."""
        return (read_rebuildable(self.set_file(key), dict[str, str]) or {}) if is_hash(key) else {}

    def set_file(self, key: str) -> Path:
        return self._sets / key.removeprefix("sha256:")

    def sets(self) -> Iterator[str]:
        return _keys_in(self._sets)

    def __iter__(self) -> Iterator[str]:
        return _keys_in(self._folder)


def _keys_in(folder: Path) -> Iterator[str]:
    names = os.listdir(folder) if folder.is_dir() else []
    return (f"sha256:{name}" for name in names if not name.startswith("."))
