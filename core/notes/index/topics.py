"""What a page is about: its telling words, and keys that a page on the same topic would share."""

import sqlite3
from collections import Counter
from functools import lru_cache
from heapq import nsmallest
from itertools import combinations, pairwise
from zlib import crc32

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.index.cards import may_be_an_index
from notedesk.core.notes.index.codec import storable, to_json
from notedesk.core.notes.index.tabled import TabledFact
from notedesk.core.notes.index.terms import searchable, terms_of
from notedesk.core.notes.note import Note
from notedesk.core.notes.page import Fact, Page
from notedesk.core.notes.targets import is_template
from notedesk.core.text.markdown.document import Document

_MOST_READ = 100_000  # characters
_MOST_WORDS = 600
_TITLE_WEIGHT = 2
_LEADING_WORDS = 6  # each two of them make a key
_SAMPLED_PHRASES = 24

_COMMON = """
    a about after all also an and any are as at be because been before being both but by can could
    did do does don each for from had has have how i if in into is it its just may md me more most
    must my no not of on once only or other our out over same should so some such than that the
    their them then there these they this those to too under until up us very via was we were what
    when where which while who why will with would you your
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_POINTERS = r"(?:related|see also|references?|further reading|links|backlinks|sources)\b"
_POINTER_HEADING = lazy(rf"(?i)\W*(?:cross.)?{_POINTERS}(?: \w+)?\W*$")
_POINTER_LINE = lazy(rf"(?i)\W*{_POINTERS}(?: \w+)?\W{{0,3}}:")
_BARE_LINK = lazy(r"[ \t]*[-*+] +(?:\[\[[^\]]*\]\]|\[[^\]]*\]\([^)]*\))\s*$")
# Addresses, days, and the labels that every note of a dialect has.
_BOOKKEEPING = (  # apart, since a pattern that starts with plain text is far quicker
    lazy(r"\n[-*> ]{0,4}(?:Date|Status|Kind)\**:.{0,30}(?![^\n])"),
    lazy(r"\]\([^)\s]{0,500}\)"),
    lazy(r"https?://\S+"),
    lazy(r"20\d\d-\d\d-\d\d"),
)
_ONLY_LABELS = lazy(r"(?i)(?:\W++|status|date)*+")
_ENDINGS = ("ies", "ied", "ing", "ed", "es", "e", "y", "s")
_SHORTEST_STEM = 3


def pointer_lines(document: Document) -> set[int]:
    """Lines that only point elsewhere, such as a "Related" list. They count from 0."""
    lines = document.lines
    found = {
        at
        for at, line in enumerate(lines)
        if ("[" in line and _BARE_LINK.match(line)) or (":" in line and _POINTER_LINE.match(line))
    }
    ends = [*(heading.start for heading in document.headings), len(lines)][1:]
    for heading, end in zip(document.headings, ends, strict=True):
        if heading.level > 1 and _POINTER_HEADING.match(heading.text):
            found.update(range(heading.start, end))
    return found


POINTER_LINES = Fact("pointer lines", lambda page: sorted(pointer_lines(page.document)), list[int])


def _own_words(page: Page) -> list[str]:
    """The words of its body, less those that point elsewhere."""
    skipped = {*page.fact(POINTER_LINES), *range(page.document.header_lines)}
    return words_in("\n".join(x for at, x in enumerate(page.document.lines) if at not in skipped))


def _is_stub(note: Note, document: Document) -> bool:
    """It has nothing to compare but a title, a status and a date."""
    facts = {note.heading_line, *(fact.line for fact in (note.status, note.stamp) if fact)}
    body = enumerate(document.lines[document.header_lines :], document.header_lines + 1)
    return all(n in facts or _ONLY_LABELS.fullmatch(line) for n, line in body)


def words_in(text: str) -> list[str]:
    text = f"\n{text[:_MOST_READ]}"
    for pattern in _BOOKKEEPING:
        text = pattern.sub(" ", text)
    terms = terms_of(storable(searchable(text))).split()
    return list(filter(None, map(_telling, terms)))


def counted(title: list[str], body: list[str]) -> dict[str, int]:
    """The most frequent first."""
    return dict(Counter(title * _TITLE_WEIGHT + body).most_common(_MOST_WORDS))


def _keys_of(counts: dict[str, int], body: list[str]) -> list[int]:
    """A retelling has the same leading words, and a copy has the same sample of phrases."""
    leading = combinations(sorted(list(counts)[:_LEADING_WORDS]), 2)
    phrases = set(map(crc32, map(b" ".join, pairwise(" ".join(body).encode().split(b" ")))))
    return sorted(
        {*(crc32("+".join(two).encode()) for two in leading), *nsmallest(_SAMPLED_PHRASES, phrases)}
    )


@lru_cache(maxsize=16384)
def _telling(term: str) -> str:
    """Without its ending, so that `caches` is `cached`. Nothing, for a word that any text has."""
    if term in _COMMON_WORDS or len(term) < 2:
        return ""
    if term.endswith(_ENDINGS) and not term.endswith(("ss", "us")):
        for ending in filter(term.endswith, _ENDINGS):
            if len(term) - len(ending) >= _SHORTEST_STEM:
                return term.removesuffix(ending)
    return term


def _topic(page: Page) -> tuple[str, str] | None:
    note = page.note
    if may_be_an_index(page) or is_template(page.path) or _is_stub(note, page.document):
        return None
    body = _own_words(page)
    counts = counted(words_in(note.title), words_in(note.field("description")) + body)
    return (to_json(_keys_of(counts, body)), to_json(counts)) if body else None


def _store(connection: sqlite3.Connection, topics: dict[int, tuple[str, str] | None]) -> None:
    rows = ((page, *topic) for page, topic in topics.items() if topic)
    connection.executemany("INSERT INTO topics VALUES (?, ?, ?)", rows)


TOPIC = TabledFact("topic", _topic, store=_store)
