"""Which notes replace which."""

import posixpath
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from notedesk.core.notes.claims import Claim
from notedesk.core.notes.links import Link, stem
from notedesk.core.notes.note import Note
from notedesk.core.notes.resolver import Resolver, loose
from notedesk.core.regexes import lazy

RECORD_ID = lazy(r"(?i)(?:(?:adr|rfc)[- _]?#?)?(\d{1,6})(?!\d|-\d\d-\d\d)")


class Supersession(NamedTuple):
    old: str
    new: str
    by_old: Claim | None = None
    by_new: Claim | None = None
    partial: bool = True

    @property
    def declared_by(self) -> str:
        return "both" if self.by_old and self.by_new else "old" if self.by_old else "new"


class Lineage:
    def __init__(self, notes: dict[str, Note], resolver: Resolver) -> None:
        self._notes = notes
        self._resolver = resolver
        self.pairs: dict[tuple[str, str], Supersession] = {}
        self.successors: dict[str, list[str]] = defaultdict(list)  # whole replacements only
        for path, note in notes.items():
            for claim in note.claims:
                if other := self.resolve(path, claim.reference):
                    self._add(path, other, claim)
        for pair in self.pairs.values():
            if not pair.partial:
                self.successors[pair.old].append(pair.new)
        self.successors = dict(self.successors)

    def resolve(self, origin: str, reference: Link) -> str | None:
        if reference.kind == "id":
            return self._by_id(origin, reference.target)
        if reference.kind != "name":
            path, _ = self._resolver.resolve(origin, reference)
            if path in self._notes or reference.kind in ("markdown", "wiki"):
                return path if path in self._notes else None
        named = self._resolver.by_name(reference.target, origin)
        found = named if named in self._notes else self._titles.get(loose(reference.target))
        return None if found == origin and reference.kind == "name" else found

    def chain(self, path: str) -> list[str]:
        """From a note to the current one, through everything that replaced it."""
        chain = [path]
        while following := [p for p in self.successors.get(chain[-1], ()) if p not in chain]:
            # Where a note points past its direct successor, take the longer way round.
            chain.append(max(following, key=lambda p: p in self.successors))
        return chain

    def leads_to(self, start: str, goal: str) -> bool:
        """Whether `goal` replaces `start`, directly or through others."""
        waiting, seen = [start], set[str]()
        while waiting:
            following = set(self.successors.get(waiting.pop(), ())) - seen
            seen |= following
            waiting += following
        return goal in seen

    def _add(self, path: str, other: str, claim: Claim) -> None:
        key = (path, other) if claim.role == "old" else (other, path)
        pair = self.pairs.get(key) or Supersession(*key)
        earlier = pair.by_old if claim.role == "old" else pair.by_new
        if earlier is None or (earlier.partial and not claim.partial):
            pair = (
                pair._replace(by_old=claim) if claim.role == "old" else pair._replace(by_new=claim)
            )
        # The old note's own word on whether it still holds counts most.
        deciding = pair.by_old or pair.by_new
        self.pairs[key] = pair._replace(partial=bool(deciding and deciding.partial))

    def _by_id(self, origin: str, text: str) -> str | None:
        """An id that two records share names neither."""
        number = RECORD_ID.match(text)
        found = self._numbered.get(int(number[1]), []) if number else []
        near = [path for path in found if posixpath.dirname(path) == posixpath.dirname(origin)]
        candidates = near or found
        records = [path for path in candidates if self._notes[path].status] or candidates
        return records[0] if len(records) == 1 else None

    @cached_property
    def _numbered(self) -> dict[int, list[str]]:
        numbered = defaultdict(list)
        for path in self._notes:
            if number := RECORD_ID.match(stem(path)):
                numbered[int(number[1])].append(path)
        return numbered

    @cached_property
    def _titles(self) -> dict[str, str]:
        return {loose(note.title): path for path, note in self._notes.items()}
