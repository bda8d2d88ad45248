"""Which notes bear on a task."""

from itertools import islice
from math import log

from notedesk.core.base.strings import one_line, shorten
from notedesk.core.notes.index.matching import best_line
from notedesk.core.notes.index.search import telling_terms
from notedesk.core.notes.index.terms import searchable
from notedesk.core.notes.note import body_of
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.index_facts import IndexStatement
from notedesk.core.text.guard import safe

_MOST_RANKED = 15
_LONGEST_TASK = 2000  # characters; what follows is usually something pasted
_MOST_NAMED = 3
_STEM = 5  # characters that two forms of a word have in common
_FEWEST_PAGES = 20  # in a smaller tree no word would count as rare
_LEAST_SHARE = 0.15  # of the request's words
_LEAST_EVIDENCE = 0.8  # 1 is as telling as one word that no other note has
_COMMON = 100  # notes; a word in more of them is as good as in all


def ranked_for(view: AgentView, task: str, among: list[str] | None = None) -> list[str]:
    """Best first. The last may share no more than a word with the task."""
    hits, closest = view.tree.index.search(task[:_LONGEST_TASK], _MOST_RANKED, (), among)
    return [*hits, *closest][:_MOST_RANKED]


def line_about(view: AgentView, path: str, task: str) -> str:
    """Empty where no line below the title has a word of the task."""
    body = body_of(view.tree.text(path), view.tree.page(path).header_length)
    lines = [line for line in safe(body).split("\n") if not line.startswith("#")]
    best = best_line(lines, task[:_LONGEST_TASK])
    return shorten(one_line(lines[best.number - 1]), 300) if best.holds_any else ""


def facts_for(facts: list[IndexStatement], task: str) -> list[IndexStatement]:
    """Those that share most words with the task first, and otherwise as they are written."""
    stems = [term[:_STEM] for term in telling_terms(task[:_LONGEST_TASK])]

    def shared(fact: IndexStatement) -> int:
        words = searchable(" ".join((*fact.context, fact.text)))
        return sum(stem in words for stem in stems)

    return sorted(facts, key=shared, reverse=True) if stems else facts


def clearly_about(view: AgentView, request: str) -> list[str]:
    """The few notes worth naming unasked. A search always finds something; this need not.

    A note's name, title and summary must share words with the request that together are rare
    enough to single it out.
    """
    tree = view.tree
    asked = {term[:_STEM]: term for term in telling_terms(request[:_LONGEST_TASK]) if term[1:]}
    if len(asked) < 2:
        return []
    pages = max(tree.index.count(), _FEWEST_PAGES)
    rarities: dict[str, float] = {}

    def rarity(stem: str) -> float:
        if stem not in rarities:
            holders = len(tree.index.holding_any([asked[stem]], _COMMON))
            rarities[stem] = log(pages / max(holders, 1)) if holders < _COMMON else 0
        return rarities[stem]

    def is_about(path: str) -> bool:
        about = f"{path.rpartition('/')[2][:-3]} {tree.page(path).title} {tree.summary(path)}"
        shared = asked.keys() & {term[:_STEM] for term in telling_terms(about)}
        is_much = len(shared) >= max(2, len(asked) * _LEAST_SHARE)
        return is_much and sum(map(rarity, shared)) >= _LEAST_EVIDENCE * log(pages)

    best = islice(filter(view.may_have, ranked_for(view, request)), _MOST_NAMED)
    return list(filter(is_about, best))
