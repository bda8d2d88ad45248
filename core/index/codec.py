"""Facts as they are stored: JSON arrays, in the order of their fields."""

import json
from datetime import date
from typing import Any

from notedesk.core.guard.patterns import Hit
from notedesk.core.guard.verdict import Verdict
from notedesk.core.markdown.links import Link, LinkKind
from notedesk.core.notes.claims import Claim, Side
from notedesk.core.notes.dates import Stamp
from notedesk.core.notes.entries import IndexEntry
from notedesk.core.notes.header import Fault
from notedesk.core.notes.note import Note
from notedesk.core.notes.status import Form, Status

# A file name need not be UTF-8, but SQLite's text must be. Its odd bytes go to a private plane.
_TO_PRIVATE = {0xD800 + offset: 0x10F000 + offset for offset in range(0x800)}
_FROM_PRIVATE = {private: surrogate for surrogate, private in _TO_PRIVATE.items()}

to_json = json.JSONEncoder(separators=(",", ":"), default=date.isoformat).encode


def storable(text: str) -> str:
    return text if text.isascii() else text.translate(_TO_PRIVATE)


def restored(text: str) -> str:
    return text if text.isascii() else text.translate(_FROM_PRIVATE)


def note_from(stored: str) -> Note:
    raw: Any = Note(*json.loads(stored))  # what is nested in it is still lists
    status, banner, stamp = raw.status, raw.banner, raw.stamp
    note: Note = raw._replace(
        values={k: v if isinstance(v, str) else tuple(v) for k, v in raw.values.items()},
        faults=tuple(Fault(*fault) for fault in raw.faults),
        status=status and _status(*status),
        banner=banner and _status(*banner),
        stamp=stamp and Stamp(stamp[0] and date.fromisoformat(stamp[0]), *stamp[1:]),
        claims=tuple(_claim(*claim) for claim in raw.claims),
        verdict=Verdict(*(tuple(Hit(*hit) for hit in hits) for hits in raw.verdict)),
    )
    return note


def link_from(stored: str) -> Link:
    return _link(*json.loads(stored))


def entry_from(stored: str) -> IndexEntry:
    link, *fields, span = json.loads(stored)
    return IndexEntry._make([_link(*link), *fields, tuple(span)])


def _link(kind: str, *fields: Any) -> Link:
    return Link(LinkKind(kind), *fields)


def _status(text: str, form: str, line: int) -> Status:
    return Status(text, Form(form), line)


def _claim(side: str, reference: list[Any], form: str, lead: str, partial: bool) -> Claim:
    return Claim(Side(side), _link(*reference), Form(form), lead, partial)
