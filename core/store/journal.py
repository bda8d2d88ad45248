"""What each applied plan did, one file a plan, in the order that they were applied."""

import os
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from notedesk.core.errors import NotedeskError
from notedesk.core.settings.host import Host
from notedesk.core.store.plan import Actor, EventFields
from notedesk.core.store.state import read_json


@dataclass(frozen=True)
class Step:
    """One file's part in a plan. Both hashes name kept versions."""

    file: str
    name: str
    before: str | None
    after: str | None
    mode: int | None  # as it was before


@dataclass(frozen=True)
class Entry:
    id: str
    timestamp: str
    title: str
    by: Actor
    steps: tuple[Step, ...]
    events: list[EventFields]
    bookkeeping: bool
    undoes: str | None
    folders: list[str]  # that the plan made
    ledger: str
    ledger_size: int  # before the events

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def read_entry(file: Path) -> Entry | None:
    fields = read_json(file)
    if fields is None:
        return None
    try:
        return Entry(**fields | {"steps": tuple(Step(**step) for step in fields["steps"])})
    except (TypeError, KeyError):
        raise NotedeskError(f"{file} is damaged.", "Move it away and try again.") from None


_read_finished = lru_cache(maxsize=20_000)(read_entry)  # a finished entry never changes


def entries(host: Host) -> list[Entry]:
    """Oldest first."""
    found = (_read_finished(host.state / "journal" / name) for name in _names(host))
    return [entry for entry in found if entry]


def next_file(host: Host, plan_id: str) -> Path:
    # Numbered, not timed: a small host's clock jumps when it boots.
    last = int(names[-1].partition("-")[0]) if (names := _names(host)) else 0
    return host.state / "journal" / f"{last + 1:08}-{plan_id}.json"


def _names(host: Host) -> list[str]:
    folder = host.state / "journal"
    return sorted(n for n in os.listdir(folder) if n[:8].isdigit()) if folder.is_dir() else []
