"""Reads the ledger into what matters of it. It only grows, so each reading resumes the last."""

import json
import os
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple

from notedesk.core.base.errors import NotedeskError, from_os_error
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import events
from notedesk.core.store.events import Event, read_event

_EVENT_TABLES = ("decisions", "curation", "renames")
_RUNS_KEPT = 200
_SALVAGE_ATTEMPTS = 100


class Damage(NamedTuple):
    line: int
    problem: str


@dataclass
class Ledger:
    priors: dict[str, Event] = field(default_factory=dict)
    first_lines: dict[str, int] = field(default_factory=dict)  # of each path's first decision
    decisions: dict[str, tuple[Event, ...]] = field(default_factory=dict)  # less the worklists
    curation: dict[str, tuple[Event, ...]] = field(default_factory=dict)
    renames: dict[str, tuple[Event, ...]] = field(default_factory=dict)  # by the new path
    undone: frozenset[str] = frozenset()
    runs: tuple[Event, ...] = ()
    damage: tuple[Damage, ...] = ()
    lines: int = 0

    def stands(self, event: Event) -> bool:
        return str(event.own.get("plan")) not in self.undone

    def curation_of(self, path: str) -> list[Event]:
        """What was decided about a note, also under the names that it had before."""
        found: list[Event] = []
        until = self.lines + 1
        while True:
            found += (e for e in self.curation.get(path, ()) if e.line < until and self.stands(e))
            moves = [e for e in self.renames.get(path, ()) if e.line < until and self.stands(e)]
            if not moves:
                return sorted(found, key=lambda event: event.line)
            path, until = moves[-1].path, moves[-1].line

    def _add(self, event: Event) -> None:
        if undone := event.own.get("undoes") or event.own.get("redoes"):
            self.undone |= {str(undone)}
        if isinstance(new := event.own.get("renamedTo"), str):
            self.renames[new] = (*self.renames.get(new, ()), event)
        if event.kind == events.SUMMARY:
            self.runs = (*self.runs[1 - _RUNS_KEPT :], event)
        elif event.kind == events.CURATION:
            self.curation[event.path] = (*self.curation.get(event.path, ()), event)
        elif event.kind == events.RECONCILIATION and event.path:
            self.priors[event.path] = event
            self.first_lines.setdefault(event.path, event.line)
            if event.decision != events.WORKLIST:
                self.decisions[event.path] = (*self.decisions.get(event.path, ()), event)


def _encoded(ledger: Ledger) -> dict[str, Any]:
    """For the cache. An event becomes the list of its fields."""

    def rows(found: Iterable[Event]) -> list[list[Any]]:
        return [list(event) for event in found]

    return {
        "priors": rows(ledger.priors.values()),
        "first_lines": ledger.first_lines,
        **{
            name: {path: rows(own) for path, own in getattr(ledger, name).items()}
            for name in _EVENT_TABLES
        },
        "undone": sorted(ledger.undone),
        "runs": rows(ledger.runs),
        "damage": [list(damage) for damage in ledger.damage],
        "lines": ledger.lines,
    }


def _decoded(data: dict[str, Any]) -> Ledger:
    def table(name: str) -> dict[str, tuple[Event, ...]]:
        return {path: tuple(map(Event._make, own)) for path, own in data[name].items()}

    return Ledger(
        priors={event.path: event for event in map(Event._make, data["priors"])},
        first_lines=dict(data["first_lines"]),
        decisions=table("decisions"),
        curation=table("curation"),
        renames=table("renames"),
        undone=frozenset(data["undone"]),
        runs=tuple(map(Event._make, data["runs"])),
        damage=tuple(map(Damage._make, data["damage"])),
        lines=data["lines"],
    )


def read_ledger(host: Host) -> Ledger:
    if os.path.exists(host.ledger) and not os.path.isfile(host.ledger):
        raise NotedeskError(
            f"The decision log, {host.ledger}, is not a file.", "Move it out of the way."
        )
    try:
        with open(host.ledger, "rb") as file:
            return _resume(host, file)
    except FileNotFoundError:
        return Ledger()
    except OSError as error:
        raise from_os_error(error, "read the decision log") from error


def _resume(host: Host, file: BinaryIO) -> Ledger:
    stat = os.fstat(file.fileno())
    identity = [stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
    bookmark = host.cache.get("ledger")
    if bookmark and bookmark["identity"] == identity:
        return _decoded(bookmark["ledger"])
    if bookmark and _checksum(file, bookmark["size"]) == bookmark["checksum"]:
        ledger, checksum = _decoded(bookmark["ledger"]), bookmark["checksum"]
    else:
        ledger, checksum = Ledger(), 0
        file.seek(0)
    line = b"\n"
    for line in file:
        checksum = zlib.crc32(line, checksum)
        ledger.lines += 1
        found, problem = parse_line(line)
        for fields in found:
            ledger._add(read_event(fields, ledger.lines))
        if problem:
            ledger.damage += (Damage(ledger.lines, problem),)
    if line.endswith(b"\n"):  # an unfinished line may yet be finished
        place = {"identity": identity, "size": file.tell(), "checksum": checksum}
        host.cache.put("ledger", {**place, "ledger": _encoded(ledger)})
    return ledger


def _checksum(file: BinaryIO, size: int) -> int:
    checksum = 0
    while size and (block := file.read(min(size, 1 << 20))):
        checksum, size = zlib.crc32(block, checksum), size - len(block)
    return checksum


def parse_line(line: bytes) -> tuple[list[dict[str, Any]], str]:
    """The events on a line, and what about it would stop the Mind Maintainer."""
    text = line.decode(errors="replace")
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return (_salvage(text), "is torn or is not JSON") if text.strip() else ([], "")
    if not isinstance(fields, dict):
        return [], "is not a JSON object"
    if not isinstance(fields.get("recheck", ""), str | None):
        mended = fields | {"recheck": events.recheck_text(fields["recheck"])}
        return [mended], "has a `recheck` that is not a string"
    return [fields], ""


def with_decisions(host: Host, ledger: bytes | None, other: bytes | None) -> tuple[bytes, int]:
    """A ledger with the decisions that only another has, fit to be shared; and how many those are."""
    lines = [line.rstrip() + b"\n" for line in (ledger or b"").splitlines()]
    known = set(lines)
    carried = [
        line
        for row in (other or b"").splitlines()
        for fields in parse_line(row)[0]
        if fields.get("eventType") in (events.CURATION, events.RECONCILIATION)
        and (line := events.as_lines([events.portable(host, fields)])) not in known
    ]
    return b"".join([*lines, *carried]), len(carried)


def _salvage(text: str) -> list[dict[str, Any]]:
    """Whole events that were glued onto a torn one."""
    found, end = [], 0
    starts = [match.start() for match in re.finditer(r'\{\s*"', text)]
    for start in starts[:_SALVAGE_ATTEMPTS]:
        if start >= end:
            try:
                fields, stop = json.JSONDecoder().raw_decode(text, start)
            except (ValueError, RecursionError):
                continue
            if "eventType" in fields:
                found.append(fields)
                end = stop
    return found
