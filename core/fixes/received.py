"""This machine's copy of the pool, already screened, so that no hook needs the network or git."""

from pathlib import Path
from typing import NamedTuple

from notedesk.core.fixes.membership import FORMAT, Membership
from notedesk.core.fixes.report import Report
from notedesk.core.shapes import has_shape
from notedesk.core.store.state import read_rebuildable, write_json

_BRANCH = {"commit": str, "fixes": list[tuple[str, str]]}
_SHAPE = {"format": int, "pool": str, "timestamp": str, "reporters": dict}


class Branch(NamedTuple):
    commit: str
    reports: list[Report]


class Received(NamedTuple):
    pool: str
    timestamp: str  # of the last exchange; empty before the first
    branches: dict[str, Branch]  # by reporter


def read_received(membership: Membership, pool: str) -> Received:
    stored = read_rebuildable(_file(membership), _SHAPE)
    if not stored or (stored["format"], stored["pool"]) != (FORMAT, pool):
        return Received(pool, "", {})
    branches = {
        reporter: Branch(branch["commit"], list(map(Report._make, branch["fixes"])))
        for reporter, branch in stored["reporters"].items()
        if has_shape(branch, _BRANCH)
    }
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
