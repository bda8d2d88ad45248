"""Whether a statement that was put in other words still says the same."""

from collections import Counter

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.statements import Statement, words_in

# `don't` is the words `don` and `t`.
NEGATIONS = frozenset({"not", "no", "never", "t", "cannot", "without", "avoid", "不", "勿", "禁"})
# One of these for another turns the sense, however alike the rest is.
_TURNING = frozenset(
    {"always", "only", "must", "before", "after", "unless", "all", "true", "false"}
)
_LITERAL = lazy(
    r"`[^`]{1,300}+`|(?<![\w/.-])[\w~.-]{0,80}?[/_\d][\w/.-]{0,200}+|(?<!\S)--?[a-z][\w-]{0,60}+"
    r"|(?<=[a-z,] )[A-Z]\w{1,60}+"
)
_KEPT = 0.75  # of its words; a statement that keeps fewer has lost part of what it said


def says_the_same(old: Statement, new: Statement) -> bool:
    """A number, name, path, command or negation that differs is a change in meaning."""
    was, now = Counter(old.key.split()), Counter(new.key.split())
    negations = [sum(words[each] for each in NEGATIONS) for words in (was, now)]
    lost = was - now
    literal = set(words_in(" ".join(_LITERAL.findall(old.text))))
    is_swapped = 0 < lost.total() == (now - was).total() <= 2 and any(len(w) > 3 for w in lost)
    return not (
        negations[0] != negations[1]
        or literal.difference(now)
        or any(word[0].isdigit() or word in _TURNING or not word[0].isalnum() for word in lost)
        or lost.total() > was.total() * (1 - _KEPT)
        or is_swapped  # a word for a word, as in "use tabs" and "use spaces"
    )
