"""This machine's copy of the pool, already screened, so that no hook needs the network or git."""

from pathlib import Path
from typing import NamedTuple, TypedDict

from notedesk.core.base.records import Versioned, read_rebuildable, write_json
from notedesk.core.notes.settings.pool_membership import FORMAT, Membership
from notedesk.core.recall.fixes.report import FixReport


class ReporterBranch(NamedTuple):
    commit: str
    reports: list[FixReport]


class Received(NamedTuple):
    pool: str
    timestamp: str  # of the last exchange; empty before the first
    branches: dict[str, ReporterBranch]  # by reporter


class _StoredBranch(TypedDict):
    commit: str
    fixes: list[FixReport]


class _ReceivedFile(Versioned):
    pool: str
    timestamp: str
    reporters: dict[str, _StoredBranch]


def read_received(membership: Membership, pool: str) -> Received:
    stored = read_rebuildable(_file(membership), _ReceivedFile)
    if not stored or (stored["format"], stored["pool"]) != (FORMAT, pool):
        return Received(pool, "", {})
    rows = stored["reporters"].items()
    branches = {reporter: ReporterBranch(row["commit"], row["fixes"]) for reporter, row in rows}
    return Received(pool, stored["timestamp"], branches)


def write_received(membership: Membership, received: Received) -> None:
    reporters = {
        reporter: {"commit": branch.commit, "fixes": branch.reports}
        for reporter, branch in received.branches.items()
    }
    fields = {"pool": received.pool, "timestamp": received.timestamp, "reporters": reporters}
    write_json(_file(membership), {"format": FORMAT, **fields})


def discard_received(membership: Membership) -> None:
    _file(membership).unlink(missing_ok=True)


def _file(membership: Membership) -> Path:
    return membership.folder / "received.json"
