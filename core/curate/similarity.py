"""Finds near-identical texts without comparing every pair."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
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


def likely_pairs(sketches: dict[str, bytes]) -> Iterator[tuple[str, str]]:
    buckets: dict[bytes, list[str]] = defaultdict(list)
    for path, packed in sketches.items():
        for offset in range(0, min(len(packed), _BUCKETS * 8), 8):
            buckets[packed[offset : offset + 8]].append(path)
    seen = set()
    for members in (members for members in buckets.values() if len(members) > 1):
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
