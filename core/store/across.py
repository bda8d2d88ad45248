"""Undo and redo over several trees. A plan that spans several has one id in each."""

import os
from collections.abc import Sequence
from dataclasses import replace
from heapq import merge
from pathlib import Path

from notedesk.core.base.paths import tilde
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host, open_host, open_instructions
from notedesk.core.store.accepted import Accepted, ReviewArea, take_first_sight
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import Actor, Plan, of_parts
from notedesk.core.store.undo import History


class JointHistory(History):
    def __init__(self, hosts: Sequence[Host]) -> None:
        self._host = hosts[0]
        self._each = {host.state: (host, History(host)) for host in hosts}
        journals = (history.entries for _, history in self._each.values())
        self._by_id = {e.id: e for e in merge(*journals, key=lambda entry: entry.timestamp)}
        # A bare undo passes over what was decided in another project.
        self.entries = [
            replace(entry, bookkeeping=True) if self._elsewhere(entry) else entry
            for entry in self._by_id.values()
        ]
        self.damaged = {}
        self.undone = {entry.undoes for entry in self.entries if entry.undoes}

    def inverse(
        self, entry: JournalEntry, by: Actor = Actor.PERSON, *, as_it_left_them: bool = False
    ) -> Plan:
        own = [(host, history) for host, history in self._each.values() if history.has(entry.id)]
        named = [host_at(self._host, Path(tree)) for tree in entry.trees]
        around = self._host.environment, self._host.settings
        named += [open_instructions(Path(place), *around) for place in entry.instructions]
        own += [(host, History(host)) for host in named if host.state not in self._each]
        parts = [
            (
                None if host is self._host else host,
                history.inverse(history.find(entry.id), by, as_it_left_them=as_it_left_them),
            )
            for host, history in own
        ]
        # If it is cut short, a note that it moves is in both trees, and not in neither.
        parts.sort(key=lambda part: sum(change.after is None for change in part[1].writes))
        if place := self._elsewhere(entry):
            first, part = parts[0]
            parts[0] = (
                first,
                replace(part, remark=f"It was decided in {place}. {part.remark}".strip()),
            )
        is_plain = len(parts) == 1 and parts[0][0] is None
        return parts[0][1] if is_plain else of_parts(parts[0][1].title, parts)

    def _elsewhere(self, entry: JournalEntry) -> str:
        """The other project that it was decided in. One that has since moved may be this one."""
        here, home = self._host.project, self._host.account.home
        is_other = here not in (None, home) and entry.project not in ("", str(here))
        is_there = is_other and os.path.isdir(entry.project)
        return tilde(Path(entry.project), home).removesuffix("/.") if is_there else ""

    def _unless_hidden(self, entry: JournalEntry) -> JournalEntry:
        for _, history in self._each.values():
            if history.has(entry.id):
                history._unless_hidden(history.find(entry.id))
        return entry


def host_at(host: Host, tree: Path) -> Host:
    """Of another memory, which need not exist yet."""
    return open_host(tree, host.environment, tree, creating=True)


def see_first(host: Host) -> None:
    """Before notes come from another tree: a first sight that came later would accept them all."""
    if not Accepted.about_in(host):
        paths = read_tree(host).index.paths() if host.tree.is_dir() else ()
        take_first_sight(host, {ReviewArea.NOTES: [(path, host.file(path)) for path in paths]})
