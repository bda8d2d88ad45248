"""Runs a git command whose hooks and signer are the person's, and outlives their interruption."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.run import REPOSITORY_VARIABLES

_STOPPING = (signal.SIGINT, signal.SIGHUP, signal.SIGTERM, signal.SIGQUIT)
_GLANCE = 0.2  # seconds
_LINES_QUOTED = 12


class Ended(NamedTuple):
    status: int  # negative where a signal ended it
    said: str


@contextmanager
def signals_held() -> Iterator[list[int]]:
    """Lists those that arrive. Ctrl+C is spent on git, and any other takes effect afterwards."""
    arrived: list[int] = []
    can_hold = threading.current_thread() is threading.main_thread()
    previous = {
        number: signal.signal(number, lambda number, _: arrived.append(number))
        for number in _STOPPING
        if can_hold and signal.getsignal(number) is not signal.SIG_IGN
    }
    try:
        yield arrived
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for other in set(arrived) - {signal.SIGINT}:
            signal.raise_signal(other)


def run_hooked(
    root: Path,
    *arguments: str,
    stdin: bytes,
    environment: dict[str, str],
    signals: list[int],
    meanwhile: Callable[[], None],
) -> Ended:
    """With the person's terminal, language and settings, and for as long as it takes."""
    inherited = {k: v for k, v in os.environ.items() if k not in REPOSITORY_VARIABLES}
    # Files, because a hook that outlives git would hold a pipe open.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin)
        given.seek(0)
        process = subprocess.Popen(
            ["git", "-C", str(root), *arguments],
            stdin=given,
            stdout=output,
            stderr=output,
            env=inherited | environment,
        )
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GLANCE)
                break
            if signals:  # it may have been sent to us alone
                process.send_signal(signals[-1])
            meanwhile()
        output.seek(0)
        lines = output.read().decode(errors="replace").strip().split("\n")
    return Ended(process.returncode, "\n".join(lines[-_LINES_QUOTED:]))
