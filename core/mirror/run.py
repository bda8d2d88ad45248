"""Carries a tree both ways: fetch, apply what the policy allows, and push the rest."""

import os
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from notedesk.core import clock
from notedesk.core.errors import NotedeskError, TreeError, from_os_error
from notedesk.core.git.run import GitError
from notedesk.core.git.store import OfflineError
from notedesk.core.hashing import short_id
from notedesk.core.index.opening import read_tree
from notedesk.core.mirror.accidents import Accidents
from notedesk.core.mirror.contact import Contact, read_contact, write_contact
from notedesk.core.mirror.differences import Version, Versions, are_alike, differences
from notedesk.core.mirror.joining import refuse_shared, store_of
from notedesk.core.mirror.layouts import layout_of
from notedesk.core.mirror.local import LocalNotes
from notedesk.core.mirror.plans import incoming_plan
from notedesk.core.mirror.policy import Policy, Ruling
from notedesk.core.mirror.record import Hold, Push, Record, Waiting, read_record, write_record
from notedesk.core.mirror.remote import Branch, Origin, Outgoing
from notedesk.core.mirror.settings import machine_name, mirror_of
from notedesk.core.review.watched import note_first_sight
from notedesk.core.settings.host import Host
from notedesk.core.store import journal
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Plan
from notedesk.core.store.values import note_baseline
from notedesk.core.text import listing

_ATTEMPTS = 6
_PAUSE = 0.1  # seconds, at most, after the first rejected push


@dataclass
class Carried:
    """What a run did, or with `dry_run` would do. Each table says how a path changed."""

    received: dict[str, str] = field(default_factory=dict)
    sent: dict[str, str] = field(default_factory=dict)
    waiting: list[Waiting] = field(default_factory=list)
    newly_waiting: bool = False
    plans: list[tuple[Plan, JournalEntry | None]] = field(default_factory=list)
    offline: str = ""
    left_out: str = ""
    notices: list[str] = field(default_factory=list)
    failure: NotedeskError | None = None


def carry(host: Host, dry_run: bool, carried: Carried) -> None:
    """Adds to `carried`. The caller holds the run lock."""
    try:
        _Run(host, dry_run, carried).carry()
    except OfflineError as error:
        carried.offline = error.message
        carried.notices.append(f"The mirror is offline: {error.message} The next sync tries again.")
        if not dry_run:
            write_contact(host, read_contact(host)._replace(offline=error.message))
    except NotedeskError as error:
        carried.failure = error
    except OSError as error:
        carried.failure = from_os_error(error, "mirror the tree")


class _Run:
    def __init__(self, host: Host, dry_run: bool, carried: Carried) -> None:
        self._host, self._dry_run, self._carried = host, dry_run, carried
        self._mirror = mirror_of(host)
        self._layout = layout_of(self._mirror)
        self._store = store_of(host, self._mirror)

    def carry(self) -> None:
        host, carried = self._host, self._carried
        refuse_shared(host, self._mirror.url)
        if not host.tree.is_dir():
            raise TreeError(
                f"The tree {host.tree} is missing, so nothing was mirrored.",
                "Put it back. To have its notes from the mirror, make the folder and sync again.",
            )
        carried.notices += filter(None, [recover(host)])
        tips, local = self._remote_tips(), LocalNotes(host)
        stamp = local.stamp and short_id(
            local.stamp,
            tips.get(self._layout.branch),
            journal.last_number(host),
            host.settings,
            self._mirror,
        )
        contact = read_contact(host)
        if not stamp or stamp != contact.calm:
            self._exchange(tips, local)
        is_calm = not (carried.received or carried.sent or carried.waiting or carried.left_out)
        if not self._dry_run:
            calm = stamp if is_calm else ""
            write_contact(
                host, Contact(clock.timestamp(), "", carried.left_out, contact.followed, calm)
            )

    def _remote_tips(self) -> dict[str, str]:
        tips = self._store.remote_tips()
        self._layout.check_remote(tips)
        return tips

    def _exchange(self, tips: dict[str, str], local: LocalNotes) -> None:
        for attempt in range(1, _ATTEMPTS + 1):
            branch = Branch.fetched(self._store, self._layout, tips)
            with own_lock(self._host):
                record, push, sent = self._settle(branch, local)
            try:
                if push:
                    self._store.push(push.commit, self._layout.branch)
                    record.confirm(push)
                    write_record(self._host, record)
                self._carried.sent |= sent
                return
            except GitError as error:
                # At random, so that two machines fall out of step.
                time.sleep(random.uniform(0, _PAUSE * attempt))
                tips, local, refusal = self._remote_tips(), LocalNotes(self._host), error
        raise GitError(
            f"The mirror refused {_ATTEMPTS} pushes: {refusal.message}",
            "Check that you may write to it. The notes wait here meanwhile.",
        )

    def _settle(
        self, branch: Branch, local: LocalNotes
    ) -> tuple[Record, Push | None, dict[str, str]]:
        """Everything but the push itself, which must not hold up a person's writing."""
        host = self._host
        record = read_record(host)
        record.catch_up(branch)
        if not branch.descends_from(record.tip):
            raise NotedeskError(
                "The mirror's history was rewritten or deleted, so nothing was mirrored.",
                "If you meant that, run `notedesk mirror add` again: it keeps the notes of both sides.",
            )
        remote = branch.versions(record.base)
        if not record.tip:  # an old copy of the tree that joins has a base all the same
            differing = (v for v in local.versions.values() if not are_alike(v, remote.get(v.path)))
            record.base = branch.once_had(differing) | record.base
        left_out = listing(local.left_out(remote))
        self._carried.left_out = (
            left_out and f"Not mirrored, being a link, unreadable or oddly named: {left_out}."
        )
        rulings = self._receive(_rulings(host, record, branch, local, remote), branch)
        waiting = [_waiting(ruling, branch) for ruling in rulings if ruling.hold]
        known = {(each.difference, each.hold) for each in record.waiting}
        self._carried.newly_waiting |= any((w.difference, w.hold) not in known for w in waiting)
        self._carried.waiting = record.waiting = waiting
        leaving = [ruling for ruling in rulings if ruling.goes_out]
        sent = {r.difference.path: r.change_to(r.remote) for r in leaving}
        if self._dry_run:
            return record, None, sent
        for ruling in rulings:
            if not (ruling.hold or record.is_kept(ruling.difference)):
                record.agree_with_remote(ruling.difference)
        unsettled = {ruling.difference.path for ruling in rulings}
        record.cleared = {
            path: hash_ for path, hash_ in record.cleared.items() if path in unsettled
        }
        record.tip, record.journal, push = branch.tip, journal.last_number(host), None
        if leaving:
            changes, followed = dict(_outgoing(leaving, local)), read_contact(host).followed
            commit, versions = branch.commit(changes, machine_name(host), followed)
            record.expect(push := Push(commit, branch.tip, versions))
        write_record(host, record)
        return record, push, sent

    def _receive(self, rulings: list[Ruling], branch: Branch) -> list[Ruling]:
        """Returns the rulings as carried out: a note that cannot be written waits alone."""
        host = self._host
        if any(ruling.comes_in for ruling in rulings) and not self._dry_run:
            note_first_sight(host, read_tree(host))  # or what arrives would count as reviewed
        while arriving := [ruling for ruling in rulings if ruling.comes_in]:
            plan = incoming_plan(host, arriving, branch)
            try:
                entry = None if self._dry_run else apply(host, plan)
            except NotedeskError as error:
                stuck = [r for r in arriving if error.file and _touches(host, r, error.file)]
                if not stuck:
                    raise
                why = error.message.removesuffix(" Nothing was changed.").rstrip(".")
                rulings = [r.held(Hold.STUCK, why) if r in stuck else r for r in rulings]
                continue
            self._carried.plans.append((plan, entry))
            self._carried.received |= {r.difference.path: r.change_to(r.local) for r in arriving}
            break
        return rulings


def _rulings(
    host: Host, record: Record, branch: Branch, local: LocalNotes, there: Versions
) -> list[Ruling]:
    def read(version: Version) -> bytes | None:
        return branch.read(version) if version.blob else local.read(version)

    note_baseline(host)
    base, remote = (
        {path: version for path, version in side.items() if local.covers(path)}
        for side in (record.base, there)
    )
    here = local.versions
    branch.preload(
        v for p, v in base.items() if remote.get(p) != v or not are_alike(here.get(p), v)
    )
    found = sorted(differences(base, here, remote, read), key=lambda difference: difference.path)
    rulings = list(map(Policy(host, record, read).rule, found))
    return Accidents(host, record, branch, local).held(rulings, base)


def _touches(host: Host, ruling: Ruling, file: Path) -> bool:
    real = os.path.realpath(file)
    return any(os.path.realpath(host.tree / path) == real for path in ruling.difference.paths)


def _waiting(ruling: Ruling, branch: Branch) -> Waiting:
    assert ruling.hold is not None
    base, _, remote = difference = ruling.difference
    side = remote or base
    origin = branch.origin(side.path) if side else Origin("", 0)
    return Waiting(difference, ruling.hold, ruling.why, origin)


def _outgoing(rulings: list[Ruling], local: LocalNotes) -> Iterator[tuple[str, Outgoing]]:
    now = int(clock.now().timestamp())
    for ruling in rulings:
        result = ruling.result
        for path in ruling.difference.paths:
            if not result or path != result.path:
                yield path, Outgoing(None, now)
        if result:
            yield result.path, Outgoing(result.content, local.modified(result.path) or now)
