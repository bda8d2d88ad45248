"""What the last sync left for a person. It is read offline."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.strings import listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.conflicts.conflict import Opening
from notedesk.core.review.conflicts.inbox import opened_items
from notedesk.core.store.items import Concern, Group, Item, Source
from notedesk.core.store.mirror_settings import is_mirrored, machine_id, mirror_of
from notedesk.core.store.workspace import Workspace
from notedesk.core.sync.mirror.conflict import MirrorConflict
from notedesk.core.sync.mirror.contact import read_contact
from notedesk.core.sync.mirror.files import Files
from notedesk.core.sync.mirror.held_items import HeldItems
from notedesk.core.sync.mirror.joining import store_of
from notedesk.core.sync.mirror.layouts import layout_of
from notedesk.core.sync.mirror.offered import offered_conflicts
from notedesk.core.sync.mirror.record import (
    Hold,
    Record,
    Waiting,
    read_record,
)
from notedesk.core.sync.mirror.remote import Branch, Origin
from notedesk.core.sync.mirror.spelling import composed

_MOVED = "it has since been moved or deleted, so sync again"


class MirrorSource(Source[Workspace]):
    def __init__(self, reading: Workspace) -> None:
        super().__init__(reading)
        self._inbox = MirrorInbox(reading.host)

    def conflicts(self) -> list[Item]:
        return opened_items(self._inbox.conflicts(), self.reading.tree)

    def items(self) -> Iterator[Item]:
        return self._inbox.items()

    def concerns(self) -> Iterator[Concern]:
        return map(Concern._make, self._inbox.concerns())

    def regarding_change(self, item: Item, key: str, hash_: str | None) -> Item:
        return self._inbox.with_standing(item, key, hash_)


class MirrorInbox:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.failure = ""
        self._record = Record(0)
        if is_mirrored(host):
            try:
                self._mirror, self._record = mirror_of(host), read_record(host)
            except NotedeskError as error:
                self.failure = str(error)
        self._files = Files(host, self._record)

    @cached_property
    def waiting(self) -> list[Waiting]:
        still = filter(self._is_as_it_was, self._record.still_waiting())
        own = [
            each if self._is_in_place(each) else each._replace(hold=Hold.STUCK, why=_MOVED)
            for each in still
        ]
        return [*own, *offered_conflicts(self._files, own)]

    def with_standing(self, item: Item, key: str, hash_: str | None) -> Item:
        """A change joins the group of those that a person accepted elsewhere, in this very text."""
        said = self._record.standing
        standing, machine = said.get(key) or said.get(composed(key), (None, ""))
        if not machine or standing != hash_ or item.is_flagged:
            return item
        why = f"{item.why} You accepted it on {Origin.told(machine, 0).machine}."
        return replace(item, group=Group.ACCEPTED_ELSEWHERE, why=why)

    def conflicts(self) -> Iterator[Opening]:
        for waiting in (each for each in self.waiting if each.hold.is_merge):
            name = self._files.name(waiting.difference.path)
            yield Opening(MirrorConflict.subject, name, partial(self._conflict, waiting))

    def items(self) -> Iterator[Item]:
        """Those that are no merges."""
        held = HeldItems(self._files, lambda: self._branch)
        if gone := self._held(Hold.LOST_HERE):
            yield held.lost_here(gone)
        if gone := self._held(Hold.DELETED_THERE):
            yield held.deleted_there(gone)
        yield from map(held.secret, self._held(Hold.SECRET))

    def concerns(self) -> Iterator[tuple[str, str]]:
        """Each in brief and in full."""
        if self.failure:
            yield "not mirrored", self.failure
        elif is_mirrored(self._host):
            contact = read_contact(self._host)
            when = clock.parse_timestamp(contact.synced)
            last = (
                f"It was last synced {clock.moment(when)}."
                if when
                else "It has not been synced yet."
            )
            if contact.offline:
                yield "mirror offline", f"The mirror was offline: {contact.offline} {last}"
            elif not when:
                yield "not mirrored", "The mirror has not been synced yet. Run `notedesk sync`."
            if contact.left_out:
                yield "not all mirrored", contact.left_out
        if unseen := list(self._conflicts_elsewhere()):
            text = f"A conflict waits that only its own machine can show: {listing(unseen, 3)}."
            yield "conflict elsewhere", text
        if self._record.forgetting:
            yield "not forgotten", "Forgotten notes are still in the mirror. Run `notedesk sync`."
        if stuck := [f"{each.difference.path} ({each.why})" for each in self._held(Hold.STUCK)]:
            yield "not all mirrored", f"The last sync could not mirror {listing(stuck, 3)}."

    def _conflicts_elsewhere(self) -> Iterator[str]:
        """Its text may not leave that machine, or cannot be laid beside this one's."""
        record = self._record
        known = {path for waiting in self.waiting for path in waiting.difference.paths}
        known.update(path for _, _, paths in record.answers for path in paths)
        for id_, machine in record.machines.items():
            if id_ != machine_id(self._host, record.id) and not machine.answers:
                paths = (p for p, hold in machine.waiting if hold == Hold.CONFLICT)
                name = Origin.told(machine.name, 0).machine
                yield from (f"{path} on {name}" for path in paths if path and path not in known)

    def _held(self, hold: Hold) -> list[Waiting]:
        return [waiting for waiting in self.waiting if waiting.hold is hold]

    def _is_as_it_was(self, waiting: Waiting) -> bool:
        """A merge is read afresh. Any other hold was for one text, or for its absence."""
        path, local = waiting.difference.path, waiting.difference.local
        if waiting.hold.is_merge:
            return True
        held = local.hash if local else None
        try:
            now = digest_or_none(self._files.text(path))
        except NotedeskError:
            return waiting.hold is Hold.STUCK
        return now == held and not self._record.is_cleared(path, held)

    def _is_in_place(self, waiting: Waiting) -> bool:
        """Settling a note that has since been renamed would leave it under both names."""
        return not waiting.difference.local or os.path.lexists(
            self._files.file(waiting.difference.path)
        )

    @cached_property
    def _branch(self) -> Branch:
        branch = Branch(
            store_of(self._host, self._mirror),
            layout_of(self._mirror, [self._record.branch]),
            self._record.tip,
        )
        sides = ((w.difference.base, w.difference.other) for w in self.waiting)
        branch.preload(version for pair in sides for version in pair if version)
        return branch

    def _conflict(self, waiting: Waiting) -> MirrorConflict:
        return MirrorConflict(self._files, self._branch, waiting)
