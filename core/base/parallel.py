"""Spreads the first reading of a large tree over the machine's cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_WARM_UP = 50  # items; the patterns that they compile are then every worker's
_WORTH_IT = 600  # items; for fewer, starting processes costs more than it saves
_MAX_PROCESSES = 4
_TURNS, _MOST_AT_ONCE = 8, 100  # each handing over costs, and a large share leaves a core idle

_work: Callable[[Any], Any]  # inherited by the forked workers, so it need not be picklable


def parallel_map(work: Callable[[T], R], items: Sequence[T], weight: int = 1) -> Iterator[R]:
    """`map`, in order. An item is as much work as `weight` notes.

    Forking beside other threads is unsafe, so the workbench stays on one core.
    """
    global _work
    processes = min(os.cpu_count() or 1, _MAX_PROCESSES)
    if len(items) * weight < _WORTH_IT or processes < 2 or threading.active_count() > 1:
        yield from map(work, items)
        return
    yield from map(work, items[: _WARM_UP // weight])
    items = items[_WARM_UP // weight :]
    import multiprocessing  # slow to import, and a warm run never gets here

    _work = work
    try:
        pool = multiprocessing.get_context("fork").Pool(processes)
    except OSError:  # a sandbox with no semaphores
        yield from map(work, items)
        return
    with pool:
        share = len(items) // (processes * _TURNS) + 1
        yield from pool.imap(_call, items, chunksize=min(share, _MOST_AT_ONCE))


def _call(item: Any) -> Any:
    return _work(item)
