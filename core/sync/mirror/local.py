"""The files of this machine that are mirrored."""

import os
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest, digest_or_none, short_id
from notedesk.core.base.paths import is_plain, read_file
from notedesk.core.notes.index.opening import folder_of
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.homebound import hidden_by_git, homebound, is_host_owned
from notedesk.core.store.pending import FOLDER, waiting_files
from notedesk.core.sync.mirror.attachments import MAX_ATTACHMENT_BYTES, Attachments, can_be_attached
from notedesk.core.sync.mirror.files import Files
from notedesk.core.sync.mirror.record import Record
from notedesk.core.sync.mirror.spelling import caseless, composed
from notedesk.core.text.markdown.links import is_markdown
from notedesk.core.text.merge.difference import Version

_PENDING = f"{FOLDER}/"
_PENDING_SUFFIXES = (".md", ".mdc", ".retire")


def is_pending(path: str) -> bool:
    return path.startswith(_PENDING)


def is_attachment(path: str) -> bool:
    return not (is_markdown(path) or is_pending(path))


class Scan:
    """What is there, with no note read."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.pages = list(folder_of(host, {}).scan())
        self.pending = {
            f"{_PENDING}{author}/{rest}": content
            for suffix in _PENDING_SUFFIXES
            for author, rest, content in waiting_files(host, suffix)
        }

    def stamp(self, attachments: Collection[str]) -> str:
        """The same for as long as the files are. Empty where that cannot be relied on."""
        stamps, paths = [page.stamp for page in self.pages], [page.path for page in self.pages]
        hidden = sorted(hidden_by_git(self.host, [*paths, *attachments]))
        beside = [self._time_of(path) for path in attachments]
        names = "\0".join(paths)
        return "" if None in stamps else short_id(names, stamps, self.pending, hidden, beside)

    def _time_of(self, path: str) -> tuple[int, int] | None:
        with suppress(OSError):
            status = os.stat(self.host.tree / path)
            return status.st_ctime_ns, status.st_size
        return None


class LocalNotes(Files):
    """Each goes by the name that the remote has for it, however this disk spells its accents."""

    def __init__(self, scan: Scan, record: Record, remote: Collection[str]) -> None:
        super().__init__(scan.host, record)
        self._scan, self._remote = scan, remote
        self._known = {composed(path): path for path in (*record.base, *remote)}

    @cached_property
    def versions(self) -> dict[str, Version]:
        pages = (page.path for page in self._scan.pages if not page.problem)
        attached = (
            path for path in self.attachments if 0 <= self._size(path) <= MAX_ATTACHMENT_BYTES
        )
        names, found = {*pages, *self._scan.pending, *attached}, {}
        for name in sorted(filter(self.may_travel, names)):
            path = name if (known := self.path_of(name)) in names else known
            with suppress(NotedeskError):
                if self._is_own_file(name) and (version := self.version(path)):
                    found[path] = version
        return found

    def path_of(self, name: str) -> str:
        return name if name in self._remote else self._known.get(composed(name), name)

    @cached_property
    def attachments(self) -> list[str]:
        """Those that are linked, there or not, and those that have travelled before."""
        paths = (*self._linked, *filter(is_attachment, self.record.base))
        return sorted({self.name(path) for path in paths})

    @cached_property
    def at_home(self) -> dict[str, str]:
        """The hash of each page that stays home."""
        pages = (page for page in self.tree.index.listing() if page.path in self._home)
        return {page.path: page.digest for page in pages if page.digest}

    def left_out(self) -> list[str]:
        """Files that one would expect to travel, and that cannot."""
        unfit = [page.path for page in self._scan.pages if page.problem or "\n" in page.path]
        unfit += (path for path in self.attachments if self._size(path) > MAX_ATTACHMENT_BYTES)
        blocked = (p for p in self._remote if self.may_travel(p) and not self.covers(p))
        return sorted({*unfit, *blocked} - self._home)

    def covers(self, path: str) -> bool:
        """Whether it is here or is truly gone, and not merely ignored, unreadable or a link."""
        if path in self.versions:
            return True
        if not self.may_travel(path):
            return False
        try:
            status = os.lstat(self.file(path))
        except (FileNotFoundError, NotADirectoryError):
            return self.host.contains(self.file(path))
        except OSError:
            return False
        return stat.S_ISDIR(status.st_mode) or self._has_changed_its_case(path)

    def read(self, version: Version) -> bytes | None:
        """None if it has changed since it was listed."""
        with suppress(NotedeskError):
            content = self.text(version.path)
            return content if content is not None and digest(content) == version.hash else None
        return None

    def file_hash(self, path: str) -> str | None:
        """Of the whole file, as the journal and the review know it."""
        with suppress(NotedeskError):
            return digest_or_none(read_file(self.file(path)))
        return None

    def modified(self, path: str) -> int | None:
        with suppress(OSError):
            return int(os.stat(self.file(path)).st_mtime)
        return None

    def may_travel(self, path: str) -> bool:
        if not is_plain(path) or "\n" in path:
            return False
        if is_pending(path):
            is_lesson = path.count("/") > 1 and path.endswith(_PENDING_SUFFIXES)
            return is_lesson and not is_host_owned(self.host, path.split("/", 2)[2])
        if is_markdown(path):
            return path not in self._home and self.folder.would_list(path)
        is_wanted = path in self._linked or (path in self.record.base and can_be_attached(path))
        return is_wanted and not (path in self._attachments_at_home or self.folder.is_ignored(path))

    def _has_changed_its_case(self, path: str) -> bool:
        """A disk that ignores case still finds the note under its old name."""
        twin = self._by_caseless.get(caseless(path))
        if twin is None or path not in self.record.base or twin in self.record.base:
            return False
        parts = self.name(path).split("/")
        folders = (self.host.tree.joinpath(*parts[:depth]) for depth in range(len(parts)))
        is_listed = all(part in os.listdir(own) for part, own in zip(parts, folders, strict=True))
        return composed(twin) != composed(path) and not is_listed

    @cached_property
    def _by_caseless(self) -> dict[str, str]:
        return {caseless(path): path for path in self.versions}

    @cached_property
    def _linked(self) -> Attachments:
        unsent = self.record.unsent
        return Attachments(self.tree, lambda page: page not in unsent and self.may_travel(page))

    @cached_property
    def _home(self) -> set[str]:
        pages = (page.path for page in self._scan.pages)
        return self._homebound((*pages, *self._remote, *self.record.base))

    @cached_property
    def _attachments_at_home(self) -> set[str]:
        return self._homebound((*self.attachments, *filter(is_attachment, self._remote)))

    def _homebound(self, paths: Iterable[str]) -> set[str]:
        return homebound(self.host, {p for p in paths if is_plain(p) and not is_pending(p)})

    def _size(self, path: str) -> int:
        """-1 for what is no file."""
        file = self.file(path)
        return os.path.getsize(file) if os.path.isfile(file) else -1

    def _is_own_file(self, name: str) -> bool:
        file = self.host.tree / name
        may_lead_out = name in self._linked_in or is_attachment(name)
        return not file.is_symlink() and (not may_lead_out or self.host.contains(file))

    @cached_property
    def _linked_in(self) -> set[str]:
        return {page.path for page in self._scan.pages if page.is_linked_in}
