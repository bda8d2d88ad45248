"""Publishes this machine's fixes, and fetches the other reporters'."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.run import GitError, without_credentials
from notedesk.core.base.strings import count
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.pool_membership import Membership
from notedesk.core.recall.fixes.outgoing import OutgoingFixes, destination_of, gather
from notedesk.core.recall.fixes.pool import Pool, open_pool
from notedesk.core.recall.fixes.received import (
    Received,
    ReporterBranch,
    read_received,
    write_received,
)
from notedesk.core.recall.fixes.report import FixReport
from notedesk.core.review.reconcile.remotes import remote_at

MOST_REPORTERS = 200


@dataclass
class Exchanged:
    """It is filled in as things happen, so that no later failure hides what has left."""

    pool: str = ""  # fit to be shown
    sent: list[FixReport] = field(default_factory=list)
    withdrawn: list[FixReport] = field(default_factory=list)
    outgoing: OutgoingFixes = field(default_factory=OutgoingFixes)
    notices: list[str] = field(default_factory=list)
    is_dry_run: bool = False

    @property
    def has_changed_the_pool(self) -> bool:
        return bool(self.sent or self.withdrawn)

    @property
    def has_news(self) -> bool:
        return bool(self.has_changed_the_pool or any(f.is_new for f in self.outgoing.waiting))

    @property
    def lines(self) -> Iterator[str]:
        verbs = ("Would send", "Would withdraw") if self.is_dry_run else ("Sent", "Withdrew")
        for verb, way, reports in ((verbs[0], "to", self.sent), (verbs[1], "from", self.withdrawn)):
            if reports:
                yield f"{verb} {count(len(reports), 'fix', 'fixes')} {way} the pool, {self.pool}:"
                yield from (f"- {report.signature}\n  {report.fix}" for report in reports)
        if waiting := len(self.outgoing.waiting):
            yield (
                f"{count(waiting, 'fix waits', 'fixes wait')} for you to confirm, "
                "in the inbox or with `notedesk fixes send`."
            )

    def note_change(self, was: Collection[FixReport], recorded: Collection[FixReport]) -> None:
        """The two differ after a push that was cut off, which is then told of late."""
        reports = self.outgoing.reports
        self.sent = [report for report in reports if report not in was or report not in recorded]
        self.withdrawn = sorted({*was, *recorded}.difference(reports))


def exchange(host: Host, dry_run: bool) -> Exchanged | None:
    """None while it is off. Nothing about the pool makes a sync fail."""
    membership, done = Membership(host.environment), Exchanged(is_dry_run=dry_run)
    if not membership.is_on:
        return None
    try:
        with membership.lock():
            url = membership.pool()
            if url is None:  # it was turned off while we waited
                return None
            done.pool = without_credentials(url)
            refuse_shared_source(url, [host])
            if dry_run:
                to = destination_of(membership.reporter(), read_received(membership, url))
                done.outgoing = gather(membership.environment, to)
                done.notices += done.outgoing.notices
                done.note_change(to.sent, to.sent)
            else:
                exchange_with(membership, url, host.settings.git_timeout, done)
    except (NotedeskError, OSError) as error:
        done.notices.append(f"Shared fixes were not exchanged: {error}")
    return done


def refuse_shared_source(url: str, hosts: Iterable[Host]) -> None:
    for host in hosts:
        if remote := remote_at(host, url):
            raise NotedeskError(
                f"{without_credentials(url)} holds the {remote.label} of {host.tree}, "
                "so it cannot be the pool.",
                "Give the pool a repository of its own.",
            )


def exchange_with(membership: Membership, url: str, timeout: float, done: Exchanged) -> None:
    """Under the membership's lock. Raises if the pool does not answer."""
    reporter = membership.reporter()
    if url not in reporter.pools:  # the setting was written by hand, or came from another machine
        reporter.pools[url] = clock.timestamp()
        membership.save(reporter)
    known, own = read_received(membership, url), reporter.id

    def look() -> Collection[FixReport]:
        to = destination_of(reporter, known)
        done.outgoing = gather(membership.environment, to, remember=True)
        return to.sent

    recorded = look()  # before the pool is asked, which may not answer
    with open_pool(membership, url, timeout) as pool:
        tips = pool.tips()
        branches = {id_: b for id_, b in known.branches.items() if tips.get(id_) == b.commit}
        if own in tips and own not in branches:
            branches |= pool.read([own])
            # Others can write to it, so it says what was sent only where our record is lost.
            if not known.timestamp:
                known.branches[own] = branches[own]
                recorded = look()
        done.notices += done.outgoing.notices
        was = branches.pop(own, None)
        try:
            if now := _publish(pool, own, done.outgoing.reports, was, known.branches.get(own)):
                branches[own] = now
            done.note_change(was.reports if was else (), recorded)
        except GitError as error:
            if own in known.branches:
                branches[own] = known.branches[own]
            done.notices.append(
                f"The pool refused this machine's fixes, and keeps any that it had: {error.message} "
                "You need the right to replace and delete your own branch there."
            )
        done.notices += _fetch(pool, sorted(tips.keys() - {own}), own, branches)
    write_received(membership, Received(url, clock.timestamp(), branches))


def _publish(
    pool: Pool,
    own: str,
    reports: list[FixReport],
    there: ReporterBranch | None,
    recorded: ReporterBranch | None,
) -> ReporterBranch | None:
    if not reports:
        if there:
            pool.withdraw(own)
        return None
    if there and there == recorded and there.reports == sorted(reports):
        return there
    return pool.publish(own, reports)


def _fetch(
    pool: Pool, others: list[str], own: str, branches: dict[str, ReporterBranch]
) -> list[str]:
    """Adds the reporters that are new or changed to `branches`, as far as there is room."""
    room = max(MOST_REPORTERS - len(branches.keys() - {own}), 0)
    unread = [reporter for reporter in others if reporter not in branches]
    try:
        branches.update(pool.read(unread[:room]))
    except GitError as error:
        return [f"The pool's new fixes were not fetched: {error}"]
    too_many = f"The pool has {len(others):,} other reporters, and only {MOST_REPORTERS} are read."
    return [too_many] if len(unread) > room else []
