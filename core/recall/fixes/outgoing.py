"""What this machine reports: its own lessons that still stand, and that a person has confirmed."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host, open_host
from notedesk.core.notes.settings.moves import marked_trees
from notedesk.core.notes.settings.places import home_of, xdg_folder
from notedesk.core.notes.settings.pool_membership import Reporter
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.fixes.consent import Consent, Destination, SharingChoice
from notedesk.core.recall.fixes.received import Received
from notedesk.core.recall.fixes.redaction import Redactor
from notedesk.core.recall.fixes.report import MOST_REPORTS, FixReport
from notedesk.core.recall.fixes.saved_here import Saved, SavedHere
from notedesk.core.store.ledger import Ledger, read_ledger


class Fix(NamedTuple):
    """A lesson, as it would leave."""

    host: Host
    path: str
    saved: Saved
    report: FixReport
    is_new: bool  # no sync has met it

    @property
    def file(self) -> Path:
        return self.host.tree / self.path


class Kept(NamedTuple):
    file: Path
    why: str


@dataclass
class OutgoingFixes:
    reports: list[FixReport] = field(default_factory=list)
    waiting: list[Fix] = field(default_factory=list)  # for a person to confirm
    kept: list[Kept] = field(default_factory=list)
    offered: list[Fix] = field(default_factory=list)  # all that a person may decide, or has
    earlier: int = 0  # lessons from before `since`
    notices: list[str] = field(default_factory=list)


def destination_of(reporter: Reporter, received: Received) -> Destination:
    own = received.branches.get(reporter.id)
    since = reporter.pools.get(received.pool, clock.timestamp())
    return Destination(received.pool, reporter.id, since, own.reports if own else ())


def gather(
    environment: Mapping[str, str], to: Destination, *, remember: bool = False
) -> OutgoingFixes:
    """From all trees. One that cannot be read reports nothing, as its lessons may no longer stand."""
    fixes, ledgers, notices = list[Fix](), list[Ledger](), list[str]()
    for tree in trees_of(environment):
        try:
            host = open_host(tree, environment, tree)
            saved = SavedHere(host)
            if remember:
                saved.remember()
            if saved.lessons:
                ledgers.append(ledger := read_ledger(host))
                fixes += list(fixes_in(host, read_tree(host), ledger, saved))
        except (NotedeskError, OSError) as error:
            notices.append(f"No fixes are shared from {tree}: {error}")
    outgoing = sort_out(fixes, to, ledgers)
    outgoing.notices = notices
    return outgoing


def trees_of(environment: Mapping[str, str]) -> list[Path]:
    marked = marked_trees(xdg_folder("STATE", environment))
    return list(dict.fromkeys(Path(os.path.realpath(tree)) for tree in marked))


def fixes_in(host: Host, tree: Tree, ledger: Ledger, here: SavedHere) -> Iterator[Fix]:
    for saved, path, lesson in here.standing(tree, ledger):
        report = Redactor(home_of(host.environment), saved.names).report(*lesson)
        yield Fix(host, path, saved, report, here.is_new(saved))


def sort_out(fixes: list[Fix], to: Destination, ledgers: list[Ledger]) -> OutgoingFixes:
    later = [fix for fix in fixes if fix.saved.timestamp >= to.since]
    outgoing, consent = OutgoingFixes(earlier=len(fixes) - len(later)), Consent(to, ledgers)
    seen: set[FixReport] = set()
    for fix in sorted(later, key=lambda fix: fix.saved.timestamp, reverse=True):
        if fault := fix.report.fault:
            outgoing.kept.append(Kept(fix.file, fault))
            continue
        outgoing.offered.append(fix)
        if fix.report in seen:
            continue
        seen.add(fix.report)
        verdict = consent.verdict(fix.report)
        if verdict is None:
            outgoing.waiting.append(fix)
        elif verdict is SharingChoice.KEEP:
            outgoing.kept.append(Kept(fix.file, "you chose not to share it"))
        elif len(outgoing.reports) < MOST_REPORTS:
            outgoing.reports.append(fix.report)
        else:
            outgoing.kept.append(Kept(fix.file, f"only the newest {MOST_REPORTS} go"))
    return outgoing
