"""A plan's changes as a person thinks of them: a file that moved is one change, not two."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from notedesk.core.base.hashing import digest
from notedesk.core.store.plan import Change
from notedesk.core.text.merge.renames import renames

# The edits are what a person could not have guessed, such as links that follow a note.
_ORDER = ("edit", "move", "create", "link", "delete")


class ShownChange(NamedTuple):
    change: Change  # for a move, from the text at the old path to that at the new
    moved_from: str = ""

    @property
    def verb(self) -> str:
        return "move" if self.moved_from else self.change.verb

    @property
    def label(self) -> str:
        if self.change.link_after:
            return f"{self.change.name} to {self.change.link_after}"
        return f"{self.moved_from} -> {self.change.name}" if self.moved_from else self.change.name

    @property
    def is_only_moved(self) -> bool:
        return bool(self.moved_from) and self.change.before == self.change.after


def moves_among(changes: Sequence[Change]) -> dict[str, str]:
    """New name to old, for each deletion and creation of much the same text."""
    gone = {c.name: c.before for c in changes if c.before and c.after is None}
    come = {c.name: c.after for c in changes if c.after and c.before is None and c.name not in gone}
    were, are = ({name: digest(text) for name, text in side.items()} for side in (gone, come))
    return {new: old for old, new in renames(were, are, (gone | come).get).items()}


def file_changes(changes: Sequence[Change]) -> list[ShownChange]:
    """The least expected first."""
    moves = moves_among(changes)
    deleted = {change.name: change.before for change in changes if change.after is None}
    origins = set(moves.values())
    joined = (
        ShownChange(replace(change, before=deleted[moves[change.name]]), moves[change.name])
        if change.name in moves
        else ShownChange(change)
        for change in changes
        if not (change.name in origins and change.after is None)
    )
    return sorted(joined, key=lambda each: _ORDER.index(each.verb))
