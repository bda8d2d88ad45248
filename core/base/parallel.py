"""Spreads a first reading over the machine's cores.

`multiprocessing.Pool` is slow to start, and waits for ever for a worker that is killed.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import BinaryIO, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_WARM_UP = 50  # items; the patterns that they compile are then every worker's
_WORTH_IT = 600  # items; for fewer, starting processes costs more than it saves
_ROUND = 1024  # items, whose results are in memory together
_SHARES = 256  # of a round, so that one byte names each
_MAX_PROCESSES = 4


def parallel_map(work: Callable[[T], R], items: Sequence[T], weight: int = 1) -> Iterator[R]:
    """`map`, in order. An item is as much work as `weight` notes.

    Forking beside other threads is unsafe, so the workbench stays on one core.
    """
    workers = min(os.cpu_count() or 1, _MAX_PROCESSES) - 1
    if len(items) * weight < _WORTH_IT or not workers or threading.active_count() > 1:
        yield from map(work, items)
        return
    results = list(map(work, items[: _WARM_UP // weight]))
    for start in range(len(results), len(items), _ROUND):
        with ExitStack() as stack:
            finish = _begin_round(work, items[start : start + _ROUND], workers, stack)
            yield from results  # the workers go on while the caller stores these
            results = finish()
    yield from results


def _begin_round(
    work: Callable[[T], R], items: Sequence[T], workers: int, stack: ExitStack
) -> Callable[[], list[R]]:
    """Each process takes the next share from a pipe until none is left."""
    import pickle  # a warm run never gets here

    def take_shares() -> dict[int, R]:
        shares = iter(lambda: os.read(waiting, 1), b"")
        places = (at for (first,) in shares for at in range(first, len(items), _SHARES))
        return {at: work(items[at]) for at in places}

    def finish() -> list[R]:
        done = take_shares()
        for reply in replies:
            with suppress(EOFError, pickle.UnpicklingError):
                done |= pickle.load(reply)
        # What a worker failed at is done again here, where an error can be told.
        return [done[at] if at in done else work(item) for at, item in enumerate(items)]

    waiting, filler = os.pipe()
    stack.callback(os.close, waiting)
    os.write(filler, bytes(range(_SHARES)))
    os.close(filler)
    replies: list[BinaryIO] = []
    with suppress(OSError):  # no more processes are allowed
        replies += (_forked(lambda: pickle.dumps(take_shares()), stack) for _ in range(workers))
    stack.callback(os.read, waiting, _SHARES)  # if the caller gives up, so do the workers
    return finish


def _forked(reply: Callable[[], bytes], stack: ExitStack) -> BinaryIO:
    reading, writing = os.pipe()
    ours = stack.enter_context(open(reading, "rb"))  # noqa: SIM115
    with open(writing, "wb") as theirs:
        if not (worker := os.fork()):
            try:
                ours.close()
                theirs.write(reply())
                theirs.flush()
            finally:
                os._exit(0)
    stack.callback(_wait_for, worker, ours)
    return ours


def _wait_for(worker: int, reply: BinaryIO) -> None:
    reply.close()  # or it could wait to write, while we wait for it
    with suppress(ChildProcessError):  # whoever started us ignores SIGCHLD
        os.waitpid(worker, 0)
