"""Which entries of an index page a new one joins."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from notedesk.core.notes.entries import IndexEntry
from notedesk.core.notes.note import RULE_LESSONS, Note
from notedesk.core.notes.status import ENDED, SETTLED
from notedesk.core.notes.tree import Tree

_SHORTEST_SORTED_RUN = 3
_KINDS_READ = 400  # of a page's notes
_OVER = {*ENDED, *SETTLED, "archive"}  # in the heading of a group

Listed = list[tuple[str, IndexEntry]]  # each with the path that it names


@dataclass
class Run:
    """Entries that belong together, in the page's order."""

    listed: Listed
    is_sorted: bool = field(init=False)
    descends: bool = field(init=False)

    def __post_init__(self) -> None:
        paths = [path for path, _ in self.listed]
        self._ascending = sorted(paths)
        self.descends = paths != self._ascending
        is_in_order = not self.descends or paths == self._ascending[::-1]
        self.is_sorted = is_in_order and len(paths) >= _SHORTEST_SORTED_RUN

    def place(self, path: str) -> tuple[IndexEntry, int]:
        """The neighbour of a new entry, and the line to insert at. A sorted run stays sorted."""
        smaller = bisect_left(self._ascending, path)
        before = len(self.listed) - smaller if self.descends else smaller
        if self.is_sorted and before < len(self.listed):
            return self.listed[before][1], self.listed[before][1].start
        return self.listed[-1][1], self.listed[-1][1].end


class Runs:
    def __init__(self, tree: Tree, listed: Listed) -> None:
        self._tree, self.listed = tree, listed
        self._found: dict[tuple[str | None, str], Run] = {}

    def for_note(self, path: str, note: Note) -> Run | None:
        """Among its folder's entries: those of its kind, or else the last group that is not over."""
        folder = posixpath.dirname(path)
        key = folder if folder in self._by_folder else None, _kind(note)
        if self.listed and key not in self._found:
            self._found[key] = self._run(self._by_folder[key[0]], key[1])
        return self._found.get(key)

    def beside(self, path: str) -> Run | None:
        """Right below that note's entry, unless its group is sorted."""
        own = next((each for each in self.listed if each[0] == path), None)
        if own is None:
            return None
        group = Run([each for each in self.listed if each[1].group == own[1].group])
        return group if group.is_sorted else Run([own])

    def among(self, is_allowed: Callable[[IndexEntry], bool], note: Note) -> Run | None:
        """For a standing rule that may join only some: with the other rules, or else at their head."""
        allowed = [each for each in self.listed if is_allowed(each[1])]
        for is_alike in (lambda other: _kind(other) == _kind(note), _is_rule):
            if alike := [each for each in allowed if self._is(each[0], is_alike)]:
                return Run(alike[-1:])
        return Run(allowed[:1]) if allowed else None

    def _run(self, listed: Listed, kind: str) -> Run:
        by_heading: dict[str, Listed] = defaultdict(list)
        for each in listed:
            by_heading[each[1].group].append(each)
        groups = sorted(by_heading.values(), key=lambda group: group[-1][1].start)
        groups = [group for group in groups if _OVER.isdisjoint(_heading(group))] or groups
        if not kind:
            return Run(groups[-1])
        named = [group for group in groups if {kind, f"{kind}s"} & _heading(group)]
        own = [(group, self._of_kind(group, kind)) for group in groups]
        mostly = [group for group, alike in own if len(alike) * 2 > len(group)]
        if named or mostly[1:] or (mostly and groups[1:]):
            return Run((named or mostly)[-1])
        # With no heading for it, a kind may still stand together.
        whole = Run(groups[-1])
        alike = own[-1][1]
        first = whole.listed.index(alike[0]) if alike else 0
        is_together = alike[1:] and whole.listed[first : first + len(alike)] == alike
        is_all_read = whole.listed[-1][0] in self._notes
        return Run(alike) if is_together and is_all_read and not whole.is_sorted else whole

    def _of_kind(self, group: Listed, kind: str) -> Listed:
        return [each for each in group if self._is(each[0], lambda note: _kind(note) == kind)]

    def _is(self, path: str, test: Callable[[Note], bool]) -> bool:
        return path in self._notes and test(self._notes[path])

    @cached_property
    def _notes(self) -> dict[str, Note]:
        paths = (path for path, _ in islice(self.listed, _KINDS_READ))
        return {path: self._tree.page(path) for path in paths if self._tree.has(path)}

    @cached_property
    def _by_folder(self) -> dict[str | None, Listed]:
        found: dict[str | None, Listed] = {None: self.listed}
        for each in self.listed:
            found.setdefault(posixpath.dirname(each[0]), []).append(each)
        return found


def _kind(note: Note) -> str:
    return "feedback" if note.field("kind") in RULE_LESSONS else note.kind


def _is_rule(note: Note) -> bool:
    return note.is_standing_rule


def _heading(group: Listed) -> set[str]:
    return set(re.findall(r"\w+", group[0][1].group.lower()))
