"""A tree's index pages as a whole: the main one, those that it leads to, and what they cover."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from notedesk.core.notes.entries import IndexEntry
from notedesk.core.notes.note_index import NoteIndex, Trait
from notedesk.core.notes.resolver import Resolver
from notedesk.core.notes.targets import leaves_tree, stem
from notedesk.core.text.markdown.links import LinkKind


class Listing(NamedTuple):
    """An index entry, with the path that it turns out to name."""

    page: str
    position: int
    entry: IndexEntry
    path: str
    found: bool


class Outline(NamedTuple):
    """Where a path is listed."""

    path: str
    page: str
    group: str
    line: int
    is_own: bool  # in a list, by an entry that is about it


class Catalogue:
    """Most entries plainly name a page, and stay in the index until they are asked for."""

    def __init__(self, main: str | None, index: NoteIndex, resolver: Resolver) -> None:
        self.main = main
        self.pages = [main] if main else []
        self.notable: list[Listing] = []  # every one that is broken or marked is among these
        self._index = index
        self._notable_by_path: dict[str, list[Listing]] = defaultdict(list)
        for page in self.pages:  # grows as sub-indexes are found
            listings = [
                Listing(page, position, entry, *resolver.resolve(page, entry.link))
                for position, entry in index.notable_entries(page)
            ]
            for listing in filter(self._counts, _without_mere_words(listings)):
                if listing.path not in self._notable_by_path and self._is_sub_index(listing.path):
                    self.pages.append(listing.path)
                self.notable.append(listing)
                self._notable_by_path[listing.path].append(listing)
        self._order = {page: number for number, page in enumerate(self.pages)}

    def listings_of(self, path: str) -> list[Listing]:
        """In reading order."""
        plain = (
            Listing(page, position, entry, path, found=True)
            for page, position, entry in self._index.entries_naming(path)
            if page in self._order
        )
        listings = (*self._notable_by_path.get(path, ()), *filter(self._counts, plain))
        by_place = {(self._order[x.page], x.position): x for x in listings}
        return [by_place[place] for place in sorted(by_place)]

    def own_listing(self, path: str) -> Listing | None:
        """The entry that is about this note, and does not just point to it."""
        return next((listing for listing in self.listings_of(path) if listing.entry.leads), None)

    def is_covered(self, path: str) -> bool:
        """Whether an entry names the note, or a folder that holds it."""
        return any(map(self.listings_of, with_folders(path)))

    def outlines(self) -> Iterator[Outline]:
        """Every listing, in reading order."""
        notable = {(listing.page, listing.position): listing.path for listing in self.notable}
        for page in self.pages:
            for position, plain, group, line, is_own in self._index.entry_outlines(page):
                if path := notable.get((page, position)) or plain:
                    yield Outline(path, page, group, line, is_own)

    def page_for(self, path: str) -> str | None:
        """The page that lists the rest of the note's folder, or else the main one."""
        return self._pages_by_folder.get(posixpath.dirname(path), self.main)

    @cached_property
    def _pages_by_folder(self) -> dict[str, str]:
        pages: dict[str, str] = {}
        for outline in self.outlines() if len(self.pages) > 1 else ():
            pages.setdefault(posixpath.dirname(outline.path), outline.page)
        return pages

    def _is_sub_index(self, path: str) -> bool:
        card = None if path == self.main or leaves_tree(path) else self._index.card(path)
        return card is not None and card.has(Trait.LISTS_NOTES)

    def _counts(self, listing: Listing) -> bool:
        if listing.entry.link.kind is LinkKind.NAME:
            return listing.found
        if listing.entry.link.kind is not LinkKind.CODE:
            return True
        # A folder's README also describes files elsewhere, and ones that might be made.
        if "/" in listing.page and stem(listing.page).lower() == "readme":
            return listing.found and listing.path.startswith(posixpath.dirname(listing.page) + "/")
        return listing.found or not self._is_project_path(listing.entry.link.target)

    def _is_project_path(self, target: str) -> bool:
        """A MEMORY.md also lists files of the project: `docs/design.md`, `README.md`."""
        if (self.main or "").lower() != "memory.md" or target.startswith(("/", "~")):
            return False
        first, slash, _ = target.removeprefix("./").partition("/")
        return first.lower() not in self._folder_names if slash else stem(first).isupper()

    @cached_property
    def _folder_names(self) -> set[str]:
        return {name for path in self._index.paths() for name in path.lower().split("/")[:-1]}


def with_folders(path: str) -> Iterator[str]:
    """The path, and then each folder above it."""
    while path.strip("/"):
        yield path
        path = posixpath.dirname(path.rstrip("/"))


def _without_mere_words(listings: list[Listing]) -> list[Listing]:
    """A bare backticked word is a note's name only on a page that names notes that way."""
    bare = [listing.found for listing in listings if _is_bare_word(listing)]
    words_are_names = sum(bare) * 2 >= len(bare)
    return [x for x in listings if x.found or words_are_names or not _is_bare_word(x)]


def _is_bare_word(listing: Listing) -> bool:
    link = listing.entry.link
    return link.kind is LinkKind.CODE and not re.search(r"(?i)/|\.md$", link.target)
