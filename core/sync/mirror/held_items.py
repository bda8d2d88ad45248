"""Inbox items for what the mirror holds back and no merge would settle."""

from collections.abc import Callable, Iterator

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none, short_id
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import count
from notedesk.core.store.items import Answer, Choice, Evidence, Excerpt, Group, Item
from notedesk.core.store.mirrored import SETTLED
from notedesk.core.store.plan import Change, EventFields, Plan, require_person
from notedesk.core.store.transaction import stale
from notedesk.core.sync.mirror.conflict import TRAVELS, MirrorConflict
from notedesk.core.sync.mirror.files import Files, Text
from notedesk.core.sync.mirror.record import (
    Hold,
    Waiting,
    agreement,
    clearance,
    taking_unread,
)
from notedesk.core.sync.mirror.remote import Branch
from notedesk.core.text.guard.secrets import find_secrets
from notedesk.core.text.merge.difference import Version

DELETIONS = "deletions"  # in place of a path


class HeldItems:
    def __init__(self, files: Files, branch: Callable[[], Branch]) -> None:
        """The branch is opened only for a choice that needs its texts."""
        self._files, self._branch = files, branch

    def lost_here(self, lost: list[Waiting]) -> Item:
        notes = count(len(lost), "note")
        only_gone = not any(waiting.difference.local for waiting in lost)

        def send(answer: Answer) -> Plan:
            unknown = [waiting for waiting in lost if not waiting.difference.base]
            events = [*_agreements(unknown, answer), *_clearances(lost, answer)]
            return self._plan(f"Kept {notes} as this machine has them", [], events, answer)

        def restore(answer: Answer) -> Plan:
            sides = [w.difference.base or w.difference.other for w in lost]
            changes = [c for w, side in zip(lost, sides, strict=True) for c in self._to(w, side)]
            back, extra = sum(map(bool, sides)), sides.count(None)
            said = (
                back and f"brought back {count(back, 'note')} from the mirror",
                extra and f"removed {count(extra, 'note')} that the mirror had deleted",
            )
            title = " and ".join(part for part in said if isinstance(part, str))
            return self._plan(
                title[:1].upper() + title[1:], changes, _unread(changes, answer), answer
            )

        how = "gone here" if only_gone else "gone, cut short or older here"
        does = "deletes them on every machine" if only_gone else "makes every machine like this one"
        removes = any(not (w.difference.base or w.difference.other) for w in lost)
        return _deletions(
            lost,
            how,
            f"These are {how}. The other machines keep theirs until you decide.",
            Choice(
                "keep_local", does, send, confirm=True, label="delete all" if only_gone else "send"
            ),
            Choice(
                "take_shared",
                "makes them as the mirror has them, which deletes some"
                if removes
                else "brings back what the mirror has",
                restore,
                confirm=removes,
                label="as mirrored" if removes else "bring back",
            ),
        )

    def deleted_there(self, gone: list[Waiting]) -> Item:
        notes = count(len(gone), "note")

        def keep(answer: Answer) -> Plan:
            events = [*_agreements(gone, answer), *_clearances(gone, answer)]
            return self._plan(f"Kept {notes}", [], events, answer)

        def follow(answer: Answer) -> Plan:
            changes = [change for w in gone for change in self._to(w, w.difference.other)]
            verb = "Cut or deleted" if any(w.difference.other for w in gone) else "Deleted"
            title = f"{verb} {notes}, as the remote did"
            events = [*_agreements(gone, answer), *_unread(changes, answer)]
            return self._plan(title, changes, events, answer)

        return _deletions(
            gone,
            "gone from the remote",
            f"The remote has lost {notes} of this machine's. They stay here until you decide.",
            Choice("keep_local", "keeps them, and sends them again", keep, label="keep"),
            Choice("take_shared", "loses them here too", follow, confirm=True, label="delete all"),
        )

    def secret(self, waiting: Waiting) -> Item:
        path, local = waiting.difference.path, waiting.difference.local
        assert local is not None
        file = self._files.file(path)

        is_from_home = path in self._files.record.from_home
        cure = "Undo that, or send it." if is_from_home else "Take that out, and it travels."

        def send(answer: Answer) -> Plan:
            event = clearance(path, local.hash, answer.why)
            return self._plan(f"Let {path} go to the mirror as it is", [], [event], answer)

        def evidence() -> list[Evidence]:
            text = text_of(read_file(file))
            return [Excerpt(path, text, next((hit.line for hit in find_secrets(text)), 0))]

        return Item(
            short_id(MirrorConflict.subject, Hold.SECRET, path),
            "mirror-secret",
            self._files.name(path),
            f"It stays on this machine, because {waiting.why}. {cure}",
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

    def _to(self, waiting: Waiting, side: Version | None) -> Iterator[Change]:
        """From the local text as the sync saw it, to one of the mirror's."""
        path, local = waiting.difference.path, waiting.difference.local
        own, theirs = self._files.text(path), side and self._branch().read(side)
        if digest_or_none(own) != (local and local.hash):
            raise stale(path)
        if side and theirs is None:
            raise NotedeskError("The mirror's texts are not here.", "Run `notedesk sync`.")
        old, new = (None if text is None else Text(path, text) for text in (own, theirs))
        return self._files.replacing(old, new)

    def _plan(
        self, title: str, changes: list[Change], events: list[EventFields], answer: Answer
    ) -> Plan:
        require_person(answer.by, "decide this")
        remark = "" if changes else TRAVELS
        return Plan(
            title, tuple(changes), tuple(events), prune=self._files.emptied(changes), remark=remark
        )


def _agreements(held: list[Waiting], answer: Answer) -> list[EventFields]:
    return [event for each in held for event in agreement(each.difference, SETTLED, answer.why)]


def _unread(changes: list[Change], answer: Answer) -> list[EventFields]:
    return [taking_unread(change.name, answer.why) for change in changes if change.after]


def _clearances(held: list[Waiting], answer: Answer) -> list[EventFields]:
    """So that no later sync takes the same texts for an accident."""
    sides = ((each.difference.path, each.difference.local) for each in held)
    return [clearance(path, local.hash if local else None, answer.why) for path, local in sides]


def _deletions(gone: list[Waiting], how: str, why: str, *choices: Choice) -> Item:
    paths = [waiting.difference.path for waiting in gone]
    return Item(
        short_id(MirrorConflict.subject, gone[0].hold),
        "mirror-deletions",
        DELETIONS,
        why,
        Group.DECIDE,
        how,
        lambda: [Excerpt(how.capitalize(), "\n".join(paths))],
        choices,
        label=count(len(paths), "mirrored note"),
        facts={"paths": paths},
    )
