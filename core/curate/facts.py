"""Plain statements in a note that another note, or the host, could disagree with."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.guard.secrets import find_secrets
from notedesk.core.notes.note import Note, body_of
from notedesk.core.notes.source import line_at, without_fences

_UNIT = r"%|(?:[kmgt]i?b|ms|[smhdg]|(?:second|sec|minute|min|hour|day|week)s?)\b"
_AMOUNT = rf"\d+(?:\.\d+)*(?: ?(?:{_UNIT}))?(?![\w-]|[.,:/]\d)"
_IS = r"(?:\s+(?:is|are)(?:\s+now)?(?:\s+set\s+to)?\s+|\s+(?:to|of)\s+|\s*[:=]\s*)"
_NAME = r"(?P<name>[A-Za-z][\w.-]*)`?"
# Each is tried only on lines that hold one of its cues.
_STATEMENTS = (
    (
        "",
        re.compile(r"[_.][A-Za-z]\w*`?(?: ?[:=]| is | to )"),
        re.compile(
            rf"(?<![\w./$-])(?P<name>[A-Za-z][A-Za-z0-9]*(?:[_.][A-Za-z]\w*)+)`?{_IS}`?"
            rf"(?P<value>(?i:{_AMOUNT}|(?:true|false|on|off)(?=`|\.?$|\. )))"
        ),
    ),
    (
        "port",
        re.compile(r"port `?\d|listens"),
        re.compile(
            rf"(?i){_NAME}(?:\s+(?:service|server))?\s+(?:now\s+)?(?:listens|runs|is\s+(?:now\s+)?(?:listening|running|served)|serves|is|uses|moved)"
            r"\s+(?:now\s+)?(?:on\s+|to\s+)?(?:port\s+`?|`?[\w.]*:)(?P<value>\d{2,5})\b"
        ),
    ),
    (
        "{noun}",
        re.compile(r"(?:port|timeout|limit|retention|interval|ttl|TTL|threshold|size|mtu|MTU)\b"),
        re.compile(
            rf"(?i){_NAME}\s+(?P<noun>port|timeout|limit|retention|interval|ttl|threshold|size|mtu)"
            rf"{_IS}[`*]*(?P<value>{_AMOUNT})"
        ),
    ),
    (
        "path",
        re.compile(r" (?:in|at|under|to) `?~?/"),
        re.compile(
            rf"(?i){_NAME}\s+(?:now\s+)?(?:lives?|(?:is|are)(?:\s+now)?(?:\s+(?:stored|kept|mounted|written))?)"
            r"\s+(?:in|at|under|to)\s+`?(?P<value>~?/[\w./-]*\w)"
        ),
    ),
)
_NAMES_NOTHING = re.compile(
    r"an?|the|its?|this|that|which|and|or|default|their|each|any|no|new|old|same|with|per|files?"
    r"|max|maximum|minimum|total|they|there|service|server"
)
# A line about the past, a wish or an example states nothing about now.
_HEDGED = re.compile(
    r"(?i)\b(?:was|were|used to|previous\w*|former\w*|old|if|when|e\.g|example|would|could|try|not|"
    r"never|no longer|before|removed?|deleted?|renamed?|creat\w+|plan\w*|will|propos\w+)\b"
)
_SCOPED = re.compile(r"(?i)\W*(?:on|for|in) [\w` -]{1,30},")  # true of one host or project
_PORT_TABLE = re.compile(r"(?im)^\|.{0,300}\bport\b.*\n\|[-:| ]+\n(?:\|.*\n?)+")
_FILE_NAME = re.compile(r"\.(?:md|py|[jt]sx?|json|ya?ml|toml|sh|ps1|qml|cpp|h|rs|go|txt|cs)$")
_PLACE = re.compile(r"`(~?/?[\w.@-]+(?:/[\w.@-]+)+)/?`|\b([\w@-]+\.(?:service|timer))\b")
_GONE = re.compile(
    r"(?i)\b(?:removed|retired|decommissioned|uninstalled|replaced|no longer|gone)\b"
)


class Fact(NamedTuple):
    name: str  # `dashboard port`, `max_connections`
    value: str
    line: int


class Place(NamedTuple):
    """A path or a service that the note takes to be there, or says is gone."""

    name: str
    line: int
    gone: bool


class Facts(NamedTuple):
    settings: tuple[Fact, ...]
    places: tuple[Place, ...]


def read_facts(text: str, note: Note) -> Facts:
    prose = without_fences(body_of(text, note.header_length))
    found: dict[str, list[Fact]] = {}
    for fact in (*_settings(prose), *_port_table(prose)):
        found.setdefault(fact.name, []).append(fact)
    # A note that gives two values is comparing them, or telling a story.
    settled = (facts[0] for facts in found.values() if len({fact.value for fact in facts}) == 1)
    return Facts(tuple(settled), tuple(_places(prose)))


def _line_around(prose: str, offset: int) -> tuple[int, int]:
    end = prose.find("\n", offset, offset + 1000)
    start = prose.rfind("\n", max(offset - 1000, 0), offset) + 1 or max(offset - 1000, 0)
    return start, end if end >= 0 else offset + 1000


def _sentence_around(line: str, offset: int) -> str:
    return re.split(r"\. ", line[:offset])[-1] + re.split(r"\. ", line[offset:])[0]


def _settings(prose: str) -> Iterator[Fact]:
    for noun, cue, statement in _STATEMENTS:
        for start, end in dict.fromkeys(
            _line_around(prose, hit.start()) for hit in cue.finditer(prose)
        ):
            line = prose[start:end]
            for match in statement.finditer(line):
                name = match["name"].lower()
                if (
                    _NAMES_NOTHING.fullmatch(name)
                    or _FILE_NAME.search(name)
                    or line.startswith("|")
                ):
                    continue
                sentence = _sentence_around(line, match.start())
                if not (_HEDGED.search(sentence) or _SCOPED.match(sentence) or find_secrets(line)):
                    full = f"{name} {noun.format_map(match.groupdict()).lower()}".strip()
                    yield Fact(full, _spelled(match["value"]), line_at(prose, start))


def _port_table(prose: str) -> Iterator[Fact]:
    """A reference often lists services in a table with a `Port` column."""
    for table in _PORT_TABLE.finditer(prose) if "|" in prose else ():
        head, _, *rows = (
            [c.strip(" `*").lower() for c in row.split("|")] for row in table[0].splitlines()
        )
        column = next((i for i, name in enumerate(head) if name == "port"), 0)
        for number, cells in enumerate(rows, line_at(prose, table.start()) + 2):
            if 1 < column < len(cells) and cells[column].isdecimal() and cells[1]:
                yield Fact(f"{cells[1]} port", cells[column], number)


def _spelled(value: str) -> str:
    """`30 seconds` and `30s` are one value."""
    if value[0] in "~/":
        return value
    return re.sub(
        r" ?(?:(s)ec(?:ond)?|(m)in(?:ute)?|(h)our|(d)ay)s?$", r"\1\2\3\4", value.lower()
    ).replace(" ", "")


def _places(prose: str) -> Iterator[Place]:
    if "`" not in prose and ".service" not in prose and ".timer" not in prose:
        return
    for cue in re.finditer(r"`[^`\s/]*/|\.(?:service|timer)\b", prose):
        start, end = _line_around(prose, cue.start())
        line = prose[start:end]
        for match in _PLACE.finditer(line):
            if match.start() <= cue.start() - start < match.end():
                sentence = _sentence_around(line, match.start()).replace(match[0], "")
                gone = bool(_GONE.search(sentence))
                if gone or not _HEDGED.search(sentence):
                    yield Place(match[1] or match[2], line_at(prose, start), gone)
