"""What a search shows: which pages, and which line of each."""

from collections.abc import Collection
from typing import NamedTuple

from notedesk.core.index.search import telling_terms
from notedesk.core.index.terms import searchable
from notedesk.core.notes.note_index import Matches
from notedesk.core.notes.targets import stem
from notedesk.core.notes.tree import Tree

_SHORTEST_STEM = 4
_LONGEST_ENDING = 3


class Line(NamedTuple):
    number: int
    holds_every_word: bool
    holds_any: bool


def find(tree: Tree, query: str, limit: int) -> Matches:
    """Current notes first. At most `limit` in all."""
    hits, closest = tree.index.search(query, limit + 1, tree.ended)
    main = tree.main_index
    if main and main in (*hits, *closest):
        # The index holds nearly any two words, so it counts only for what one line of it says.
        line = best_line(tree.text(main), query, {*hits, *closest[:limit]} - {main})
        if main in hits and not line.holds_every_word:
            hits.remove(main)
            closest.append(main)
        if main in closest and not line.holds_any:
            closest.remove(main)
    return Matches(hits[:limit], closest[: max(limit - len(hits), 0)])


def best_line(text: str, query: str, shown: Collection[str] = ()) -> Line:
    """The line that holds most of the query. Entries for the notes in `shown` are passed over."""
    words = searchable(query).split()
    stems = [
        term[: max(len(term) - _LONGEST_ENDING, _SHORTEST_STEM)] for term in telling_terms(query)
    ]
    lines = searchable(text).split("\n")
    scores: dict[int, int] = {}
    for part in {*words, *stems}:
        # A stem counts for more than a word, which may be a mere "the".
        weight = (len(words) + 1) * stems.count(part) + words.count(part)
        for at in [at for at, line in enumerate(lines) if part in line]:
            scores[at] = scores.get(at, 0) + weight
    names = [form.format(searchable(stem(path))) for path in shown for form in ("{}.md", "[[{}")]
    for at in sorted(scores, key=lambda at: (-scores[at], at)):
        if not any(name in lines[at] for name in names):
            has_stem = any(part in lines[at] for part in stems)
            return Line(at + 1, all(word in lines[at] for word in words), has_stem)
    return Line(1, False, False)
