"""What waits in each tree on the machine."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError, from_os_error
from notedesk.core.base.paths import tilde
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.desk.upkeep import fetch_snapshot, take_snapshot
from notedesk.core.notes.settings.host import open_host
from notedesk.core.notes.settings.places import home_of, project_of
from notedesk.core.store.items import Group

_WORDS = {
    Group.DECIDE: "to decide",
    Group.READ_FIRST: "changed",
    Group.CHANGED: "changed",
    Group.CLEAN: "clean",
    Group.WARNING: "to check",
}
_AT_ONCE = 3
_TURN = 2  # seconds that a tree waits for one of the others to end, before it starts anyway


class TreeBacklog(NamedTuple):
    groups: Counter[Group]  # less the folded ones, which wait for nobody here
    concerns: Sequence[str] = ()  # each in a few words
    failure: str = ""  # why the tree cannot be read

    @classmethod
    def of(cls, snapshot: Snapshot) -> "TreeBacklog":
        groups = Counter(item.group for item in snapshot.items if not item.group.is_collapsed)
        return cls(groups, [concern.brief for concern in snapshot.concerns])

    @property
    def is_clear(self) -> bool:
        return not (self.groups or self.concerns or self.failure)

    @property
    def words(self) -> str:
        if self.failure:
            return "cannot be read"
        numbers: Counter[str] = Counter()
        for group in filter(self.groups.get, Group):
            numbers[_WORDS.get(group, group.value.lower())] += self.groups[group]
        counts = (f"{number:,} {words}" for words, number in numbers.items())
        return ", ".join(dict.fromkeys([*counts, *self.concerns])) or "clear"


def tree_name(tree: Path, environment: Mapping[str, str]) -> str:
    """A Claude Code memory goes by its project, since its own path is hard to read."""
    home = home_of(environment)
    if tree.name != "memory" or tree.parent.parent.name != "projects":
        return tilde(tree, home)
    project = project_of(tree)
    name = tilde(project, home).removesuffix("/.") if project else tree.parent.name
    return f"{name} (Claude Code)"


def look_into(tree: Path, environment: Mapping[str, str], *, fetch: bool = False) -> TreeBacklog:
    try:
        host = open_host(tree, environment, tree)
        if not fetch:
            return TreeBacklog.of(take_snapshot(host))
        snapshot, notices = fetch_snapshot(host, update=True)
        waiting = TreeBacklog.of(snapshot)
        return waiting._replace(concerns=[*waiting.concerns, *["has notices"] * bool(notices)])
    except NotedeskError as error:
        return TreeBacklog(Counter(), failure=str(error))
    except OSError as error:
        return TreeBacklog(Counter(), failure=str(from_os_error(error, "read it")))


class Turns:
    """Lets a few trees be read at once, and lets none be held up by a slow one."""

    def __init__(self) -> None:
        self._free = threading.Semaphore(_AT_ONCE)
        self.is_cancelled = False

    def take(self, look: Callable[[], TreeBacklog]) -> TreeBacklog | None:
        has_turn = self._free.acquire(timeout=_TURN)
        try:
            return None if self.is_cancelled else look()
        finally:
            if has_turn:
                self._free.release()
