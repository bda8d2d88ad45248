"""Finds near-identical texts without comparing every pair."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from zlib import crc32

NEAR_IDENTICAL = 0.85

_SKETCH_SIZE = 24
_BUCKETS = 4  # two texts are compared if they share one of their smallest few hashes
_NEIGHBOURS = 3  # bounds the work where many notes share boilerplate
_MIN_WORDS = 8
_LOW = -(3 * 2**61)


def sketch(text: str) -> bytes:
    """The smallest hashes of the text's three-word runs: a sample that similar texts share."""
    hashes = list(map(crc32, text.lower().encode(errors="replace").split()))
    if len(hashes) < _MIN_WORDS:
        return b""
    runs = set(map(hash, zip(hashes, hashes[1:], hashes[2:], strict=False)))
    # Hashes spread evenly, so in a long text the smallest all lie in the lowest eighth.
    low = list(filter(_LOW.__gt__, runs))
    return array("q", sorted(low if len(low) >= _SKETCH_SIZE else runs)[:_SKETCH_SIZE]).tobytes()


def _smallest(packed: bytes) -> Sequence[int]:
    return array("q", packed)[:_BUCKETS]


def likely_pairs(sketches: dict[str, bytes]) -> Iterator[tuple[str, str]]:
    smallest = sorted(chain.from_iterable(map(_smallest, sketches.values())))
    shared = {value for value, following in pairwise(smallest) if value == following}
    buckets: dict[int, list[str]] = defaultdict(list)
    for path, packed in sketches.items():
        for value in shared.intersection(_smallest(packed)):
            buckets[value].append(path)
    seen = set()
    for members in buckets.values():
        members.sort(key=sketches.__getitem__)
        for index, path in enumerate(members):
            own = set(array("q", sketches[path]))
            for other in members[index + 1 : index + 1 + _NEIGHBOURS]:
                pair = min(path, other), max(path, other)
                if pair not in seen and len(
                    own.intersection(array("q", sketches[other]))
                ) * 2 >= len(own):
                    seen.add(pair)
                    yield pair


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common, in order."""
    from rapidfuzz.distance import Indel  # slow to import

    first, second = (re.findall(r"\w+", text.lower())[:20_000] for text in (one, other))
    return Indel.normalized_similarity(first, second)
