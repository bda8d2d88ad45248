"""The rule about a section that a note has twice, as a careless merge of a move leaves it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from notedesk.core.curate.finding import Finding
from notedesk.core.curate.rule import Rule
from notedesk.core.notes.page import Fact, Page
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.markdown.outline import Trails
from notedesk.core.text.merge.edits import distance

_FEWEST_WORDS = 8
_MOST_WORDS = 2000  # that are compared
_MOST_NAMESAKES = 3  # more are a form that is filled in again and again
_MOST_CHANGED = 0.2


def _doubled_sections(workspace: Workspace) -> Iterator[Finding]:
    for path, lines in workspace.tree.index.facts(_FIRST_DOUBLED):
        message = f"This section repeats the one at line {lines[0]}. Keep one of them."
        yield Finding("doubled-section", "warning", path, lines[1], message)


def _first_doubled(page: Page) -> list[int]:
    """The lines of two sections with the same headings above them and nearly the same words."""
    document = page.document
    if len({heading.text for heading in document.headings}) == len(document.headings):
        return []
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
    most = _MOST_CHANGED * (len(one) + len(other))
    is_long = min(len(one), len(other)) >= _FEWEST_WORDS
    # The words that only one has are the least that changed, and need no aligner to count.
    return is_long and len(set(one) ^ set(other)) <= most and distance(one, other) <= most


_FIRST_DOUBLED = Fact("first doubled section", _first_doubled, list[int])


DOUBLED_SECTION = Rule(
    "doubled-section",
    "warning",
    _doubled_sections,
    finds="Two sections with one heading, one parent and nearly the same words",
    needs=[_FIRST_DOUBLED],
    judges_instructions=True,
    word="repeated",
)
