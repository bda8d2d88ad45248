"""What the last sync left for a person. It is read offline."""

import os
from collections.abc import Iterator
from functools import cached_property, partial

from notedesk.core import clock
from notedesk.core.conflicts.conflict import Opening
from notedesk.core.errors import NotedeskError
from notedesk.core.guard.secrets import find_secrets
from notedesk.core.hashing import digest_or_none, short_id
from notedesk.core.items import Answer, Choice, Evidence, Excerpt, Group, Item
from notedesk.core.mirror.conflict import TRAVELS, MirrorConflict
from notedesk.core.mirror.contact import read_contact
from notedesk.core.mirror.joining import store_of
from notedesk.core.mirror.layouts import layout_of
from notedesk.core.mirror.plans import emptied
from notedesk.core.mirror.record import (
    SETTLED,
    Hold,
    Record,
    Waiting,
    agreement,
    clearance,
    read_record,
)
from notedesk.core.mirror.remote import Branch
from notedesk.core.mirror.settings import is_mirrored, mirror_of
from notedesk.core.notes.source import text_of
from notedesk.core.paths import read_file
from notedesk.core.settings.host import Host
from notedesk.core.store.plan import Actor, Change, EventFields, Plan
from notedesk.core.text import count, listing

DELETIONS = "deletions"  # in place of a path
_MOVED = "it has since been moved or deleted, so sync again"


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

    @cached_property
    def waiting(self) -> list[Waiting]:
        still = filter(self._is_as_it_was, self._record.still_waiting())
        return [
            each if self._is_in_place(each) else each._replace(hold=Hold.STUCK, why=_MOVED)
            for each in still
        ]

    def conflicts(self) -> Iterator[Opening]:
        for waiting in (each for each in self.waiting if each.hold.is_merge):
            yield Opening(
                MirrorConflict.subject, waiting.difference.path, partial(self._conflict, waiting)
            )

    def items(self) -> Iterator[Item]:
        """Those that are no merges."""
        if gone := self._held(Hold.DELETED_HERE):
            yield self._deleted_here(gone)
        if gone := self._held(Hold.DELETED_THERE):
            yield self._deleted_there(gone)
        yield from map(self._secret, self._held(Hold.SECRET))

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
        if stuck := [f"{each.difference.path} ({each.why})" for each in self._held(Hold.STUCK)]:
            yield "not all mirrored", f"The last sync could not mirror {listing(stuck, 3)}."

    def _held(self, hold: Hold) -> list[Waiting]:
        return [waiting for waiting in self.waiting if waiting.hold is hold]

    def _is_as_it_was(self, waiting: Waiting) -> bool:
        """A merge is read afresh. Any other hold was for one text, or for its absence."""
        path, local = waiting.difference.path, waiting.difference.local
        if waiting.hold.is_merge:
            return True
        held = local.hash if local else None
        try:
            now = digest_or_none(read_file(self._host.tree / path))
        except NotedeskError:
            return waiting.hold is Hold.STUCK
        return now == held and not self._record.is_cleared(path, held)

    def _is_in_place(self, waiting: Waiting) -> bool:
        """Settling a note that has since been renamed would leave it under both names."""
        return not waiting.difference.local or os.path.lexists(
            self._host.tree / waiting.difference.path
        )

    @cached_property
    def _branch(self) -> Branch:
        branch = Branch(
            store_of(self._host, self._mirror), layout_of(self._mirror), self._record.tip
        )
        sides = ((w.difference.base, w.difference.remote) for w in self.waiting)
        branch.preload(version for pair in sides for version in pair if version)
        return branch

    def _conflict(self, waiting: Waiting) -> MirrorConflict:
        return MirrorConflict(self._host, self._branch, waiting)

    def _deleted_here(self, gone: list[Waiting]) -> Item:
        notes = count(len(gone), "note")

        def send(answer: Answer) -> Plan:
            events = [clearance(w.difference.path, None, answer.why) for w in gone]
            return self._plan(f"Let the deletion of {notes} travel", [], events, answer)

        def restore(answer: Answer) -> Plan:
            changes = [self._change(w, None, self._base_text(w)) for w in gone]
            return self._plan(f"Brought back {notes} from the mirror", changes, [], answer)

        return _deletions(
            gone,
            Hold.DELETED_HERE,
            f"The mirror has {notes} that this machine no longer has. They stay there until you decide.",
            Choice(
                "keep_local",
                "deletes them on every machine",
                send,
                confirm=True,
                label="delete all",
            ),
            Choice("take_shared", "brings them back", restore, label="bring back"),
        )

    def _deleted_there(self, gone: list[Waiting]) -> Item:
        notes = count(len(gone), "note")

        def settle(deletes: bool, answer: Answer) -> Plan:
            changes = [self._change(w, self._base_text(w), None) for w in gone if deletes]
            events = [e for w in gone for e in agreement(w.difference, SETTLED, answer.why)]
            title = f"Deleted {notes}, as the remote did" if deletes else f"Kept {notes}"
            return self._plan(title, changes, events, answer)

        return _deletions(
            gone,
            Hold.DELETED_THERE,
            f"A commit that no sync made has deleted {notes} in the remote. They stay here until you decide.",
            Choice(
                "keep_local",
                "keeps them, and sends them again",
                partial(settle, False),
                label="keep",
            ),
            Choice(
                "take_shared",
                "deletes them here",
                partial(settle, True),
                confirm=True,
                label="delete all",
            ),
        )

    def _secret(self, waiting: Waiting) -> Item:
        path, local = waiting.difference.path, waiting.difference.local
        assert local is not None
        file = self._host.tree / path

        def send(answer: Answer) -> Plan:
            event = clearance(path, local.hash, answer.why)
            return self._plan(f"Let {path} go to the mirror as it is", [], [event], answer)

        def evidence() -> list[Evidence]:
            text = text_of(read_file(file))
            return [Excerpt(path, text, next((hit.line for hit in find_secrets(text)), 0))]

        return Item(
            short_id(MirrorConflict.subject, Hold.SECRET, path),
            "mirror-secret",
            path,
            f"It stays on this machine, because {waiting.why}. Take that out, and it travels.",
            Group.DECIDE,
            "stays home",
            evidence,
            (
                Choice(
                    "apply",
                    "sends it as it is, if that is no secret",
                    send,
                    confirm=True,
                    label="send",
                ),
            ),
            file=file,
            is_flagged=True,
        )

    def _base_text(self, waiting: Waiting) -> bytes:
        base = waiting.difference.base
        if base is None or (content := self._branch.read(base)) is None:
            raise NotedeskError("The mirror's texts are not here.", "Run `notedesk sync`.")
        return content

    def _change(self, waiting: Waiting, before: bytes | None, after: bytes | None) -> Change:
        path = waiting.difference.path
        return Change(self._host.tree / path, path, before, after)

    def _plan(
        self, title: str, changes: list[Change], events: list[EventFields], answer: Answer
    ) -> Plan:
        if answer.by is not Actor.PERSON:
            raise NotedeskError("Only a person can decide this.", "It waits in the inbox.")
        remark = "" if changes else TRAVELS
        return Plan(
            title, tuple(changes), tuple(events), prune=emptied(self._host, changes), remark=remark
        )


def _deletions(gone: list[Waiting], hold: Hold, why: str, *choices: Choice) -> Item:
    paths = [waiting.difference.path for waiting in gone]
    return Item(
        short_id(MirrorConflict.subject, hold),
        "mirror-deletions",
        DELETIONS,
        why,
        Group.DECIDE,
        "gone here" if hold is Hold.DELETED_HERE else "gone from the remote",
        lambda: [Excerpt("Gone", "\n".join(paths))],
        choices,
        label=count(len(paths), "mirrored note"),
        facts={"paths": paths},
    )
