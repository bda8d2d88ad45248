"""What the hooks remember of one session: its failures, and the notes already named."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from notedesk.core.base.error_text import clipped, signature
from notedesk.core.base.files import append_lines
from notedesk.core.base.hashing import short_id
from notedesk.core.base.state_folder import Stored
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall.telling_line import telling_line
from notedesk.core.store.state import prepare
from notedesk.core.text.guard import safe

_KEEP_SECONDS = 7 * 86400


class Failure(NamedTuple):
    command: str
    error: str


class SessionLog:
    """One file a session, only ever appended to, because hooks run side by side."""

    def __init__(self, host: Host, session: str) -> None:
        self._host = host
        self._file = host.state / Stored.FAILURES / f"{short_id(session)}.jsonl"

    def add_failure(self, command: str, output: str) -> None:
        # Masked before it is cut, or half a secret would no longer be recognised.
        shown = shorten(one_line(safe(clipped(command))), 200)
        self._append({"command": shown, "error": telling_line(safe(clipped(output)))})

    def take_new_failures(self) -> list[Failure]:
        """Those since the last stop, less errors that this session was already asked about."""
        asked: set[str] = set()
        fresh: dict[str, Failure] = {}
        for record in self._records():
            if record.get("stop"):
                asked, fresh = asked | fresh.keys(), {}
            elif "error" in record and (key := signature(str(record["error"]))) not in asked:
                fresh[key] = Failure(str(record.get("command")), str(record["error"]))
        if fresh:
            self._append({"stop": True})
        return list(fresh.values())

    def take_unnamed(self, paths: list[str]) -> list[str]:
        """Those that the agent has not been told of since its context was last made."""
        named: list[object] = []
        for record in self._records() if paths else ():
            named = [] if record.get("start") else [*named, record.get("named")]
        unnamed = [path for path in paths if path not in named]
        for path in unnamed:
            self._append({"named": path})
        return unnamed

    def start(self) -> None:
        """A session also starts again when its context is compacted."""
        with suppress(OSError):
            if self._file.exists():
                self._append({"start": True})
            for file in self._file.parent.glob("*.jsonl"):
                if file.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    file.unlink()

    def _records(self) -> Iterator[dict[str, Any]]:
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            with suppress(ValueError):
                if isinstance(record := json.loads(line), dict):
                    yield record

    def _append(self, record: dict[str, object]) -> None:
        prepare(self._host)
        append_lines(self._file, json.dumps(record).encode() + b"\n")
