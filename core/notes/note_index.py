"""The questions that the core asks about a tree. `core/index` answers them from SQLite."""

from collections.abc import Callable, Collection, Iterator
from enum import IntFlag, StrEnum, auto
from typing import Any, NamedTuple, Protocol

from notedesk.core.markdown.links import Link
from notedesk.core.notes.entries import IndexEntry
from notedesk.core.notes.note import Note


class Trait(IntFlag):
    """What sets a few pages apart, so that they are found without reading the rest."""

    NONE = 0
    UNREADABLE = auto()
    NOT_UTF8 = auto()
    BAD_HEADER = auto()
    EMPTY = auto()
    UNTITLED = auto()  # line 1 is no title
    UNCLEAR_DATE = auto()
    CLAIMS = auto()  # a supersession
    PINNED = auto()
    FIXES_AN_ERROR = auto()
    FLAGGED = auto()  # by the guard
    LISTS_NOTES = auto()
    TEMPLATE = auto()
    ARCHIVED = auto()
    LINKED_IN = auto()  # reached through a symlink that leaves the tree
    MARKERS = auto()  # of a conflict, though perhaps only in an example


class Naming(StrEnum):
    """The ways to name a page besides its path. Each is compared loosely."""

    STEM = "stem"
    DECLARED = "declared"  # `name` in its header
    ID = "id"  # likewise
    TITLE = "title"
    NUMBER = "number"  # of a decision record


class Card(NamedTuple):
    """The little about a page that is cheap enough to read for all of them."""

    path: str
    digest: str
    traits: int
    status: str  # its own, as one word
    day: str  # its own date, as YYYY-MM-DD
    modified: float
    header_keys: str | None  # parted by commas; None where it has no header

    def has(self, traits: Trait) -> bool:
        return bool(self.traits & int(traits))


class EntryOutline(NamedTuple):
    """Likewise for an index entry."""

    position: int
    page: str | None  # the page that it plainly names; None if the resolver must say
    group: str
    line: int
    is_own: bool  # it is in a list, and is about that page


class Matches(NamedTuple):
    hits: list[str]  # they hold every word
    closest: list[str]  # the best of the rest


class NoteIndex(Protocol):
    """One consistent reading. What other processes index afterwards does not show in it."""

    def count(self) -> int: ...
    def paths(self) -> Iterator[str]: ...
    def has(self, path: str) -> bool: ...
    def note(self, path: str) -> Note | None: ...
    def card(self, path: str) -> Card | None: ...
    def named(self, naming: Naming, key: str) -> list[str]: ...

    def cards(self, having: Trait = Trait.NONE, status: Collection[str] = ()) -> Iterator[Card]:
        """In order of path: those with any of the traits or statuses, or else all."""

    def links(self, path: str) -> list[Link]: ...

    def links_naming(self, keys: Collection[str]) -> list[tuple[str, Link]]:
        """Links whose last part is loosely one of these names, each with its page."""

    def unsure_links(self) -> list[tuple[str, Link]]:
        """Links that do not plainly name a page, less words in backticks."""

    def entries(self, page: str) -> Iterator[IndexEntry]: ...
    def entry_outlines(self, page: str) -> Iterator[EntryOutline]: ...

    def entries_naming(self, path: str) -> list[tuple[str, int, IndexEntry]]:
        """Entries that plainly name this page, each with its own page and its position there."""

    def notable_entries(self, page: str) -> list[tuple[int, IndexEntry]]:
        """Those that name no page plainly, carry a mark, or may lead to another index page."""

    def derived(self, name: str, compute: Callable[[str], Any]) -> Iterator[tuple[str, Any]]:
        """JSON data computed from each page's text less its secrets. Empty results are left out."""

    def fingerprint(self) -> str:
        """Changes whenever a page does."""

    def topic(self, path: str) -> dict[str, int]:
        """How often a page has each of its telling words. An index page has none."""

    def sampled_topics(self, limit: int) -> Iterator[dict[str, int]]:
        """Of all pages, or of an even sample that depends only on their contents."""

    def topic_pairs(self) -> Iterator[tuple[str, str]]:
        """Pages that may be on one topic: a few for each page, however many there are."""

    def holding_any(self, words: Collection[str], limit: int) -> list[str]:
        """Pages with words that start like these, best first."""

    def search(
        self, query: str, limit: int, last: Collection[str], among: Collection[str] | None = None
    ) -> Matches:
        """Best first, but with the pages in `last` after the others. With `among`, only those."""
