"""Computes the facts that pages lack, all those of one page from one parse."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from notedesk.core.notes.index.codec import restored, storable, to_json
from notedesk.core.notes.index.scan import Folder, read_page
from notedesk.core.notes.index.tabled import TabledFact
from notedesk.core.notes.page import Fact

Facts = Sequence[Fact[Any]]
Query = Callable[[str, Sequence[object]], list[Any]]

_LACKING = "NOT EXISTS (SELECT 1 FROM facts WHERE name = ? AND page = id)"
_ADD = "INSERT OR IGNORE INTO facts VALUES (?, ?, ?)"


class Gap(NamedTuple):
    path: str
    digest: str
    problem: str
    lacks: int  # a bit for each fact


class Filled(NamedTuple):
    path: str
    digest: str
    is_doubtful: bool
    values: dict[str, Any]  # by the fact's name


def gaps(query: Query, facts: Facts, among: Collection[str] | None) -> list[Gap]:
    """In order of path."""
    lacks = " + ".join(f"({_LACKING}) * {1 << bit}" for bit in range(len(facts)))
    parameters: list[object] = [fact.name for fact in facts]
    which = ""
    if among is not None:
        which = "AND path IN (SELECT value FROM json_each(?))"
        parameters.append(to_json([storable(path) for path in among]))
    statement = (
        f"SELECT path, digest, iif(digest = '', problem, ''), {lacks} AS lacks "
        f"FROM pages WHERE lacks {which} ORDER BY path"
    )
    return list(map(Gap._make, query(statement, parameters)))


def filled(folder: Folder, facts: Facts, gap: Gap) -> Filled:
    """A file that has changed since it was listed keeps its hash, so that no plan will fit it."""
    read = read_page(folder, restored(gap.path), gap.problem)
    page = replace(read, digest=gap.digest).screened()
    values = {}
    for fact in (fact for bit, fact in enumerate(facts) if gap.lacks >> bit & 1):
        value = page.fact(fact)
        values[fact.name] = value if isinstance(fact, TabledFact) else value and to_json(value)
    return Filled(gap.path, gap.digest, read.digest != gap.digest, values)


def store(connection: sqlite3.Connection, facts: Facts, batch: list[Filled]) -> None:
    """Less what another thread or process has stored meanwhile."""
    tabled = {fact.name: fact for fact in facts if isinstance(fact, TabledFact)}
    new: dict[str, dict[int, Any]] = defaultdict(dict)
    plain = []
    find = "SELECT id FROM pages WHERE path = ? AND digest = ?"
    for path, digest, is_doubtful, values in batch:
        for (page,) in connection.execute(find, (path, digest)).fetchall():
            for name, value in values.items():
                if name not in tabled:
                    plain.append((page, name, value or None))
                elif connection.execute(_ADD, (page, name, None)).rowcount:
                    new[name][page] = value
            if is_doubtful:
                doubt = "UPDATE pages SET is_doubtful = 1, stamp = NULL WHERE id = ?"
                connection.execute(doubt, (page,))
    connection.executemany(_ADD, plain)
    for name, fact in tabled.items():
        fact.store(connection, new[name])


def note_complete(connection: sqlite3.Connection, facts: Facts) -> None:
    connection.executemany(
        f"INSERT OR IGNORE INTO complete SELECT ? WHERE NOT EXISTS (SELECT 1 FROM pages WHERE {_LACKING})",
        ((fact.name, fact.name) for fact in facts),
    )
