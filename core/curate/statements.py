"""What a short page says, as a key for each sentence. It is quick, since every note is asked."""

from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.page import Fact, Page

_LONGEST_LESSON = 6000  # characters
# The end of a sentence, a blank line, or the start of an item, a row or a heading.
_BREAK = lazy(r"([.!?]\**\s|[。！？]|\n(?=[ \t]*+(?:\n|[-*+#|>]|\d++[.)] )))")
_HEADING = lazy(r"(?m)^#++ .*")
_WORD = lazy(r"[^\W_]++")


class Statement(NamedTuple):
    key: int
    words: int
    line: int


def statements_in(text: str, line: int = 1) -> Iterator[Statement]:
    """Headings say nothing, and neither does the number of a step."""
    for piece in _BREAK.split(_HEADING.sub("", text).lower()):
        words = _WORD.findall(piece)
        if words and not (len(words) == 1 and words[0].isdigit()):
            key = crc32(" ".join(words).encode())
            yield Statement(key, len(words), line + piece.count("\n", 0, piece.find(words[0])))
        line += piece.count("\n")


def _of_a_lesson(page: Page) -> list[tuple[int, int, int]]:
    if len(page.text) > _LONGEST_LESSON:
        return []
    body = "\n".join(page.document.lines[page.header.length :])
    return list(statements_in(body, page.header.length + 1))


STATEMENTS = Fact("statements", _of_a_lesson, list[tuple[int, int, int]])
