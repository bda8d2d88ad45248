"""Where this host keeps the notes of shared that it has moved."""

from collections import defaultdict
from collections.abc import Callable, Collection
from posixpath import basename

from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.review.reconcile.area import Home, Known
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.events import Event
from notedesk.core.text.merge.renames import Wording, renames

KEPT_AT = "keptAt"  # in our fields of a ledger event

Names = tuple[str, ...]  # every path that a note has had in shared, newest first


class Homes:
    def __init__(
        self, host: Host, tree: Tree, known: Known, text_of: Callable[[Names], bytes | None]
    ) -> None:
        """`text_of` gives shared's text as this host last met it, or else as it is now."""
        self._host, self._tree, self._known, self._text_of = host, tree, known, text_of
        self._pages = set(tree.index.paths())
        self._leaving: dict[str, list[Event]] = defaultdict(list)
        for move in known.moves:
            self._leaving[move.path].append(move)
        self._arrived = {move.own["renamedTo"]: move.line for move in known.moves}

    def of(self, notes: list[Names], taken: Collection[str]) -> dict[str, str]:
        """By each moved note's newest name. `taken` are the pages that shared has by name."""
        found: dict[str, str] = {}
        lost = {}
        for names in (names for names in notes if not any(map(self._is_in_place, names))):
            if home := self._recorded(names):
                found[names[0]] = home
            elif self._was_last_here(names):
                lost[names[0]] = names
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
                is_known or Wording(self._text_of(names)).became(Wording(self._content(home)))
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
        if last := self._last_decision(names):
            return bool(last.local_hash)
        return any(name in self._known.settled for name in names)

    def _recognised(self, lost: dict[str, Names], own: set[str]) -> dict[str, str]:
        """Moves made by hand or on another machine. A note is sought as it was here, then as shared's."""
        known, accepted = self._known, Accepted(self._host)
        places = {path: self._places(names) for path, names in lost.items()}
        decided = {path: self._last_decision(names) for path, names in lost.items()}
        ours = {path: (last and last.local_hash) or "" for path, last in decided.items()}
        theirs = {
            path: next((known.settled[name].hash for name in names if name in known.settled), "")
            for path, names in lost.items()
        }
        # A page that was reviewed long ago is a note of our own, unless it has the name or the bytes.
        reviewed, file_names = accepted.hashes(), {basename(p) for x in places.values() for p in x}
        hashes = {*ours.values(), *theirs.values()}
        pages = {
            page.path: page.digest
            for page in self._tree.index.listing()
            if page.path in own and page.path not in lost and page.digest
            if page.path not in reviewed
            or page.digest in hashes
            or basename(page.path) in file_names
        }
        others = self._pages - pages.keys() - lost.keys()

        def as_ours(path: str) -> bytes | None:
            return next(filter(None, map(accepted.text_of, places[path])), None)

        def sought(gone: dict[str, str], text_of: Callable[[str], bytes | None]) -> dict[str, str]:
            return renames(
                gone, pages, lambda p: text_of(p) if p in gone else self._content(p), others
            )

        found = sought(ours, as_ours)
        for path, page in found.items():
            del theirs[path], pages[page]
        return found | sought(theirs, lambda path: self._text_of(lost[path]))

    def _places(self, names: Names) -> list[str]:
        homes = self._known.homes
        return [*(homes[name].path for name in names if name in homes), *names]

    def _last_decision(self, names: Names) -> Event | None:
        decided = (event for name in names for event in self._known.decisions.get(name, ()))
        return max(decided, key=lambda event: event.line, default=None)

    def _content(self, page: str) -> bytes:
        return self._tree.text(page).encode(errors="replace")
