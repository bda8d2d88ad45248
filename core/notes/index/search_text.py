"""A page as it is searched."""

import sqlite3
from typing import NamedTuple

from notedesk.core.notes.index.tabled import TabledFact
from notedesk.core.notes.index.terms import identifier_parts, searchable, terms_of
from notedesk.core.notes.page import Page
from notedesk.core.notes.targets import is_template


class SearchText(NamedTuple):
    name: str  # its title and its path
    about: str  # its summary and its headings
    parts: str  # of its identifiers
    body: str

    @property
    def terms(self) -> tuple[str, str, str]:
        return terms_of(self.name), terms_of(self.about), terms_of(f"{self.body} {self.parts}")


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
    name = f"{page.note.title} {page.path}"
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
