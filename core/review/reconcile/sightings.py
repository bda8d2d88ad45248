"""Moments when the local file was seen to equal a shared version. They leave no ledger event."""

from contextlib import suppress
from functools import cached_property

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.records import typed
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.area import Area, AreaVersion, Home, Seen
from notedesk.core.store.locks import own_lock
from notedesk.core.store.seen_equal import BaseSource, SeenEqual, Sighting
from notedesk.core.store.versions import VersionStore
from notedesk.core.text.merge.files import WHOLE


class Sightings:
    def __init__(self, host: Host) -> None:
        self._host = host
        track = SeenEqual(host)
        self._known, self._homes = track.rows(), _homes_beside(track)
        self._new: dict[str, Sighting] = {}
        self._new_homes: dict[str, Home | None] = {}
        self._versions: list[AreaVersion] = []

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
            self._new_homes[key] = None if home.path == path else home

    def paths_in(self, area_name: str) -> list[str]:
        prefix = f"{area_name}:"
        return [key.removeprefix(prefix) for key in self._known if key.startswith(prefix)]

    def add(self, area: Area, path: str, sighting: Sighting, version: AreaVersion) -> None:
        self._new[_key(area, path, sighting.source is BaseSource.GUESSED)] = sighting
        self.keep(version)

    def keep(self, version: AreaVersion) -> None:
        self._versions.append(version)

    def has_kept(self, version: AreaVersion) -> bool:
        """Of a single file, and without reading it: a survey may ask about thousands."""
        return version.hash in self._kept_hashes

    @cached_property
    def _kept_hashes(self) -> set[str]:
        return set(VersionStore(self._host))

    def save(self) -> None:
        """Best effort: a full or read-only disk must not stop anyone from reading."""
        if self._new or self._new_homes or self._versions:
            with suppress(OSError, NotedeskError), own_lock(self._host, patience=1):
                for version in self._versions:
                    keep_version(self._host, version)
                track = SeenEqual(self._host)
                homes = (_homes_beside(track) | self._new_homes).items()
                track.note(self._new, {key: home for key, home in homes if home})


def _homes_beside(track: SeenEqual) -> dict[str, Home]:
    return typed(track.about or {}, dict[str, Home]) or {}


def _home_key(area: Area, path: str) -> str:
    return f"home-{area.name}:{path}"


def _key(area: Area, path: str, guessed: bool) -> str:
    key = f"{area.name}:{path}"
    return f"guessed-{key}" if guessed else key


def keep_version(host: Host, version: AreaVersion) -> None:
    if WHOLE in version.files:
        VersionStore(host).put(version.files[WHOLE])
    else:
        VersionStore(host).put_set(version.hash, version.files)


def kept_version(area: Area, key: str) -> AreaVersion | None:
    versions = VersionStore(area.host)
    hashes = versions.members(key) if area.is_folder else {WHOLE: key}
    files = {
        name: content for name, h in hashes.items() if (content := versions.get(h)) is not None
    }
    version = area.version_of(files) if files else None
    return version if version and version.hash == key else None
