"""Our own locks, and the run lock that we share with the Mind Maintainer."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from notedesk.core.base.errors import BusyError
from notedesk.core.base.paths import read_file
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.plan import RUN_TOKEN
from notedesk.core.store.state import prepare

PATIENCE = 30  # seconds

_held: set[tuple[int, Path]] = set()


def own_lock(host: Host, patience: float = PATIENCE) -> AbstractContextManager[None]:
    busy = BusyError("Another Notedesk is writing to this tree.", "Try again in a moment.")
    return _locked(prepare(host) / Stored.LOCK, patience, busy)


def run_lock(host: Host, patience: float = 1) -> AbstractContextManager[None]:
    """Always taken before our own lock."""
    token = host.environment.get(RUN_TOKEN)
    if token and read_file(host.state / Stored.RUN_TOKEN) == token.encode():
        return nullcontext()
    busy = BusyError(
        "A maintenance run holds the lock (run.lock), so nothing was written.",
        "Try again when it has finished.",
    )
    prepare(host)
    host.runs.mkdir(parents=True, exist_ok=True)
    return _locked(host.runs / "run.lock", patience, busy)


def tidy_lock(host: Host) -> AbstractContextManager[None]:
    """Held for as long as the agent runs. It holds up no write."""
    busy = BusyError("An agent is already tidying these notes.", "Wait for its draft.")
    return _locked(prepare(host) / Stored.TIDY_LOCK, 0, busy)


@contextmanager
def _locked(file: Path, patience: float, busy: BusyError) -> Iterator[None]:
    holder = threading.get_ident(), file
    if holder in _held:
        yield
        return
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        deadline = time.monotonic() + patience
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise busy
            time.sleep(0.01)
        _held.add(holder)
        yield
    finally:
        _held.discard(holder)
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
