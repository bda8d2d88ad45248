"""What a search shows: which pages, and which line of each."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from notedesk.core.notes.index.query import Sought
from notedesk.core.notes.index.search import telling_terms
from notedesk.core.notes.index.search_text import SEARCH_TEXT, is_called, names_of
from notedesk.core.notes.index.terms import searchable
from notedesk.core.notes.note_index import Matches
from notedesk.core.notes.targets import stem
from notedesk.core.notes.tree import Tree

_SHORTEST_STEM = 4
_LONGEST_ENDING = 3


class Line(NamedTuple):
    number: int
    holds_any: bool


def find(tree: Tree, query: str, limit: int, among: Collection[str] | None = None) -> Matches:
    """What the query names first, and then current notes. At most `limit` in all."""
    tree.index.need([SEARCH_TEXT])
    hits, closest = tree.index.search(query, limit + 1, tree.ended, among)
    main = tree.main_index
    if main and main in (*hits, *closest) and not is_named(tree, main, query):
        # The index holds nearly any two words, so it counts only for what one line of it says.
        shown = {*hits, *closest[:limit]} - {main}
        sought, stems = Sought(query), _stems(query)
        longest = max(sought.words, key=len, default="")  # the quickest to rule a line out

        def has_a_line(test: Callable[[str], bool]) -> bool:
            names, lines = _links_to(shown), filter(test, map(searchable, tree.lines(main)))
            return any(not any(name in line for name in names) for line in lines)

        if main in hits and not has_a_line(lambda line: longest in line and sought.is_in(line)):
            hits.remove(main)
            closest.append(main)
        if main in closest and not has_a_line(lambda line: any(part in line for part in stems)):
            closest.remove(main)
    return Matches(hits[:limit], closest[: max(limit - len(hits), 0)])


def is_named(tree: Tree, path: str, query: str) -> bool:
    return is_called(names_of(tree.page(path)), query, has_ended=path in tree.ended)


def best_line(lines: Iterable[str], query: str, shown: Collection[str] = ()) -> Line:
    """The line that holds most of the query. Entries for the notes in `shown` are passed over."""
    sought = Sought(query)
    words = [*sought.words, *sought.quoted]
    stems = _stems(query)
    # A stem counts for more than a word, which may be a mere "the".
    weights = {p: (len(words) + 1) * stems.count(p) + words.count(p) for p in {*words, *stems}}
    names = _links_to(shown)
    of_a_phrase = sum(weights.values())
    best, most, perfect = Line(1, False), 0, of_a_phrase * (1 + len(sought.phrases))
    for number, line in enumerate(map(searchable, lines), 1):
        if not (sought.phrases or any(map(line.__contains__, weights))):
            continue  # as nearly all of a long index does
        score = sum(weight for part, weight in weights.items() if part in line)
        score += sum(of_a_phrase for phrase in sought.phrases if phrase.search(line))
        if score > most and not any(name in line for name in names):
            has_stem = any(part in line for part in stems)
            best, most = Line(number, has_stem), score
            if score == perfect:
                break
    return best


def _links_to(paths: Collection[str]) -> list[str]:
    return [form.format(searchable(stem(path))) for path in paths for form in ("{}.md", "[[{}")]


def _stems(query: str) -> list[str]:
    terms = telling_terms(query)
    return [term[: max(len(term) - _LONGEST_ENDING, _SHORTEST_STEM)] for term in terms]
