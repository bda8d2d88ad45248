"""Whether the lines of one text have gone into another, as in a move, a copy or a fold."""

from collections.abc import Set

from notedesk.core.base.decoding import text_of
from notedesk.core.text.merge.units import says_something


def telling_lines(content: bytes | None) -> set[str]:
    return set(filter(says_something, text_of(content).split("\n")))


def holds_most(lines: Set[str], of: Set[str]) -> bool:
    return len(of & lines) * 2 > len(of)


def takes_from(source: bytes | None, before: bytes | None, after: bytes | None) -> bool:
    """Whether a change brings in a line of `source` that says more than a heading or a label."""
    given, known, now = (set(map(str.strip, telling_lines(t))) for t in (source, before, after))
    taken = given & now - known
    is_whole = any(taken) and given <= now and before is None
    return is_whole or any(len(line.split()) > 2 and line[0] not in "#|" for line in taken)
