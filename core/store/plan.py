"""A plan is data: the file changes and ledger events of one decision, not yet applied."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import located
from notedesk.core.notes.ages import Age
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.staging import Staging

EventFields = dict[str, Any]

RUN_TOKEN = "NOTEDESK_RUN_TOKEN"


class Actor(StrEnum):
    """Who decided."""

    PERSON = "person"
    POLICY = "policy"  # the rules of an unattended run
    AGENT = "agent"


class Reversal(Enum):
    UNDO = "Undid"
    REDO = "Redid"  # the undo of an undo


@dataclass(frozen=True)
class Change:
    """`None` is a missing file. With `after` equal to `before`, the file is only checked."""

    file: Path
    name: str  # as a person knows the file
    before: bytes | None
    after: bytes | None
    mode: int | None = None  # without one, a file keeps its own
    modified: int | None = None  # its time afterwards, in nanoseconds; without one, now
    read: bytes | None = None  # `after` less what is unread, for text that another tree held
    # Where it leads, on a side that is a symlink and so has no content of its own.
    link_before: str = ""
    link_after: str = ""

    @property
    def relinks(self) -> bool:
        return self.link_before != self.link_after

    @property
    def real(self) -> Path:
        """What is written. Any other change leaves a symlink in place, and goes to its target."""
        return located(self.file) if self.relinks else Path(os.path.realpath(self.file))

    @property
    def expected(self) -> str | None:
        return digest_or_none(self.before)

    @property
    def writes(self) -> bool:
        return self.before != self.after or self.mode is not None or self.relinks

    @property
    def verb(self) -> str:
        if self.relinks and self.after is None:
            return "link" if self.link_after else "delete"
        return "create" if self.before is None else "delete" if self.after is None else "edit"


class Acceptance(NamedTuple):
    """A person has read this text of a file, or has seen that the file is gone."""

    key: str  # a note's path; see `accepted.py` for other files
    content: bytes | None


@dataclass(frozen=True)
class Plan:
    title: str
    changes: tuple[Change, ...] = ()
    events: tuple[EventFields, ...] = ()
    by: Actor = Actor.PERSON
    bookkeeping: bool = False  # a bare undo passes over it
    undoes: str | None = None  # the id of the plan that it reverses
    reversal: Reversal | None = None
    prune: tuple[Path, ...] = ()  # folders to remove if the plan leaves them empty
    folders: tuple[Path, ...] = ()  # empty folders to make
    ages: tuple[Age, ...] = ()  # of notes that it edits without making them any newer
    accepts: tuple[Acceptance, ...] = ()  # counts only in a person's plan
    staging: tuple[Staging, ...] = ()  # in git's index, once the files are written
    remark: str = ""  # something that whoever applies it should be told
    # Where it concerns other trees than that of the host which applies it (None). Then these
    # are what is applied, and the rest only describes them.
    parts: tuple[tuple[Host | None, "Plan"], ...] = ()

    @property
    def writes(self) -> list[Change]:
        return [change for change in self.changes if change.writes]

    @property
    def is_empty(self) -> bool:
        """Whether it would leave every file and folder as it is."""
        return not (self.writes or self.folders or self.staging)

    @property
    def reconciles(self) -> bool:
        return any(event.get("eventType") == "reconciliation-decision" for event in self.events)


def combine(title: str, plans: Iterable[Plan], by: Actor = Actor.PERSON) -> Plan:
    """One plan from several, each made on the files as the ones before it leave them."""
    plans = list(plans)
    if any(plan.parts for plan in plans):
        return _combined_by_tree(title, plans, by)
    changes: dict[Path, Change] = {}
    for change in (change for plan in plans for change in plan.changes):
        first = changes.get(change.file, change)
        if first is not change and first.after != change.before:
            raise NotedeskError(
                f"Two of these change {change.name}.", "Decide them one by one.", change.file
            )
        changes[change.file] = replace(
            change,
            before=first.before,
            mode=change.mode or first.mode,
            modified=change.modified if first.modified or not first.writes else None,
        )
    return Plan(
        title,
        tuple(changes.values()),
        tuple(event for plan in plans for event in plan.events),
        by,
        prune=tuple(folder for plan in plans for folder in plan.prune),
        accepts=tuple(accepted for plan in plans for accepted in plan.accepts),
        staging=tuple(step for plan in plans for step in plan.staging),
        ages=tuple(age for plan in plans for age in plan.ages),
        remark=" ".join(dict.fromkeys(plan.remark for plan in plans if plan.remark)),
    )


def of_parts(title: str, parts: Sequence[tuple[Host | None, Plan]]) -> Plan:
    """One plan that has each of these applied in its own tree."""
    plans = [plan for _, plan in parts]
    changes = [
        replace(change, name=host.name_in_project(change.name)) if host else change
        for host, plan in parts
        for change in plan.changes
    ]
    whole = combine(title, (replace(plan, changes=()) for plan in plans), plans[0].by)
    undoes, reversal = plans[0].undoes, plans[0].reversal
    return replace(
        whole, changes=tuple(changes), undoes=undoes, reversal=reversal, parts=tuple(parts)
    )


def handed_over(plan: Plan, maker: Host, applier: Host) -> Plan:
    """A plan that was made for one host to apply, for another to."""
    parts = ((host or maker, part) for host, part in plan.parts or [(None, plan)])
    own = [(None if host.state == applier.state else host, part) for host, part in parts]
    return replace(of_parts(plan.title, own), bookkeeping=plan.bookkeeping)


def _combined_by_tree(title: str, plans: list[Plan], by: Actor) -> Plan:
    parts = [part for plan in plans for part in plan.parts or [(None, plan)]]
    hosts = {host and host.state: host for host, _ in parts}
    return of_parts(
        title,
        [
            (host, combine(title, (plan for own, plan in parts if (own and own.state) == key), by))
            for key, host in hosts.items()
        ],
    )


def actor_of(environment: Mapping[str, str]) -> Actor:
    """A command is a person's, unless `sync` started it or an agent says that it did."""
    is_agent = environment.get(RUN_TOKEN) or environment.get("NOTEDESK_AGENT")
    return Actor.AGENT if is_agent else Actor.PERSON


def require_person(by: Actor, deed: str, hint: str = "It waits in the inbox.") -> None:
    if by is not Actor.PERSON:
        raise NotedeskError(f"Only a person can {deed}.", hint)
