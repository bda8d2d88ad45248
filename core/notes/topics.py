"""How alike notes are, by the words that are rare in their tree."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from heapq import nlargest
from itertools import repeat
from math import hypot, log
from operator import mul, truediv
from typing import NamedTuple

from notedesk.core.notes.note_index import NoteIndex

Vector = dict[str, float]  # a weight for each word; its length is 1

_SAMPLE = 1000  # pages that tell which words are common
_ASKED_WORDS = 16
_COMPARED = 60  # of the pages that the index finds by those words
_LEAST_LIKENESS = 0.08


class Match(NamedTuple):
    path: str
    likeness: float  # from 0 to 1


class Topics:
    """TF-IDF and its cosine. What a template puts in every note weighs next to nothing."""

    def __init__(self, index: NoteIndex) -> None:
        self._index = index

    def of(self, path: str) -> Vector:
        return self.weighed(self._index.topic(path))

    def weighed(self, counts: Mapping[str, int]) -> Vector:
        rarity, rarest = self._rarity
        rarities = map(rarity.get, counts, repeat(rarest))
        weights = list(map(mul, map(_damped, counts.values()), rarities))
        return dict(zip(counts, map(truediv, weights, repeat(hypot(*weights))), strict=True))

    def closest(self, vector: Vector, is_wanted: Callable[[str], bool]) -> list[Match]:
        """Best first."""
        asked = nlargest(_ASKED_WORDS, vector, key=vector.__getitem__)
        found = filter(is_wanted, self._index.holding_any(asked, _COMPARED))
        matches = (Match(path, likeness(vector, self.of(path))) for path in found)
        alike = (match for match in matches if match.likeness >= _LEAST_LIKENESS)
        return sorted(alike, key=lambda match: (-match.likeness, match.path))

    @cached_property
    def _rarity(self) -> tuple[dict[str, float], float]:
        """Of the words that over two pages have, and of the rest. Any pair makes two by itself."""
        holders, pages = Counter[str](), 0
        for counts in self._index.sampled_topics(_SAMPLE):
            holders.update(counts.keys())
            pages += 1
        rarity = {word: log((pages + 2) / n) for word, n in holders.items() if n > 2}
        return rarity, log((max(pages, 2) + 2) / 2)


@cache
def _damped(times: int) -> float:
    return 1 + log(times)


def likeness(one: Vector, other: Vector) -> float:
    return round(sum(one[word] * other[word] for word in one.keys() & other.keys()), 4)


def coverage(one: Vector, other: Vector) -> float:
    """How much of what one says, by weight, the other has the words for."""
    return round(sum(one[word] ** 2 for word in one.keys() & other.keys()), 4)
