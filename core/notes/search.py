"""Ranked search over titles and full text, in memory."""

import math
import unicodedata
from typing import NamedTuple

from notedesk.core.notes.scan import Progress
from notedesk.core.notes.tree import Tree


class Match(NamedTuple):
    path: str
    score: float


def fold(text: str) -> str:
    """Without case or accents, so that `reseau` finds `Réseau`."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text.casefold()).translate(_ACCENTS)


_ACCENTS = dict.fromkeys(range(0x300, 0x370))


def _folded_bytes(text: str) -> bytes:
    # As bytes, one dash or emoji does not double the memory that a whole note takes.
    return fold(text).encode(errors="replace")


class Searcher:
    """Holds the folded text of a tree, and reads again only what has changed."""

    def __init__(self) -> None:
        self._pages: dict[str, tuple[str, bytes, bytes]] = {}
        self._tree: Tree | None = None

    def load(self, tree: Tree, progress: Progress | None = None) -> None:
        if tree is self._tree:
            return
        pages: dict[str, tuple[str, bytes, bytes]] = {}
        for path, note in tree.notes.items():
            known = self._pages.get(path)
            if known is None or known[0] != note.digest:
                if progress and len(pages) % 1000 == 999:
                    progress(f"reading for search {len(pages) * 100 // len(tree.notes)}%")
                name = _folded_bytes(f"{note.title} {path}")
                known = note.digest, name, _folded_bytes(tree.text(path))
            pages[path] = known
        self._pages, self._tree = pages, tree

    def search(self, query: str) -> list[Match]:
        """Notes that hold every word. A word in the title, and the exact phrase, count most."""
        terms = _folded_bytes(query).split()
        pages = list(self._pages.items())
        for term in sorted(terms, key=len, reverse=True):
            pages = [page for page in pages if term in page[1][2] or term in page[1][1]]
        phrase = b" ".join(terms)
        matches = [
            Match(path, _score(terms, phrase, name, body)) for path, (_, name, body) in pages
        ]
        return sorted(matches, key=lambda match: -match.score) if terms else []


def _score(terms: list[bytes], phrase: bytes, name: bytes, body: bytes) -> float:
    # Repeats count for less and less, and for less in a long note.
    saturation = 0.5 + math.sqrt(len(body) / 2000)
    score = 0.0
    for term in terms:
        repeats = body.count(term)
        score += repeats / (repeats + saturation) + 2 * (term in name)
    return score + (len(terms) > 1 and phrase in body)


def best_line(text: str, query: str) -> tuple[int, str]:
    """The line that holds most of the query's words, and its number."""
    terms = fold(query).split()
    lines = text.split("\n")
    counts = [sum(term in line for term in terms) for line in map(fold, lines)]
    index = counts.index(max(counts))
    return index + 1, lines[index].strip()
