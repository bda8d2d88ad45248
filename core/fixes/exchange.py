"""Publishes this machine's fixes, and fetches the other reporters'."""

import os
from collections.abc import Iterable, Iterator

from notedesk.core import clock
from notedesk.core.errors import NotedeskError
from notedesk.core.fixes.membership import Membership
from notedesk.core.fixes.outgoing import Outgoing, gather
from notedesk.core.fixes.pool import Pool, open_pool
from notedesk.core.fixes.received import Branch, Received, read_received, write_received
from notedesk.core.fixes.report import Report
from notedesk.core.git.run import GitError, without_credentials
from notedesk.core.reconcile.remotes import remote_at
from notedesk.core.settings.host import Host
from notedesk.core.text import count

MOST_REPORTERS = 200


def is_on(host: Host) -> bool:
    return os.path.exists(Membership(host.environment).setting)


def exchange(host: Host) -> list[str]:
    """Returns notices. Nothing about the pool makes a sync fail."""
    if not is_on(host):
        return []
    membership = Membership(host.environment)
    try:
        with membership.lock():
            url = membership.pool()
            if url is None:  # it was turned off while we waited
                return []
            refuse_shared_source(url, [host])
            return exchange_with(membership, url, host.settings.git_timeout)
    except (NotedeskError, OSError) as error:
        return [f"Shared fixes were not exchanged: {error}"]


def refuse_shared_source(url: str, hosts: Iterable[Host]) -> None:
    for host in hosts:
        if remote := remote_at(host, url):
            raise NotedeskError(
                f"{without_credentials(url)} holds the {remote.label} of {host.tree}, "
                "so it cannot be the pool.",
                "Give the pool a repository of its own.",
            )


def exchange_with(membership: Membership, url: str, timeout: float) -> list[str]:
    """Under the membership's lock. Raises if the pool does not answer."""
    reporter = membership.reporter()
    if url not in reporter.pools:  # the setting was written by hand, or came from another machine
        reporter.pools[url] = clock.timestamp()
        membership.save(reporter)
    outgoing = gather(membership.environment, reporter.pools[url], remember=True)
    notices = outgoing.notices
    with open_pool(membership, url, timeout) as pool:
        tips = pool.tips()
        known = read_received(membership, url).branches
        branches = {id_: branch for id_, branch in known.items() if tips.get(id_) == branch.commit}
        try:
            _publish(pool, reporter.id, outgoing.reports, tips, branches)
            notices += _withdrawn_for_approval(known.get(reporter.id), outgoing)
        except GitError as error:
            notices.append(
                f"The pool refused this machine's fixes, and keeps any that it had: {error.message} "
                "You need the right to replace and delete your own branch there."
            )
        notices += _fetch(pool, sorted(tips.keys() - {reporter.id}), reporter.id, branches)
    write_received(membership, Received(url, clock.timestamp(), branches))
    return notices


def _publish(
    pool: Pool, own: str, reports: list[Report], tips: dict[str, str], branches: dict[str, Branch]
) -> None:
    if not reports:
        if own in tips:
            pool.withdraw(own)
            branches.pop(own, None)
    elif own not in branches or branches[own].reports != sorted(reports):
        branches[own] = pool.publish(own, reports)


def _withdrawn_for_approval(before: Branch | None, outgoing: Outgoing) -> Iterator[str]:
    shared = set(before.reports if before else ())
    if withdrawn := shared.intersection(outgoing.unapproved).difference(outgoing.reports):
        yield (
            f"Approval is on, so the pool no longer has {count(len(withdrawn), 'fix', 'fixes')} that "
            "nobody approved. `notedesk fixes status` lists them, and `notedesk note approve PATH` "
            "shares one again."
        )


def _fetch(pool: Pool, others: list[str], own: str, branches: dict[str, Branch]) -> list[str]:
    """Adds the reporters that are new or changed to `branches`, as far as there is room."""
    room = max(MOST_REPORTERS - len(branches.keys() - {own}), 0)
    unread = [reporter for reporter in others if reporter not in branches]
    try:
        branches.update(pool.read(unread[:room]))
    except GitError as error:
        return [f"The pool's new fixes were not fetched: {error}"]
    too_many = f"The pool has {len(others):,} other reporters, and only {MOST_REPORTERS} are read."
    return [too_many] if len(unread) > room else []
