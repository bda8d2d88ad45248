"""Which files differ between a base, this side and the other, and which of them were renamed."""

from collections.abc import Callable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from notedesk.core.text.merge.renames import renames

Known = TypeVar("Known")  # of one side: its text, its files, or only a `Version`
T = TypeVar("T")


class Version(NamedTuple):
    """One text of a note, at one path."""

    path: str
    hash: str
    blob: str = ""  # git's id, where the text is read from a repository


Versions = Mapping[str, Version]  # by path
Reader = Callable[[Version], bytes | None]  # gives None for a text that can no longer be had


class Difference(NamedTuple, Generic[Known]):
    """One note on three sides. None is a side that lacks it, or a base that is not known."""

    base: Known | None
    local: Known | None
    other: Known | None

    def mapped(self, convert: Callable[[Known], T]) -> "Difference[T]":
        return Difference(*(None if side is None else convert(side) for side in self))

    # These follow a note through renames. mypy checks their callers, but not a tuple's own `self`.
    @property
    def path(self: "Difference[Version]") -> str:  # type: ignore[misc]
        return next(side.path for side in (self.local, self.base, self.other) if side)

    @property
    def paths(self: "Difference[Version]") -> list[str]:  # type: ignore[misc]
        return list(dict.fromkeys(side.path for side in self if side))

    @property
    def merged_path(self: "Difference[Version]") -> str | None:  # type: ignore[misc]
        """Where it belongs once a rename is followed. None if both sides renamed it, differently."""
        renames = {side.path for side in (self.local, self.other) if side}
        if self.base and len(renames) > 1:
            renames.discard(self.base.path)
        return renames.pop() if len(renames) == 1 else None


def since(path: str, then: str | None, now: str | None) -> Difference[Version]:
    """From two hashes, where only this side can have changed."""
    return Difference(then, now, then).mapped(lambda hash_: Version(path, hash_))


def are_alike(one: Version | None, other: Version | None) -> bool:
    return (one and (one.path, one.hash)) == (other and (other.path, other.hash))


def differences(base: Versions, local: Versions, other: Versions) -> dict[str, Difference[Version]]:
    """Path by path. A text that the other side stores anew differs, so that the base follows it."""
    every = (Difference(base.get(p), local.get(p), other.get(p)) for p in {*base, *local, *other})
    return {d.path: d for d in every if not are_alike(d.base, d.local) or d.base != d.other}


def through_renames(
    by_path: Mapping[str, Difference[Version]], read: Reader, files: Callable[[], Iterable[Version]]
) -> list[Difference[Version]]:
    """One for each note, in the order of their paths. `files` lists those of this side."""
    base, local, other = (
        {path: side for path, found in by_path.items() if (side := found[at])} for at in range(3)
    )

    def renamed_in(side: Versions) -> dict[str, str]:
        gone = {path: base[path] for path in base.keys() - side.keys()}
        new = {path: side[path] for path in side.keys() - base.keys()}
        if not (gone and new):
            return {}
        unchanged = {version.path: version for version in files() if version.path not in by_path}
        versions = unchanged | gone | new
        return renames(_hashes(gone), _hashes(new), lambda path: read(versions[path]), unchanged)

    here, there = renamed_in(local), renamed_in(other)
    # A name that the other side has given to something else is a dispute by itself.
    here, there = (
        {old: new for old, new in own.items() if new not in names or its.get(old) == new}
        for own, names, its in ((here, other, there), (there, local, here))
    )
    followed = (
        Difference(
            base.get(path), local.get(here.get(path, path)), other.get(there.get(path, path))
        )
        for path in by_path.keys() - {*here.values(), *there.values()}
    )
    return sorted(followed, key=lambda found: found.path)


def _hashes(versions: Versions) -> dict[str, str]:
    return {path: version.hash for path, version in versions.items()}
