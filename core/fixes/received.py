"""This machine's copy of the pool, already screened, so that no hook needs the network or git."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from notedesk.core.fixes.membership import FORMAT, Membership
from notedesk.core.fixes.report import FixReport
from notedesk.core.records import read_untyped, write_json


class ReporterBranch(NamedTuple):
    commit: str
    reports: list[FixReport]


class Received(NamedTuple):
    pool: str
    timestamp: str  # of the last exchange; empty before the first
    branches: dict[str, ReporterBranch]  # by reporter


def read_received(membership: Membership, pool: str) -> Received:
    with suppress(TypeError, KeyError, AttributeError):
        stored = read_untyped(_file(membership))
        if (stored["format"], stored["pool"]) == (FORMAT, pool):
            branches = {
                reporter: ReporterBranch(
                    str(row["commit"]), [FixReport(*map(str, r)) for r in row["fixes"]]
                )
                for reporter, row in stored["reporters"].items()
            }
            return Received(pool, str(stored["timestamp"]), branches)
    return Received(pool, "", {})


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
