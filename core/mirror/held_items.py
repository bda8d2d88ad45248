"""Inbox items for what the mirror holds back and no merge would settle."""

from collections.abc import Callable
from functools import partial

from notedesk.core.decoding import text_of
from notedesk.core.errors import NotedeskError
from notedesk.core.guard.secrets import find_secrets
from notedesk.core.hashing import digest_or_none, short_id
from notedesk.core.items import Answer, Choice, Evidence, Excerpt, Group, Item
from notedesk.core.mirror.conflict import TRAVELS, MirrorConflict
from notedesk.core.mirror.plans import emptied
from notedesk.core.mirror.record import (
    SETTLED,
    Hold,
    Waiting,
    agreement,
    clearance,
)
from notedesk.core.mirror.remote import Branch
from notedesk.core.paths import read_file
from notedesk.core.settings.host import Host
from notedesk.core.store.plan import Change, EventFields, Plan, require_person
from notedesk.core.store.transaction import stale
from notedesk.core.text import count

DELETIONS = "deletions"  # in place of a path


class HeldItems:
    def __init__(self, host: Host, branch: Callable[[], Branch]) -> None:
        """The branch is opened only for a choice that needs its texts."""
        self._host, self._branch = host, branch

    def lost_here(self, lost: list[Waiting]) -> Item:
        notes = count(len(lost), "note")
        only_gone = not any(waiting.difference.local for waiting in lost)

        def send(answer: Answer) -> Plan:
            sides = ((w.difference.path, w.difference.local) for w in lost)
            events = [
                clearance(path, local.hash if local else None, answer.why) for path, local in sides
            ]
            return self._plan(f"Let {notes} go from the mirror, or go back", [], events, answer)

        def restore(answer: Answer) -> Plan:
            changes = [
                self._change(
                    w, self._local_text(w), self._base_text(w) if w.difference.base else None
                )
                for w in lost
            ]
            return self._plan(f"Brought back {notes} from the mirror", changes, [], answer)

        how = "gone here" if only_gone else "gone or older here"
        does = "deletes them on every machine" if only_gone else "makes every machine like this one"
        return _deletions(
            lost,
            how,
            f"These are {how}. The other machines keep theirs until you decide.",
            Choice(
                "keep_local", does, send, confirm=True, label="delete all" if only_gone else "send"
            ),
            Choice("take_shared", "brings back what the mirror has", restore, label="bring back"),
        )

    def deleted_there(self, gone: list[Waiting]) -> Item:
        notes = count(len(gone), "note")

        def settle(deletes: bool, answer: Answer) -> Plan:
            changes = [self._change(w, self._base_text(w), None) for w in gone if deletes]
            events = [e for w in gone for e in agreement(w.difference, SETTLED, answer.why)]
            title = f"Deleted {notes}, as the remote did" if deletes else f"Kept {notes}"
            return self._plan(title, changes, events, answer)

        return _deletions(
            gone,
            "gone from the remote",
            f"The remote no longer has {notes} of this machine's. They stay here until you decide.",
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

    def secret(self, waiting: Waiting) -> Item:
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
        if base is None or (content := self._branch().read(base)) is None:
            raise NotedeskError("The mirror's texts are not here.", "Run `notedesk sync`.")
        return content

    def _local_text(self, waiting: Waiting) -> bytes | None:
        """As the sync saw it, or else an error."""
        path, local = waiting.difference.path, waiting.difference.local
        content = read_file(self._host.tree / path)
        if digest_or_none(content) != (local and local.hash):
            raise stale(path)
        return content

    def _change(self, waiting: Waiting, before: bytes | None, after: bytes | None) -> Change:
        path = waiting.difference.path
        return Change(self._host.tree / path, path, before, after)

    def _plan(
        self, title: str, changes: list[Change], events: list[EventFields], answer: Answer
    ) -> Plan:
        require_person(answer.by, "decide this")
        remark = "" if changes else TRAVELS
        return Plan(
            title, tuple(changes), tuple(events), prune=emptied(self._host, changes), remark=remark
        )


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
