"""Carries a tree both ways: fetch, apply what the policy allows, and push the rest."""

import os
import random
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError, TreeError, from_os_error
from notedesk.core.base.git.run import GitError
from notedesk.core.base.git.store import OfflineError
from notedesk.core.base.hashing import short_id
from notedesk.core.base.strings import listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.watched import note_first_sight
from notedesk.core.store import journal
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.locks import PATIENCE, own_lock, run_lock
from notedesk.core.store.mirror_settings import machine_id, machine_name, mirror_of
from notedesk.core.store.plan import Plan
from notedesk.core.sync.mirror.catching_up import catch_up, confirm_arrivals
from notedesk.core.sync.mirror.contact import Contact, read_contact, write_contact
from notedesk.core.sync.mirror.files import Files
from notedesk.core.sync.mirror.joining import refuse_shared, store_of
from notedesk.core.sync.mirror.layouts import layout_of
from notedesk.core.sync.mirror.local import LocalNotes, Scan
from notedesk.core.sync.mirror.offered import offered_conflicts
from notedesk.core.sync.mirror.plans import closing_plan, incoming_plan
from notedesk.core.sync.mirror.policy import Ruling
from notedesk.core.sync.mirror.purged import follow_purges
from notedesk.core.sync.mirror.record import (
    Hold,
    Push,
    Record,
    Waiting,
    read_record,
    read_record_head,
    write_record,
)
from notedesk.core.sync.mirror.remote import Branch
from notedesk.core.sync.mirror.rewriting import Purge, rewrite
from notedesk.core.sync.mirror.rulings import Rulings
from notedesk.core.sync.mirror.telling import Telling, note_standings, outgoing, telling, today
from notedesk.core.text.merge.difference import are_alike

_UNFIT = (
    "a link, too large (5 MiB for an attachment), unreadable, oddly named or named like another"
)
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
    url: str = ""
    offered: list[str] = field(default_factory=list)  # sent to stand beside the remote's text
    rewritten: int = 0  # commits of the remote that held what was purged

    def require_contact(self, otherwise: str) -> None:
        if self.failure:
            raise self.failure
        if self.offline:
            raise NotedeskError(f"The mirror is offline: {self.offline}", otherwise)


class _Settled(NamedTuple):
    record: Record
    sent: dict[str, str]
    push: Push | None = None
    told: Telling | None = None


def forget_everywhere(host: Host, paths: list[str]) -> Carried:
    """Takes notes that were forgotten here out of the remote's history, now or at a later sync."""
    carried = Carried()
    with run_lock(host, PATIENCE):
        with own_lock(host):
            record = read_record(host)
            record.forgetting += paths
            write_record(host, record)
            write_contact(host, replace(read_contact(host), calm=""))
        carry(host, False, carried)
    return carried


def carry(host: Host, dry_run: bool, carried: Carried, secret: str = "") -> None:
    """Adds to `carried`. The caller holds the run lock. A `secret` first leaves the remote's history."""
    try:
        _Run(host, dry_run, carried).carry(secret)
    except OfflineError as error:
        carried.offline = error.message
        carried.notices.append(f"The mirror is offline: {error.message} The next sync tries again.")
        if not dry_run:
            write_contact(host, replace(read_contact(host), offline=error.message))
    except NotedeskError as error:
        carried.failure = error
    except OSError as error:
        carried.failure = from_os_error(error, "mirror the tree")


class _Run:
    def __init__(self, host: Host, dry_run: bool, carried: Carried) -> None:
        self._host, self._dry_run, self._carried = host, dry_run, carried
        self._mirror = mirror_of(host)
        self._store = store_of(host, self._mirror)
        self._attachments: Sequence[str] = ()
        carried.url = self._mirror.shown_url

    def carry(self, secret: str) -> None:
        host, carried = self._host, self._carried
        refuse_shared(host, self._mirror.url)
        if not host.tree.is_dir():
            raise TreeError(
                f"The tree {host.tree} is missing, so nothing was mirrored.",
                "Put it back. To have its notes from the mirror, make the folder and sync again.",
            )
        carried.notices += filter(None, [recover(host)])
        tips, scan, contact = self._remote_tips(), Scan(host), read_contact(host)
        self._attachments = contact.attachments
        if secret:
            self._rewrite(tips, Purge((secret,)))
        stamp = self._stamp(scan, tips)
        if secret or not stamp or stamp != contact.calm:
            received, record = len(carried.received), self._exchange(tips, scan, secret)
            if record.forgetting and not self._dry_run:
                self._forget(record)
            # What has arrived may link to an attachment, or may have freed a name.
            elif record.not_taken and len(carried.received) > received and not self._dry_run:
                self._exchange(self._remote_tips(), Scan(host))
        is_calm = not (carried.received or carried.sent or carried.waiting or carried.left_out)
        conflicts = (each.difference for each in carried.waiting if each.hold is Hold.CONFLICT)
        now = Contact(
            synced=clock.timestamp(),
            left_out=carried.left_out,
            followed=contact.followed,
            calm=stamp if is_calm else "",
            attachments=self._attachments,
            disputed=[difference.path for difference in conflicts],
        )
        if not self._dry_run:
            write_contact(host, now)

    def _stamp(self, scan: Scan, tips: dict[str, str]) -> str:
        """With the day, on which this machine tells the others once that it is there."""
        host, files = self._host, scan.stamp(self._attachments)
        tip, entry = tips.get(self._layout.branch), journal.last_number(host)
        return files and short_id(files, tip, entry, host.settings, self._mirror, today())

    def _remote_tips(self) -> dict[str, str]:
        tips = self._store.remote_tips()
        self._layout = layout_of(self._mirror, tips)
        self._layout.check_remote(tips)
        return tips

    def _fetched(self, tips: dict[str, str], secret: str = "") -> Branch:
        """With this machine cleaned of whatever was purged from it."""
        branch = Branch.fetched(self._store, self._layout, tips)
        if branch.purges > read_record_head(self._host).purges or secret:
            if self._dry_run:
                raise NotedeskError(
                    "Something was purged from the mirror, so a dry run cannot tell what follows.",
                    "Run `notedesk sync`.",
                )
            self._carried.notices += follow_purges(self._host, branch, secret)
            return Branch.fetched(self._store, self._layout, tips)
        return branch

    def _rewrite(self, tips: dict[str, str], purge: Purge) -> None:
        branch = self._fetched(tips)
        commit, self._carried.rewritten = rewrite(branch, purge, machine_name(self._host))
        if commit:
            try:
                self._store.push_over(commit, self._layout.branch, branch.tip)
            except GitError as error:
                raise GitError(
                    f"The mirror's history could not be rewritten: {error.message}",
                    "Allow force-pushes to its branch, and try again.",
                ) from None

    def _forget(self, record: Record) -> None:
        """Those that are not back, once their deletion has gone out."""
        gone = tuple(path for path in record.forgetting if path not in record.base)
        pages = tuple(Files(self._host, record).tree.catalogue.pages)
        tips = self._remote_tips()
        self._rewrite(tips, Purge(paths=gone, pages=pages))
        self._fetched(tips)
        with own_lock(self._host):
            record = read_record(self._host)
            record.forgetting = [
                path for path in record.forgetting if path in record.held(Hold.CONFLICT)
            ]
            write_record(self._host, record)

    def _exchange(self, tips: dict[str, str], scan: Scan, secret: str = "") -> Record:
        for attempt in range(1, _ATTEMPTS + 1):
            entry = journal.last_number(self._host)
            branch = self._fetched(tips, secret if attempt == 1 else "")
            scan = scan if entry == journal.last_number(self._host) else Scan(self._host)
            with own_lock(self._host):
                settled = self._settle(branch, scan)
            try:
                self._push(settled)
                return settled.record
            except GitError as error:
                # At random, so that two machines fall out of step.
                time.sleep(random.uniform(0, _PAUSE * attempt))
                tips, scan, refusal = self._remote_tips(), Scan(self._host), error
                # A machine that may only read has nothing to send, and goes untold.
                if not settled.sent and tips.get(self._layout.branch) == branch.tip:
                    return settled.record
        raise GitError(
            f"The mirror refused {_ATTEMPTS} pushes: {refusal.message}",
            "Check that you may write to it. The notes wait here meanwhile.",
        )

    def _push(self, settled: _Settled) -> None:
        record, sent, push, told = settled
        if push and told:
            self._store.push(push.commit, self._layout.branch)
            record.confirm(push)
            record.machines = told.machines
            record.private |= told.facts["private"]
            record.untold = {
                p: s for p, s in record.untold.items() if p not in told.facts["standing"]
            }
            write_record(self._host, record)
            self._carried.offered += (p for p, text in told.offered.items() if text is not None)
        self._carried.sent |= sent

    def _settle(self, branch: Branch, scan: Scan) -> _Settled:
        """Everything but the push itself, which must not hold up a person's writing."""
        host, carried, record = self._host, self._carried, read_record(self._host)
        record.name, record.branch = self._mirror.name, self._layout.branch
        confirm_arrivals(record, branch)
        if not branch.descends_from(record.tip):
            raise NotedeskError(
                "The mirror's history was rewritten or deleted, so nothing was mirrored.",
                "If you meant that, run `notedesk mirror add` again. It deletes no note unasked.",
            )
        before = [*record.waiting, *offered_conflicts(Files(host, record), record.waiting)]
        closed = catch_up(Files(host, record), branch, machine_id(host, record.id))
        remote = branch.versions(record.base)
        if not record.tip:  # an old copy of the tree that joins has a base all the same
            own = LocalNotes(scan, record, remote).versions.values()
            differing = (
                version for version in own if not are_alike(version, remote.get(version.path))
            )
            record.base = branch.once_had(differing) | record.base
        ruled = Rulings.made(scan, record, branch, remote)
        local, left_out = ruled.local, listing(ruled.local.left_out())
        self._attachments = local.attachments
        carried.left_out = left_out and f"Not mirrored, being {_UNFIT}: {left_out}."
        note_standings(local.record, ruled.doings, ruled.all)
        ruled.all = self._receive(local, ruled.all, branch)
        told = telling(local, ruled.doings, ruled.all, remote, ruled.may_leave)
        leaving = [ruling for ruling in ruled.all if ruling.goes_out]
        sent = {r.difference.path: r.change_to(r.remote) for r in leaving}
        ruled.note_in_record()
        carried.waiting = [*record.waiting, *offered_conflicts(Files(host, record), record.waiting)]
        known = {(each.difference, each.hold) for each in before}
        carried.newly_waiting |= any((w.difference, w.hold) not in known for w in carried.waiting)
        if self._dry_run:
            return _Settled(record, sent)
        with suppress(NotedeskError):  # some disks have no modes
            if (closing := closing_plan(local, closed & local.versions.keys())).writes:
                apply(host, closing)
        record.tip, record.journal, push = branch.tip, journal.last_number(host), None
        # It tells of what it has received too, so that a record from a backup can be known as one.
        if leaving or (branch.tip and (told.is_news or any(r.comes_in for r in ruled.all))):
            facts = told.facts | {"followed": read_contact(host).followed}
            changes = outgoing(leaving, local)
            commit, versions = branch.commit(changes, facts, told.machines, told.offered)
            record.expect(push := Push(commit, branch.tip, versions))
        write_record(host, record)
        return _Settled(record, sent, push, told)

    def _receive(self, local: LocalNotes, rulings: list[Ruling], branch: Branch) -> list[Ruling]:
        """Returns the rulings as carried out: a note that cannot be written waits alone."""
        host = self._host
        if any(ruling.comes_in for ruling in rulings) and not self._dry_run:
            note_first_sight(host, local.tree)  # or what arrives would count as reviewed
        while arriving := [ruling for ruling in rulings if ruling.comes_in]:
            try:
                plan = incoming_plan(local, arriving, branch)
                entry = None if self._dry_run else apply(host, plan)
            except NotedeskError as error:
                stuck = [r for r in arriving if error.file and _touches(local, r, error.file)]
                if not stuck:
                    raise
                why = error.message.removesuffix(" Nothing was changed.").rstrip(".")
                rulings = [r.held(Hold.STUCK, why) if r in stuck else r for r in rulings]
                continue
            self._carried.plans.append((plan, entry))
            self._carried.received |= {r.difference.path: r.change_to(r.local) for r in arriving}
            break
        return rulings


def _touches(files: Files, ruling: Ruling, file: Path) -> bool:
    real = os.path.realpath(file)
    return any(os.path.realpath(files.file(path)) == real for path in ruling.difference.paths)
