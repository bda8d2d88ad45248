"""Ranks pages by BM25, and finds those that a query names, or that hold all its words and phrases."""

import sys
from collections.abc import Collection, Iterable
from itertools import chain, islice

from notedesk.core.notes.index.codec import restored, storable, to_json
from notedesk.core.notes.index.query import Sought
from notedesk.core.notes.index.reading import Reading
from notedesk.core.notes.index.search_text import is_called
from notedesk.core.notes.index.terms import identifier_parts, searchable, terms_of
from notedesk.core.notes.note_index import Matches

_WEIGHTS = "4, 2, 1"  # of a page's name, of what it is about, and of its body
_MOST_TERMS = 64
_MOST_SPELLINGS = 300  # a part of more words than this narrows nothing down
_SHORTEST_PREFIX = 4
_SHORTEST_PREFIX_ALONE = 2  # every page has a word that starts with any one letter
# They make a query a question, and say nothing of what it is about.
_FILLER = """
    a an and are as at be by can do does for from how i in is it of on or our should that the this
    to we what when where which who why with you
"""
FILLER = frozenset(_FILLER.split())


def search(
    reading: Reading, query: str, limit: int, last: Collection[str], among: Collection[str] | None
) -> Matches:
    sought = Sought(storable(query))
    if not (words := [*sought.words, *sought.quoted]):
        return Matches([], [])
    reading.make_sure()
    limit = min(limit, sys.maxsize // 2)  # with the hits added, still an integer to SQLite
    goes_last, candidates = _ids(reading, last), _candidates(reading, words)
    named = _named(reading, query, goes_last)
    allowed = None if among is None else _ids(reading, among)
    if allowed is not None:
        named &= allowed
        candidates = {page: None for page in candidates if page in allowed}
    ranked = _ranked(reading, query, [*named, *candidates]) if named or candidates else []
    # Those that hold a word only inside another have no score, and stay in order of path.
    ordered = sorted(dict.fromkeys(chain(ranked, candidates)), key=goes_last.__contains__)
    first = sorted((page for page in ranked if page in named), key=goes_last.__contains__)
    holding = (page for page in ordered if page not in named and _holds(reading, page, sought))
    hits = dict.fromkeys(islice(chain(first, holding), limit))
    best = _ranked(reading, query, allowed, limit + len(hits)) if len(hits) < limit else []
    closest = [page for page in best if page not in hits][:limit]
    return Matches(
        _paths(reading, hits), _paths(reading, sorted(closest, key=goes_last.__contains__))
    )


def telling_terms(query: str) -> list[str]:
    terms = terms_of(storable(f"{searchable(query)} {identifier_parts(query)}")).split()
    return list(dict.fromkeys([term for term in terms if term not in FILLER] or terms))[
        :_MOST_TERMS
    ]


def _ids(reading: Reading, paths: Collection[str]) -> set[int]:
    statement = "SELECT id FROM pages WHERE path IN (SELECT value FROM json_each(?))"
    return set(reading.rows(statement, [to_json([storable(path) for path in paths])], int))


def _ranked(
    reading: Reading, query: str, among: Collection[int] | None, limit: int = sys.maxsize
) -> list[int]:
    """The pages with any of the terms, or with a word that starts like one."""
    terms = telling_terms(query)
    shortest = _SHORTEST_PREFIX if terms[1:] else _SHORTEST_PREFIX_ALONE
    prefixes = [term for term in terms if len(term) >= shortest or not term.isascii()]
    phrases = [f'"{term}"' for term in terms] + [f'"{term}"*' for term in prefixes]
    statement = (
        "SELECT id FROM terms JOIN pages ON id = terms.rowid WHERE terms MATCH ? "
        "AND (? OR terms.rowid IN (SELECT value FROM json_each(?))) "
        f"ORDER BY bm25(terms, {_WEIGHTS}), path LIMIT ?"
    )
    parameters = [" OR ".join(phrases), among is None, to_json(list(among or ())), limit]
    return reading.rows(statement, parameters, int) if phrases else []


def _named(reading: Reading, query: str, ended: set[int]) -> set[int]:
    """The pages whose title, name or path is the query."""
    phrase = " ".join(terms_of(storable(searchable(query))).split()[:_MOST_TERMS])
    statement = (
        "SELECT page, texts.name FROM terms JOIN texts ON page = terms.rowid WHERE terms MATCH ?"
    )
    found = reading.rows(statement, [f'name: "{phrase}"'])
    return {page for page, names in found if is_called(names, query, has_ended=page in ended)}


def _candidates(reading: Reading, words: list[str]) -> dict[int, None]:
    """Pages that may hold every word, be it inside another. In order of path."""
    conditions = []
    parts = sorted(
        {part for word in words for part in terms_of(word).split()}, key=len, reverse=True
    )
    for part in parts[:8]:
        statement = f"SELECT word FROM words WHERE instr(word, ?) LIMIT {_MOST_SPELLINGS}"
        spellings = reading.rows(statement, [part], str)
        if not spellings:
            return {}
        if len(spellings) < _MOST_SPELLINGS:
            conditions.append("(" + " OR ".join(f'"{word}"' for word in spellings) + ")")
    among = (
        "SELECT rowid FROM terms WHERE terms MATCH ?" if conditions else "SELECT page FROM texts"
    )
    parameters = [" AND ".join(conditions)] if conditions else []
    statement = f"SELECT id FROM pages WHERE id IN ({among}) ORDER BY path"
    return dict.fromkeys(reading.rows(statement, parameters, int))


def _holds(reading: Reading, page: int, sought: Sought) -> bool:
    if sought.phrases:
        return any(
            reading.rows("SELECT name, body FROM texts WHERE page = ?", [page], sought.is_in)
        )
    statement = (
        "SELECT 1 FROM texts WHERE page = ? AND NOT EXISTS "
        "(SELECT 1 FROM json_each(?) WHERE NOT (instr(name, value) OR instr(body, value)))"
    )
    return bool(reading.rows(statement, [page, to_json(sought.words)]))


def _paths(reading: Reading, pages: Iterable[int]) -> list[str]:
    statement = "SELECT path FROM pages WHERE id = ?"
    return [path for page in pages for path in reading.rows(statement, [page], restored)]
