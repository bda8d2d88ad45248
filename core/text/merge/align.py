"""Which unit of one sequence became which of another. A unit is anything: a row, a sentence, a file.

`edits` pairs the units that are equal. What it leaves over is paired here, by likeness.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import product
from typing import TypeVar

T = TypeVar("T")
Clues = Callable[[T], Iterable[Hashable]]  # what a unit is likely to share with its later self

MOST_COMPARISONS = 10_000


def likeness(one: Sequence[Hashable], other: Sequence[Hashable], least: float = 0) -> float:
    """The share of their words, or letters, that two texts have in common; 0 if under `least`."""
    from rapidfuzz.distance import Indel  # slow to import

    return Indel.normalized_similarity(one, other, score_cutoff=least)


def align(
    old: Sequence[T],
    new: Sequence[T],
    score: Callable[[T, T], float],
    *,
    in_order: bool,
    clues: Clues[T] = lambda _: (),
    most: int = MOST_COMPARISONS,
) -> list[tuple[int, int]]:
    """Pairs of positions, by the old one. The likest go first, then the earliest; 0 is no pair.

    Each unit is paired once. With `in_order`, no pair crosses another, so nothing has moved.
    """
    scored = ((-score(old[i], new[j]), i, j) for i, j in worth_comparing(old, new, clues, most))
    pairs: list[tuple[int, int]] = []
    olds, news = set(), set()
    for _, i, j in sorted(pair for pair in scored if pair[0]):
        at = bisect_left(pairs, (i, j))
        crosses = (at > 0 and pairs[at - 1][1] > j) or (at < len(pairs) and pairs[at][1] < j)
        if not (i in olds or j in news or (in_order and crosses)):
            pairs.insert(at, (i, j))
            olds.add(i)
            news.add(j)
    return pairs


def worth_comparing(
    old: Sequence[T], new: Sequence[T], clues: Clues[T], most: int = MOST_COMPARISONS
) -> Iterable[tuple[int, int]]:
    """Every pair of positions; or where those are too many, the pairs that share a clue."""
    if len(old) * len(new) <= most:
        return product(range(len(old)), range(len(new)))
    return sharing(old, new, clues, most)


def sharing(
    old: Sequence[T], new: Sequence[T], clues: Clues[T], most: int = MOST_COMPARISONS
) -> set[tuple[int, int]]:
    """The pairs of positions that share a clue. One that over `most` pairs share is no clue."""
    holders: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, units in enumerate((old, new)):
        for position, unit in enumerate(units):
            for clue in clues(unit):
                holders[clue][side].append(position)
    rare = (sides for sides in holders.values() if len(sides[0]) * len(sides[1]) <= most)
    return {pair for olds, news in rare for pair in product(olds, news)}
