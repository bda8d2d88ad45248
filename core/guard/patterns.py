"""Runs a table of patterns over a text, quickly."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from notedesk.core.regexes import lines_with, lowered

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
    cued, spans = lowered(text), []
    for pattern in patterns:
        for cue in filter(cued.__contains__, pattern.cues):
            for start, end in lines_with(cued, cue):
                for match in _compiled(pattern.regex).finditer(
                    text, start, end + _RUN_ON * wrapped
                ):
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


def replace(text: str, hits: Iterable[Hit], replacement: Callable[[Hit], str]) -> str:
    pieces, position = [], 0
    for hit in hits:
        pieces += [text[position : hit.start], replacement(hit)]
        position = max(hit.end, position)
    return "".join([*pieces, text[position:]])
