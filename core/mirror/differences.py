"""Which notes differ between this machine, the remote and what was last mirrored."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from posixpath import basename
from typing import NamedTuple

from notedesk.core.decoding import text_of
from notedesk.core.notes.header import read_header
from notedesk.core.notes.note import body_of
from notedesk.core.review.renames import renamed


class Version(NamedTuple):
    """One text of a note, at one path."""

    path: str
    hash: str
    blob: str = ""  # in the remote; a local text has none


Versions = Mapping[str, Version]  # by path
Reader = Callable[[Version], bytes | None]  # gives None for a text that can no longer be had


class Difference(NamedTuple):
    """One note, followed through renames. None is a side that lacks it."""

    base: Version | None
    local: Version | None
    remote: Version | None

    @property
    def path(self) -> str:
        return next(side.path for side in (self.local, self.base, self.remote) if side)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(side.path for side in self if side))

    @property
    def merged_path(self) -> str | None:
        """Where it belongs once a rename is followed. None if both sides renamed it, differently."""
        renames = {side.path for side in (self.local, self.remote) if side}
        if self.base and len(renames) > 1:
            renames.discard(self.base.path)
        return renames.pop() if len(renames) == 1 else None


def are_alike(one: Version | None, other: Version | None) -> bool:
    return (one and (one.path, one.hash)) == (other and (other.path, other.hash))


def differences(
    base: Versions, local: Versions, remote: Versions, read: Reader
) -> Iterator[Difference]:
    openings = cache(lambda: Counter(_opening(read(version)) for version in local.values()))
    here, there = (_renames(base, side, read, openings) for side in (local, remote))
    # A name that the other side has given to something else is a dispute by itself.
    here, there = (
        {old: new for old, new in own.items() if new not in others or its.get(old) == new}
        for own, others, its in ((here, remote, there), (there, local, here))
    )
    for path, version in base.items():
        sides = local.get(here.get(path, path)), remote.get(there.get(path, path))
        if not are_alike(version, sides[0]) or version != sides[1]:
            yield Difference(version, *sides)
    for path in {*local, *remote}.difference(base, here.values(), there.values()):
        yield Difference(None, local.get(path), remote.get(path))


def _renames(
    base: Versions, side: Versions, read: Reader, openings: Callable[[], Counter[str]]
) -> dict[str, str]:
    """Old path to new. Notes made from one template are alike too, so likeness is not enough."""

    def is_one_note(old: Version, new: Version) -> bool:
        if old.hash == new.hash and basename(old.path) == basename(new.path):
            return True
        opening = _opening(read(old))
        return bool(opening) and opening == _opening(read(new)) and openings()[opening] <= 1

    deleted = {path: version.hash for path, version in base.items() if path not in side}
    added = {path: version.hash for path, version in side.items() if path not in base}
    found = renamed(deleted, added, lambda path: read(base[path]), lambda path: read(side[path]))
    return {old: new for new, old in found.items() if is_one_note(base[old], side[new])}


def _opening(content: bytes | None) -> str:
    """Its first line below any header, which is usually its title."""
    text = text_of(content)
    return body_of(text, read_header(text).length).lstrip().partition("\n")[0].strip()
