"""Fetching through GitPython, with progress. Imported only when there is something to fetch."""

import os
import signal
import threading
from contextlib import suppress
from pathlib import Path

from git import Git, RemoteProgress

from notedesk.core.gitcli import (
    REPOSITORY_VARIABLES,
    GitError,
    first_complaint,
    git,
    git_text,
    quiet_environment,
)
from notedesk.core.notes.scan import Progress


class _Reporter(RemoteProgress):
    def __init__(self, report: Progress | None) -> None:
        super().__init__()
        self._report = report

    def update(
        self,
        op_code: int,
        cur_count: str | float,
        max_count: str | float | None = None,
        message: str = "",
    ) -> None:
        if self._report and max_count and op_code & self.RECEIVING:
            self._report(f"{float(cur_count) / float(max_count):.0%}")


def download(
    folder: Path, url: str, unshallow: bool, timeout: int, report: Progress | None
) -> None:
    """Make `folder` a clone of `url` with its whole history, or bring it up to date."""
    if not folder.exists():
        git(None, "init", "-q", "--", str(folder))
        git(folder, "remote", "add", "--", "origin", url)
    git(folder, "remote", "set-url", "--", "origin", url)
    for name in REPOSITORY_VARIABLES:  # GitPython can add to the environment, but not take away
        os.environ.pop(name, None)
    command = ["git", "fetch", "--progress", "--prune", *["--unshallow"] * unshallow, "origin"]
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
    git_text(folder, "remote", "set-head", "origin", "--auto")


def _watchdog(process_group: int, seconds: int) -> threading.Timer:
    def end() -> None:
        with suppress(ProcessLookupError):
            os.killpg(process_group, signal.SIGTERM)

    timer = threading.Timer(seconds, end)
    timer.daemon = True
    timer.start()
    return timer
