"""How many of the agents' sessions read each note."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import count
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.scanning import Bookmark, Coverage
from notedesk.core.store.sessions import NEVER, Sessions

# A note must be read before it is edited, and that is no use of it.
_USES = """
    SELECT path, session, max(time) FROM touches AS own WHERE NOT is_write AND NOT EXISTS (
        SELECT 1 FROM touches WHERE is_write
        AND (path, session, turn) = (own.path, own.session, own.turn)
    ) GROUP BY path, session
"""
_FIRST_WRITES = "SELECT path, min(time) FROM touches WHERE is_write GROUP BY path"
_LONG_AGO = date(2000, 1, 1)


class Use(NamedTuple):
    sessions: int = 0
    last: datetime | None = None


class Usage:
    def __init__(
        self, host: Host, tree: Tree, ledger: Ledger, always_loads: Callable[[str], bool]
    ) -> None:
        """It first reads what is new in the transcripts."""
        self._tree, self._ledger, self._always_loads = tree, ledger, always_loads
        self._sessions = Sessions(host)
        self._reads: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.first_writes: dict[str, str] = {}
        self._beginnings: list[str] = []
        self._former_names: dict[str, list[str]] = {}
        self.doubt = ""  # why a note may have been read more often than is counted
        try:
            self._load(self._sessions.catch_up())
        except (NotedeskError, OSError) as error:
            self.doubt = f"Transcripts could not be counted: {error}"

    @property
    def sessions(self) -> int:
        return len(self._beginnings)

    @property
    def since(self) -> datetime | None:
        return clock.parse_timestamp(self._beginnings[0]) if self._beginnings else None

    @property
    def ground(self) -> str:
        return _ground(self._beginnings)

    def of(self, path: str) -> Use:
        """Also under the names that it had before."""
        if not self._reads:
            return Use()
        reads = [
            (when, session)
            for known_as in (path, *self._former_names.get(path, ()))
            for name, until in self._sessions.names_of(known_as, self._ledger)
            for session, when in self._reads.get(name, ())
            if when < until
        ]
        if not reads:
            return Use()
        return Use(len({session for _, session in reads}), clock.parse_timestamp(max(reads)[0]))

    def never_read(self, path: str) -> str:
        """The ground on which that can be said of a note, if it can."""
        tree = self._tree
        if self.doubt or not (self.sessions and tree.is_note(path)) or self.of(path).sessions:
            return ""
        if self._always_loads(path) or self._is_said_by_its_entry(path):
            return ""
        # No session before it was written could have read it.
        day = min(max(tree.day_of(tree.card(path)), _LONG_AGO), clock.today())
        start = datetime.combine(day, time()).astimezone(UTC)
        written = self.first_writes.get(path, NEVER)
        if written >= clock.timestamp(start + timedelta(days=1)):
            written = clock.timestamp(start)
        return _ground(self._beginnings[bisect_left(self._beginnings, written) :])

    def in_words(self, path: str) -> str:
        if (use := self.of(path)).last:
            return f"read in {use.sessions:,} of {self.ground}, last {clock.moment(use.last)}"
        return f"never read in {ground}" if (ground := self.never_read(path)) else ""

    def _is_said_by_its_entry(self, path: str) -> bool:
        tree = self._tree
        is_listed = tree.catalogue.own_listing(path) or tree.card(path).has(Trait.PINNED)
        return bool(is_listed) and tree.page(path).is_standing_rule

    def _load(self, sessions: Sessions) -> None:
        for path, session, when in sessions.rows(_USES):
            self._reads[path].append((session, when))
        if gone := {path for path in self._reads if not self._tree.has(path)}:
            from notedesk.core.store.unseen_moves import former_names  # slow to import

            self._former_names = former_names(sessions.host, self._tree, gone)
        self.first_writes = dict(sessions.rows(_FIRST_WRITES))
        bookmarks, concerning = sessions.bookmarks(), sessions.concerning
        agents = set(filter(concerning.is_in_every_session_of, {each.agent for each in bookmarks}))
        touching = {session for (session,) in sessions.rows("SELECT DISTINCT session FROM touches")}
        began: dict[str, str] = {}
        for each in (each for each in bookmarks if each.coverage == Coverage.READ):
            if each.agent in agents or each.session in touching:
                began[each.session] = min(each.began, began.get(each.session, NEVER))
        self._beginnings = sorted(began.values())
        self.doubt = _doubt([each for each in bookmarks if each.agent in agents], self.since)


def _doubt(bookmarks: list[Bookmark], since: datetime | None) -> str:
    unknown = [
        each
        for each in bookmarks
        if each.coverage == Coverage.UNKNOWN and not (since and each.modified < since.timestamp())
    ]
    if not unknown:
        return ""
    whose = " and ".join(sorted({AGENTS[each.agent].label for each in unknown}))
    return (
        f"{count(len(unknown), 'transcript')} of {whose} {'are' if unknown[1:] else 'is'} "
        "in a format that this Notedesk does not know, so reads and writes may be missed."
    )


def _ground(beginnings: list[str]) -> str:
    if not (beginnings and (first := clock.parse_timestamp(beginnings[0]))):
        return ""
    return f"{count(len(beginnings), 'session')} since {clock.day(first.astimezone())}"
