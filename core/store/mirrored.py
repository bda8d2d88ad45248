"""The track of what this machine last mirrored, and of what was decided here since the last sync."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from notedesk.core.store.baselines import Baselines, Standing
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import EventFields

RECEIVED, SETTLED, CLEARED, KEPT, ANSWERED = "received", "settled", "cleared", "kept", "answered"


class MirroredNote(NamedTuple):
    hash: str | None = None  # None where the note has no base
    blob: str = ""
    is_kept: bool = False  # by a person, against the remote's deletion
    cleared: tuple[str | None, ...] = ()  # the one text that a person let go; None is a deletion
    answers: tuple[Any, ...] = ()  # to other machines' offers
    deleted: str | None = None  # the hash of the base that a plan took away


class Mirrored(Baselines[MirroredNote]):
    """Each sync notes it all anew, with the rest of the mirror's record as its `about`."""

    name, row = "mirror", MirroredNote

    def sees(self, entry: JournalEntry) -> bool:
        return bool(entry.mirror_events)

    def outlasts_undo(self, entry: JournalEntry) -> bool:
        """Undoing a sync is a change of this machine's, and travels."""
        return any(event["decision"] == RECEIVED for event in entry.mirror_events)

    def moves(self, standing: Standing) -> Iterable[tuple[str, MirroredNote]]:
        moved: dict[str, MirroredNote] = {}
        for event in standing.entry.mirror_events:
            path = event["path"]
            if not (event["decision"] == RECEIVED and standing.entry.undoes):
                moved[path] = _after(event, moved.get(path) or self.get(path) or MirroredNote())
        return moved.items()

    def versions_in(self, row: MirroredNote) -> Iterator[str]:
        return iter(())  # the mirror's store has them


def _after(event: EventFields, base: MirroredNote) -> MirroredNote:
    decision, own = event["decision"], event["notedesk"]
    if decision == CLEARED:
        return base._replace(cleared=(own.get("hash"),))
    if decision == ANSWERED:
        return base._replace(answers=(*base.answers, (own["to"], own["answer"], own["paths"])))
    if decision not in (KEPT, SETTLED, RECEIVED) or own.get("was") != (base.blob or None):
        return base  # a sync has overtaken it
    if decision == KEPT:
        return base._replace(is_kept=True)
    if own.get("blob"):
        return base._replace(hash=own["hash"], blob=own["blob"], is_kept=False, deleted=None)
    return base._replace(hash=None, blob="", is_kept=False, deleted=base.hash or base.deleted)
