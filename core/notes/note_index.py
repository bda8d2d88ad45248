"""The questions that the core asks about a tree. `index/` answers them from SQLite."""

from collections.abc import Collection, Iterable, Iterator
from enum import IntFlag, StrEnum, auto
from typing import Any, NamedTuple, Protocol, TypeVar

from notedesk.core.base.progress import Progress
from notedesk.core.notes.entries import IndexEntry
from notedesk.core.notes.note import Note
from notedesk.core.notes.page import Fact
from notedesk.core.text.markdown.links import Link

T = TypeVar("T")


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


# These are known of a file before it is parsed.
PLAIN_TRAITS = (
    Trait.UNREADABLE
    | Trait.NOT_UTF8
    | Trait.TEMPLATE
    | Trait.ARCHIVED
    | Trait.LINKED_IN
    | Trait.MARKERS
)


class Naming(StrEnum):
    """The ways to name a page besides its path. Each is compared loosely."""

    STEM = "stem"
    DECLARED = "declared"  # `name` in its header
    ID = "id"  # likewise
    TITLE = "title"
    PERMALINK = "permalink"  # its last part
    SHORT = "short"  # the stem without its kind, or with it if it has none; a skill's folder
    NUMBER = "number"  # of a decision record


class Listed(NamedTuple):
    """What is known of a page that may never have been parsed."""

    path: str
    digest: str
    traits: int  # only the plain ones are sure to be there

    def has(self, traits: Trait) -> bool:
        return bool(self.traits & int(traits))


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
    """One consistent reading. What other processes index afterwards does not show in it.

    A page is parsed when a question first needs that, which the first five never do.
    """

    def count(self) -> int: ...
    def paths(self) -> Iterator[str]: ...
    def has(self, path: str) -> bool: ...
    def listed(self, path: str) -> Listed | None: ...

    def listing(self, having: Trait = Trait.NONE) -> Iterator[Listed]:
        """In order of path: those with any of these plain traits, or else all."""

    def need(
        self,
        facts: Iterable[Fact[Any]] = (),
        among: Collection[str] | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Computes these and the cards from one parse, where they are missing."""

    def knows(self, facts: Iterable[Fact[Any]] = ()) -> bool:
        """Whether `need` would have nothing to do."""

    def fact(self, fact: Fact[T], path: str) -> T | None:
        """None where it is empty."""

    def facts(self, fact: Fact[T]) -> Iterator[tuple[str, T]]:
        """Of each page, in order of path. Empty ones are left out."""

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
