"""Runs a table of patterns over a text, quickly."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

# No honest line needs more to be judged, and it bounds the work on a hostile one.
_REACH = 2000
_RUN_ON = 120


class Hit(NamedTuple):
    """What was found and where. It never holds the text itself."""

    label: str
    line: int
    start: int
    end: int


class Pattern(NamedTuple):
    label: str
    cues: tuple[str, ...]  # lower case; the regex runs only on lines that hold one
    regex: str  # a group named `value` narrows the hit
    accept: Callable[[re.Match[str]], bool] | None = None


def find(patterns: Iterable[Pattern], text: str, wrapped: bool = False) -> list[Hit]:
    """Hits in order of position; where two overlap, the earlier and longer one stands.

    With `wrapped`, a hit may run on into the next line.
    """
    # Lowering this one letter would shift every offset after it.
    lowered = text.replace("\u0130", "i").lower()
    spans = []
    for pattern in patterns:
        for start, end in _cued_lines(lowered, pattern.cues):
            for match in _compiled(pattern.regex).finditer(text, start, end + _RUN_ON * wrapped):
                if pattern.accept is None or pattern.accept(match):
                    group = "value" if "value" in match.re.groupindex else 0
                    spans.append((match.start(group), -match.end(group), pattern.label))
    hits: list[Hit] = []
    for start, negated_end, label in sorted(spans):
        last = hits[-1] if hits else Hit("", 1, 0, 0)
        if start >= last.end:
            line = last.line + text.count("\n", last.start, start)
            hits.append(Hit(label, line, start, -negated_end))
    return hits


@cache
def _compiled(regex: str) -> re.Pattern[str]:
    """On first use: most commands meet few of the cues."""
    return re.compile(regex, re.M)


def _cued_lines(lowered: str, cues: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    for cue in cues:
        at = lowered.find(cue)
        while at >= 0:
            reach = max(at - _REACH, 0)
            end = lowered.find("\n", at, at + 2 * _REACH)
            resume = end if end >= 0 else at + _REACH
            yield lowered.rfind("\n", reach, at) + 1 or reach, max(end, 0) or at + 2 * _REACH
            at = lowered.find(cue, resume)


def replace(text: str, hits: Iterable[Hit], replacement: Callable[[Hit], str]) -> str:
    pieces, position = [], 0
    for hit in hits:
        pieces += [text[position : hit.start], replacement(hit)]
        position = max(hit.end, position)
    return "".join([*pieces, text[position:]])
