"""A run's log and last-run.md, in the Mind Maintainer's form and with its retention."""

import time
from contextlib import suppress

from notedesk.core import clock
from notedesk.core.guard import safe
from notedesk.core.notes.source import text_of
from notedesk.core.paths import read_file
from notedesk.core.settings.host import Host
from notedesk.core.store.files import append_lines, write_atomic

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
    lines = text_of(read_file(host.runs / "last-run.md")).split("\n")
    status = next((line.split(":", 1)[1] for line in lines if line.startswith("- Status:")), "")
    if not status.strip(" `").endswith("-failed"):
        return ""
    report = (line for line in lines if line.strip() and not line.startswith(("#", "- ")))
    return next(report, f"see {host.runs / 'last-run.md'}.")
