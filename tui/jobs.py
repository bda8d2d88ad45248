"""Work off the UI thread. A job never touches a widget: its result is handed back."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Deliver = Callable[[Callable[[], None]], object]


class Lane(Generic[T]):
    """Runs one job at a time, and of those waiting only the newest.

    Its threads are daemons, so quitting never waits for a slow remote.
    """

    def __init__(self, deliver: Deliver) -> None:
        self._deliver = deliver
        self._turn = threading.Lock()
        self._newest: _Job[T] | None = None

    @property
    def busy(self) -> bool:
        return self._newest is not None

    def start(
        self, work: Callable[[], T], done: Callable[[Callable[[], T]], None], patience: float = 0
    ) -> None:
        """`done` gets a function that returns the result, or raises what the work raised.

        Work that ends within `patience` seconds is finished before this returns, so that the
        next key already acts on its result.
        """
        job = self._newest = _Job(work, done)
        threading.Thread(target=self._run, args=(job,), daemon=True).start()
        if patience and job.ended.wait(patience):
            self._finish(job)

    def _run(self, job: "_Job[T]") -> None:
        with self._turn:
            if job is self._newest:
                job.run()
                self._deliver(lambda: self._finish(job))

    def _finish(self, job: "_Job[T]") -> None:
        if job is self._newest:
            self._newest = None
            job.done(job.result)


class _Job(Generic[T]):
    def __init__(self, work: Callable[[], T], done: Callable[[Callable[[], T]], None]) -> None:
        self.done = done
        self.ended = threading.Event()
        self._work = work
        self._value: Any = None
        self._error: Exception | None = None

    def run(self) -> None:
        try:
            self._value = self._work()
        except Exception as error:  # raised again on the UI thread
            self._error = error
        self.ended.set()

    def result(self) -> T:
        if self._error:
            raise self._error
        value: T = self._value
        return value
