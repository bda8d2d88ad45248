"""This machine's files as the mirror sees them, and the way back from a mirrored text to a file."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import is_plain, read_file
from notedesk.core.notes.agents import INDEX_NAMES
from notedesk.core.notes.catalogue import with_folders
from notedesk.core.notes.index.opening import folder_of, read_tree
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.store.homebound import homebound, is_host_owned
from notedesk.core.store.pending import emptied_by
from notedesk.core.store.plan import Change
from notedesk.core.store.transaction import stale
from notedesk.core.sync.mirror.home_entries import with_home_entries, without_home_entries
from notedesk.core.sync.mirror.record import Record
from notedesk.core.sync.mirror.spelling import composed, spelled_in
from notedesk.core.text.markdown.links import Link, is_markdown
from notedesk.core.text.merge.difference import Version

_FOR_OTHERS = 0o077


class Text(NamedTuple):
    path: str
    content: bytes


class Files:
    def __init__(self, host: Host, record: Record) -> None:
        self.host, self.record = host, record
        self.folder = folder_of(host, {})

    @cached_property
    def tree(self) -> Tree:
        return read_tree(self.host)

    def name(self, path: str) -> str:
        return spelled_in(self.host.tree, path)

    def file(self, path: str) -> Path:
        return self.host.tree / self.name(path)

    def may_hold(self, path: str) -> bool:
        """Whether a path that another machine names is one that a sync could write here."""
        if not is_plain(path) or path in self.record.not_taken or is_host_owned(self.host, path):
            return False
        is_known = path in self.record.base or path in self.record.deleted
        file = self.file(path)
        is_own = self.host.contains(file) and not file.is_symlink()
        return is_own and (is_known or self.folder.would_list(path))

    def text(self, path: str) -> bytes | None:
        content = read_file(self.file(path))
        return content and self.as_it_travels(path, content)

    def version(self, path: str) -> Version | None:
        content = self.text(path)
        return None if content is None else Version(path, digest(content))

    def as_it_travels(self, path: str, content: bytes) -> bytes:
        if self.name(path) not in self._index_pages:
            return content
        return without_home_entries(content, partial(self._lead_home, self.name(path)))

    def replacing(
        self, old: Text | None, new: Text | None, modified: int | None = None
    ) -> Iterator[Change]:
        """The new text comes first. It is no more readable than the old, here or where it came from."""
        own = self._as_it_is(old)
        stays = old and new and self.name(old.path) == self.name(new.path)
        if new:
            name, after = self.name(new.path), new.content
            if old and own and own != old.content:
                after = with_home_entries(after, own, partial(self._lead_home, name), name)
            mode = self._mode_for(new.path, old, bool(stays))
            yield Change(self.file(name), name, own if stays else None, after, mode, modified)
        if old and not stays:
            yield Change(self.file(old.path), self.name(old.path), own, None)

    def emptied(self, changes: list[Change]) -> tuple[Path, ...]:
        deleted = (change.name for change in changes if change.after is None)
        return tuple({folder for path in deleted for folder in emptied_by(self.host, path)})

    def privacy(self, path: str) -> int | None:
        """Its mode, unless everyone on this machine may read it. A closed folder counts."""
        with suppress(OSError):
            file = self.file(path)
            mode = file.stat().st_mode & 0o660 if not file.stat().st_mode & 0o004 else 0o666
            for folder in file.parents[: path.count("/")]:
                if not (own := folder.stat().st_mode) & 0o001:
                    mode &= 0o660 if own & 0o010 else 0o600
            return None if mode == 0o666 else mode | 0o600
        return None

    def _mode_for(self, path: str, old: Text | None, stays: bool) -> int | None:
        private = self.record.private.get(path)
        if old is None:
            return private and private & 0o640
        mode = self.file(old.path).stat().st_mode & 0o7777
        return None if stays else narrowed(mode, private)

    def _as_it_is(self, shown: Text | None) -> bytes | None:
        if shown is None or self.name(shown.path) not in self._index_pages:
            return shown and shown.content
        content = read_file(self.file(shown.path))
        if content is None or self.as_it_travels(shown.path, content) != shown.content:
            raise stale(shown.path)
        return content

    @cached_property
    def _index_pages(self) -> set[str]:
        lists = (card.path for card in self.tree.index.cards(Trait.LISTS_NOTES))
        named = (p for p in self.tree.index.paths() if p.rpartition("/")[2].lower() in INDEX_NAMES)
        return {*self.tree.catalogue.pages, *lists, *named}

    def _lead_home(self, page: str, links: list[Link]) -> list[bool]:
        targets = [self.tree.resolver.resolve(page, link)[0].rstrip("/") for link in links]
        unknown = {t for t in targets if is_plain(t) and composed(t) not in self._in_the_remote}
        home = homebound(self.host, unknown) | set(filter(self._is_kept_here, unknown))
        return [target in home for target in targets]

    def _is_kept_here(self, path: str) -> bool:
        file = self.host.tree / path
        is_no_page = (
            is_markdown(path) and os.path.lexists(file) and not self.folder.would_list(path)
        )
        is_held = path in self.record.unsent or os.path.islink(file)
        return is_no_page or is_held or is_host_owned(self.host, f"{path}/")

    @cached_property
    def _in_the_remote(self) -> set[str]:
        paths = (*self.record.base, *self.record.not_taken)
        return {composed(p).rstrip("/") for path in paths for p in with_folders(path)}


def narrowed(mode: int, private: int | None) -> int:
    return mode if private is None else mode & (private | ~_FOR_OTHERS)
