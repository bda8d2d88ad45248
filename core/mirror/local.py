"""The files of this machine that are mirrored."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest, short_id
from notedesk.core.index.opening import folder_of
from notedesk.core.mirror.differences import Version
from notedesk.core.paths import is_plain, read_file
from notedesk.core.recall.pending import FOLDER, waiting_files
from notedesk.core.reconcile.shared_notes import HOST_OWNED
from notedesk.core.settings.host import Host

_PENDING = f"{FOLDER}/"
_PENDING_SUFFIXES = (".md", ".mdc", ".retire")


def is_pending(path: str) -> bool:
    return path.startswith(_PENDING)


def stays_home(host: Host, path: str) -> bool:
    return path.startswith(HOST_OWNED) and not host.settings.mirror_host_owned


class LocalNotes:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._folder = folder_of(host, {})
        self._pages = list(self._folder.scan())
        self._pending = {
            f"{_PENDING}{author}/{rest}": content
            for suffix in _PENDING_SUFFIXES
            for author, rest, content in waiting_files(host, suffix)
        }

    @property
    def stamp(self) -> str:
        """The same for as long as the files are. Empty where that cannot be relied on."""
        stamps = [page.stamp for page in self._pages]
        names = "\0".join(page.path for page in self._pages)
        return "" if None in stamps else short_id(names, stamps, self._pending)

    @cached_property
    def versions(self) -> dict[str, Version]:
        paths = (page.path for page in self._pages if not page.problem)
        found = {}
        for path in filter(self._may_travel, (*paths, *self._pending)):
            with suppress(NotedeskError):
                if self._is_own_file(path) and (content := self._read(path)) is not None:
                    found[path] = Version(path, digest(content))
        return found

    def left_out(self, mirrored: Iterable[str]) -> list[str]:
        """Pages that one would expect to travel, and that cannot."""
        unfit = (page.path for page in self._pages if page.problem or "\n" in page.path)
        blocked = (path for path in mirrored if self._may_travel(path) and not self.covers(path))
        return sorted({*unfit, *blocked})

    def covers(self, path: str) -> bool:
        """Whether it is here or is truly gone, and not merely ignored, unreadable or a link."""
        if path in self.versions:
            return True
        if not self._may_travel(path):
            return False
        try:
            os.lstat(self._host.tree / path)
        except (FileNotFoundError, NotADirectoryError):
            return self._host.contains(self._host.tree / path)
        except OSError:
            return False
        return False

    def read(self, version: Version) -> bytes | None:
        """None if it has changed since it was listed."""
        with suppress(NotedeskError):
            content = self._read(version.path)
            return content if content is not None and digest(content) == version.hash else None
        return None

    def modified(self, path: str) -> int | None:
        with suppress(OSError):
            return int(os.stat(self._host.tree / path).st_mtime)
        return None

    def _read(self, path: str) -> bytes | None:
        return read_file(self._host.tree / path)

    def _is_own_file(self, path: str) -> bool:
        file = self._host.tree / path
        return not file.is_symlink() and (path not in self._linked_in or self._host.contains(file))

    @cached_property
    def _linked_in(self) -> set[str]:
        return {page.path for page in self._pages if page.is_linked_in}

    def _may_travel(self, path: str) -> bool:
        if not is_plain(path) or "\n" in path:
            return False
        if is_pending(path):
            return path.count("/") > 1 and path.endswith(_PENDING_SUFFIXES)
        return not stays_home(self._host, path) and self._folder.would_list(path)
