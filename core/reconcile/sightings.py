"""Moments when the local file was seen to equal a shared version. They leave no ledger event."""

from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.merge.files import WHOLE
from notedesk.core.reconcile.area import Area, Home, Seen, Version
from notedesk.core.records import read_rebuildable, typed, write_json
from notedesk.core.settings.host import Host
from notedesk.core.state_folder import Stored
from notedesk.core.store.locks import own_lock
from notedesk.core.store.state import prepare
from notedesk.core.store.versions import VersionStore, is_hash


class BaseSource(StrEnum):
    REVIEWED = "reviewed"  # a decision settled it, or both sides were seen equal
    HISTORY = "history"  # local is a past version of shared
    GUESSED = "guessed"  # the past version most like local
    PROPOSED = "proposed"  # one of those, with a change that this host proposed and shared took


class Sighting(NamedTuple):
    hash: str
    source: BaseSource
    ref: str | None
    timestamp: str
    decisions: int  # how many the path had by then; it orders the two without trusting a clock
    executable: list[str] | None = None  # of a skill's files; None where it was not recorded


def _read(host: Host) -> dict[str, Sighting | Home]:
    """A damaged row is only forgotten: the ledger and git's history still give a base."""
    rows = read_rebuildable(host.state / Stored.SIGHTINGS, dict) or {}
    return {key: sighting for key, row in rows.items() if (sighting := _from_row(row))}


def _from_row(row: object) -> Sighting | Home | None:
    return typed(row, Sighting) or typed(row, Home)


class Sightings:
    def __init__(self, host: Host) -> None:
        self._host = host
        rows = _read(host)
        self._known = {key: row for key, row in rows.items() if isinstance(row, Sighting)}
        self._homes = {key: row for key, row in rows.items() if isinstance(row, Home)}
        self._new: dict[str, Sighting | Home | None] = {}
        self._versions: list[Version] = []

    def get(self, area: Area, path: str, guessed: bool = False) -> Sighting | None:
        return self._known.get(_key(area, path, guessed))

    def all_of(self, area: Area) -> dict[str, Seen]:
        prefix = _key(area, "", False)
        own = ((key, row) for key, row in self._known.items() if key.startswith(prefix))
        return {key.removeprefix(prefix): Seen(row.hash, row.ref) for key, row in own}

    def homes_in(self, area: Area) -> dict[str, Home]:
        prefix = _home_key(area, "")
        own = ((key, home) for key, home in self._homes.items() if key.startswith(prefix))
        return {key.removeprefix(prefix): home for key, home in own}

    def saw_at(self, area: Area, path: str, home: Home) -> None:
        """Once a note that was moved by hand is edited, nothing else would tell where it went."""
        key = _home_key(area, path)
        if home.path != (self._homes[key].path if key in self._homes else path):
            self._new[key] = None if home.path == path else home

    def paths_in(self, area_name: str) -> list[str]:
        prefix = f"{area_name}:"
        return [key.removeprefix(prefix) for key in self._known if key.startswith(prefix)]

    def add(self, area: Area, path: str, sighting: Sighting, version: Version) -> None:
        self._new[_key(area, path, sighting.source is BaseSource.GUESSED)] = sighting
        self.keep(version)

    def keep(self, version: Version) -> None:
        self._versions.append(version)

    def has_kept(self, version: Version) -> bool:
        """Of a single file, and without reading it: a survey may ask about thousands."""
        return version.hash in self._kept_hashes

    @cached_property
    def _kept_hashes(self) -> set[str]:
        return set(VersionStore(self._host))

    def save(self) -> None:
        """Best effort: a full or read-only disk must not stop anyone from reading."""
        if self._new or self._versions:
            with suppress(OSError, NotedeskError), own_lock(self._host, patience=1):
                for version in self._versions:
                    keep_version(self._host, version)
                rows = (_read(self._host) | self._new).items()
                write_json(
                    self._host.state / Stored.SIGHTINGS, {key: row for key, row in rows if row}
                )


def _home_key(area: Area, path: str) -> str:
    return f"home-{area.name}:{path}"


def _key(area: Area, path: str, guessed: bool) -> str:
    key = f"{area.name}:{path}"
    return f"guessed-{key}" if guessed else key


def keep_version(host: Host, version: Version) -> None:
    state, versions = prepare(host), VersionStore(host)
    hashes = {name: versions.put(content) for name, content in version.files.items()}
    if WHOLE not in hashes:
        write_json(state / Stored.KEPT_SETS / version.hash.removeprefix("sha256:"), hashes)


def kept_version(area: Area, key: str) -> Version | None:
    if not is_hash(key):
        return None
    versions = VersionStore(area.host)
    listing = area.host.state / Stored.KEPT_SETS / key.removeprefix("sha256:")
    hashes = (read_rebuildable(listing, dict[str, str]) or {}) if area.is_folder else {WHOLE: key}
    files = {
        name: content for name, h in hashes.items() if (content := versions.get(h)) is not None
    }
    version = area.version_of(files) if files else None
    return version if version and version.hash == key else None
