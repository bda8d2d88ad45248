"""What a note says of a host: the paths and services that it has, and where they are found."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from notedesk.core.base.regexes import lazy, lines_with, lowered
from notedesk.core.notes.page import Fact, Page
from notedesk.core.text.markdown.blocks import BlockKind
from notedesk.core.text.markdown.document import Document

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


_NAME = r"\b(?P<name>[A-Za-z][\w.-]{0,100}+)`?"
# Each is tried only on lines that hold one of its cues.
_ADDRESSES = (
    (
        "port",
        ("port ", "listens"),
        lazy(
            rf"(?i){_NAME}(?:(?:\s+(?:service|server))?\s+(?:now\s+)?"
            r"(?:listens|runs|is\s+(?:now\s+)?(?:listening|running|served)|serves|is|uses|moved)"
            r"\s+(?:now\s+)?(?:on\s+|to\s+)?(?:port\s+`?|`?[\w.]*:)"
            r"|\s+port(?:\s+is(?:\s+now)?(?:\s+set\s+to)?\s+|\s+(?:to|of)\s+|\s*[:=]\s*)[`*]*)"
            r"(?P<value>\d{2,5})\b"
        ),
    ),
    (
        "path",
        (" /", "`/", "~/"),
        lazy(
            rf"(?i){_NAME}\s+(?:now\s+)?(?:lives?|(?:is|are)(?:\s+now)?(?:\s+(?:stored|kept|mounted|written))?)"
            r"\s+(?:in|at|under|to)\s+`?(?P<value>~?/[\w./-]*\w)"
        ),
    ),
)
_NAMES_NOTHING = lazy(
    r"an?|the|its?|this|that|which|and|or|default|their|each|any|no|new|old|same|with|per|files?"
    r"|they|there|service|server|[\w.-]{1,100}\.(?:md|py|[jt]sx?|json|ya?ml|toml|sh|txt)"
)
_SCOPED = lazy(r"(?i)\W*(?:on|for|in) [\w` -]{1,30},")  # true of one host or project


class Place(NamedTuple):
    name: str
    line: int
    gone: bool


class Whereabouts(NamedTuple):
    subject: str  # `dashboard port`, `backups path`
    value: str
    line: int


def _places(page: Page) -> list[Place]:
    """Each at its first mention."""
    first: dict[str, Place] = {}
    for match, sentence, line in _in_sentences(page, ("`/", "`~/", ".service", ".timer"), _PLACE):
        name, words = match[1] or match[2], sentence.replace(match[0], "")
        if (gone := bool(_GONE.search(words))) or not _HEDGED.search(words):
            first.setdefault(name, Place(name, line, gone))
    return list(first.values())


def _whereabouts(page: Page) -> list[Whereabouts]:
    """A note that gives two values for one subject is comparing them, or telling a story."""
    found: dict[str, list[Whereabouts]] = {}
    for said in (*_stated(page), *_in_port_tables(page.document)):
        found.setdefault(said.subject, []).append(said)
    return [own[0] for own in found.values() if len({said.value for said in own}) == 1]


PLACES = Fact("places", _places, list[Place])
WHEREABOUTS = Fact("whereabouts", _whereabouts, list[Whereabouts])


def _stated(page: Page) -> Iterator[Whereabouts]:
    for noun, cues, statement in _ADDRESSES:
        for match, sentence, line in _in_sentences(page, cues, statement):
            name = match["name"].lower()
            is_plain = not (_HEDGED.search(sentence) or _SCOPED.match(sentence))
            if is_plain and not (_NAMES_NOTHING.fullmatch(name) or match.string.startswith("|")):
                yield Whereabouts(f"{name} {noun}", match["value"], line)


def _in_port_tables(document: Document) -> Iterator[Whereabouts]:
    """A reference often lists services in a table with a `Port` column."""
    for table in (block for block in document.blocks if block.kind is BlockKind.TABLE):
        head, *rows = ([c.strip(" `*").lower() for c in row] for row in document.cells(table))
        column = head.index("port") if "port" in head else 0
        for line, cells in enumerate(rows, table.start + 3):
            if 0 < column < len(cells) and cells[column].isdecimal() and cells[0]:
                yield Whereabouts(f"{cells[0]} port", cells[column], line)


def _in_sentences(
    page: Page, cues: tuple[str, ...], pattern: re.Pattern[str]
) -> Iterator[tuple[re.Match[str], str, int]]:
    """Each match outside code, with its sentence and its line."""
    prose = page.document.prose
    cued = lowered(prose)
    for start, end in sorted({line for cue in cues for line in lines_with(cued, cue)}):
        line = prose[start:end]
        for match in islice(pattern.finditer(line), _MAX_ON_A_LINE):
            yield match, _sentence_around(line, match.start()), page.document.line_of(start)


def _sentence_around(line: str, offset: int) -> str:
    before = line[max(offset - _SENTENCE_REACH, 0) : offset]
    return before.rpartition(". ")[2] + line[offset : offset + _SENTENCE_REACH].partition(". ")[0]
