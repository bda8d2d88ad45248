"""Tells one writer's lines from another's. Unlike a merge, it never settles or rewords anything."""

from collections import Counter

from notedesk.core.base.decoding import text_of
from notedesk.core.base.regexes import lazy
from notedesk.core.text.merge.edits import edits, regions

_WORD = lazy(r"[^\s!-/:;?@\[-`{-~]+")  # between spaces and ASCII's marks, but for < = >


class EntangledError(Exception):
    """Two writers changed the same lines."""


def replayed(before: bytes | None, after: bytes | None, onto: bytes | None) -> bytes | None:
    """`onto`, with the change from `before` to `after`. None is a missing file."""
    if onto in (before, after) or after is None:
        return after
    if before is None or onto is None or b"\0" in before:
        raise EntangledError
    base, changed, target = map(_lines, (before, after, onto))
    result: list[bytes] = []
    position = 0
    for region in regions(edits(base, target), edits(base, changed), touching=False):
        old, theirs, ours = base[region.base], target[region.local], changed[region.shared]
        if ours == old:
            continue
        if theirs not in (old, ours):
            raise EntangledError
        result += [*target[position : region.local.start], *ours]
        position = region.local.stop
    result += target[position:]
    if not all(line.endswith((b"\n", b"\r")) for line in result[:-1]):
        raise EntangledError
    return b"".join(result)


def survives(before: bytes | None, after: bytes | None, later: bytes | None) -> bool:
    """Whether `later` still has the lines that the change added, and not those that it removed."""
    if after is None or later is None:
        return after == later
    old, new, now = (Counter(text.splitlines()) for text in (before or b"", after, later))
    return all(now[line] >= new[line] for line in new - old if line.strip()) and all(
        now[line] < old[line] for line in old - new if line.strip()
    )


def added(before: bytes | None, after: bytes | None) -> set[bytes]:
    """The lines that say something, and that only `after` has."""
    old, new = ({line.strip() for line in _lines(text or b"")} for text in (before, after))
    return {line for line in new - old if line.strip(b"-=`#|: ")}


def has_same_words(before: bytes | None, after: bytes | None) -> bool:
    """Whether only spacing and punctuation differ, as after a formatter."""
    return _WORD.findall(text_of(before)) == _WORD.findall(text_of(after))


def _lines(content: bytes) -> list[bytes]:
    return content.splitlines(keepends=True)
