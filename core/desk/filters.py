"""Filters such as `is:differs` and `older:90d`, which may stand among the words of a search."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.desk.inventory import FileKind, Readership, SharedStanding, Tags
from notedesk.core.notes.index.query import parts_of
from notedesk.core.notes.status import ENDED, OPEN

_OF_SHARED = ("is:differs", "is:local", "is:same")
_OF_TRANSCRIPTS = ("is:read", "is:never-read")
_SYNTAX = (
    "is:note, is:skill, is:guidance, is:pinned, status:WORD, status:open, status:ended, "
    "status:none, older:90d, newer:2w"
)
_PREFIXES = ("is:", "status:", "older:", "newer:")
_DAYS = {"": 1, "d": 1, "w": 7, "m": 30, "y": 365}
_STATUS_GROUPS = {"open": OPEN | {"open"}, "ended": ENDED, "none": {""}}
_OFFERED = {
    "is:differs": "Differs from the shared repository",
    "is:local": "Local only",
    "is:same": "The same as in the shared repository",
    "is:skill": "Skills",
    "is:guidance": "Instruction files",
    "is:pinned": "Pinned",
    "is:read": "Read by an agent",
    "is:never-read": "Never read by an agent",
    "newer:7d": "From the last week",
    "newer:30d": "From the last month",
    "older:90d": "Older than 90 days",
    "older:1y": "Older than a year",
    "status:open": "Still open: pending, draft and the like",
    "status:ended": "Ended: retired, superseded and the like",
}


class _Test(NamedTuple):
    subject: str  # tests of one subject are alternatives
    passes: Callable[[Tags], bool]


class FilterSuggestion(NamedTuple):
    term: str
    about: str
    number: int


class Query:
    def __init__(self, text: str) -> None:
        self._parts = parts_of(text)
        self.terms = [part for part in self._parts if part.lower().startswith(_PREFIXES)]
        self.words = " ".join(part for part in self._parts if part not in self.terms)
        self.unknown = [term for term in self.terms if _test(term) is None]
        self._tests: dict[str, list[_Test]] = defaultdict(list)
        for test in filter(None, map(_test, self.terms)):
            self._tests[test.subject].append(test)

    def admits(self, tags: Tags) -> bool:
        return all(any(test.passes(tags) for test in tests) for tests in self._tests.values())

    def toggled(self, term: str) -> str:
        others = [part for part in self._parts if part != term]
        return " ".join(others if term in self._parts else [term, *others])


def syntax(has_shared: bool, has_transcripts: bool) -> str:
    return ", ".join([*_OF_SHARED * has_shared, *_OF_TRANSCRIPTS * has_transcripts, _SYNTAX])


def offers(entries: Iterable[Tags]) -> list[FilterSuggestion]:
    """Each with how much it would show. Those that would show nothing come last."""
    tests = {term: test for term in _OFFERED if (test := _test(term))}
    numbers: Counter[str] = Counter()
    statuses: Counter[str] = Counter()
    for tags in entries:
        numbers.update(term for term, test in tests.items() if test.passes(tags))
        statuses[tags.status] += 1
    features = _OF_SHARED, _OF_TRANSCRIPTS
    unused = [term for own in features if not any(map(numbers.get, own)) for term in own]
    found = [
        *(
            FilterSuggestion(t, about, numbers[t])
            for t, about in _OFFERED.items()
            if t not in unused
        ),
        *(
            FilterSuggestion(f"status:{word}", f"Status: {word}", number)
            for word, number in statuses.most_common()
            if word and word not in _STATUS_GROUPS
        ),
    ]
    return sorted(found, key=lambda offer: not offer.number)


def _test(term: str) -> _Test | None:
    name, _, value = term.lower().partition(":")
    if name == "status" and value:
        words = _STATUS_GROUPS.get(value, {value})
        return _Test(name, lambda tags: tags.status in words)
    if name in ("older", "newer") and (age := re.fullmatch(r"([0-9]{1,5})([dwmy]?)", value)):
        days, today = int(age[1]) * _DAYS[age[2]], clock.today()
        return _Test(name, lambda tags: ((today - tags.day).days > days) == (name == "older"))
    if name == "is" and value in list(SharedStanding):
        return _Test("standing", lambda tags: tags.standing == value)
    if name == "is" and value in list(Readership):
        return _Test("readership", lambda tags: tags.readership == value)
    if name == "is" and value in list(FileKind):
        return _Test("kind", lambda tags: tags.kind == value)
    return _Test(value, lambda tags: tags.is_pinned) if term.lower() == "is:pinned" else None
