"""Reads the tree again and again in the background, and holds the newest result until it is taken."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from notedesk.core.desk.snapshot import Snapshot, read_snapshot
from notedesk.core.errors import NotedeskError
from notedesk.core.index.opening import LARGE
from notedesk.core.items import Item
from notedesk.core.settings.host import Host
from notedesk.tui.workers import Progressed, Workers


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the UI thread may know of a snapshot. Only a worker asks the snapshot itself."""

    snapshot: Snapshot
    inbox: list[Item]
    checks: list[Item]
    note_count: int
    fetched: datetime | None
    notices: tuple[str, ...]
    is_sketch: bool
    seconds: float  # that it took
    decided: set[str] = field(default_factory=set)  # the ids of items that were settled since


@dataclass(frozen=True)
class Unreadable:
    why: str


class Readings:
    def __init__(self, host: Host, workers: Workers, arrived: Callable[[], None]) -> None:
        self._host = host
        self._workers = workers
        self._arrived = arrived
        self._newest: Reading | Unreadable | None = None
        self._is_ready = asyncio.Event()
        self._generation = 0
        self._is_wanted = False
        self._is_running = False
        self._has_one = False

    def request(self) -> None:
        """One under way goes on: restarting at every change would never let a slow one end."""
        self._is_wanted = True
        if not self._is_running:
            self._is_running = True
            self._workers.spawn(self._serve)

    def start_over(self) -> None:
        """For when any reading begun before now is known to be wrong."""
        self._generation += 1
        self.take()
        self.request()

    async def ready(self) -> None:
        await self._is_ready.wait()

    def take(self) -> Reading | Unreadable | None:
        newest, self._newest = self._newest, None
        self._is_ready.clear()
        return newest

    async def _serve(self) -> None:
        while self._is_wanted:
            self._is_wanted, generation = False, self._generation
            result = await self._workers.run(self._try_to_read)
            if generation == self._generation:
                self._newest, self._has_one = result, isinstance(result, Reading)
                self._is_ready.set()
                self._arrived()
        self._is_running = False

    def _try_to_read(self) -> Reading | Unreadable:
        try:
            return self._read()
        except (NotedeskError, OSError) as error:
            return Unreadable(str(error))
        finally:
            self._report("")

    def _read(self) -> Reading:
        started = time.monotonic()
        snapshot = read_snapshot(self._host, self._report, hurried=not self._has_one)
        if snapshot.tree.note_count > LARGE and not snapshot.is_sketch:
            self._report("checking notes")
        snapshot.prepare()
        return Reading(
            snapshot=snapshot,
            inbox=snapshot.items,
            checks=snapshot.finding_items,
            note_count=snapshot.tree.note_count,
            fetched=snapshot.survey.fetched,
            notices=snapshot.notices,
            is_sketch=snapshot.is_sketch,
            seconds=time.monotonic() - started,
        )

    def _report(self, text: str) -> None:
        self._workers.post(Progressed("read", text))
