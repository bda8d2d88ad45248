"""Whole paths and services that a note takes to be there, or says are gone."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from notedesk.core.notes.source import LineCounter
from notedesk.core.regexes import lazy, lines_with

_PLACE = lazy(r"`(~?/[\w.@-]+(?:/[\w.@-]+)*)/?`|\b([\w@-]{1,100}+\.(?:service|timer))\b")
_GONE = lazy(r"(?i)\b(?:removed|retired|decommissioned|uninstalled|replaced|no longer|gone)\b")
# A line about the past, a wish or an example relies on nothing.
_HEDGED = lazy(
    r"(?i)\b(?:was|were|used to|previous\w*|former\w*|old|if|when|e\.g|example|would|could|try|not|"
    r"never|no longer|before|removed?|deleted?|renamed?|creat\w+|plan\w*|will|propos\w+)\b"
)
# Each match costs a reading of its sentence, and prose never comes near these.
_MAX_ON_A_LINE = 40
_SENTENCE_REACH = 500


class Place(NamedTuple):
    name: str
    line: int
    gone: bool


def read_places(prose: str) -> Iterator[Place]:
    lines = LineCounter(prose)
    for start, end in sorted(
        {line for cue in ("`", ".service", ".timer") for line in lines_with(prose, cue)}
    ):
        line = prose[start:end]
        for match in islice(_PLACE.finditer(line), _MAX_ON_A_LINE):
            sentence = _sentence_around(line, match.start()).replace(match[0], "")
            gone = bool(_GONE.search(sentence))
            if gone or not _HEDGED.search(sentence):
                yield Place(match[1] or match[2], lines.at(start), gone)


def _sentence_around(line: str, offset: int) -> str:
    before = line[max(offset - _SENTENCE_REACH, 0) : offset]
    return before.rpartition(". ")[2] + line[offset : offset + _SENTENCE_REACH].partition(". ")[0]
