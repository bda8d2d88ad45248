"""How much two texts of a file differ, and what in the newer one should give pause."""

from collections import Counter
from typing import NamedTuple

from notedesk.core.guard.verdict import screen
from notedesk.core.notes.source import text_of
from notedesk.core.regexes import lazy

_WORD = lazy(r"\w+|[<>=!]+")


class Extent(NamedTuple):
    added: int  # lines
    removed: int
    lost_words: int  # that the newer text has fewer of; moving or re-wrapping a line loses none


def extent(before: str, after: str) -> Extent:
    old, new = Counter(before.splitlines()), Counter(after.splitlines())
    gone, come = old - new, new - old
    lost = _words(gone) - _words(come) if gone else Counter()
    return Extent(come.total(), gone.total(), lost.total())


def new_dangers(before: str, after: str) -> list[str]:
    """What the guard finds on lines that were not there before."""
    known, lines = set(before.split("\n")), after.split("\n")
    old_labels = {hit.label for hits in screen(before) for hit in hits}
    found = (hit for hits in screen(after) for hit in hits)
    new = (hit for hit in found if lines[hit.line - 1] not in known or hit.label not in old_labels)
    return list(dict.fromkeys(hit.label for hit in new))


def invisible_change(before: bytes | None, after: bytes | None) -> str:
    """What to say where a difference would show nothing."""
    if not (before or after):
        return "The file is empty."
    reads_alike = before and after and text_of(before).splitlines() == text_of(after).splitlines()
    return (
        "Only its line endings or its encoding changed." if reads_alike and before != after else ""
    )


def _words(lines: Counter[str]) -> Counter[str]:
    return Counter(_WORD.findall("\n".join(lines.elements())))
