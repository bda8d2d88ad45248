"""Turning shared fixes on and off, and saying how they stand."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.run import GitError, without_credentials
from notedesk.core.base.git.store import OfflineError
from notedesk.core.base.git.urls import address_of
from notedesk.core.base.paths import read_file
from notedesk.core.notes.settings.host import Host, open_host
from notedesk.core.notes.settings.pool_membership import (
    Membership,
    Reporter,
    new_reporter,
    setting_for,
)
from notedesk.core.recall.fixes.exchange import Exchanged, exchange_with, refuse_shared_source
from notedesk.core.recall.fixes.outgoing import OutgoingFixes, destination_of, gather, trees_of
from notedesk.core.recall.fixes.pool import open_pool
from notedesk.core.recall.fixes.received import Received, discard_received, read_received
from notedesk.core.recall.fixes.report import FixReport
from notedesk.core.store.apply import apply_unjournalled
from notedesk.core.store.plan import Change, actor_of, require_person


class PoolStatus(NamedTuple):
    reporter: Reporter
    received: Received | None  # None while it is off
    outgoing: OutgoingFixes

    @property
    def published(self) -> list[FixReport]:
        own = self.received.branches.get(self.reporter.id) if self.received else None
        return own.reports if own else []

    @property
    def others(self) -> list[list[FixReport]]:
        """The reports of each other reporter that has any."""
        branches = self.received.branches if self.received else {}
        return [b.reports for id_, b in branches.items() if b.reports and id_ != self.reporter.id]

    @property
    def left_behind(self) -> list[str]:
        """Former pools that may still hold this reporter's branch."""
        current = self.received.pool if self.received else None
        return [url for url in self.reporter.pools if url != current]


def read_status(membership: Membership) -> PoolStatus:
    url, reporter = membership.pool(), membership.reporter()
    if url is None:
        return PoolStatus(reporter, None, OutgoingFixes())
    return _status(membership, reporter, url)


def _status(membership: Membership, reporter: Reporter, url: str) -> PoolStatus:
    received = read_received(membership, url)
    outgoing = gather(membership.environment, destination_of(reporter, received))
    return PoolStatus(reporter, received, outgoing)


def preview_on(membership: Membership, url: str, here: Host | None, earlier: bool) -> PoolStatus:
    """Writes nothing, and asks the pool nothing."""
    _check(membership, url, here)
    reporter = membership.reporter()
    reporter.pools[url] = _since(membership, url, earlier)
    return _status(membership, reporter, url)


def turn_on(
    membership: Membership, url: str, here: Host | None, earlier: bool, timeout: float
) -> list[str]:
    """Returns the notices of the first exchange."""
    _check(membership, url, here)
    with membership.lock():
        try:
            with open_pool(membership, url, timeout) as pool:
                pool.tips()
        except OfflineError as error:
            message = f"The pool did not answer, so nothing changed: {error.message}"
            raise GitError(message, error.hint) from None
        reporter = membership.reporter()
        reporter.pools[url] = _since(membership, url, earlier)
        membership.save(reporter)
        _set(membership, setting_for(url))
        exchange_with(membership, url, timeout, done := Exchanged())
        return done.notices


def turn_off(membership: Membership, timeout: float) -> dict[str, str]:
    """Returns each pool that it left, with why the branch is still there, or else nothing."""
    if not (membership.is_on or membership.folder.exists()):
        return {}
    with membership.lock():
        _set(membership, None)
        discard_received(membership)
        reporter = membership.reporter()
        outcomes = {url: _leave(membership, url, reporter.id, timeout) for url in reporter.pools}
        if outcomes:
            remaining = {url: since for url, since in reporter.pools.items() if outcomes[url]}
            # A new id ends every confirmation, so that joining again sends nothing unasked.
            membership.save(Reporter(reporter.id, remaining) if remaining else new_reporter())
    return outcomes


def _leave(membership: Membership, url: str, reporter: str, timeout: float) -> str:
    try:
        with open_pool(membership, url, timeout) as pool:
            if reporter in pool.tips():
                pool.withdraw(reporter)
    except GitError as error:
        return error.message
    return ""


def _check(membership: Membership, url: str, here: Host | None) -> None:
    require_person(
        actor_of(membership.environment), "turn shared fixes on", "Ask them to run this."
    )
    if not url.isprintable():
        raise UsageError("That is not a git URL.", "Give the pool's URL, or the path to it.")
    if (current := membership.pool()) and current != url:
        is_same = address_of(current) == address_of(url)
        raise NotedeskError(
            f"Shared fixes are already on, with {without_credentials(current)}.",
            "Use that spelling."
            if is_same
            else "Leave that pool first, with `notedesk fixes off`.",
        )
    refuse_shared_source(url, [*filter(None, [here]), *_known_hosts(membership)])


def _known_hosts(membership: Membership) -> Iterator[Host]:
    for tree in trees_of(membership.environment):
        with suppress(NotedeskError):  # its own sync checks again
            yield open_host(tree, membership.environment, tree)


def _since(membership: Membership, url: str, earlier: bool) -> str:
    """Turning it on again changes nothing, and after `off` the time between does not count."""
    joined = membership.reporter().pools.get(url) if membership.pool() == url else None
    return "" if earlier else clock.timestamp() if joined is None else joined


def _set(membership: Membership, content: bytes | None) -> None:
    """No tree's journal has it, so no undo can turn it on. The URL may hold a password."""
    file = membership.setting
    mode = 0o600 if content else None
    apply_unjournalled(Change(file, file.name, read_file(file), content, mode))
