"""The open tree: its newest reading, the work going on behind the screen, and what was applied."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from textual.app import App

from notedesk.core.base import clock
from notedesk.core.base.errors import BusyError, NotedeskError, StaleError, TreeError
from notedesk.core.base.strings import count
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.project import Project
from notedesk.core.review.reconcile.presence import require_tree
from notedesk.core.store.apply import apply
from notedesk.core.store.own_steps import OwnSteps
from notedesk.core.store.plan import Plan, Reversal
from notedesk.tui.actions import Keymap
from notedesk.tui.blocks import paragraph
from notedesk.tui.dialogs import Dialogs
from notedesk.tui.key_queue import KeyQueue
from notedesk.tui.readings import Reading, Readings, Unreadable
from notedesk.tui.theme import Theme, Tone
from notedesk.tui.workers import ChangedOnDisk, Latest, Progressed, Workers

if TYPE_CHECKING:  # fetching is imported behind the first frame
    from notedesk.core.review.reconcile.remotes import Fetched

T = TypeVar("T")

# All in seconds.
QUICK_READING = 0.5  # after a decision, the next key waits for a reading only if it is this quick
_NOTICEABLE = 0.3  # work that takes longer says so
_LOOK_AGAIN = 2  # for a transcript that does not yet show a write
_WATCH_PATIENCE = 1
_LOCK_PATIENCE = 1  # keys wait while it does
_QUIT_PATIENCE = 3  # a write cut off after this is finished or rolled back at the next start

_PURGE_EXPLAINED = (
    "The secret is out of the note, but Notedesk keeps earlier versions for undo. Purging "
    "deletes every copy that holds a secret, and those changes can then not be undone. "
    "Git history and backups are untouched, so change the credential as well."
)


class Display(Protocol):
    def say(self, text: str, tone: Tone) -> None: ...
    def show_progress(self) -> None: ...
    async def show_reading(self, *, unasked: bool) -> None: ...


class Session:
    def __init__(self, project: Project, app: App[Any], display: Display) -> None:
        self.host = host = project.main
        self.hosts = [host]  # of every tree, as last read
        self.app = app
        self.theme = Theme(host.settings.theme, host.environment)
        self.keymap = Keymap(host.settings.keys)
        self.keys = KeyQueue(self._refused)
        self.workers = Workers(app)
        self.dialogs = Dialogs(app, self.keys, self.theme, self.keymap)
        self.reading: Reading | None = None
        self.failure = ""  # why there is no reading
        self.unreachable = False
        self.own_steps = OwnSteps()
        self.tidying: threading.Event | None = None  # while an agent runs; setting it stops that
        self.written_since_reading: dict[Path, bytes | None] = {}
        self._display = display
        self._readings = Readings(project, self.workers, self._reading_arrived)
        self._fetching = Latest(self.workers, self.complain)
        self._progress: dict[str, str] = {}
        self.applied: list[str] = []  # the ids of the pass's plans
        self._noted = 0  # how many of them the month's page has
        self._unreached = ""  # of the plan that was last written
        self._told: set[str] = set()
        self._stop = threading.Event()
        self._watcher: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return self.keys.busy or self.workers.busy

    @property
    def is_watching(self) -> bool:
        return self._watcher is not None

    @property
    def keys_are_waiting(self) -> bool:
        return "key" in self._progress

    @property
    def project(self) -> ProjectSnapshot:
        """To hand to a worker."""
        return self.current.project

    @property
    def current(self) -> Reading:
        """The tree can vanish while a dialog is open."""
        if (reading := self.reading) is None:
            raise NotedeskError("The tree cannot be read.", "Nothing was changed.")
        return reading

    @property
    def state_of_shared(self) -> str:
        if self._progress:
            return next(iter(self._progress.values())) + "…"
        fetched = self.reading.fetched if self.reading else None
        if self.unreachable:
            return f"offline, fetched {clock.ago(fetched)}" if fetched else "offline"
        return f"shared fetched {clock.ago(fetched)}" if fetched else ""

    def say(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        self._display.say(text, tone)

    def complain(self, error: NotedeskError) -> None:
        self.say(str(error), Tone.BAD)

    def report(self, task: str, text: str) -> None:
        if text:
            self._progress[task] = text
        else:
            self._progress.pop(task, None)
        self._display.show_progress()

    async def work(self, work: Callable[[], T], *, writes: bool = False) -> T:
        """A key's file or git work."""
        return await self.wait_for(self.workers.run(work, writes=writes))

    async def wait_for(self, result: Awaitable[T]) -> T:
        timer = asyncio.get_running_loop().call_later(_NOTICEABLE, self.report, "key", "working")
        try:
            return await result
        finally:
            timer.cancel()
            if self.keys_are_waiting:
                self.report("key", "")

    def unreached(self, plan: Plan) -> str:
        """In a worker. What of its result the agent will not get."""
        from notedesk.core.desk.reach import Listener, unreached

        members = reading.project.members if (reading := self.reading) else ()
        return unreached(self.host, plan, Listener.WORKBENCH, members)

    def write(self, plan: Plan) -> None:
        """In a worker. The same key must then `announce` the plan."""
        require_tree(self.host)
        self._unreached = self.unreached(plan)
        entry = apply(self.host, plan, _LOCK_PATIENCE)
        self.applied.append(entry.id)
        self.own_steps.add(entry)
        self.written_since_reading.update({change.file: change.after for change in plan.writes})

    async def announce(self, plan: Plan, *, is_shown: bool = False) -> None:
        """Unless the screen already shows the plan's effect, the next key needs a new reading."""
        from notedesk.core.store.purge import removes_secret

        if plan.reversal is Reversal.UNDO:
            way_back = f"{self.keymap.key('redo')} redoes it."
        else:
            way_back = f"{self.keymap.key('undo')} undoes it."
        said = f"{plan.title}.", way_back, plan.remark, self._unreached
        self.say(" ".join(filter(None, said)), Tone.CAUTION if self._unreached else Tone.GOOD)
        await self.read_again(self._brief_patience if is_shown else None)
        if not plan.undoes and await self.work(partial(removes_secret, plan)):
            await self._offer_purge()

    def send(self, make: Callable[[], Plan]) -> None:
        """Make a plan that uses the network, while keys go on; and then apply it."""

        async def record(plan: Plan) -> None:
            await self.work(partial(self.write, plan), writes=True)
            await self.announce(plan)

        async def sending() -> None:
            try:
                self.keys.add(partial(record, await self.workers.run(make)))
            except NotedeskError as error:
                self.keys.add(partial(self._refused, error))
            self.report("send", "")

        if "send" in self._progress:
            raise NotedeskError("Still sending the last one.", "Try again in a moment.")
        self.report("send", "sending")
        self.workers.spawn(sending)

    async def read_again(self, patience: float | None = None) -> None:
        """Hold the keys until the new reading is on screen, or for `patience` seconds."""
        self._readings.start_over()
        with suppress(TimeoutError):
            await self.wait_for(asyncio.wait_for(self._readings.ready(), patience))
        await self._adopt_reading(unasked=False)

    def changed_on_disk(self) -> None:
        self._readings.request()
        self._readings.go_on()

    def fetch(self, announce: bool = False) -> None:
        def work() -> "Fetched":
            from notedesk.core.review.reconcile.remotes import fetch

            try:
                return fetch(self.host, lambda text: self.workers.post(Progressed("fetch", text)))
            finally:
                self.workers.post(Progressed("fetch", ""))

        self._fetching.request(work, partial(self._was_fetched, announce=announce))

    async def begin_background_work(self) -> None:
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()
        if self.reading and self.reading.project.is_sketch:
            # A watch begins by asking for a reading, and that one may as well be the only one.
            await self._readings.held(_WATCH_PATIENCE)
        self._readings.go_on()
        with suppress(NotedeskError):  # the reading reports a host that cannot be read
            if await self.workers.run(partial(_has_remotes, self.host)):
                self.fetch()

    def stop_background_work(self) -> None:
        self._stop.set()
        if self._watcher:
            self._watcher.join(2)

    def close(self) -> None:
        """End the review pass, once the screen is gone."""
        from notedesk.core.store.pruning import prune_when_due

        if self.tidying:
            self.tidying.set()
        self.workers.let_writes_end(_QUIT_PATIENCE)
        with suppress(BusyError):  # the summary is not worth holding up a quit
            self.note_pass()
        for host in self.hosts if self.applied else ():
            prune_when_due(host)

    def note_pass(self) -> None:
        """In a worker, or at the end. The month's page gets what it has not had yet."""
        from notedesk.core.desk.monthly import record_pass

        applied = self.applied[self._noted :]
        record_pass(self.host, applied, _LOCK_PATIENCE)
        self._noted += len(applied)

    @property
    def _brief_patience(self) -> float:
        return 0 if self.reading and self.reading.seconds > QUICK_READING else QUICK_READING

    async def _refused(self, error: NotedeskError) -> None:
        """A refusal becomes a message, and the person's work stays as it is."""
        if isinstance(error, StaleError | TreeError):
            with suppress(NotedeskError):  # the first error is the one to tell
                await self.read_again(self._brief_patience)
        self.complain(error)

    async def _offer_purge(self) -> None:
        from notedesk.core.store.purge import purge

        title = "Purge Notedesk's own copies too?"
        if await self.dialogs.confirm(title, [paragraph(_PURGE_EXPLAINED)], irreversible=True):
            purged = await self.work(lambda: sum(map(purge, self.hosts)), writes=True)
            self.say(f"Purged {count(purged, 'kept copy', 'kept copies')}.", Tone.GOOD)

    def _watch(self) -> None:
        from notedesk.core.desk.watch import watch

        watch(lambda: self.hosts, lambda: self.workers.post(ChangedOnDisk()), self._stop)

    def _reading_arrived(self) -> None:
        # Keys that are waiting were typed for the list as it is now.
        self.keys.add_when_idle(partial(self._adopt_reading, unasked=True))

    async def _adopt_reading(self, *, unasked: bool) -> None:
        newest = self._readings.take()
        if isinstance(newest, Unreadable):
            # The last reading no longer holds, so no key may act on it.
            self.reading, self.failure = None, newest.why
            await self._display.show_reading(unasked=False)
        elif newest:
            is_first = self.reading is None
            self.reading, self.failure, self.hosts = newest, "", newest.project.hosts
            self.written_since_reading.clear()
            await self._display.show_reading(unasked=unasked and not is_first)
            key = self.keymap.key("look_back")
            offers = [f"{newest.offer.text} {key} reviews that."] if newest.offer else []
            self._tell([*newest.notices, *offers])
            if newest.awaits_transcript:
                self.app.set_timer(max(_LOOK_AGAIN, newest.seconds * 5), self.changed_on_disk)

    def _was_fetched(self, fetched: "Fetched", announce: bool) -> None:
        self.unreachable = bool(fetched.failures)
        self._readings.request()
        if announce:
            self._told.clear()
            self.say("Refreshed.", Tone.GOOD)
        failures = [f"{failure} Working from the last fetch." for failure in fetched.failures[:1]]
        self._tell([*failures, *fetched.notices])

    def _tell(self, notices: list[str]) -> None:
        if new := [notice for notice in notices if notice not in self._told]:
            self._told.update(new)
            self.say(" ".join(new[:2]), Tone.CAUTION)


def _has_remotes(host: Host) -> bool:
    from notedesk.core.review.reconcile.remotes import remotes

    return bool(remotes(host))
