"""How much of a file an agent takes, in its own unit."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from notedesk.core.base.strings import count, each_line

NEARLY_FULL = 0.9  # of a limit


class BudgetUnit(NamedTuple):
    name: str
    measure: Callable[[str], int]


class Limit(NamedTuple):
    """How much of one file an agent takes."""

    unit: BudgetUnit
    size: int
    lines: int = 0  # none if it takes any number
    # The lines that count, each with its number.
    counted: Callable[[str], Iterable[tuple[int, str]]] = lambda text: enumerate(each_line(text), 1)
    is_advice: bool = False  # the agent warns of more, and still loads it

    @property
    def in_words(self) -> str:
        return f"{self.lines} lines or " * bool(self.lines) + count(self.size, self.unit.name)

    def share(self, size: int, lines: int) -> float:
        return max(size / max(self.size, 1), lines / self.lines if self.lines else 0)

    def share_of(self, text: str) -> float:
        lines = [line for _, line in self.counted(text.rstrip())]
        return self.share(sum(map(self.unit.measure, lines)), len(lines))
