"""Finds the pages worth comparing, by the keys that they share, and never tries every pair."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

from notedesk.core.index.codec import restored
from notedesk.core.index.reading import Reading

_FEW = 12  # pages; a key that more of them have may be boilerplate, and counts for less
_RARE_KEY, _CROWDED_KEY, _ENOUGH = 8, 1, 16
_MOST_FOR_A_PAGE = 8

# A place is a page's rank by path, so that no result depends on the order of indexing.
_SHARING = """
    WITH placed AS MATERIALIZED (SELECT id, row_number() OVER (ORDER BY path) - 1 AS place FROM pages)
    SELECT json_group_array(place) FROM placed JOIN topics ON page = placed.id, json_each(keys)
    GROUP BY value HAVING count(*) > 1
"""


def topic_pairs(reading: Reading) -> Iterator[tuple[str, str]]:
    """Each pair once, in order of path."""
    rare, crowded = _followers(reading)
    paths = reading.rows("SELECT path FROM pages ORDER BY path", (), restored)
    for place in sorted({*rare, *crowded}):
        scores = Counter({p: n * _RARE_KEY for p, n in Counter(rare.get(place)).items()})
        scores.update({p: n * _CROWDED_KEY for p, n in Counter(crowded.get(place)).items()})
        for other in sorted(scores, key=lambda p: (-scores[p], p))[:_MOST_FOR_A_PAGE]:
            if scores[other] >= _ENOUGH:
                yield paths[place], paths[other]


def _followers(reading: Reading) -> tuple[dict[int, "array[int]"], dict[int, "array[int]"]]:
    """For each page, the later ones that share a key with it: once for each key."""
    rare: dict[int, array[int]] = defaultdict(partial(array, "I"))
    crowded: dict[int, array[int]] = defaultdict(partial(array, "I"))
    for sharing in reading.rows(_SHARING, (), str):
        places = sorted(json.loads(sharing))
        # In a crowd only neighbours meet, which is enough to chain many copies together.
        followers, reach = (rare, _FEW) if len(places) <= _FEW else (crowded, 2)
        for at, place in enumerate(places[:-1], 1):
            followers[place].extend(places[at : at + reach])
    return rare, crowded
