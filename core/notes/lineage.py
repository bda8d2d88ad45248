"""Which notes replace which."""

import posixpath
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.claims import MOST_CLAIMS, Claim, Claimant
from notedesk.core.notes.note_index import Naming, NoteIndex, Trait
from notedesk.core.notes.resolver import Resolver
from notedesk.core.notes.targets import loose
from notedesk.core.text.markdown.links import Link, LinkKind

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
    def __init__(
        self, index: NoteIndex, resolver: Resolver, is_note: Callable[[str], bool]
    ) -> None:
        self._index = index
        self._is_note = is_note
        self._resolver = resolver
        self.pairs: dict[tuple[str, str], Supersession] = {}
        self.successors: dict[str, list[str]] = defaultdict(list)  # whole replacements only
        self.read_in_part: list[str] = []  # notes with too many claims
        for path in filter(is_note, (card.path for card in index.cards(Trait.CLAIMS))):
            claims = note.claims if (note := index.note(path)) else ()
            if len(claims) > MOST_CLAIMS:
                self.read_in_part.append(path)
            for claim in claims[:MOST_CLAIMS]:
                if other := self.resolve(path, claim.reference):
                    self._add(path, other, claim)
        for pair in self.pairs.values():
            if not pair.partial:
                self.successors[pair.old].append(pair.new)
        self.successors = dict(self.successors)

    def resolve(self, origin: str, reference: Link) -> str | None:
        if reference.kind is LinkKind.ID:
            return self._by_id(origin, reference.target)
        if reference.kind is not LinkKind.NAME:
            path, _ = self._resolver.resolve(origin, reference)
            if self._is_note(path):
                return path
            if not reference.kind.is_mention:
                return None
        found = self._resolver.by_name(reference.target, origin)
        if not (found and self._is_note(found)):
            titled = self._notes_named(Naming.TITLE, loose(reference.target))
            found = titled[-1] if titled else None
        return None if found == origin and reference.kind is LinkKind.NAME else found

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
        key = (path, other) if claim.side is Claimant.OLD else (other, path)
        pair = self.pairs.get(key) or Supersession(*key)
        earlier = pair.by_old if claim.side is Claimant.OLD else pair.by_new
        if earlier is None or (earlier.partial and not claim.partial):
            pair = (
                pair._replace(by_old=claim)
                if claim.side is Claimant.OLD
                else pair._replace(by_new=claim)
            )
        # The old note's own word on whether it still holds counts most.
        deciding = pair.by_old or pair.by_new
        self.pairs[key] = pair._replace(partial=bool(deciding and deciding.partial))

    def _by_id(self, origin: str, text: str) -> str | None:
        """An id that two records share names neither."""
        number = RECORD_ID.match(text)
        found = self._notes_named(Naming.NUMBER, str(int(number[1]))) if number else []
        near = [path for path in found if posixpath.dirname(path) == posixpath.dirname(origin)]
        candidates = near or found
        records = [
            path for path in candidates if (card := self._index.card(path)) and card.status
        ] or candidates
        return records[0] if len(records) == 1 else None

    def _notes_named(self, naming: Naming, key: str) -> list[str]:
        return list(filter(self._is_note, self._index.named(naming, key)))
