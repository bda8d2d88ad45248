"""Plain statements in a note that another note, or the host, could disagree with."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from notedesk.core.guard.secrets import REDACTED
from notedesk.core.markdown.cells import cells_of
from notedesk.core.notes.source import LineCounter
from notedesk.core.regexes import lazy, lines_with, lowered

_UNIT = r"%|(?:[kmgt]i?b|ms|[smhdg]|(?:second|sec|minute|min|hour|day|week)s?)\b"
_AMOUNT = rf"\d+(?:\.\d+)*(?: ?(?:{_UNIT}))?(?![\w-]|[.,:/]\d)"
_IS = r"(?:\s+(?:is|are)(?:\s+now)?(?:\s+set\s+to)?\s+|\s+(?:to|of)\s+|\s*[:=]\s*)"
_NOUNS = ("port", "timeout", "limit", "retention", "interval", "ttl", "threshold", "size", "mtu")
_NAME = r"\b(?P<name>[A-Za-z][\w.-]{0,100}+)`?"
# Each is tried only on lines that hold one of its cues.
_STATEMENTS = (
    (
        "",
        ("_", "=", "`"),
        lazy(
            rf"(?<![\w./$-])(?P<name>[A-Za-z][A-Za-z0-9]*+(?:[_.][A-Za-z]\w*+)+)`?{_IS}`?"
            rf"(?P<value>(?i:{_AMOUNT}|(?:true|false|on|off)(?=`|\.?$|\. )))"
        ),
    ),
    (
        "port",
        ("port ", "listens"),
        lazy(
            rf"(?i){_NAME}(?:\s+(?:service|server))?\s+(?:now\s+)?(?:listens|runs|is\s+(?:now\s+)?(?:listening|running|served)|serves|is|uses|moved)"
            r"\s+(?:now\s+)?(?:on\s+|to\s+)?(?:port\s+`?|`?[\w.]*:)(?P<value>\d{2,5})\b"
        ),
    ),
    (
        "{noun}",
        _NOUNS,
        lazy(
            rf"(?i){_NAME}\s+(?P<noun>{'|'.join(_NOUNS)})"
            rf"{_IS}[`*]*(?P<value>{_AMOUNT})"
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
    r"|max|maximum|minimum|total|they|there|service|server"
)
# A line about the past, a wish or an example states nothing about now.
_HEDGED = lazy(
    r"(?i)\b(?:was|were|used to|previous\w*|former\w*|old|if|when|e\.g|example|would|could|try|not|"
    r"never|no longer|before|removed?|deleted?|renamed?|creat\w+|plan\w*|will|propos\w+)\b"
)
_SCOPED = lazy(r"(?i)\W*(?:on|for|in) [\w` -]{1,30},")  # true of one host or project
_IN_WORDS = lazy(r"\s(?:is|are)\s")
_SETS = lazy(
    r"(?i)[ *+`-]*(?:(?:always |we )?(?:set|use|export|keep|changed|raised|lowered) [*`]*)?"
)
_ENDS = lazy(r"[`*]*(?:$|[.;]| in | so | because )")
_PORT_TABLE = lazy(r"(?im)^\|.{0,300}\bport\b.*\n\|[-:| ]+\n(?:\|.*\n?)+")
_FILE_NAME = lazy(r"\.(?:md|py|[jt]sx?|json|ya?ml|toml|sh|ps1|qml|cpp|h|rs|go|txt|cs)$")
# Each match costs a reading of its sentence, and prose never comes near these.
_MAX_ON_A_LINE = 40
_SENTENCE_REACH = 500


class Fact(NamedTuple):
    name: str  # `dashboard port`, `max_connections`
    value: str
    line: int


def read_facts(prose: str) -> tuple[Fact, ...]:
    """`prose` has no code, and its secrets are redacted."""
    found: dict[str, list[Fact]] = {}
    for fact in (*_settings(prose), *_port_table(prose)):
        found.setdefault(fact.name, []).append(fact)
    # A note that gives two values is comparing them, or telling a story.
    settled = (facts[0] for facts in found.values() if len({fact.value for fact in facts}) == 1)
    return tuple(settled)


def _sentence_around(line: str, offset: int) -> str:
    before = line[max(offset - _SENTENCE_REACH, 0) : offset]
    return before.rpartition(". ")[2] + line[offset : offset + _SENTENCE_REACH].partition(". ")[0]


def _settings(prose: str) -> Iterator[Fact]:
    cued, lines = lowered(prose), LineCounter(prose)
    for noun, cues, statement in _STATEMENTS:
        for start, end in sorted(
            {line for cue in cues if cue in cued for line in lines_with(cued, cue)}
        ):
            line = prose[start:end]
            facts = []
            for match in islice(statement.finditer(line), _MAX_ON_A_LINE):
                name = match["name"].lower()
                if (
                    _NAMES_NOTHING.fullmatch(name)
                    or _FILE_NAME.search(name)
                    or line.startswith("|")
                ):
                    continue
                sentence = _sentence_around(line, match.start())
                if not noun and _is_in_passing(line, match):
                    continue
                if not (_HEDGED.search(sentence) or _SCOPED.match(sentence)):
                    full = f"{name} {noun.format_map(match.groupdict()).lower()}".strip()
                    facts.append(Fact(full, _spelled(match["value"]), lines.at(start)))
            if facts and REDACTED not in line:
                yield from facts


def _is_in_passing(line: str, match: re.Match[str]) -> bool:
    """An assignment states a setting only as a sentence of its own.

    `TRACE=1 make` is for one command, `f(size: 3)` for one call, and a story may quote a log.
    """
    before = line[max(match.start() - _SENTENCE_REACH, 0) : match.start()].rpartition(". ")[2]
    if _IN_WORDS.search(match[0]):
        return False
    return not (_SETS.fullmatch(before) and _ENDS.match(line, match.end()))


def _port_table(prose: str) -> Iterator[Fact]:
    """A reference often lists services in a table with a `Port` column."""
    lines = LineCounter(prose)
    for table in _PORT_TABLE.finditer(prose) if "|" in prose else ():
        head, _, *rows = (
            [c.strip(" `*").lower() for c in cells_of(row)] for row in table[0].splitlines()
        )
        column = next((i for i, name in enumerate(head) if name == "port"), 0)
        for number, cells in enumerate(rows, lines.at(table.start()) + 2):
            if 0 < column < len(cells) and cells[column].isdecimal() and cells[0]:
                yield Fact(f"{cells[0]} port", cells[column], number)


def _spelled(value: str) -> str:
    """`30 seconds` and `30s` are one value."""
    if value[0] in "~/":
        return value
    return re.sub(
        r" ?(?:(s)ec(?:ond)?|(m)in(?:ute)?|(h)our|(d)ay)s?$", r"\1\2\3\4", value.lower()
    ).replace(" ", "")
