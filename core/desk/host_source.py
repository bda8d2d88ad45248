"""What is amiss with the host itself. Calm is claimed only when nothing is."""

from collections.abc import Iterator
from contextlib import suppress

from notedesk.core.base.errors import NotedeskError
from notedesk.core.store.items import Concern, Source
from notedesk.core.store.journal import read_journal
from notedesk.core.store.run_record import last_failure
from notedesk.core.store.workspace import Workspace


class HostSource(Source[Workspace]):
    def concerns(self) -> Iterator[Concern]:
        host = self.reading.host
        with suppress(NotedeskError):
            if failure := last_failure(host):
                yield Concern("sync failed", f"The last sync failed: {failure}")
        for file in read_journal(host).damaged:
            text = f"An entry of the history is damaged, and cannot be undone. Move {file} away."
            yield Concern("history damaged", text)
