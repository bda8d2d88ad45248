"""One reading of a notes tree. It answers questions, and holds little itself."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from notedesk.core.base.cache import Cache
from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import inside, read_file
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import each_line
from notedesk.core.notes.ages import Age
from notedesk.core.notes.catalogue import Catalogue, with_folders
from notedesk.core.notes.copy_names import ConflictCopy
from notedesk.core.notes.dialects import INSTRUCTIONS, Dialect
from notedesk.core.notes.git_history import commit_dates
from notedesk.core.notes.lineage import Lineage
from notedesk.core.notes.note import Note
from notedesk.core.notes.note_index import Card, Naming, NoteIndex, Trait
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.notes.resolver import Resolver, names_of
from notedesk.core.notes.status import ENDED, Status, status_word
from notedesk.core.notes.targets import (
    is_journal,
    is_template,
    leaves_tree,
    loose,
    stem,
    without_suffix,
)
from notedesk.core.notes.topics import Topics
from notedesk.core.text.markdown.links import Link

MOST_LINKS = 2000  # of one page, that a check follows
_INDEX_TITLE = lazy(r"(?i)\b(?:index|memory|memories)\b")


@dataclass(frozen=True, eq=False)
class Tree:
    """A *page* is any Markdown file. A *note* is one that is neither the main index nor a template."""

    root: Path
    dialect: Dialect
    index: NoteIndex
    cache: Cache
    companions: dict[str, Path]  # files beside the tree that belong with it, by the name shown
    ages: dict[tuple[str, str], Age]
    is_fresh: bool = True  # otherwise it is as last indexed, and no file was looked at
    copies: tuple[ConflictCopy, ...] = ()  # that sync tools left

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.root, self.index)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.main_index, self.index, self.resolver)

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.index, self.resolver, self.is_note)

    @cached_property
    def topics(self) -> Topics:
        return Topics(self.index)

    @cached_property
    def fingerprint(self) -> str:
        return self.index.fingerprint()

    @cached_property
    def main_index(self) -> str | None:
        for name in self.dialect.indexes:
            namesakes = self.index.named(Naming.STEM, loose(stem(name)))
            spellings = [path for path in namesakes if path.lower() == name.lower()]
            page = name if name in spellings else max(spellings, default=None)
            if page and self._is_index(page):
                return page
        return None

    @cached_property
    def note_count(self) -> int:
        templates = sum(1 for _ in self.index.listing(Trait.TEMPLATE))
        return self.index.count() - templates - (self.main_index is not None)

    def has(self, path: str) -> bool:
        return self.index.has(path)

    def is_note(self, path: str) -> bool:
        return path != self.main_index and not is_template(path) and self.has(path)

    def page(self, path: str) -> Note:
        if note := self.index.note(path):
            return note
        raise self._missing(path)

    def card(self, path: str) -> Card:
        if card := self.index.card(path):
            return card
        raise self._missing(path)

    def note_cards(
        self, having: Trait = Trait.NONE, status: Collection[str] = ()
    ) -> Iterator[Card]:
        cards = self.index.cards(having, status)
        return (c for c in cards if c.path != self.main_index and not c.has(Trait.TEMPLATE))

    def note_paths(self) -> Iterator[str]:
        return (p for p in self.index.paths() if p != self.main_index and not is_template(p))

    def pages_with(self, traits: Trait) -> list[Note]:
        return [self.page(card.path) for card in self.index.cards(traits)]

    def notes_with(self, traits: Trait) -> list[Note]:
        return [self.page(card.path) for card in self.note_cards(traits)]

    def with_status(self, words: Collection[str]) -> list[str]:
        """Notes whose own status, or else whose index entry's mark, is one of these."""
        own = {card.path for card in self.note_cards(status=words)}
        marked = {x.path for x in self.catalogue.notable if status_word(x.entry.mark) in words}
        shown = (p for p in marked - own if self.is_note(p) and self.status_word(p) in words)
        return sorted([*own, *shown])

    def namesakes(self, path: str) -> list[str]:
        """Notes with the same file name, whatever its case."""
        name = os.path.basename(path).lower()
        alike = self.index.named(Naming.STEM, loose(stem(path)))
        return [p for p in alike if os.path.basename(p).lower() == name and self.is_note(p)]

    def file(self, path: str) -> Path:
        return self.companions.get(path) or inside(self.root, path)

    def require(self, path: str) -> str:
        if not self.is_note(path):
            raise self._missing(path)
        return path

    def named(self, text: str, folder: Path) -> str:
        """The note that someone standing in `folder` means: by its path, or by a unique name."""
        typed = os.path.relpath(os.path.join(folder, text), self.root)
        paths = (typed, os.path.normpath(text))
        for path in (*paths, *(f"{path}.md" for path in paths if "/" in text)):
            if self.is_note(path):
                return path
        alike = filter(self.is_note, self.index.named(Naming.STEM, loose(without_suffix(text))))
        namesakes = [path for path in alike if text in (stem(path), os.path.basename(path))]
        return self.require(namesakes[0] if len(namesakes) == 1 else text)

    def page_named(self, text: str, folder: Path) -> str:
        """As `named`, where the main index page will do too."""
        typed = os.path.relpath(os.path.join(folder, text), self.root)
        is_index = self.main_index in (typed, text) and not self.is_note(typed)
        return self.main_index if is_index and self.main_index else self.named(text, folder)

    def destination(self, text: str, folder: Path) -> str:
        """The new path that someone standing in `folder` means. A folder's ends in a slash."""
        typed = os.path.relpath(os.path.join(folder, text), self.root)
        path = os.path.normpath(text) if leaves_tree(typed) else typed
        return f"{path}/" if text.endswith("/") or (self.root / path).is_dir() else path

    def text(self, path: str) -> str:
        """For showing and searching. Nothing is read of a page that the scan refused."""
        own = self.index.listed(path)
        try:
            return "" if own and own.has(Trait.UNREADABLE) else text_of(read_file(self.file(path)))
        except NotedeskError:
            return ""

    def lines(self, path: str) -> Iterator[str]:
        """As `text`, without holding all of a large page."""
        own = self.index.listed(path)
        if own is None or own.has(Trait.UNREADABLE | Trait.NOT_UTF8):
            yield from each_line(self.text(path))
            return
        with suppress(OSError), open(self.file(path), "rb") as file:
            yield from (line.decode(errors="replace") for line in file)

    def links(self, path: str) -> list[Link]:
        return self.index.links(path)

    @cached_property
    def unsure_links(self) -> dict[str, list[Link]]:
        """By page, those that do not plainly name one."""
        pages = groupby(self.index.unsure_links(), itemgetter(0))
        return {page: [link for _, link in own] for page, own in pages}

    @cached_property
    def dangling_links(self) -> list[tuple[str, Link, str]]:
        """Each link that leads nowhere, between its page and the path that it names."""
        unsure = ((page, x) for page, own in self.unsure_links.items() for x in own[:MOST_LINKS])
        resolved = ((page, link, *self.resolver.resolve(page, link)) for page, link in unsure)
        return [(page, link, target) for page, link, target, found in resolved if not found]

    def linking_to(self, path: str) -> list[str]:
        """Every page with a link to it."""
        names = loose(stem(path)), *names_of(self.page(path)).values()
        links = self.index.links_naming({name.rpartition("/")[2] for name in names})
        pages = {page for page, link in links if self.resolver.resolve(page, link)[0] == path}
        return sorted(pages - {path})

    def backlinks(self, path: str) -> list[str]:
        return list(filter(self.is_note, self.linking_to(path)))

    @cached_property
    def ended(self) -> set[str]:
        """The notes that an agent should no longer act on."""
        archived = (each.path for each in self.index.listing(Trait.ARCHIVED))
        return {*self.lineage.successors, *archived, *self.with_status(ENDED)}

    def is_current(self, path: str) -> bool:
        return path not in self.ended

    def speaks_of_now(self, path: str) -> bool:
        """Journals and ended notes are history, and a template says nothing."""
        return self.is_current(path) and not (is_journal(path) or is_template(path))

    def status(self, path: str) -> Status | None:
        """The note's own status, or else the mark on its index entry."""
        if own := self.page(path).standing:
            return own
        listing = self.catalogue.own_listing(path)
        return (
            Status(listing.entry.mark, PropertyForm.INDEX, 1)
            if listing and listing.entry.mark
            else None
        )

    def status_word(self, path: str) -> str:
        return status.word if (status := self.status(path)) else ""

    def summary(self, path: str) -> str:
        listing = self.catalogue.own_listing(path)
        return (listing.entry.summary if listing else "") or self.page(path).summary

    def dated(self, path: str) -> tuple[date, str]:
        """When a note was last known true, and where that date comes from."""
        stamp = self.page(path).stamp
        return (stamp.day, stamp.origin) if stamp and stamp.day else self._undated(self.card(path))

    def day_of(self, card: Card) -> date:
        return date.fromisoformat(card.day) if card.day else self._undated(card)[0]

    def committed_on(self, path: str) -> date | None:
        return self._committed.get(path)

    def _undated(self, card: Card) -> tuple[date, str]:
        if age := self.ages.get((card.path, card.digest)):
            return age.day, age.origin
        if card.path in self._committed:
            return self._committed[card.path], "git"
        return date.fromtimestamp(card.modified), "file time"

    @cached_property
    def _committed(self) -> dict[str, date]:
        """A project's whole history is too much to read for the ages of its instructions."""
        return {} if self.dialect is INSTRUCTIONS else commit_dates(self.root, self.cache)

    def _is_index(self, page: str) -> bool:
        if page.lower() == "readme.md":
            return self._lists_most_notes(page)
        return page != "index.md" or not self._is_home_page(self.page(page))

    def _is_home_page(self, page: Note) -> bool:
        """A site calls its front page index.md, and finds the other pages without it."""
        is_a_list = page.listed_links * 2 >= page.body_lines
        if (
            not page.body_lines
            or _INDEX_TITLE.search(page.heading)
            or self.root.name == "agent-memory"
        ):
            return False
        if is_a_list and page.listed_links * 4 >= self.index.count():
            return False
        listed = {x.path for x in Catalogue(page.path, self.index, self.resolver).outlines()}
        reached = sum(not listed.isdisjoint(with_folders(path)) for path in self.index.paths())
        return reached * (4 if is_a_list else 2) < self.index.count() - 1

    def _lists_most_notes(self, page: str) -> bool:
        """A README is the index only if it reads like one."""
        links = [entry.link for entry in self.index.entries(page)]
        others = [path for path in self.index.paths() if path != page and not is_template(path)]
        if len(links) * 2 < len(others):  # a link to no file would have every note's header read
            return False
        targets = {self.resolver.resolve(page, link)[0] for link in links}
        listed = len(targets.intersection(others))
        return listed > 0 and listed * 2 >= len(others)

    def _missing(self, path: str) -> NotedeskError:
        return NotedeskError(f"There is no note {path} in {self.root}.", "Give a path in the tree.")
