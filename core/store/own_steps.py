"""What undo and redo mean to one workbench, while others write to the same history."""

from notedesk.core.base.errors import NotedeskError
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.undo import History


class OwnSteps:
    def __init__(self) -> None:
        self._entries: list[JournalEntry] = []

    def add(self, entry: JournalEntry) -> None:
        if not entry.bookkeeping:
            self._entries.append(entry)

    def is_own(self, entry: JournalEntry) -> bool:
        return any(own.id == entry.id for own in self._entries)

    def to_undo(self, history: History) -> JournalEntry:
        """Our own newest step; when none is left, whoever's came last."""
        steps = [entry for entry in self._standing() if not history.is_undo(entry)]
        return self._unless_overtaken(steps[-1], history) if steps else history.to_undo()

    def to_redo(self, history: History) -> JournalEntry:
        for entry in reversed(self._standing()):
            if history.is_undo(entry):
                return self._unless_overtaken(entry, history)
            if not entry.undoes:
                raise NotedeskError("There is nothing to redo.", "History shows what was done.")
        return history.to_redo()

    def _standing(self) -> list[JournalEntry]:
        reversed_here = {entry.undoes for entry in self._entries}
        return [entry for entry in self._entries if entry.id not in reversed_here]

    def _unless_overtaken(self, entry: JournalEntry, history: History) -> JournalEntry:
        if entry.id in history.undone:
            self._entries.remove(entry)
            raise NotedeskError(
                f'"{entry.title}" was already reversed elsewhere.', "Nothing was changed."
            )
        return entry
