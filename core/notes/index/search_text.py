"""A page as it is searched."""

import sqlite3
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.index.tabled import TabledFact
from notedesk.core.notes.index.terms import identifier_parts, searchable, terms_of
from notedesk.core.notes.note import Note
from notedesk.core.notes.page import Page
from notedesk.core.notes.targets import is_template

_BETWEEN_WORDS = lazy(r"[\s_/.,:'\"`*\[\]-]+")


class SearchText(NamedTuple):
    name: str  # its titles and its path, one a line
    about: str  # its summary and its headings
    parts: str  # of its identifiers
    body: str

    @property
    def terms(self) -> tuple[str, str, str]:
        return terms_of(self.name), terms_of(self.about), terms_of(f"{self.body} {self.parts}")


def names_of(note: Note) -> str:
    """A header's name that only spells the title or the file's name again is left out."""
    names = f"{note.title}\n{note.path}"
    for name in filter(None, (note.field("title"), note.field("name"))):
        names = names if is_called(names, name) else f"{name}\n{names}"
    return names


def is_called(names: str, query: str, *, has_ended: bool = False) -> bool:
    """Whether the query is one of the names, whatever stands between its words.

    One word may as well be a topic, and on a topic a note that has ended is not the best answer.
    """
    if has_ended and " " not in _words(query):
        return False
    *titles, path = names.split("\n")
    whole = path.removesuffix(".md")
    folder, _, file = whole.rpartition("/")
    skill = [folder.rpartition("/")[2]] if file.lower() == "skill" else []
    return _words(query) in map(_words, (*titles, path, whole, file, f"{file}.md", *skill))


def _words(name: str) -> str:
    return _BETWEEN_WORDS.sub(" ", searchable(name)).strip()


def forget_terms(connection: sqlite3.Connection, path: str) -> None:
    query = (
        "SELECT page, name, about, parts, body FROM texts JOIN pages ON id = page WHERE path = ?"
    )
    for page, *text in connection.execute(query, (path,)).fetchall():
        connection.execute(
            "INSERT INTO terms (terms, rowid, name, about, body) VALUES ('delete', ?, ?, ?, ?)",
            (page, *SearchText(*text).terms),
        )


def _text(page: Page) -> SearchText | None:
    if is_template(page.path):
        return None
    name = names_of(page.note)
    about = " ".join([page.note.summary, *(h.text for h in page.document.headings if h.level > 1)])
    return SearchText(
        name=searchable(name),
        about=searchable(f"{about} {identifier_parts(name)}"),
        parts=identifier_parts(page.text),
        body=searchable(page.text),
    )


def _store(connection: sqlite3.Connection, texts: dict[int, SearchText | None]) -> None:
    words: set[str] = set()
    for page, text in texts.items():
        if text:
            name, about, body = text.terms
            connection.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", (page, *text))
            connection.execute(
                "INSERT INTO terms (rowid, name, about, body) VALUES (?, ?, ?, ?)",
                (page, name, about, body),
            )
            words.update(name.split(), body.split())
    connection.executemany("INSERT OR IGNORE INTO words VALUES (?)", zip(sorted(words)))


SEARCH_TEXT = TabledFact("search text", _text, store=_store)
