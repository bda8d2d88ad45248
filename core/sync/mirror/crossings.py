"""Holds for what would be wrong on the other side: text from home, and names that cannot coexist."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.starters import STARTERS
from notedesk.core.store.homebound import homebound
from notedesk.core.store.versions import VersionStore
from notedesk.core.sync.mirror.doings import Doings
from notedesk.core.sync.mirror.local import LocalNotes
from notedesk.core.sync.mirror.moved_text import lines_of
from notedesk.core.sync.mirror.policy import Ruling
from notedesk.core.sync.mirror.record import Hold
from notedesk.core.sync.mirror.spelling import caseless
from notedesk.core.text.merge.carried_lines import holds_most, takes_from
from notedesk.core.text.merge.difference import Versions


class FromHome:
    """A move, a copy or a fold does not make a page's text free to travel."""

    def __init__(self, local: LocalNotes, doings: Doings) -> None:
        self._local, self._record, self._doings = local, local.record, doings

    def source_of(self, ruling: Ruling) -> str | None:
        """The page whose text it would take out, unless a person has let that go."""
        version, text = ruling.difference.local, ruling.local
        if not (version and text) or self._record.is_cleared(version.path, version.hash):
            return None
        if known := self._record.from_home.get(text.path) or self._by_hash.get(version.hash):
            return known if text.content.strip() else None
        there = ruling.remote and ruling.remote.content
        sources = (*self._carried.get(self._local.name(text.path), ()), *self._vanished)
        taken = (path for path, old in sources if takes_from(old, there, text.content))
        new = lines_of(text) - lines_of(ruling.remote)
        copied = (path for path, own in self._lines_at_home if holds_most(new, own))
        return next(chain(taken, copied), None)

    @cached_property
    def _lines_at_home(self) -> list[tuple[str, set[str]]]:
        """Less headings, and the words of a page that is still as `init` made it."""
        starters = {x for files in STARTERS.values() for t in files.values() for x in t.split("\n")}
        pages = ((path, self._local.tree.text(path).split("\n")) for path in self._local.at_home)
        return [
            (path, {x for x in own if len(x.split()) > 1 and x[0] != "#"} - starters)
            for path, own in pages
        ]

    @cached_property
    def _by_hash(self) -> dict[str, str]:
        pages = (*self._record.at_home.items(), *self._local.at_home.items())
        mirrored = {version.hash for version in self._record.base.values()}
        # A page that was only hidden, and no longer is, has not moved.
        freed = self._local.versions.keys() - self._record.from_home.keys()
        return {h: path for path, h in pages if h not in mirrored and path not in freed}

    @cached_property
    def _carried(self) -> dict[str, list[tuple[str, bytes | None]]]:
        """For each note, the texts of the pages at home that some plan changed together with it."""
        plans = [e for e in self._doings.lately if len(e.steps) > 1 and not e.mirror_events]
        names = {step.name for entry in plans for step in entry.steps}
        home = self._homebound(names) | self._record.from_home.keys()
        versions, found = (
            VersionStore(self._local.host),
            dict[str, list[tuple[str, bytes | None]]](),
        )
        for entry in plans:
            steps = [step for step in entry.steps if step.before and step.name in home]
            if texts := [(step.name, versions.get(step.before or "")) for step in steps]:
                home |= {step.name for step in entry.steps if step.before is None}
                for step in entry.steps:
                    found.setdefault(step.name, []).extend(texts)
        return found

    @cached_property
    def _vanished(self) -> list[tuple[str, bytes]]:
        """The pages that were at home at the last sync, and are gone, as they were reviewed."""
        gone = (
            self._record.at_home.keys() - self._local.at_home.keys() - self._local.versions.keys()
        )
        with suppress(NotedeskError):
            past = ((path, self._doings.accepted.versions_of(path)) for path in sorted(gone))
            return [(path, versions[-1][1]) for path, versions in past if versions]
        return []

    def _homebound(self, names: set[str]) -> set[str]:
        return homebound(self._local.host, [n for n in names if not n.startswith(("/", "~", "."))])


def without_clashes(rulings: list[Ruling], here: Versions, there: Versions) -> Iterator[Ruling]:
    """Git would let a folder replace a file of its name, and some disks know no case."""
    moving = [ruling for ruling in rulings if ruling.comes_in or ruling.goes_out]
    vacated = {p for r in moving for p in r.difference.paths if not r.result or p != r.result.path}
    sides = [_Names(side.keys() - vacated) for side in (here, there)] if moving else []
    for ruling in rulings:
        path, other = ruling.result.path if ruling.result else "", None
        if path and (ruling.comes_in or ruling.goes_out):
            if path not in there:
                other = sides[1].in_the_way_of(path, unless=here)
            elif path not in here:
                other = sides[0].in_the_way_of(path, unless=there)
        yield (
            ruling.held(Hold.STUCK, f"its name clashes with {other}: rename one")
            if other
            else ruling
        )


class _Names:
    def __init__(self, paths: set[str]) -> None:
        self._files = {caseless(path): path for path in paths}
        self._folders = {
            folder: path for key, path in self._files.items() for folder in _above(key)
        }

    def in_the_way_of(self, path: str, unless: Versions) -> str | None:
        """A side that has both names means to have them."""
        key = caseless(path)
        found = (self._folders.get(key), *map(self._files.get, (key, *_above(key))))
        return next((other for other in found if other and other not in unless), None)


def _above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
