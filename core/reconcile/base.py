"""Recovers the last-reviewed version: the shared text as of the last time a path was settled."""

from datetime import datetime
from typing import NamedTuple

from notedesk.core import clock
from notedesk.core.merge.style import normalise
from notedesk.core.notes.starters import is_starter
from notedesk.core.reconcile.area import WHOLE, Area, Past, Version
from notedesk.core.reconcile.record import Record
from notedesk.core.reconcile.sightings import Sighting, Sightings, kept_version
from notedesk.core.store.ledger import Ledger

# Below this share of words in common, two texts are not versions of each other.
_RELATED = 0.4


class Base(NamedTuple):
    source: str  # reviewed, history or guessed
    version: Version
    when: datetime | None
    line: int = 0  # ledger events up to this line came before it


class BaseFinder:
    def __init__(self, area: Area, ledger: Ledger, sightings: Sightings) -> None:
        self._area = area
        self._ledger = ledger
        self._sightings = sightings

    def saw_equal(self, path: str, record: Record, key: str) -> None:
        """Remember equality, unless a decision made it: undoing that must take it back."""
        mark = self._last_settled(path, record)
        news = not mark or mark.hash != key or mark.source != "reviewed"
        newest = record.standing[-1] if record.standing else None
        overtaken = mark and newest and newest.line > self._line_before(path, mark)
        if (news or overtaken) and (version := self._area.shared(path)):
            self._remember(path, "reviewed", version, self._area.clone.ref, clock.now())

    def find(
        self, path: str, record: Record, local: Version | None, past: list[Past]
    ) -> Base | None:
        settled = self._recover(path, self._last_settled(path, record), past)
        if local is None or (
            settled and _same_text(local, settled.version) and settled.source == "reviewed"
        ):
            return settled
        for commit, version in past:
            if version and settled and version.hash == settled.version.hash:
                return settled
            if version and _same_text(local, version):
                if settled and not self._is_older(settled, past):
                    return settled
                self._remember(path, "history", version, commit.id[:12], commit.when)
                return Base("history", version, commit.when, settled.line if settled else 0)
        if settled is None and is_starter(path, local.files.get(WHOLE)):
            return Base("history", local, None)  # `init` wrote it, so it holds nobody's words
        return settled or self._guess(path, local, past)

    def _is_older(self, settled: Base, past: list[Past]) -> bool:
        """A version that is not in a whole history was rewritten away, and has no place in it."""
        return self._area.clone.is_shallow or is_in(settled.version, past)

    def _last_settled(self, path: str, record: Record) -> Sighting | None:
        sighting, review = self._sightings.get(self._area, path), record.review
        if review is None:
            return sighting
        position = self._ledger.decisions[path].index(review) + 1
        if sighting and sighting.decisions >= position:
            return sighting
        if review.shared_hash is None:  # settled while shared had no such note
            return None
        return Sighting(
            review.shared_hash, "reviewed", review.shared_ref, review.timestamp, position
        )

    def _line_before(self, path: str, mark: Sighting) -> int:
        earlier = self._ledger.decisions.get(path, ())[: mark.decisions]
        return earlier[-1].line if earlier else 0

    def _recover(self, path: str, mark: Sighting | None, past: list[Past]) -> Base | None:
        if mark is None:
            return None
        version = kept_version(self._area, mark.hash)
        if version is None:
            version = next((v for _, v in past if v and v.hash == mark.hash), None)
            version = version or self._area.at(mark.ref or "", path)
            if version is None or version.hash != mark.hash:
                return None
            self._sightings.keep(version)
        line = self._line_before(path, mark) if mark.source == "reviewed" else 0
        return Base(mark.source, version, clock.parse_timestamp(mark.timestamp), line)

    def _guess(self, path: str, local: Version, past: list[Past]) -> Base | None:
        from rapidfuzz.distance import Indel

        earlier = self._sightings.get(self._area, path, guessed=True)
        if earlier and self._area.clone.is_shallow:
            return self._recover(path, earlier, past)
        words = _words(local)
        # Of equals the oldest wins, so that nothing from shared is taken for declined.
        scored = [
            (Indel.normalized_similarity(words, _words(version)), age, commit, version)
            for age, (commit, version) in enumerate(past)
            if version
        ]
        if not scored:
            return None
        score, _, commit, version = max(scored, key=lambda row: row[:2])
        if score < _RELATED or (past[0].version and version.hash == past[0].version.hash):
            return None
        if not earlier or earlier.hash != version.hash:
            self._remember(path, "guessed", version, commit.id[:12], commit.when)
        return Base("guessed", version, commit.when)

    def _remember(
        self, path: str, source: str, version: Version, ref: str | None, when: datetime
    ) -> None:
        position = len(self._ledger.decisions.get(path, ()))
        sighting = Sighting(version.hash, source, ref, clock.timestamp(when), position)
        self._sightings.add(self._area, path, sighting, version)


def is_in(version: Version, past: list[Past]) -> bool:
    return any(old and old.hash == version.hash for _, old in past)


def _same_text(one: Version, other: Version) -> bool:
    """Equal, but for line endings and byte order marks."""
    return one.hash == other.hash or (
        one.files.keys() == other.files.keys()
        and all(normalise(one.files[name]) == normalise(other.files[name]) for name in one.files)
    )


def _words(version: Version) -> list[bytes]:
    return [word for name in sorted(version.files) for word in version.files[name].split()]
