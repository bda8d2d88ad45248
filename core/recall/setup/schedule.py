"""A timer for `sync`: systemd user units, or a cron line."""

import shlex
import shutil
import subprocess
from pathlib import Path

from notedesk.core.base.hashing import short_id
from notedesk.core.base.launcher import notedesk_command
from notedesk.core.base.paths import read_file, tilde
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import xdg_base
from notedesk.core.store.plan import Change, Plan

LINGERING = "A user timer stops when you log out. `loginctl enable-linger` keeps it running."

# Without these, the timer would keep its state somewhere else than the workbench does,
# or mirror other notes than a sync by hand.
_CARRIED = lazy(
    r"XDG_(STATE|CACHE|CONFIG)_HOME|CODEX_HOME|CODEX_MIND_MAINTAINER_(HOME|\w+_DIR)"
    r"|NOTEDESK_(IGNORE|MACHINE_NAME|MIRROR_HOST_OWNED|APPROVAL|VALUES_FILE)"
)


class Schedule:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._command = notedesk_command("sync", "--tree", str(host.tree))
        self._variables = [
            f"{k}={v}" for k, v in sorted(host.environment.items()) if _CARRIED.fullmatch(k)
        ]
        name = f"notedesk-sync-{short_id(host.tree.resolve())[:8]}"
        folder = xdg_base("CONFIG", host.environment) / "systemd/user"
        self.service, self.timer = folder / f"{name}.service", folder / f"{name}.timer"

    @property
    def has_systemd(self) -> bool:
        return shutil.which("systemctl") is not None

    def cron_line(self, hours: int) -> str:
        when = f"17 */{hours} * * *" if hours < 24 else f"17 3 */{hours // 24} * *"
        words = ["env", *self._variables, *self._command] if self._variables else self._command
        return f"{when} " + shlex.join(words).replace("%", "\\%")

    def install_plan(self, hours: int) -> Plan:
        environment = "".join(f"Environment={_quoted(variable)}\n" for variable in self._variables)
        start = " ".join(_quoted(word).replace("$", "$$") for word in self._command)
        service = (
            "[Unit]\nDescription=Notedesk sync\n\n"
            f"[Service]\nType=oneshot\n{environment}ExecStart={start}\n"
        )
        timer = (
            f"[Unit]\nDescription=Notedesk sync, every {hours} hours\n\n"
            f"[Timer]\nOnActiveSec=10min\nOnUnitInactiveSec={hours}h\n\n"
            "[Install]\nWantedBy=timers.target\n"
        )
        return self._plan("Installed the sync timer", service.encode(), timer.encode())

    def remove_plan(self) -> Plan:
        return self._plan("Removed the sync timer", None, None)

    def systemctl(self, *arguments: str) -> tuple[bool, str]:
        """Whether it worked, and what it said."""
        try:
            command = ["systemctl", "--user", *arguments]
            done = subprocess.run(command, capture_output=True, text=True, timeout=30)
        except (OSError, subprocess.TimeoutExpired) as error:
            return False, str(error)
        return done.returncode == 0, (done.stdout or done.stderr).strip()

    def _plan(self, title: str, service: bytes | None, timer: bytes | None) -> Plan:
        def change(file: Path, after: bytes | None) -> Change:
            return Change(file, tilde(file, self._host.home), read_file(file), after)

        return Plan(
            title, (change(self.service, service), change(self.timer, timer)), bookkeeping=True
        )


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'
