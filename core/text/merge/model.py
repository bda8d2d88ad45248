"""A merge is a run of hunks. Joined, each side's parts give that side back exactly.

Only the keys of a stamped header may come back in another order.
"""

from enum import Enum, StrEnum
from typing import NamedTuple


class Side(StrEnum):
    """The two sides that are merged. The other side is `SHARED`, whatever its source calls it."""

    LOCAL = "local"
    SHARED = "shared"


class Texts(NamedTuple):
    local: str
    base: str | None
    shared: str

    @property
    def both_changed(self) -> bool:
        return self.base not in (None, self.local, self.shared)


class Grade(Enum):
    SAME = "same"  # nobody changed it
    CLEAN = "clean"  # merged as git would
    SAFE = "safe"  # settled by a rule
    SUGGESTED = "suggested"  # a rule has an answer, and a person must accept it
    CONFLICT = "conflict"


class MergeRule(Enum):
    """Each is what it is called on screen, and whether it may settle a change unasked."""

    SAME_CHANGE = "both made the same change", True
    SPACING = "one side changed only spacing", True
    CONTAINS = "one change contains the other", True
    BOTH_ADD_ITEMS = "both added list items", True
    BOTH_ADD_ROWS = "both added table rows", True
    BOTH_ADD_ENTRIES = "both added entries", True
    BESIDE_AN_ENTRY = "one side added an entry, and the other reworded its neighbour", True
    BOTH_ADD_KEYS = "both added header keys", True
    STAMP = "a tool's own record in the header; the later one stands", True
    NEIGHBOURS = "the sides changed neighbouring lines", True
    DIFFERENT_SENTENCES = "the sides changed different sentences", True
    MOVED = "one side moved this, and the other edited it", False
    BOTH_MOVED = "both moved this here, and it was edited", False
    REORDERED = "this was moved, among the other side's changes", False
    BESIDE_A_MOVE = "one side changed this where the other moved things", False
    REALIGNED = "one side re-aligned the table", False
    SAME_WORDS = "both wrote the same words, spaced differently", False
    BESIDE_AN_ADDITION = "one side added this beside the other's change", False
    BESIDE_A_DELETION = "one side deleted this beside the other's change", False
    SPACING_OR_DELETION = "one side deleted what the other only re-wrapped", False
    CONTAINS_WORDS = "one wording contains the other", False
    DIFFERENT_WORDS = "the sides changed different words", False
    NEWER_DATE = "the newer of two dates", False
    BOTH_ADD_STEPS = "both added numbered steps", False
    BOTH_ADD_TEXT = "both added text", False

    def __init__(self, label: str, is_safe: bool) -> None:
        self.label = label
        self.is_safe = is_safe


class End(Enum):
    LEFT = "left"  # where the base has the block
    ARRIVED = "arrived"


class Move(NamedTuple):
    """One end of a block's move. Two sides that take it to different places make three ends."""

    end: End
    by: Side | None  # None where both sides did
    id: int  # the same at each end, and unique in the file
    other_place: str  # the headings above the other end, or words such as "the top"


class Hunk(NamedTuple):
    grade: Grade
    base: str
    local: str
    shared: str
    result: str = ""  # nothing, for a conflict
    rules: tuple[MergeRule, ...] = ()
    in_code: bool = False
    move: Move | None = None

    @property
    def is_open(self) -> bool:
        return self.grade in (Grade.SUGGESTED, Grade.CONFLICT)

    def text_of(self, side: Side) -> str:
        return self.local if side is Side.LOCAL else self.shared

    @property
    def reason(self) -> str:
        return "; ".join(rule.label for rule in self.rules)


class Outcome(NamedTuple):
    rule: MergeRule
    text: str

    def applied_to(self, hunk: Hunk) -> Hunk:
        grade = Grade.SAFE if self.rule.is_safe else Grade.SUGGESTED
        return hunk._replace(grade=grade, result=self.text, rules=(self.rule,))


def same(text: str) -> Hunk:
    return Hunk(Grade.SAME, text, text, text, text)


def conflict(base: str, local: str, shared: str) -> Hunk:
    return Hunk(Grade.CONFLICT, base, local, shared)


def plain(base: str, local: str, shared: str) -> Hunk:
    """The hunk that needs no understanding of the text."""
    if local in (base, shared):
        return (
            same(base)
            if base == shared == local
            else Hunk(Grade.CLEAN, base, local, shared, shared)
        )
    if shared == base:
        return Hunk(Grade.CLEAN, base, local, shared, local)
    return conflict(base, local, shared)


class Merge(NamedTuple):
    hunks: tuple[Hunk, ...]
    has_base: bool = True
    doubled: tuple[str, ...] = ()  # entries that both sides added, and that the result has twice

    @property
    def open_count(self) -> int:
        """A move counts once."""
        moves = {hunk.move.id for hunk in self.hunks if hunk.move and hunk.is_open}
        return len(moves) + sum(hunk.is_open and not hunk.move for hunk in self.hunks)

    @property
    def text(self) -> str | None:
        return None if self.open_count else "".join(hunk.result for hunk in self.hunks)
