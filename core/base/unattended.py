"""Runs a program of the person's choosing, usually an agent, with nobody at its terminal."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_OUTPUT_LIMIT = 1024 * 1024
_TICK = 0.25  # seconds


class Ending(NamedTuple):
    status: int | None  # none if its time ran out
    output: str  # its end, if there is much
    timeout: int

    def __str__(self) -> str:
        if self.status is None:
            return f"was stopped after {self.timeout} seconds"
        return f"ended with status {self.status}"


def run_unattended(
    command: Sequence[str],
    prompt: str,
    folder: Path,
    environment: Mapping[str, str],
    timeout: int,
    *,
    started: Callable[[], object] = lambda: None,
    tick: Callable[[], object] = lambda: None,
) -> Ending:
    """`tick` may raise to stop it. However it ends, what it started ends with it."""
    # Files, not pipes: a process that the command leaves behind could hold a pipe open for ever.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as output:
        stdin.write(prompt.encode(errors="replace"))
        stdin.seek(0)
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=output,
            stderr=output,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
        try:
            started()
            deadline = time.monotonic() + timeout
            while process.poll() is None and time.monotonic() < deadline:
                tick()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_TICK)
            status = process.returncode
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(max(output.seek(0, os.SEEK_END) - _OUTPUT_LIMIT, 0))
        return Ending(status, output.read(_OUTPUT_LIMIT).decode(errors="replace"), timeout)
