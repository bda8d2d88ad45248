"""Work off the UI thread. A worker never touches a widget: it posts a message."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from textual.app import App
from textual.message import Message

from notedesk.core.base.errors import NotedeskError, from_os_error

T = TypeVar("T")


@dataclass
class WorkEnded(Message):
    future: asyncio.Future[Any]
    result: object = None
    error: Exception | None = None

    def resume_waiter(self) -> None:
        if self.future.cancelled():
            return
        if self.error:
            self.future.set_exception(self.error)
        else:
            self.future.set_result(self.result)


@dataclass
class Progressed(Message):
    task: str
    text: str  # empty once the task has ended


class ChangedOnDisk(Message):
    pass


class Workers:
    """Its threads are daemons, so quitting never waits for a slow remote."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._writers: list[threading.Thread] = []
        self._tasks = 0

    @property
    def busy(self) -> bool:
        return self._tasks > 0

    def post(self, message: Message) -> None:
        with suppress(RuntimeError):  # a thread may outlive the event loop
            self._app.post_message(message)

    def run(self, work: Callable[[], T], *, writes: bool = False) -> asyncio.Future[T]:
        """Start `work` in a thread, at once. If it `writes`, quitting gives it time to end."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        def run_and_post() -> None:
            try:
                self.post(WorkEnded(future, work()))
            except OSError as error:
                self.post(WorkEnded(future, error=from_os_error(error, "do that")))
            except Exception as error:  # raised again in whoever waits
                self.post(WorkEnded(future, error=error))

        thread = threading.Thread(target=run_and_post, daemon=True)
        thread.start()
        if writes:
            self._writers = [*filter(threading.Thread.is_alive, self._writers), thread]
        return future

    def spawn(self, task: Callable[[], Awaitable[None]]) -> None:
        """Run a coroutine on the UI thread, beside the keys."""

        async def counted() -> None:
            try:
                await task()
            finally:
                self._tasks -= 1

        self._tasks += 1
        # Not called here: a worker that is cancelled before it starts would never await it.
        self._app.run_worker(cast(Callable[[], Any], counted))

    def let_writes_end(self, patience: float) -> None:
        deadline = time.monotonic() + patience
        for thread in self._writers:
            thread.join(max(deadline - time.monotonic(), 0))


@dataclass
class _Request:
    work: Callable[[], Any]
    show: Callable[[Any], None]


class Latest:
    """Work that fills one part of the screen: one job at a time, and only the newest is shown."""

    def __init__(
        self, workers: Workers, failed: Callable[[NotedeskError], None], pause: float = 0
    ) -> None:
        """A job starts only once it has been the newest for `pause` seconds."""
        self._pause = pause
        self._workers = workers
        self._failed = failed
        self._wanted: _Request | None = None
        self._is_running = False
        self._idle = asyncio.Event()
        self._idle.set()

    @property
    def is_pending(self) -> bool:
        return self._wanted is not None

    def request(self, work: Callable[[], T], show: Callable[[T], None]) -> None:
        self._wanted = _Request(work, show)
        self._idle.clear()
        if not self._is_running:
            self._is_running = True
            self._workers.spawn(self._serve)

    def cancel(self) -> None:
        self._wanted = None

    async def shown(self) -> None:
        await self._idle.wait()

    async def _serve(self) -> None:
        while request := self._wanted:
            if self._pause:
                await asyncio.sleep(self._pause)
                if request is not self._wanted:
                    continue
            future = self._workers.run(request.work)
            await asyncio.wait([future])
            error = future.exception()
            if request is not self._wanted:
                continue  # what it read may have changed under it, so its error means nothing
            self._wanted = None
            if isinstance(error, NotedeskError):
                self._failed(error)
            else:
                request.show(future.result())
        self._is_running = False
        self._idle.set()
