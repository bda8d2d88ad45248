"""Lines that seem to do what another note forbids. Too unsure for a finding, so an agent reads them."""

from collections.abc import Iterator
from functools import lru_cache
from heapq import nsmallest
from typing import NamedTuple

from notedesk.core.curate.comparing import know_of_each_other, same_scope, speaks_of_now
from notedesk.core.curate.directives import PROHIBITIONS
from notedesk.core.curate.passages import WARNING
from notedesk.core.notes.document import document_of
from notedesk.core.notes.index.topics import pointer_lines, words_in
from notedesk.core.notes.topics import likeness
from notedesk.core.notes.tree import Tree

_MOST_PROHIBITIONS = 200  # those nearest the top of their notes, such as titles
_NOTES_READ = 25  # for each
_MOST_FOUND = 3  # for each
_FEWEST_WORDS = 3
_LONGEST_LINE = 300
_SHARED_TOPIC = 0.1
_LIGHT_VERBS = ("put", "use", "run")


class Breach(NamedTuple):
    one: str  # forbids it
    other: str
    likeness: float
    line: int
    other_line: int


def breaches(tree: Tree) -> Iterator[Breach]:
    lines_of = lru_cache(maxsize=256)(lambda path: _affirming_lines(tree, path))
    current = (each for each in tree.index.facts(PROHIBITIONS) if speaks_of_now(tree, each[0]))
    forbidden = ((line, path, deed) for path, own in current for line, deed in own)
    for line, path, deed in nsmallest(_MOST_PROHIBITIONS, forbidden):
        words = set(words_in(deed)).difference(_LIGHT_VERBS)
        if len(words) < _FEWEST_WORDS:
            continue
        found, own = [], tree.topics.of(path)
        for other in tree.index.holding_any(sorted(words), _NOTES_READ):
            if other == path or not (speaks_of_now(tree, other) and same_scope(tree, path, other)):
                continue
            if not words <= tree.index.topic(other).keys():
                continue
            score = likeness(own, tree.topics.of(other))
            lines = lines_of(other) if score >= _SHARED_TOPIC else []
            at = next((number for number, said in lines if words <= said), 0)
            if at and not know_of_each_other(tree, path, other):
                found.append(Breach(path, other, score, line, at))
        yield from found[:_MOST_FOUND]


def _affirming_lines(tree: Tree, path: str) -> list[tuple[int, set[str]]]:
    """Each with its words. A command in a block of code is one too."""
    document = document_of(tree.text(path))
    skipped = pointer_lines(document)
    return [
        (at + 1, set(words_in(line)))
        for at, line in enumerate(document.lines)
        if at not in skipped and len(line) <= _LONGEST_LINE and not WARNING.search(line)
    ]
