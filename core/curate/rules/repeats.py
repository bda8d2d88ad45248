"""The rule about a section that a note has twice, as a careless merge of a move leaves it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from notedesk.core.curate.finding import Finding
from notedesk.core.curate.workspace import Workspace
from notedesk.core.markdown.outline import Trails
from notedesk.core.merge.edits import edits
from notedesk.core.notes.document import document_of

_FEWEST_WORDS = 8
_MOST_WORDS = 2000  # that are compared
_MOST_NAMESAKES = 3  # more are a form that is filled in again and again
_MOST_CHANGED = 0.2


def doubled_sections(workspace: Workspace) -> Iterator[Finding]:
    for path, lines in workspace.tree.index.derived("doubled-section", _first_doubled):
        message = f"This section repeats the one at line {lines[0]}. Keep one of them."
        yield Finding("doubled-section", "warning", path, lines[1], message)


def _first_doubled(text: str) -> list[int]:
    """The lines of two sections with the same headings above them and nearly the same words."""
    cues = [line.strip() for line in text.split("\n") if line.startswith(("#", "==", "--"))]
    if len(cues) == len(set(cues)):  # most notes need no parse
        return []
    document = document_of(text)
    headings, trails = document.headings, Trails(document)
    namesakes = defaultdict(list)
    for number, heading in enumerate(headings):
        namesakes[heading.level, *trails.above(heading.start)].append(number)

    def words(number: int) -> list[str]:
        later = (h.start for h in headings[number + 1 :] if h.level <= headings[number].level)
        body = document.lines[headings[number].end : next(later, None)]
        return " ".join(body).split()[:_MOST_WORDS]

    for numbers in (found for found in namesakes.values() if len(found) <= _MOST_NAMESAKES):
        for first, second in combinations(numbers, 2):
            if _are_alike(words(first), words(second)):
                return [headings[first].start + 1, headings[second].start + 1]
    return []


def _are_alike(one: list[str], other: list[str]) -> bool:
    changed = sum(e.end - e.start + e.new_end - e.new_start for e in edits(one, other))
    is_long = min(len(one), len(other)) >= _FEWEST_WORDS
    return is_long and changed <= _MOST_CHANGED * (len(one) + len(other))
