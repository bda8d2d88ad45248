"""Runs a table of patterns over a text, quickly."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from notedesk.core.base.regexes import lines_with, lowered

_RUN_ON = 120


class Hit(NamedTuple):
    """What was found and where. It never holds the text itself."""

    label: str
    line: int
    start: int
    end: int


class HitSpan(NamedTuple):
    """A hit whose line is not counted yet."""

    start: int
    end: int
    label: str


class Pattern(NamedTuple):
    label: str
    cues: tuple[str, ...]  # lower case; the regex runs only on lines that hold one
    regex: str  # a group named `value` narrows the hit
    accept: Callable[[re.Match[str]], bool] | None = None
    run_on: int = 0  # characters that it may read past such a line


def find(patterns: Iterable[Pattern], text: str, wrapped: bool = False) -> list[Hit]:
    """With `wrapped`, a hit may run on into the next line."""
    return located(text, matching(patterns, text, lowered(text), _RUN_ON * wrapped))


def matching(
    patterns: Iterable[Pattern], text: str, lower: str, run_on: int = 0
) -> Iterator[HitSpan]:
    for pattern in patterns:
        for start, end in cued_stretches(lower, pattern.cues, run_on + pattern.run_on):
            for match in _compiled(pattern.regex).finditer(text, start, end):
                if pattern.accept is None or pattern.accept(match):
                    group = "value" if "value" in match.re.groupindex else 0
                    yield HitSpan(*match.span(group), pattern.label)


def by_stem(cues: Iterable[str], stems: tuple[str, ...]) -> dict[str, set[str]]:
    """Each under a stem that it holds, or else under itself. One search then rules out several."""
    grouped: dict[str, set[str]] = {}
    for cue in cues:
        grouped.setdefault(next((stem for stem in stems if stem in cue), cue), set()).add(cue)
    return grouped


def cued_stretches(lower: str, cues: Iterable[str], run_on: int = 0) -> list[tuple[int, int]]:
    """The lines that hold a cue, joined where they overlap so that nothing is read twice."""
    stretches: list[tuple[int, int]] = []
    if present := [cue for cue in cues if cue in lower]:
        for start, end in sorted(line for cue in present for line in lines_with(lower, cue)):
            if stretches and start <= stretches[-1][1]:
                stretches[-1] = stretches[-1][0], max(stretches[-1][1], end + run_on)
            else:
                stretches.append((start, end + run_on))
    return stretches


def located(text: str, spans: Iterable[HitSpan]) -> list[Hit]:
    """Hits in order of position; where two overlap, the earlier and longer one stands."""
    hits: list[Hit] = []
    for start, end, label in sorted(spans, key=lambda span: (span.start, -span.end)):
        last = hits[-1] if hits else Hit("", 1, 0, 0)
        if start >= last.end:
            hits.append(Hit(label, last.line + text.count("\n", last.start, start), start, end))
    return hits


def line_before(text: str, position: int, reach: int = 80) -> str:
    """The line up to `position`. The reach keeps the work for each hit constant."""
    return text[max(position - reach, 0) : position].rpartition("\n")[2]


def line_after(text: str, position: int, reach: int = 80) -> str:
    return text[position : position + reach].partition("\n")[0]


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
