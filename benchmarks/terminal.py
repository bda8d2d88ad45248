"""Times a program on a real tmux screen, from the bytes that tmux receives."""

import os
import re
import select
import shlex
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

_PATIENCE = 60


class Terminal:
    def __init__(self, command: Sequence[object], environment: Mapping[str, str]) -> None:
        """The command waits for `start`, so that tmux's own start-up is not counted."""
        script = f"echo ready; read line; exec {shlex.join(map(str, command))}"
        socket = Path(environment["HOME"], f"tmux-{os.urandom(3).hex()}")
        self._tmux = ["tmux", "-u", "-f", os.devnull, "-S", str(socket)]
        self._client = subprocess.Popen(
            [*self._tmux, "-C", "new-session", "-x", "80", "-y", "24", "sh", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            bufsize=0,
        )
        self.wait_for("ready")
        self.pid = int(subprocess.check_output([*self._tmux, "display", "-p", "#{pane_pid}"]))

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        subprocess.run([*self._tmux, "kill-server"], check=False)
        self._client.communicate()
        time.sleep(0.2)

    def start(self, *texts: str) -> float:
        return self.press("Enter", *texts)

    def press(self, keys: str, *texts: str) -> float:
        """Seconds from the keys until all of the texts, which are patterns, have been drawn."""
        assert self._client.stdin
        started = time.perf_counter()
        self._client.stdin.write(f"send-keys {keys}\n".encode())
        self.wait_for(*texts)
        return time.perf_counter() - started

    def wait_for(self, *texts: str) -> None:
        seen = b""
        while not all(re.search(text.encode(), seen) for text in texts):
            chunk = self._read(_PATIENCE)
            if not chunk:
                raise TimeoutError(f"never drew {texts}: {seen[-2000:]!r}")
            seen += chunk

    def drain(self, quiet: float) -> int:
        """Read until nothing has come for `quiet` seconds. Returns how many bytes were drawn."""
        seen = b""
        while chunk := self._read(quiet):
            seen += chunk
        return sum(len(line) for line in seen.split(b"\n") if line.startswith(b"%output"))

    def settle(self, quiet: float = 1) -> None:
        """Wait until the program has stopped working."""
        while True:
            before = self.cpu_seconds
            self.drain(quiet)
            if self.cpu_seconds - before < quiet / 20:
                return

    @property
    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    @property
    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def _read(self, timeout: float) -> bytes:
        assert self._client.stdout
        ready = select.select([self._client.stdout], [], [], timeout)[0]
        return os.read(self._client.stdout.fileno(), 1 << 16) if ready else b""
