"""The order of things: each key is carried out to its end before the next begins."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from notedesk.core.base.errors import NotedeskError, from_os_error

Step = Callable[[], Awaitable[None] | None]


async def run_step(step: Step) -> None:
    if (rest := step()) is not None:
        await rest


class KeyQueue:
    """A step may wait for a worker. The screen is painted meanwhile, and later keys wait here."""

    def __init__(self, refused: Callable[[NotedeskError], Awaitable[None]]) -> None:
        self._refused = refused
        self._steps: deque[tuple[Step, float]] = deque()
        self._when_idle: Step | None = None
        self._added = asyncio.Event()
        self.busy = False
        self.asked_at = 0.0  # when the running step's key arrived
        self.began_at = 0.0

    def add(self, step: Step) -> None:
        self._steps.append((step, time.monotonic()))
        self._wake()

    def add_when_idle(self, step: Step) -> None:
        """After every key typed so far or meanwhile. It replaces such a step that still waits."""
        self._when_idle = step
        self._wake()

    async def run_until(self, is_over: Callable[[], bool]) -> None:
        """A step that opens a dialog calls this in its turn, and so passes the keys on to it."""
        while not is_over():
            step, self.asked_at = await self._next()
            self.began_at = time.monotonic()
            try:
                await run_step(step)
            except NotedeskError as error:
                await self._refused(error)
            except OSError as error:
                await self._refused(from_os_error(error, "do that"))

    def _wake(self) -> None:
        self.busy = True
        self._added.set()

    async def _next(self) -> tuple[Step, float]:
        while not self._steps:
            if step := self._when_idle:
                self._when_idle = None
                return step, time.monotonic()
            self.busy = False
            self._added.clear()
            await self._added.wait()
        return self._steps.popleft()
