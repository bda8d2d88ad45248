"""The merges of one survey. What a list needs of each is cached by its three hashes."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from notedesk.core.base.cache import Cache
from notedesk.core.base.decoding import text_of
from notedesk.core.base.strings import split_lines
from notedesk.core.notes.document import without_code
from notedesk.core.review.reconcile.area import AreaVersion
from notedesk.core.text.guard.verdict import screen
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.edits import only_adds
from notedesk.core.text.merge.files import FileMerge, Files, merge_file_sets
from notedesk.core.text.merge.markers import ended, marker_lines
from notedesk.core.text.merge.stamps import without_stamps

_CACHED_AS = "merge-summaries"


def _key(sides: Difference[AreaVersion]) -> str:
    return " ".join(side.hash.removeprefix("sha256:") if side else "-" for side in sides)


def files_of(sides: Difference[AreaVersion]) -> Difference[Files]:
    return sides.mapped(lambda version: version.files)


class MergeSummary(NamedTuple):
    """It is cached, so it holds no text of any side."""

    open_count: int
    added: int  # lines that shared brings
    removed: int
    shared_only_adds: bool
    doubles: bool
    flags: list[str]  # what the guard finds in shared that this host has not already seen


class Merges:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._files: dict[str, list[FileMerge]] = {}

    def files(self, sides: Difference[AreaVersion]) -> list[FileMerge]:
        self._merge([sides])
        return self._files[_key(sides)]

    def summary(self, sides: Difference[AreaVersion]) -> MergeSummary:
        key = _key(sides)
        if key not in self._rows:
            self._rows[key] = list(_summarise(sides, self.files(sides)))
        return MergeSummary._make(self._rows[key])

    def prepare(self, many: Iterable[Difference[AreaVersion]]) -> None:
        """Summarise these together, which is far quicker, and cache them in place of all others."""
        wanted = {_key(sides): sides for sides in many}
        unknown = [sides for key, sides in wanted.items() if key not in self._rows]
        self._merge(unknown)
        for sides in unknown:
            self.summary(sides)
        if unknown:
            self._cache.put(_CACHED_AS, {key: self._rows[key] for key in wanted})

    @cached_property
    def _rows(self) -> dict[str, list[Any]]:
        return dict(self._cache.get(_CACHED_AS) or {})

    def _merge(self, many: list[Difference[AreaVersion]]) -> None:
        new = {_key(sides): files_of(sides) for sides in many if _key(sides) not in self._files}
        self._files.update(zip(new, merge_file_sets(list(new.values())), strict=True))


def _summarise(sides: Difference[AreaVersion], files: list[FileMerge]) -> MergeSummary:
    changed = [hunk for file in files for hunk in file.merge.hunks if hunk.shared != hunk.base]
    incoming = [hunk for hunk in changed if hunk.shared != hunk.local]
    return MergeSummary(
        open_count=sum(file.merge.open_count for file in files),
        added=sum(len(split_lines(hunk.shared)) for hunk in incoming),
        removed=sum(len(split_lines(hunk.base)) for hunk in incoming),
        shared_only_adds=all(_only_adds(hunk.base, hunk.shared) for hunk in changed)
        or all(map(_only_adds_and_stamps, files)),
        doubles=any(file.merge.doubled for file in files),
        flags=_flags(sides),
    )


def _only_adds(old: str, new: str) -> bool:
    return only_adds(split_lines(ended(old)), split_lines(ended(new)))


def _only_adds_and_stamps(file: FileMerge) -> bool:
    base, _, shared, _ = file.versions
    return (bare := without_stamps(base)) != base and _only_adds(bare, shared)


def _flags(sides: Difference[AreaVersion]) -> list[str]:
    hits = _guard_hits(sides.other)
    if hits:
        hits -= _guard_hits(sides.local) | _guard_hits(sides.base)
    return sorted({label for label, _ in hits})


def _guard_hits(version: AreaVersion | None) -> set[tuple[str, str]]:
    """Each hit's label and line, to tell a new one from one that was there before."""
    found = set()
    for content in version.files.values() if version else ():
        text = text_of(content)
        lines = text.split("\n")
        found |= {(hit.label, lines[hit.line - 1]) for hits in screen(text) for hit in hits}
        if marker_lines(text):  # only then is it worth a parse
            found |= {
                ("conflict markers", marker[0]) for marker in marker_lines(without_code(text))
            }
    return found
