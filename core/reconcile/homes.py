"""Where this host keeps the notes of shared that it has moved."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection

from notedesk.core.notes.sameness import Wording
from notedesk.core.notes.tree import Tree
from notedesk.core.reconcile.area import Home, Known
from notedesk.core.reconcile.renames import MAX_COMPARISONS, NEARLY_THE_SAME
from notedesk.core.settings.host import Host
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.events import Event

KEPT_AT = "keptAt"  # in our fields of a ledger event

Names = tuple[str, ...]  # every path that a note has had in shared, newest first


class Homes:
    def __init__(
        self, host: Host, tree: Tree, known: Known, text_of: Callable[[Names], bytes | None]
    ) -> None:
        """`text_of` gives shared's text as this host last met it, or else as it is now."""
        self._host, self._tree, self._known, self._text_of = host, tree, known, text_of
        self._pages = set(tree.index.paths())
        self._wordings: dict[str, Wording] = {}
        self._leaving: dict[str, list[Event]] = defaultdict(list)
        for move in known.moves:
            self._leaving[move.path].append(move)
        self._arrived = {move.own["renamedTo"]: move.line for move in known.moves}

    def of(self, notes: list[Names], taken: Collection[str]) -> dict[str, str]:
        """By each moved note's newest name. `taken` are the pages that shared has by name."""
        found: dict[str, str] = {}
        lost = []
        for names in (names for names in notes if not any(map(self._is_in_place, names))):
            if home := self._recorded(names):
                found[names[0]] = home
            elif self._was_last_here(names):
                lost.append(names)
        if lost:
            found |= self._recognised(lost, self._pages - {*taken, *found.values()})
        tree = self._host.tree
        return {path: home for path, home in found.items() if self._host.contains(tree / home)}

    def _is_in_place(self, name: str) -> bool:
        """Not if the file there is another note, which was moved in after this one left."""
        if name not in self._pages:
            return False
        start = self._last_at(name)
        return self._arrived.get(name, 0) <= start.line or self._followed(start) == name

    def _recorded(self, names: Names) -> str | None:
        seen = (self._known.homes[name] for name in names if name in self._known.homes)
        is_known = self._was_last_here(names)
        for home in map(self._followed, (*seen, *map(self._last_at, names))):
            # Otherwise a note of our own may have had its name, or have taken its place since.
            if home in self._pages and (
                is_known or Wording.of(self._text_of(names)).sameness(self._wording(home))
            ):
                return home
        return None

    def _last_at(self, name: str) -> Home:
        """With the last decision that found the note under that name. Earlier moves are past."""
        decisions = reversed(self._known.decisions.get(name, ()))
        in_place = (e.line for e in decisions if e.local_hash and KEPT_AT not in e.own)
        return Home(name, next(in_place, 0))

    def _followed(self, start: Home) -> str:
        path, line = start
        while move := next((m for m in self._leaving.get(path, ()) if m.line > line), None):
            path, line = move.own["renamedTo"], move.line
        return path

    def _was_last_here(self, names: Names) -> bool:
        """Not if this host never had it, or it was decided that it stays away."""
        decided = [event for name in names for event in self._known.decisions.get(name, ())]
        if decided:
            return bool(max(decided, key=lambda event: event.line).local_hash)
        return any(name in self._known.settled for name in names)

    def _recognised(self, lost: list[Names], own: set[str]) -> dict[str, str]:
        """Moves made by hand or on another machine. Only one note and one page may fit each other."""
        by_hash = defaultdict(list)
        for card in self._tree.index.cards():
            if card.path in own:
                by_hash[card.digest].append(card.path)
        fitting = {
            names: [page for hash_ in self._hashes(names) for page in by_hash.get(hash_, ())]
            for names in lost
        }
        edited = [names for names, pages in fitting.items() if not pages]
        rest = own.difference(*fitting.values())
        fitting |= self._by_wording(edited, rest) if edited and rest else {}
        claims = Counter(page for pages in fitting.values() for page in pages)
        return {
            names[0]: pages[0]
            for names, pages in fitting.items()
            if len(pages) == 1 and claims[pages[0]] == 1
        }

    def _hashes(self, names: Names) -> set[str]:
        known = self._known
        last = (event for name in names for event in known.decisions.get(name, ())[-1:])
        return {
            *(known.settled[name].hash for name in names if name in known.settled),
            *(event.local_hash for event in last if event.local_hash),
        }

    def _by_wording(self, lost: list[Names], own: set[str]) -> dict[Names, list[str]]:
        """Among pages that are new here, or that have the note's file name in another folder."""
        accepted = Accepted(self._host)
        new = own - accepted.hashes().keys()
        if len(lost) * len(new) > MAX_COMPARISONS:
            new = set()
        by_name = defaultdict(set)
        for page in own:
            by_name[posixpath.basename(page)].add(page)
        found = {}
        for names in lost:
            seen = (self._known.homes[name].path for name in names if name in self._known.homes)
            places = [*seen, *names]
            if pages := new.union(*(by_name[posixpath.basename(place)] for place in places)):
                texts = (self._text_of(names), *map(accepted.text_of, places))
                were = [Wording.of(text) for text in texts if text]
                found[names] = [
                    page
                    for page in pages
                    if any(was.sameness(self._wording(page)) >= NEARLY_THE_SAME for was in were)
                ]
        return found

    def _wording(self, page: str) -> Wording:
        if page not in self._wordings:
            self._wordings[page] = Wording.of(self._tree.text(page).encode(errors="replace"))
        return self._wordings[page]
