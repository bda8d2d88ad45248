"""Recovers the last-reviewed version: the shared text as of the last time a path was settled."""

from datetime import UTC, datetime
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.records import typed
from notedesk.core.notes.starters import is_starter
from notedesk.core.review.reconcile.area import Area, AreaVersion, Pair, SharedRevision
from notedesk.core.review.reconcile.past_runs import PastRuns
from notedesk.core.review.reconcile.record import PathDecisions, record_of
from notedesk.core.review.reconcile.sightings import Sightings, kept_version
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.seen_equal import BaseSource, Sighting
from notedesk.core.text.merge.align import likeness
from notedesk.core.text.merge.files import WHOLE
from notedesk.core.text.merge.style import normalise

# Below this share of words in common, two texts are not versions of each other.
_RELATED = 0.4
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Base(NamedTuple):
    source: BaseSource
    version: AreaVersion
    when: datetime | None
    line: int = 0  # ledger events up to this line came before it
    was_equal: bool = True  # local was this very text, and no decision settled it


class BaseFinder:
    def __init__(self, area: Area, ledger: Ledger, sightings: Sightings, runs: PastRuns) -> None:
        self._area = area
        self._ledger = ledger
        self._sightings = sightings
        self._runs = runs

    def saw_equal(self, pair: Pair) -> None:
        """Remember equality, unless a decision made it: undoing that must take it back."""
        path = pair.path
        record = record_of(self._ledger, self._area, [path])
        mark = self._last_settled(path, record)
        news = not mark or mark.hash != pair.shared_hash or mark.source is not BaseSource.REVIEWED
        newest = record.standing[-1] if record.standing else None
        overtaken = mark and newest and newest.line > self._line_before(path, mark)
        if mark and self._area.is_folder and (skill := self._area.shared(path)):
            news = news or mark.executable != sorted(skill.executable)
        if (news or overtaken) and (version := self._area.shared(path)):
            self._remember(path, BaseSource.REVIEWED, version, self._area.clone.ref, clock.now())

    def find(
        self, pair: Pair, local: AreaVersion | None, past: list[SharedRevision]
    ) -> Base | None:
        path, settled = pair.path, self._settled(pair, past)
        if local is None or (
            settled and _same_text(local, settled.version) and settled.source is BaseSource.REVIEWED
        ):
            return settled
        for commit, version in past:
            if version and settled and version.hash == settled.version.hash:
                return settled
            if version and _same_text(local, version):
                if settled and not self._is_older(settled, past):
                    return settled
                # A copy that lost a file's mode gets it back; one that gained a mode keeps it.
                version = version._replace(executable=version.executable & local.executable)
                self._remember(path, BaseSource.HISTORY, version, commit.id[:12], commit.when)
                return Base(
                    BaseSource.HISTORY, version, commit.when, settled.line if settled else 0
                )
        if settled is None and is_starter(path, local.files.get(WHOLE)):
            return Base(
                BaseSource.HISTORY, local, None
            )  # `init` wrote it, so it holds nobody's words
        return settled or self._guess(path, local, past)

    def _settled(self, pair: Pair, past: list[SharedRevision]) -> Base | None:
        """The newest of the moments at which the note was settled, under any of its names."""
        marks = [(name, mark) for name in pair.all_names if (mark := self._newest_mark(name))]
        if not marks:
            return None
        name, mark = max(marks, key=lambda named: _moment(named[1]))
        return self._recover(name, mark, past)

    def _newest_mark(self, path: str) -> Sighting | None:
        mark = self._last_settled(path, record_of(self._ledger, self._area, [path]))
        seen = self._runs.last_equality(self._area, path, _moment(mark) if mark else None)
        if seen is None or (mark and seen.decisions < mark.decisions):
            return mark
        # The maintainer does not compare modes, so the run says nothing of them.
        modes = mark.executable if mark else None
        found = Sighting(
            seen.version.hash,
            BaseSource.REVIEWED,
            seen.ref,
            clock.timestamp(seen.when),
            seen.decisions,
            modes,
        )
        self._sightings.add(self._area, path, found, seen.version)
        return found

    def _is_older(self, settled: Base, past: list[SharedRevision]) -> bool:
        """A version that is not in a whole history was rewritten away, and has no place in it."""
        return self._area.clone.is_shallow or is_in(settled.version, past)

    def _last_settled(self, path: str, record: PathDecisions) -> Sighting | None:
        sighting, review = self._sightings.get(self._area, path), record.review
        if review is None:
            return sighting
        position = self._ledger.decisions[path].index(review) + 1
        if sighting and sighting.decisions >= position:
            return sighting
        if review.shared_hash is None:  # settled while shared had no such note
            return None
        modes = review.own.get("executable")
        return Sighting(
            review.shared_hash,
            BaseSource.REVIEWED,
            review.shared_ref,
            review.timestamp,
            position,
            typed(modes, list[str]),
        )

    def _line_before(self, path: str, mark: Sighting) -> int:
        earlier = self._ledger.decisions.get(path, ())[: mark.decisions]
        return earlier[-1].line if earlier else 0

    def _recover(self, path: str, mark: Sighting | None, past: list[SharedRevision]) -> Base | None:
        if mark is None:
            return None
        in_history = next((v for _, v in past if v and v.hash == mark.hash), None)
        is_at_hand = in_history and self._sightings.has_kept(in_history)
        version = in_history if is_at_hand else kept_version(self._area, mark.hash)
        if version is None:
            version = in_history or self._area.at(mark.ref or "", path)
            if version is None or version.hash != mark.hash:
                return None
            self._sightings.keep(version)
        line = self._line_before(path, mark) if mark.source is BaseSource.REVIEWED else 0
        if self._area.is_folder:
            version = version._replace(executable=_executable(mark, past))
        decided = self._ledger.decisions.get(path, ())[mark.decisions - 1 : mark.decisions]
        was_equal = not any(event.timestamp == mark.timestamp for event in decided)
        return Base(mark.source, version, clock.parse_timestamp(mark.timestamp), line, was_equal)

    def _guess(self, path: str, local: AreaVersion, past: list[SharedRevision]) -> Base | None:
        earlier = self._sightings.get(self._area, path, guessed=True)
        if earlier and self._area.clone.is_shallow:
            return self._recover(path, earlier, past)
        commit, version = nearest(local, past) or (None, None)
        if not (commit and version) or (past[0].version and version.hash == past[0].version.hash):
            return None
        if not earlier or earlier.hash != version.hash:
            self._remember(path, BaseSource.GUESSED, version, commit.id[:12], commit.when)
        return Base(BaseSource.GUESSED, version, commit.when)

    def _remember(
        self, path: str, source: BaseSource, version: AreaVersion, ref: str | None, when: datetime
    ) -> None:
        position = len(self._ledger.decisions.get(path, ()))
        sighting = Sighting(
            version.hash, source, ref, clock.timestamp(when), position, sorted(version.executable)
        )
        self._sightings.add(self._area, path, sighting, version)


def nearest(local: AreaVersion, past: list[SharedRevision]) -> SharedRevision | None:
    """The past version most like local, if any is a version of the same text at all."""
    words = _words(local)
    # Of equals the oldest wins, so that nothing from shared is taken for declined.
    scored = (
        (likeness(words, _words(step.version)), age)
        for age, step in enumerate(past)
        if step.version
    )
    score, age = max(scored, default=(-1, 0))
    return past[age] if score >= _RELATED else None


def _moment(mark: Sighting) -> datetime:
    return clock.parse_timestamp(mark.timestamp) or _LONG_AGO


def _executable(mark: Sighting, past: list[SharedRevision]) -> frozenset[str]:
    """Where the modes were not recorded, those that the text had when it first appeared."""
    if mark.executable is not None:
        return frozenset(mark.executable)
    alike = [version for _, version in past if version and version.hash == mark.hash]
    return alike[-1].executable if alike else frozenset()


def is_in(version: AreaVersion, past: list[SharedRevision]) -> bool:
    return any(old and old.hash == version.hash for _, old in past)


def _same_text(one: AreaVersion, other: AreaVersion) -> bool:
    """Equal, but for line endings and byte order marks."""
    return one.hash == other.hash or (
        one.files.keys() == other.files.keys()
        and all(normalise(one.files[name]) == normalise(other.files[name]) for name in one.files)
    )


def _words(version: AreaVersion) -> list[bytes]:
    return [word for name in sorted(version.files) for word in version.files[name].split()]
