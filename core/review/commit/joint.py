"""What the trees of a project have to commit: one commit for each repository that they lie in."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from notedesk.core.base.git.checkout import Checkout
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.commit.pending import (
    LeftFile,
    Pending,
    PendingFile,
    pending_commit,
)

F = TypeVar("F", PendingFile, LeftFile)


def pending_commits(hosts: Sequence[Host], *, with_accepted: bool = False) -> list[Pending]:
    """Those with something to commit come first. The first host is the main tree's."""
    by_root: dict[Path, Pending] = {}
    for host in hosts:
        nearest = next(place for place in (host.tree, *host.tree.parents) if place.is_dir())
        if checkout := Checkout.around(nearest):
            own = pending_commit(host, checkout, with_accepted=with_accepted)
            own = own if host is hosts[0] else _spelled(host, own)
            other = by_root.get(checkout.root)
            by_root[checkout.root] = _joined(other, own) if other else own
    return sorted(by_root.values(), key=lambda pending: not (pending.files or pending.accepted))


def _spelled(host: Host, pending: Pending) -> Pending:
    def renamed(files: list[F]) -> list[F]:
        return [
            f._replace(change=replace(f.change, name=host.spelled(f.change.file))) for f in files
        ]

    return replace(
        pending,
        files=renamed(pending.files),
        left=renamed(pending.left),
        accepted=renamed(pending.accepted),
        accepted_names=list(map(host.name_in_project, pending.accepted_names)),
    )


def _joined(first: Pending, second: Pending) -> Pending:
    """Where both have changed one file, the second's part waits for the next commit."""
    taken = {file.path for file in first.files}
    entries = {entry.id: entry for entry in (*first.entries, *second.entries)}
    return replace(
        first,
        files=[*first.files, *(file for file in second.files if file.path not in taken)],
        left=[*first.left, *second.left],
        accepted=[*first.accepted, *second.accepted],
        entries=sorted(entries.values(), key=lambda entry: entry.timestamp),
        accepted_names=[*first.accepted_names, *second.accepted_names],
        skipped=[*first.skipped, *second.skipped],
    )
