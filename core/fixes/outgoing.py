"""What this machine reports: its own lessons, from all its trees, that still stand."""

import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.fixes.late_approval import approved_keys
from notedesk.core.fixes.redaction import Redactor
from notedesk.core.fixes.report import MOST_REPORTS, Report
from notedesk.core.fixes.saved_here import Lesson, Saved, SavedHere, Standing, lesson_in
from notedesk.core.index.opening import read_tree
from notedesk.core.notes.note_index import Trait
from notedesk.core.settings.host import Host, open_host
from notedesk.core.settings.moves import marked_trees
from notedesk.core.settings.places import home_of, xdg_folder
from notedesk.core.store.ledger import read_ledger


class Kept(NamedTuple):
    file: Path
    why: str


@dataclass
class Outgoing:
    reports: list[Report] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)
    unapproved: list[Report] = field(default_factory=list)  # they would go, were approval off
    earlier: int = 0  # lessons from before `since`
    notices: list[str] = field(default_factory=list)


class _Found(NamedTuple):
    saved: Saved
    file: Path
    report: Report
    approving: str  # the command that it waits for, if it does


def gather(environment: Mapping[str, str], since: str, *, remember: bool = False) -> Outgoing:
    """A tree that cannot be read reports nothing, as its lessons may no longer stand."""
    outgoing, found = Outgoing(), list[_Found]()
    for tree in trees_of(environment):
        try:
            host = open_host(tree, environment, tree)
            saved = SavedHere(host)
            if remember:
                saved.remember()
            standing = list(_standing(host, saved.lessons))
            later = [each for each in standing if each[0].timestamp >= since]
            outgoing.earlier += len(standing) - len(later)
            found += _reported(host, later)
        except (NotedeskError, OSError) as error:
            outgoing.notices.append(f"No fixes are shared from {tree}: {error}")
    for each in sorted(found, key=lambda each: each.saved.timestamp, reverse=True):
        if fault := each.report.fault:
            outgoing.kept.append(Kept(each.file, fault))
        elif each.approving:
            why = f"it was saved before approval was on. To share it: {each.approving}"
            outgoing.kept.append(Kept(each.file, why))
            outgoing.unapproved.append(each.report)
        elif each.report in outgoing.reports:
            continue
        elif len(outgoing.reports) < MOST_REPORTS:
            outgoing.reports.append(each.report)
        else:
            outgoing.kept.append(Kept(each.file, f"only the newest {MOST_REPORTS} go"))
    return outgoing


def trees_of(environment: Mapping[str, str]) -> list[Path]:
    marked = marked_trees(xdg_folder("STATE", environment))
    return list(dict.fromkeys(Path(os.path.realpath(tree)) for tree in marked))


def _standing(host: Host, lessons: list[Saved]) -> Iterator[tuple[Saved, Path, Lesson]]:
    """A lesson is known by its words, so it may move, and other words at its path are not it."""
    by_key = {saved.key: saved for saved in lessons if saved.standing is not Standing.PENDING}
    if not by_key:
        return
    tree = read_tree(host)
    for card in tree.note_cards(Trait.FIXES_AN_ERROR):
        lesson = lesson_in(card.path, tree.text(card.path)) if tree.is_current(card.path) else None
        if lesson and lesson.key in by_key:
            yield by_key[lesson.key], tree.file(card.path), lesson


def _reported(host: Host, lessons: list[tuple[Saved, Path, Lesson]]) -> Iterator[_Found]:
    unapproved = {saved.key for saved, _, _ in lessons if saved.standing is not Standing.APPROVED}
    if unapproved and host.settings.approval:
        unapproved -= approved_keys(read_ledger(host))
    else:
        unapproved.clear()
    for saved, file, lesson in lessons:
        report = Redactor(home_of(host.environment), saved.names).report(*lesson)
        command = shlex.join(["notedesk", "note", "approve", "--tree", str(host.tree), str(file)])
        yield _Found(saved, file, report, command if saved.key in unapproved else "")
