"""Two neighbours that left a text one by one, and come back one by one, keep their order.

No side of the second merge has both, so only an older version can tell which stood first.
"""

from collections.abc import Iterable, Iterator

from notedesk.core.text.merge.edits import line_up
from notedesk.core.text.merge.style import is_text, normalise


def with_returned_lines(
    local: bytes, base: bytes, other: bytes, older: Iterable[bytes]
) -> tuple[bytes, bytes]:
    """The base and the other side, as if what `local` has got back had never left them.

    `older` has the newest version first.
    """
    if not all(map(is_text, (local, base, other))):
        return base, other
    now, old, new = (normalise(side).split("\n") for side in (local, base, other))
    wanted = set(filter(str.strip, now)).difference(old, new)
    if not (wanted and set(new).difference(old)):
        return base, other
    for version in (normalise(text).split("\n") for text in older):
        if wanted.isdisjoint(version):
            continue
        for at, line in reversed(list(_places(new, version, wanted))):
            if (same := _place_in(old, new, at)) is not None:
                old.insert(same, line)
                new.insert(at, line)
                base, other = "\n".join(old).encode(), "\n".join(new).encode()
        if not (wanted := wanted.difference(version)):
            break
    return base, other


def _places(lines: list[str], version: list[str], wanted: set[str]) -> Iterator[tuple[int, str]]:
    """Each other line of the version is taken for one that has been reworded since."""
    for at, end, start_then, end_then in line_up(lines, version):
        for line in version[start_then:end_then]:
            if line in wanted:
                yield at, line
            else:
                at = min(at + 1, end)


def _place_in(old: list[str], new: list[str], at: int) -> int | None:
    """None for a place among lines that `new` has rewritten."""
    shift = 0
    for start, end, new_start, new_end in line_up(old, new):
        if at <= new_start:
            break
        if at < new_end:
            return start if start == end else None
        shift = end - new_end
    return at + shift
