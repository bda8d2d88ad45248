"""One reading of a notes tree."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from notedesk.core.cache import Cache
from notedesk.core.errors import NotedeskError
from notedesk.core.guard.secrets import MASK, secret_values
from notedesk.core.hashing import digest
from notedesk.core.notes.ages import Age
from notedesk.core.notes.catalogue import Catalogue
from notedesk.core.notes.dates import Stamp
from notedesk.core.notes.dialects import Dialect, recognise
from notedesk.core.notes.index import Entry, read_entries
from notedesk.core.notes.lineage import Lineage
from notedesk.core.notes.links import stem
from notedesk.core.notes.note import Note
from notedesk.core.notes.resolver import Resolver
from notedesk.core.notes.scan import Progress, Scan, scan
from notedesk.core.notes.source import Source, text_of
from notedesk.core.notes.status import ENDED, Status
from notedesk.core.parallel import spread
from notedesk.core.paths import inside, read_file
from notedesk.core.regexes import lazy

T = TypeVar("T")

_TEMPLATE = lazy(
    r"(?i)(?:^|/)_?templates?/|(?:^|/)(?:_|0+-|x+-|adr[-_](?:\w+[-_])?)?template\.md$|\.template\.md$"
)


class Tree:
    def __init__(
        self, root: Path, dialect: Dialect, found: Scan, extras: dict[str, Path], cache: Cache
    ) -> None:
        self.root = root
        self.dialect = dialect
        self.pages = found.notes  # every Markdown file: notes, indexes and templates
        self.modified = found.modified
        self.outside = found.outside
        self.cache = cache
        self.resolver = Resolver(root, self.pages)
        self.ages: dict[tuple[str, str], Age] = {}
        self._extras = extras

    @classmethod
    def read(
        cls,
        root: Path,
        home: Path,
        cache: Cache,
        dialect: Dialect | None = None,
        ignore: tuple[str, ...] = (),
        progress: Progress | None = None,
    ) -> "Tree":
        extras = _companions(root, home, dialect or recognise(root, ()))
        found = scan(root, cache, extras, ignore, progress)
        own = found.notes.keys() - extras.keys()
        return cls(root, dialect or recognise(root, own), found, extras, cache)

    def file(self, path: str) -> Path:
        return self._extras.get(path) or inside(self.root, path)

    def require(self, path: str) -> str:
        if path not in self.notes:
            raise NotedeskError(
                f"There is no note {path} in {self.root}.", "Give a path in the tree."
            )
        return path

    def named(self, text: str, folder: Path) -> str:
        """The note that someone standing in `folder` means: by its path, or by a unique name."""
        typed = os.path.relpath(os.path.join(folder, text), self.root)
        for path in (os.path.normpath(text), typed):
            if path in self.notes:
                return path
        namesakes = [path for path in self.notes if text in (stem(path), os.path.basename(path))]
        return self.require(namesakes[0] if len(namesakes) == 1 else text)

    def text(self, path: str) -> str:
        """For showing and searching. Nothing is read of a page that the scan refused."""
        if path in self.pages and self.pages[path].problem:
            return ""
        try:
            return text_of(read_file(self.file(path)))
        except NotedeskError:
            return ""

    def derive(
        self, name: str, compute: Callable[[str, Note], T], paths: Iterable[str]
    ) -> dict[str, T]:
        """Facts computed from each page's text, remembered for as long as the text stays."""
        known: dict[str, tuple[str, T]] = self.cache.get(name) or {}
        wanted = [path for path in paths if not self.pages[path].problem]
        stale = [
            path
            for path in wanted
            if path not in known or known[path][0] != self.pages[path].digest
        ]

        def derived(path: str) -> tuple[str, T] | None:
            with suppress(NotedeskError, OSError):
                with open(self._extras.get(path) or os.path.join(self.root, path), "rb") as file:
                    content = file.read()
                return digest(content), compute(Source.decode(content).text, self.pages[path])
            return None

        if stale:
            fresh = {
                p: entry for p, entry in zip(stale, spread(derived, stale), strict=True) if entry
            }
            known = {path: entry for path, entry in known.items() if path in self.pages} | fresh
            harmless = {p: entry for p, entry in known.items() if not self.pages[p].holds_secret}
            self.cache.put(name, harmless)
        return {path: known[path][1] for path in wanted if path in known}

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self._main_index(), self.pages, self.entries, self.resolver)

    @cached_property
    def notes(self) -> dict[str, Note]:
        """The pages that are neither the index nor templates."""
        return {
            path: note
            for path, note in self.pages.items()
            if path != self.catalogue.main and not is_template(path)
        }

    @cached_property
    def backlinks(self) -> dict[str, list[str]]:
        linking: dict[str, dict[str, None]] = defaultdict(dict)
        for path, note in self.notes.items():
            for link in note.links:
                target, _ = self.resolver.resolve(path, link)
                if target != path and target in self.pages:
                    linking[target][path] = None
        return {target: list(paths) for target, paths in linking.items()}

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.notes, self.resolver)

    def is_current(self, path: str) -> bool:
        """Whether an agent should still act on the note."""
        if path in self.lineage.successors or is_archived(path):
            return False
        return not ((status := self.status(path)) and status.word in ENDED)

    def status(self, path: str) -> Status | None:
        """The note's own status, or else the mark on its index entry."""
        if own := self.pages[path].status:
            return own
        listing = self.catalogue.own_listing(path)
        return Status(listing.entry.mark, "index", 1) if listing and listing.entry.mark else None

    def summary(self, path: str) -> str:
        listing = self.catalogue.own_listing(path)
        if listing is None or not listing.entry.summary:
            return self.pages[path].summary
        return self._without_secrets_of(listing.page, listing.entry.summary)

    def _without_secrets_of(self, page: str, text: str) -> str:
        values = secret_values(self.text(page)) if self.pages[page].holds_secret else ()
        for value in values:
            text = text.replace(value, MASK)
        return text

    def dated(self, path: str) -> tuple[date, str]:
        """When a note was last known true, and where that date comes from."""
        stamp = self.pages[path].stamp or Stamp(None, "")
        if stamp.day:
            return stamp.day, stamp.origin
        if age := self.ages.get((path, self.pages[path].digest)):
            return age.day, age.origin
        if path in self._committed:
            return self._committed[path], "git"
        return date.fromtimestamp(self.modified.get(path, 0)), "file time"

    @cached_property
    def _committed(self) -> dict[str, date]:
        from notedesk.core.git.history import commit_dates

        return commit_dates(self.root, self.cache)

    def entries(self, page: str) -> list[Entry]:
        return self.derive("entries", lambda text, _: read_entries(text), [page]).get(page, [])

    def _main_index(self) -> str | None:
        top = {path.lower(): path for path in self.pages if "/" not in path}
        for name in self.dialect.indexes:
            page = name if name in self.pages else top.get(name.lower())
            if page and (name != "README.md" or self._lists_most_notes(page)):
                return page
        return None

    def _lists_most_notes(self, page: str) -> bool:
        """A README is the index only if it reads like one."""
        targets = {self.resolver.resolve(page, entry.link)[0] for entry in self.entries(page)}
        others = [path for path in self.pages if path != page and not is_template(path)]
        listed = len(targets.intersection(others))
        return listed > 0 and listed * 2 >= len(others)


def is_template(path: str) -> bool:
    return "emplate" in path.lower() and bool(_TEMPLATE.search(path))


def is_archived(path: str) -> bool:
    return "archive" in path.lower().split("/")[:-1]


def _companions(root: Path, home: Path, dialect: Dialect) -> dict[str, Path]:
    extras: dict[str, Path] = {}
    for pattern in dialect.companions:
        anchor, _, glob = pattern.partition("/")
        folder = home if anchor == "~" else root.parent
        if root.is_relative_to(folder):
            extras |= {f"{anchor}/{file.relative_to(folder)}": file for file in folder.glob(glob)}
    return extras
