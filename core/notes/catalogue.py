"""A tree's index as a whole: the main page, the sub-indexes that it leads to, and what they cover."""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

from notedesk.core.notes.index import Entry
from notedesk.core.notes.links import stem
from notedesk.core.notes.note import Note
from notedesk.core.notes.resolver import Resolver, leaves_tree


class Listing(NamedTuple):
    page: str
    entry: Entry
    path: str
    found: bool


class Catalogue:
    def __init__(
        self,
        main: str | None,
        notes: dict[str, Note],
        entries_of: Callable[[str], list[Entry]],
        resolver: Resolver,
    ) -> None:
        self.main = main
        self.pages = [main] if main else []
        self.listings: list[Listing] = []
        self._best: dict[str, Listing] = {}
        describes_code = main is not None and main.lower() == "memory.md"
        folders = _folder_names(notes) if describes_code else set()
        for page in self.pages:  # grows as sub-indexes are found
            for listing in _resolved(page, entries_of(page), resolver):
                if describes_code and _is_project_path(listing, folders):
                    continue
                self.listings.append(listing)
                best = self._best.get(listing.path)
                if best is None or (listing.entry.leads and not best.entry.leads):
                    self._best[listing.path] = listing
                note = notes.get(listing.path)
                if best is None and note and note.path != main and _is_sub_index(note):
                    self.pages.append(note.path)

    def own_listing(self, path: str) -> Listing | None:
        """The entry that is about this note, and does not just point to it."""
        listing = self._best.get(path)
        return listing if listing and listing.entry.leads else None

    def covering(self, path: str) -> Listing | None:
        """The entry for the note, or for a folder that holds it."""
        while path and path not in self._best:
            path = posixpath.dirname(path.rstrip("/"))
        return self._best.get(path)


def _resolved(page: str, entries: list[Entry], resolver: Resolver) -> list[Listing]:
    listings = [Listing(page, entry, *resolver.resolve(page, entry.link)) for entry in entries]
    # A bare backticked word is a note's name only on a page that names notes that way.
    bare = [listing.found for listing in listings if _is_bare_word(listing)]
    words_are_names = sum(bare) * 2 >= len(bare)
    # A folder's README also describes files elsewhere, and ones that might be made.
    readme = "/" in page and stem(page).lower() == "readme"
    return [
        listing
        for listing in listings
        if (listing.found or words_are_names or not _is_bare_word(listing))
        and not (readme and listing.entry.link.kind == "code" and not _is_below(listing, page))
    ]


def _folder_names(notes: dict[str, Note]) -> set[str]:
    return {name for path in notes for name in path.lower().split("/")[:-1]}


def _is_project_path(listing: Listing, folders: set[str]) -> bool:
    """A MEMORY.md also lists files of the project: `docs/design.md`, `README.md`."""
    link = listing.entry.link
    if listing.found or link.kind != "code" or link.target.startswith(("/", "~")):
        return False
    first, slash, _ = link.target.removeprefix("./").partition("/")
    return first.lower() not in folders if slash else stem(first).isupper()


def _is_bare_word(listing: Listing) -> bool:
    link = listing.entry.link
    return link.kind == "code" and not re.search(r"(?i)/|\.md$", link.target)


def _is_below(listing: Listing, page: str) -> bool:
    return listing.found and listing.path.startswith(posixpath.dirname(page) + "/")


def _is_sub_index(note: Note) -> bool:
    name = note.path.rpartition("/")[2].rpartition(".")[0].lower()
    if note.problem or leaves_tree(note.path):
        return False
    if name in ("index", "memory") or (name == "readme" and "/" in note.path):
        return True
    if "index" in name or name == "toc":
        return note.listed_links * 3 >= max(note.body_lines, 1)
    return name != "readme" and note.listed_links >= max(note.body_lines * 0.75, 2)
