"""A run's log and last-run.md, in the Mind Maintainer's form and with its retention."""

import os
import time
from contextlib import suppress
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.files import append_lines, stat_or_none, write_atomic
from notedesk.core.base.paths import read_file
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.text.guard import safe

SUCCEEDED = "full-maintenance-succeeded"
HANDOFF_FAILED = "full-maintenance-failed"
OVERLAP = "skipped-overlap"


class RunRecord:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._started = clock.timestamp()
        self.id = (host.maintainer.get("RUN_ID") or clock.run_id()).replace("/", "-")
        self.log = host.runs / "logs" / f"{self.id}.log"

    def write(self, status: str, exit_code: int, lines: list[str], output: str = "") -> None:
        fields = {"Run ID": self.id, "Started": self._started, "Finished": clock.timestamp()}
        fields |= {"Status": status, "Exit code": str(int(exit_code)), "Log": str(self.log)}
        if status == OVERLAP:
            del fields["Finished"], fields["Exit code"]
        head = "".join(f"- {name}: {value}\n" for name, value in fields.items())
        report = safe("\n".join(lines)) + "\n"
        append_lines(self.log, f"{head}\n{report}{safe(output)}".encode(errors="replace"))
        page = f"# Last run of notedesk sync\n\n{head}\n{report}"
        write_atomic(self._host.runs / "last-run.md", page.encode(errors="replace"))
        self._prune()

    def note_failure(self, why: str) -> None:
        # Not atomic: on a full disk an empty file is left, and that still says that it failed.
        with suppress(OSError):
            self._host.state.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._host.state / Stored.SYNC_FAILURE).write_bytes(safe(why).encode(errors="replace"))

    def clear_failure(self) -> None:
        with suppress(OSError):
            (self._host.state / Stored.SYNC_FAILURE).unlink()

    def _prune(self) -> None:
        number = self._host.maintainer.number
        days, minimum = number("LOG_RETENTION_DAYS", 90), number("MIN_LOGS_TO_KEEP", 20)
        with suppress(OSError):  # another run may be pruning too
            logs = sorted(
                ((f.stat().st_mtime, f) for f in self.log.parent.glob("*.log")), reverse=True
            )
            for modified, file in logs[minimum:] if days else ():
                if modified < time.time() - days * 86400:
                    file.unlink()


def last_failure(host: Host) -> str:
    """Why the last run failed, whether it was ours or the Mind Maintainer's. Nothing if it did not."""
    page, own = host.runs / "last-run.md", host.state / Stored.SYNC_FAILURE
    lines = _text(page).split("\n")
    field = next((line.split(":", 1)[1] for line in lines if line.startswith("- Status:")), "")
    status = field.strip(" `")
    if os.path.isfile(own):
        has_run_since = status not in ("", OVERLAP) and _modified(page) > _modified(own)
        if not has_run_since:
            return _text(own) or "it could not record why."
    if not status.endswith("-failed"):
        return ""
    report = (line for line in lines if line.strip() and not line.startswith(("#", "- ")))
    return next(report, f"see {page}.")


def _text(file: Path) -> str:
    try:
        return text_of(read_file(file))
    except NotedeskError:
        return ""


def _modified(file: Path) -> int:
    stat = stat_or_none(file)
    return stat.st_mtime_ns if stat else 0
