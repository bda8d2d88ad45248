"""Signatures in the pool, which have gaps where something private stood."""

from notedesk.core.base.error_words import is_bare_absence, is_commonplace, is_summary, words_of
from notedesk.core.base.regexes import lazy

NAME = "<name>"
_VARIABLE = "#"  # as `error_text.signature` writes a path or a number

# Another host may have anything where a name was removed. Where one host had a path or a number,
# another may have a host's name or an address, but no plain word.
_FILLERS = {
    NAME: lazy(r"\S++(?: \S++){0,2}"),
    _VARIABLE: lazy(r"(?=\S{0,100}?(?:#|[.@]\w))\S++"),
}
_LONGEST_FILLER = 100
_GAP = lazy(f"({NAME}|{_VARIABLE})")
_OPENING = lazy(rf"(?:{NAME}|\W)*+")
_FEWEST_LETTERS = 15
_MOST_GAPS = 16


def is_specific(signature: str) -> bool:
    """Whether it says enough to stand for one error, and not for every failure."""
    bare = signature.replace(NAME, _VARIABLE)
    words, gaps = words_of(bare), bare.count(_VARIABLE)
    return (
        len(words) > 1
        and sum(map(len, words)) >= _FEWEST_LETTERS
        and gaps <= _MOST_GAPS
        and not (is_summary(bare) or is_commonplace(bare) or (gaps and is_bare_absence(bare)))
    )


def may_be_in(signature: str, seen: str) -> bool:
    """Quick, and true wherever `find_in` would find it."""
    return all(literal in seen for literal in _GAP.split(signature)[::2])


def find_in(signature: str, seen: str) -> range | None:
    """Where a reported error stands in `seen`, the signature of a whole output."""
    first, *rest = _GAP.split(_OPENING.sub("", signature, 1))
    start = -1
    while (start := seen.find(first, start + 1)) >= 0:
        end: int | None = start + len(first)
        for gap, literal in zip(rest[::2], rest[1::2], strict=True):
            end = end and _past(gap, literal, seen, end)
        if end and not (signature[-1].isalnum() and seen[end : end + 1].isalnum()):
            return range(start, end)
    return None


def _past(gap: str, literal: str, seen: str, start: int) -> int | None:
    """The end of the nearest `literal` that has something to fill the gap before it."""
    at, limit = start, start + _LONGEST_FILLER + len(literal)
    while (at := seen.find(literal, at + 1, limit)) >= 0:
        if _FILLERS[gap].fullmatch(seen, start, at):
            return at + len(literal)
    return None
