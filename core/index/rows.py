"""Reads one page into its rows. They are made from its text less its secrets."""

from typing import NamedTuple

from notedesk.core.agents import INDEX_NAMES
from notedesk.core.decoding import text_of
from notedesk.core.errors import NotedeskError
from notedesk.core.guard.secrets import REDACTED, mask_secrets
from notedesk.core.guard.verdict import screen
from notedesk.core.hashing import digest
from notedesk.core.index.codec import storable, to_json
from notedesk.core.index.scan import Found
from notedesk.core.index.terms import identifier_parts, searchable, terms_of
from notedesk.core.index.topics import counted, is_stub, keys_of, own_words, words_in
from notedesk.core.markdown.document import Document, parse
from notedesk.core.notes.entries import read_entries
from notedesk.core.notes.lineage import RECORD_ID
from notedesk.core.notes.note import Note
from notedesk.core.notes.note_index import Naming, Trait
from notedesk.core.notes.reading import read_note
from notedesk.core.notes.resolver import name_in, plain_target
from notedesk.core.notes.source import Source
from notedesk.core.notes.targets import is_archived, is_template, loose, stem

Row = tuple[object, ...]


class Text(NamedTuple):
    name: str  # its title and its path
    about: str  # its summary and its headings
    parts: str  # of its identifiers
    body: str

    @property
    def terms(self) -> tuple[str, str, str]:
        return terms_of(self.name), terms_of(self.about), terms_of(f"{self.body} {self.parts}")


class Rows(NamedTuple):
    """For each table, less the page's id."""

    page: Row
    note: str
    names: list[Row]
    links: list[Row]
    entries: list[Row]
    topics: list[Row]
    text: Text | None


def without_secrets(text: str) -> str:
    return mask_secrets(text, REDACTED)


def rows_of(found: Found, content: bytes) -> Rows:
    note, document = _read(found, content)
    path = storable(found.path)
    page = (
        path,
        found.stamp if note.digest else None,
        note.digest,
        _traits(note, found, document).value,
        storable(note.standing.word) if note.standing else "",
        note.stamp.day.isoformat() if note.stamp and note.stamp.day else "",
        found.modified,
        _header_keys(note),
    )
    links: list[Row] = [
        (position, storable(plain_target(path, link)), storable(name_in(link)), to_json(link))
        for position, link in enumerate(document.links)
    ]
    may_be_index = note.lists_notes or path.lower() in INDEX_NAMES
    return Rows(
        page,
        to_json(note),
        names=[(naming.value, storable(key)) for naming, key in _names(note).items() if key],
        links=links,
        entries=_entries(path, document) if may_be_index else [],
        topics=[] if may_be_index or is_template(path) else _topics(note, document),
        text=None if is_template(path) else _text(note, document),
    )


def _read(found: Found, content: bytes) -> tuple[Note, Document]:
    if found.problem:
        return Note(found.path, "", 0, found.problem), parse("")
    try:
        source = Source.decode(content, "The note")
    except NotedeskError as error:
        return Note(found.path, digest(content), len(content), str(error)), parse("")
    text = text_of(content)
    verdict = screen(text)
    note, document = read_note(found.path, without_secrets(text) if verdict.secrets else text)
    whole = note._replace(
        digest=digest(content), size=len(content), encoding=source.encoding, verdict=verdict
    )
    return whole, document


def _traits(note: Note, found: Found, document: Document) -> Trait:
    from notedesk.core.merge.markers import marker_lines  # slow to import for a hook

    applies = {
        Trait.UNREADABLE: note.problem,
        Trait.NOT_UTF8: note.encoding != "utf-8",
        Trait.BAD_HEADER: note.faults,
        Trait.EMPTY: not (note.body_lines or note.problem),
        Trait.UNTITLED: note.heading_line != 1,
        Trait.UNCLEAR_DATE: note.stamp and note.stamp.problem,
        Trait.CLAIMS: note.claims,
        Trait.PINNED: note.pinned,
        Trait.FIXES_AN_ERROR: note.error,
        Trait.FLAGGED: any(note.verdict),
        Trait.LISTS_NOTES: note.lists_notes,
        Trait.TEMPLATE: is_template(note.path),
        Trait.ARCHIVED: is_archived(note.path),
        Trait.LINKED_IN: found.is_linked_in,
        Trait.MARKERS: marker_lines(document.text),
    }
    return Trait(sum(trait.value for trait, holds in applies.items() if holds))


def _header_keys(note: Note) -> str | None:
    keys = dict.fromkeys(key.removeprefix("metadata.") for key in note.values)
    return storable(",".join(keys)) if note.header_length else None


def _names(note: Note) -> dict[Naming, str]:
    number = RECORD_ID.match(stem(note.path))
    return {
        Naming.STEM: loose(stem(note.path)),
        Naming.DECLARED: loose(note.field("name")),
        Naming.ID: loose(note.field("id")),
        Naming.TITLE: loose(note.title),
        Naming.NUMBER: str(int(number[1])) if number else "",
    }


def _entries(page: str, document: Document) -> list[Row]:
    return [
        (
            position,
            storable(plain_target(page, entry.link)),
            bool(entry.mark),
            storable(entry.group),
            entry.link.line,
            entry.leads and entry.is_listed,
            to_json(entry),
        )
        for position, entry in enumerate(read_entries(document))
    ]


def _topics(note: Note, document: Document) -> list[Row]:
    body = [] if is_stub(note, document) else own_words(document)
    counts = counted(words_in(note.title), words_in(note.field("description")) + body)
    return [(to_json(keys_of(counts, body)), to_json(counts))] if body else []


def _text(note: Note, document: Document) -> Text:
    name = f"{note.title} {note.path}"
    about = " ".join([note.summary, *(h.text for h in document.headings if h.level > 1)])
    return Text(
        name=storable(searchable(name)),
        about=storable(searchable(f"{about} {identifier_parts(name)}")),
        parts=identifier_parts(document.text),
        body=storable(searchable(document.text)),
    )
