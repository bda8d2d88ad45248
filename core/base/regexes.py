"""Regular expressions that cost nothing until they are used."""

import re
from collections.abc import Iterator
from typing import Any, cast

# No honest line needs more to be judged, and it bounds the work on a hostile one.
_REACH = 2000


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compiling every parser at import would take longer than a hook has to answer."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))


def lowered(text: str) -> str:
    """In lower case, with every offset where it was."""
    return text.replace("\u0130", "i").lower()


def lines_with(text: str, cue: str) -> Iterator[tuple[int, int]]:
    """The start and end of each line that holds `cue`.

    Finding a string is many times faster than running a pattern over text that has no match.
    """
    at = text.find(cue)
    while at >= 0:
        earliest = max(at - _REACH, 0)
        end = text.find("\n", at, at + 2 * _REACH)
        yield text.rfind("\n", earliest, at) + 1 or earliest, end if end >= 0 else at + 2 * _REACH
        at = text.find(cue, end + 1 if end >= 0 else at + _REACH)
