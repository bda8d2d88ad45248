"""What a search asks for: words, and phrases in quotation marks."""

import re

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.index.terms import UNSPACED_LETTERS, searchable

_DOUBLE, _SINGLE = '"“”„«»「」『』＂', "'‘’‚"
# Between single marks, one that has a letter after it is an apostrophe.
_PART = lazy(
    rf"[{_DOUBLE}](?P<double>[^{_DOUBLE}]{{1,1000}}+)[{_DOUBLE}]"
    rf"|[{_SINGLE}](?P<single>\S.{{0,300}}?)[{_SINGLE}](?!\w)"
    r"|\S+"
)
_LETTER = lazy(rf"[^\W_{UNSPACED_LETTERS}]")  # of a script that has spaces between its words


def parts_of(query: str) -> list[str]:
    """Its words and phrases, as they were typed."""
    return [part[0] for part in _PART.finditer(query)]


class Sought:
    """A word may stand inside another. A phrase is whole words, with nothing but marks between."""

    def __init__(self, query: str) -> None:
        self.words: list[str] = []
        self.quoted: list[str] = []  # the words of the phrases
        self.phrases: list[re.Pattern[str]] = []
        for part in _PART.finditer(query):
            if words := searchable(part["double"] or part["single"] or "").split():
                self.quoted += words
                self.phrases.append(_phrase(words))
            else:  # a mark with no partner is left out, unless it is all there is
                self.words += searchable(part[0].strip(_DOUBLE + _SINGLE) or part[0]).split()

    def is_in(self, *texts: str) -> bool:
        """The texts are searchable ones."""
        return all(any(word in text for text in texts) for word in self.words) and all(
            any(map(phrase.search, texts)) for phrase in self.phrases
        )


def _phrase(words: list[str]) -> re.Pattern[str]:
    first, *others = (re.sub("['’]", "['’]", re.escape(word)) for word in words)
    # The look back comes second, since a pattern that starts with plain text is far quicker.
    start = f"(?<!{_LETTER.pattern}{first})" if _LETTER.match(words[0]) else ""
    end = f"(?!{_LETTER.pattern})" if _LETTER.match(words[-1][-1]) else ""
    rest = "".join(rf"(?>[\W_]+?{word})" for word in others)
    return re.compile(f"{first}{start}{rest}{end}")
