"""Fetching through GitPython, with progress. Imported only when there is something to fetch."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from git import Git, RemoteProgress

from notedesk.core.base.git.run import (
    IGNORED_VARIABLES,
    GitError,
    first_complaint,
    quiet_environment,
)


class _Reporter(RemoteProgress):
    def __init__(self, report: Callable[[str], None]) -> None:
        super().__init__()
        self._report = report

    def update(
        self,
        op_code: int,
        cur_count: str | float,
        max_count: str | float | None = None,
        message: str = "",
    ) -> None:
        if max_count and op_code & self.RECEIVING:
            self._report(f"{float(cur_count) / float(max_count):.0%}")


def fetch_origin(
    folder: Path, report: Callable[[str], None], *, unshallow: bool, timeout: int
) -> None:
    # GitPython can add to a command's environment but not take away, so `env` does that.
    unset = [word for name in IGNORED_VARIABLES for word in ("-u", name)]
    depth = ["--unshallow"] if unshallow else []
    command = ["env", *unset, "git", "fetch", "--progress", "--prune", *depth, "origin"]
    running = Git(folder).execute(
        command,
        as_process=True,
        universal_newlines=True,
        start_new_session=True,
        env=quiet_environment(),
    )
    assert running.proc is not None
    reporter, lines = _Reporter(report), []
    handle = reporter.new_message_handler()
    watchdog = _watchdog(running.pid, timeout)
    for line in running.stderr:
        # The timeout is for silence: a large clone on a slow link may take as long as it needs.
        watchdog.cancel()
        watchdog = _watchdog(running.pid, timeout)
        lines.append(line)
        handle(line)
    watchdog.cancel()
    status = running.proc.wait()
    if status:
        reason = (
            f"no answer in {timeout} seconds" if status < 0 else first_complaint("".join(lines))
        )
        raise GitError(f"git failed: {reason}.", "Try again later.")


def _watchdog(process_group: int, seconds: int) -> threading.Timer:
    def end() -> None:
        with suppress(ProcessLookupError):
            os.killpg(process_group, signal.SIGTERM)

    timer = threading.Timer(seconds, end)
    timer.daemon = True
    timer.start()
    return timer
