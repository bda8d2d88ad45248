"""Cuts prose into sentences, and says what two of them have in common."""

from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.text.merge.overlap import ends_sentence

# No sentence ends inside code or a link. In a script without spaces, a full stop ends a word.
_CHUNK = lazy(r"(?:`[^`]{1,300}+`|\[[^\[\]]{1,300}+\]|[^\s。！？])++[。！？]*+|[。！？]++")
_WORD = lazy(r"[\u3000-\u9fff]|[^\W_\u3000-\u9fff]++")


class Span(NamedTuple):
    start: int  # offsets in the text
    end: int


def sentences_in(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    found, first = [], None
    chunks = list(_CHUNK.finditer(text, start, len(text) if end is None else end))
    for chunk in chunks:
        first = first or chunk
        if chunk is chunks[-1] or ends_sentence(chunk[0]):
            found.append(Span(first.start(), chunk.end()))
            first = None
    return found


def wording(sentence: str) -> str:
    """Two with the same are one sentence, whatever their wrapping, bold type and full stop."""
    return one_line(sentence.replace("**", "")).removesuffix(".")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())
