"""Finds the pages worth comparing, by the keys that they share, and never tries every pair."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator

from notedesk.core.notes.index.codec import restored
from notedesk.core.notes.index.reading import Reading

_FEW = 12  # pages; a key that more of them have may be boilerplate, and counts for less
_RARE_KEY, _CROWDED_KEY, _ENOUGH = 8, 1, 16
_MOST_FOR_A_PAGE = 8

# A place is a page's rank by path, so that no result depends on the order of indexing.
_SHARING = """
    WITH placed AS MATERIALIZED (SELECT id, row_number() OVER (ORDER BY path) - 1 AS place FROM pages)
    SELECT ifnull(group_concat(places, ' '), '') FROM (
        SELECT group_concat(place) AS places FROM placed JOIN topics ON page = placed.id, json_each(keys)
        GROUP BY value HAVING count(*) > 1
    )
"""


def topic_pairs(reading: Reading) -> Iterator[tuple[str, str]]:
    """Each pair once, in order of path."""
    pages = array("q", reading.rows("SELECT id FROM pages ORDER BY path", (), int))
    groups = _Groups(len(pages), reading.rows(_SHARING, (), str)[0])
    for place, page in enumerate(pages):
        scores = groups.scores(place)
        likely = (other for other, score in scores.items() if score >= _ENOUGH)
        if others := sorted(likely, key=lambda p: (-scores[p], p))[:_MOST_FOR_A_PAGE]:
            own = _path(reading, page)
            yield from ((own, _path(reading, pages[other])) for other in others)


def _path(reading: Reading, page: int) -> str:
    return str(reading.rows("SELECT path FROM pages WHERE id = ?", [page], restored)[0])


class _Groups:
    """The pages that share each key, in flat arrays: lists would take ten times the memory."""

    def __init__(self, pages: int, sharing: str) -> None:
        self._members = array("I")  # group after group, each in order
        self._bounds = array("I", [0])
        # A page's positions among the members are a chain, from its last one back to -1.
        self._last, self._previous = array("i", [-1]) * pages, array("i")
        for group in re.finditer(r"[\d,]+", sharing):
            for place in sorted(map(int, group[0].split(","))):
                self._previous.append(self._last[place])
                self._last[place] = len(self._members)
                self._members.append(place)
            self._bounds.append(len(self._members))

    def scores(self, place: int) -> dict[int, int]:
        """For the later pages that share keys with this one."""
        scores: dict[int, int] = {}
        at = self._last[place]
        while at >= 0:
            following = bisect_right(self._bounds, at)
            end, worth = self._bounds[following], _RARE_KEY
            if end - self._bounds[following - 1] > _FEW:
                # In a crowd only neighbours meet, which is enough to chain many copies together.
                end, worth = min(end, at + 3), _CROWDED_KEY
            for other in self._members[at + 1 : end]:
                scores[other] = scores.get(other, 0) + worth
            at = self._previous[at]
        return scores
