"""Finds the notes that are like a note, like a text, or like each other."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from notedesk.core.curate.comparing import same_scope, speaks_of_now
from notedesk.core.notes.index.topics import counted, words_in
from notedesk.core.notes.topics import Match, Vector, coverage, likeness
from notedesk.core.notes.tree import Tree

SIMILAR = 0.25  # a likeness that is worth a reader's look

_CLOSE = 0.3
_MOSTLY_SAID = 0.5


class SimilarNotes(NamedTuple):
    one: str
    other: str
    likeness: float


def similar_notes(tree: Tree, path: str) -> list[Match]:
    """Best first, whether they are current or not."""
    return tree.topics.closest(tree.topics.of(path), lambda p: p != path and tree.is_note(p))


def ranked_by_likeness(tree: Tree, path: str) -> dict[str, float]:
    """Every other note: the current ones that are like it, best first, and then the rest."""
    alike = {m.path: m.likeness for m in similar_notes(tree, path) if tree.is_current(m.path)}
    return alike | {p: 0 for p in tree.note_paths() if p != path and p not in alike}


def vector_of(tree: Tree, text: str) -> Vector:
    return tree.topics.weighed(counted([], words_in(text)))


def close_note(tree: Tree, text: str, is_wanted: Callable[[str], bool]) -> str | None:
    """The note that may already say what a short text does."""
    vector = vector_of(tree, text)
    for path, score in tree.topics.closest(vector, is_wanted)[:3]:
        is_said = coverage(vector, tree.topics.of(path)) >= _MOSTLY_SAID
        if score >= _CLOSE or (is_said and score >= _CLOSE / 2):
            return path
    return None


def alike_pairs(tree: Tree, least: float) -> Iterator[SimilarNotes]:
    """Of notes that speak of now, and of one project."""
    vector = lru_cache(maxsize=128)(tree.topics.of)
    for one, other in tree.index.topic_pairs():
        if speaks_of_now(tree, one) and speaks_of_now(tree, other) and same_scope(tree, one, other):
            score = likeness(vector(one), vector(other))
            if score >= least:
                yield SimilarNotes(one, other, score)
