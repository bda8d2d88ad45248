"""Reads the baselines of state format 1, which kept each track in a file of its own.

A track comes from here until it is first saved, and only then does its file go. So a migration
that is killed is simply made again. What plans had moved is not here: it follows from the journal.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base.errors import DamagedError
from notedesk.core.base.records import read_json, read_rebuildable, typed
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.database import reading


class Former(NamedTuple):
    rows: dict[str, list[Any]]
    about: object = None
    since: int = 0


def read(host: Host, track: str) -> Former:
    if track in _FILES and os.path.lexists(file := host.state / _FILES[track][0]):
        return _FILES[track][1](file)
    return Former({})


def awaits_import(host: Host, track: str, is_saved: bool) -> bool:
    file = _file_to_discard(host, track) if is_saved else _file(host, track)
    return bool(file and os.path.lexists(file))


def discard(host: Host, track: str) -> None:
    if file := _file_to_discard(host, track):
        file.unlink(missing_ok=True)


def _file(host: Host, track: str) -> Path | None:
    return host.state / _FILES[track][0] if track in _FILES else None


def _file_to_discard(host: Host, track: str) -> Path | None:
    """The first sight goes on holding its texts."""
    return None if track == "accepted" else _file(host, track)


def _first_sight(file: Path) -> Former:
    with reading(file, "areas") as database:
        if database is None:
            return Former({})
        sights = {area: sight for area, *sight in database.execute("SELECT * FROM areas")}
        files = database.execute("SELECT * FROM files")
        rows = {os.fsdecode(key): [hash_, "", (), mode] for key, hash_, mode in files}
    return Former(rows, sights, min((entry for _, entry in sights.values()), default=0))


def _sightings(file: Path) -> Former:
    stored = read_rebuildable(file, dict[str, Any]) or {}
    homes = {key: row for key, row in stored.items() if typed(row, tuple[str, int])}
    rows = {key: row for key, row in stored.items() if key not in homes and _opens_with_hash(row)}
    return Former(rows, homes)


def _values(file: Path) -> Former:
    try:
        stored = read_json(file, dict[str, str | None]) or {}
    except DamagedError:
        stored = {"\0": None}  # some file was known, so none is approved for being the first
    return Former({name: [hash_] for name, hash_ in stored.items()})


def _commits(file: Path) -> Former:
    stored = read_rebuildable(file, dict[str, Any]) or {}
    return Former({path: row for path, row in stored.items() if _opens_with_hash(row)})


def _mirror(file: Path) -> Former:
    about = read_rebuildable(file, dict[str, Any]) or {}
    base = typed(about.pop("base", None), list[tuple[str, str, str]])
    cleared = typed(about.pop("cleared", None), dict[str, str | None])
    kept, since = typed(about.pop("kept", None), set[str]), typed(about.get("journal"), int)
    if base is None or cleared is None or kept is None or since is None:
        return Former({})
    bases: dict[str, list[Any]] = {path: [None, ""] for path in cleared}
    bases |= {path: [hash_, blob] for path, hash_, blob in base}
    rows = {p: [*own, p in kept, [cleared[p]] if p in cleared else []] for p, own in bases.items()}
    return Former(rows, about, since)


def _opens_with_hash(row: object) -> bool:
    return isinstance(row, list) and bool(typed(row[:1], tuple[str]))


_FILES: dict[str, tuple[Stored, Callable[[Path], Former]]] = {
    "accepted": (Stored.FIRST_SIGHT, _first_sight),
    "shared": (Stored.FORMER_SIGHTINGS, _sightings),
    "values": (Stored.FORMER_VALUES, _values),
    "committed": (Stored.FORMER_COMMITS, _commits),
    "mirror": (Stored.FORMER_MIRROR, _mirror),
}
