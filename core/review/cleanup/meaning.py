"""Whether a statement that was put in other words still says the same."""

from collections import Counter

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.statements import Statement, words_in
from notedesk.core.text.markdown.document import Role

# `don't` is the words `don` and `t`.
NEGATIONS = frozenset({"not", "no", "never", "t", "cannot", "without", "avoid", "不", "勿", "禁"})
# One of these for another turns the sense, however alike the rest is.
_TURNING = frozenset(
    {"always", "only", "must", "before", "after", "unless", "all", "true", "false"}
    | {"may", "should", "can"}
)
_LITERAL = lazy(
    r"`[^`]{1,300}+`|(?<![\w/.-])[\w~.-]{0,80}?[/_\d][\w/.-]{0,200}+|(?<!\S)--?[a-z][\w-]{0,60}+"
    r"|(?<=[a-z,] )[A-Z]\w{1,60}+"
)
_WORDS_OF_A_LABEL = 4  # a longer heading is a title, and says nothing of each item
_KEPT = 0.75  # of its words; a statement that keeps fewer has lost part of what it said


def says_the_same(old: Statement, new: Statement) -> bool:
    """A number, name, path, command or negation that differs is a change in meaning."""
    was, now = Counter(old.key.split()), Counter(new.key.split())
    negations = [sum(words[each] for each in NEGATIONS) for words in (was, now)]
    lost = was - now
    literal = set(words_in(" ".join(_LITERAL.findall(old.text))))
    gained = now - was
    is_swapped = 0 < lost.total() == gained.total() <= 2 and any(len(w) > 3 for w in lost)
    shared = [[w for w in each.key.split() if was[w] == now[w]] for each in (old, new)]
    is_reversed = lost.total() + gained.total() <= 2 and shared[0] != shared[1]
    return not (
        negations[0] != negations[1]
        or literal.difference(now)
        or any(word[0].isdigit() or word in _TURNING or not word[0].isalnum() for word in lost)
        or lost.total() > was.total() * (1 - _KEPT)
        or not _TURNING.isdisjoint(gained)
        or is_reversed  # as in "pnpm and not yarn"
        or is_swapped  # a word for a word, as in "use tabs" and "use spaces"
    )


def is_misfiled(old: Statement, new: Statement, were_both_there: bool) -> bool:
    """The same words under a heading that gives them another sense."""
    if old.heading == new.heading or old.is_an_entry or old.role not in (Role.ITEM, Role.ROW):
        return False
    forbids = [_forbids(each.heading) for each in (old, new)]
    is_a_label = all(len(each.heading.split()) <= _WORDS_OF_A_LABEL for each in (old, new))
    is_bare = NEGATIONS.isdisjoint(old.key.split())
    has_a_value = any(map(str.isdigit, old.key))  # a timeout for staging, now under Production
    return (forbids[0] != forbids[1] and is_a_label and is_bare) or (
        were_both_there and has_a_value
    )


def _forbids(heading: str) -> bool:
    return not NEGATIONS.isdisjoint(words := words_in(heading)) or "anti" in words or "ts" in words
