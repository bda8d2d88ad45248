"""Reads the tree again and again in the background, and holds the newest result until it is taken."""

import asyncio
import gc
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from notedesk.core.base.errors import NotedeskError
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.project_upkeep import take_project
from notedesk.core.notes.index.reading import FILLING
from notedesk.core.notes.settings.project import Project
from notedesk.core.review.reconcile.presence import has_shared_source
from notedesk.core.store.items import Item
from notedesk.core.store.transcript_access import has_transcripts
from notedesk.tui.workers import Progressed, Workers

if TYPE_CHECKING:
    from notedesk.core.desk.looking_back import LookBackOffer

_MANY = 500  # notes; with fewer, a reading takes no time or memory that anyone would notice
_SLOW = 1  # seconds; a change on disk does not wait for a check that takes longer
_OFF_THE_SCREEN = 0.2  # seconds after which nothing shows a reading that was replaced


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the UI thread may know of a snapshot. Only a worker asks the snapshot itself."""

    project: ProjectSnapshot
    inbox: list[Item]
    note_count: int
    has_shared: bool
    has_transcripts: bool
    fetched: datetime | None
    notices: tuple[str, ...]
    seconds: float  # that it took
    is_checked: bool = False  # until it is, no one may ask the snapshot for a finding or a concern
    findings: Sequence[Item] = ()  # until then, those of the reading before
    offer: "LookBackOffer | None" = None  # to look back
    awaits_transcript: bool = False
    decided: set[str] = field(default_factory=set)  # the ids of items that were settled since


def _listed(project: ProjectSnapshot) -> list[tuple[str, str]]:
    return [(item.id, item.brief) for item in project.first_items]


def _offer(project: ProjectSnapshot) -> "LookBackOffer | None":
    from notedesk.core.desk.looking_back import offer

    return offer(project)


class _OvertakenError(Exception):
    """Ends a check of a snapshot that is known to be wrong, or out of date."""


@dataclass(frozen=True)
class Unreadable:
    why: str


class Readings:
    """The first readings come before their findings. Later ones bring them, or they would flicker.

    Where a check is slow, a new change comes ahead of it, with the findings as they were.
    """

    def __init__(self, project: Project, workers: Workers, arrived: Callable[[], None]) -> None:
        self._project = project
        self._workers = workers
        self._arrived = arrived
        self._newest: Reading | Unreadable | None = None
        self._is_ready = asyncio.Event()
        self._generation = 0
        self._broken: int | None = None  # the generation, if its last reading ended in a crash
        self._is_wanted = False
        self._is_running = False
        self._has_one = False
        self._has_checked = False
        self._last_checked: Reading | None = None  # while nothing was decided since
        self._may_go_on = asyncio.Event()

    def request(self) -> None:
        """Rules that are under way go on: restarting at every change would never let them end."""
        self._is_wanted = True
        if not self._is_running:
            self._is_running = True
            self._workers.spawn(self._serve)

    def start_over(self) -> None:
        """For when any reading begun before now is known to be wrong."""
        self._generation, self._last_checked = self._generation + 1, None
        if self._has_one:
            self.go_on()
        self.take()
        self.request()

    def go_on(self) -> None:
        """The first frame is up, so work behind it no longer delays it."""
        self._may_go_on.set()

    async def held(self, patience: float) -> None:
        """Until something else says `go_on`."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._may_go_on.wait(), patience)

    async def ready(self) -> None:
        await self._is_ready.wait()

    def take(self) -> Reading | Unreadable | None:
        newest, self._newest = self._newest, None
        self._is_ready.clear()
        if isinstance(newest, Reading) and newest.note_count > _MANY:
            # The one that it replaces is a cycle, and holds a hash for every note.
            asyncio.get_running_loop().call_later(_OFF_THE_SCREEN, gc.collect)
        return newest

    async def _serve(self) -> None:
        while self._is_wanted:
            self._is_wanted, generation = False, self._generation
            first = await self._deliver(partial(self._read, generation), generation)
            if isinstance(first, Reading) and not first.is_checked:
                await self._may_go_on.wait()
                if first.project.is_sketch:
                    self._is_wanted = True
                elif generation == self._generation:
                    if first.project.changes:
                        await self._deliver(partial(self._by_cause, first), generation)
                    self._has_checked |= bool(
                        await self._deliver(partial(self._checked, first, generation), generation)
                    )
        self._is_running = False

    async def _deliver(
        self, work: Callable[[], Reading], generation: int
    ) -> Reading | Unreadable | None:
        try:
            result = await self._workers.run(partial(self._attempt, work))
        except Exception:
            # Files that move under a reading can break it in any way. A fault of ours comes again.
            if self._broken == generation:
                raise
            self._broken, self._is_wanted = generation, True
            return None
        if result is None or generation != self._generation:
            return None
        if isinstance(result, Reading) and result.is_checked:
            self._broken, self._last_checked = None, result
        self._newest, self._has_one = result, isinstance(result, Reading)
        self._is_ready.set()
        self._arrived()
        return result

    def _attempt(self, work: Callable[[], Reading]) -> Reading | Unreadable | None:
        try:
            return work()
        except _OvertakenError:
            return None
        except (NotedeskError, OSError) as error:
            return Unreadable(str(error))
        finally:
            self._report("")

    def _read(self, generation: int) -> Reading:
        started = time.monotonic()
        if self._has_one and not self._has_checked:
            self._report("looking for changes")
        project = take_project(self._project, self._report, hurried=not self._has_one)
        has_shared = has_shared_source(project.host)
        reading = Reading(
            project=project,
            inbox=project.first_items,
            note_count=project.note_count,
            has_shared=has_shared,
            has_transcripts=has_transcripts(project.host),
            fetched=project.main.survey.fetched if has_shared else None,
            notices=project.notices,
            seconds=time.monotonic() - started,
        )
        if project.is_sketch or not self._has_checked:
            return reading
        last = self._last_checked
        if last and last.seconds > _SLOW and _listed(last.project) != _listed(project):
            return self._by_cause(replace(reading, findings=last.findings))
        return self._checked(reading, generation)

    def _by_cause(self, reading: Reading) -> Reading:
        if reading.has_transcripts:  # until then, a change does not warn of copied words
            self._report("tracing changes")
        return replace(reading, inbox=reading.project.inbox_with(reading.findings))

    def _checked(self, reading: Reading, generation: int) -> Reading:
        def progress(text: str) -> None:
            may_give_way = text.startswith(FILLING) and time.monotonic() - started > _SLOW
            if generation != self._generation or (self._is_wanted and may_give_way):
                raise _OvertakenError
            if not self._has_checked or reading.note_count > _MANY:
                self._report(text or "checking notes")

        started, project = time.monotonic(), reading.project
        progress("checking notes")
        project.check(progress)
        return replace(
            reading,
            inbox=project.items,
            is_checked=True,
            findings=project.rule_items,
            offer=_offer(project) if reading.has_transcripts else None,
            awaits_transcript=any(
                leaf.awaits_transcript for item in project.change_groups for leaf in item.leaves
            ),
            seconds=reading.seconds + time.monotonic() - started,
        )

    def _report(self, text: str) -> None:
        self._workers.post(Progressed("read", text))
