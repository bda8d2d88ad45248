"""Undo and redo over all the trees of a project. A plan that spans several has one id in each."""

from collections.abc import Sequence
from heapq import merge

from notedesk.core.notes.settings.host import Host
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import Actor, Plan, of_parts
from notedesk.core.store.undo import History


class JointHistory(History):
    def __init__(self, hosts: Sequence[Host]) -> None:
        self._host = hosts[0]
        self._each = {host.state: (host, History(host)) for host in hosts}
        journals = (history.entries for _, history in self._each.values())
        self._by_id = {e.id: e for e in merge(*journals, key=lambda entry: entry.timestamp)}
        self.entries, self.damaged = list(self._by_id.values()), {}
        self.undone = {entry.undoes for entry in self.entries if entry.undoes}

    def inverse(self, entry: JournalEntry, by: Actor = Actor.PERSON) -> Plan:
        parts = [
            (None if host is self._host else host, history.inverse(history.find(entry.id), by))
            for host, history in self._each.values()
            if history.has(entry.id)
        ]
        return of_parts(parts[0][1].title, parts)

    def _unless_hidden(self, entry: JournalEntry) -> JournalEntry:
        for _, history in self._each.values():
            if history.has(entry.id):
                history._unless_hidden(history.find(entry.id))
        return entry


def history_of(hosts: Sequence[Host]) -> History:
    return JointHistory(hosts) if hosts[1:] else History(hosts[0])
