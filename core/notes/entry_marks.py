"""A status that an index entry gives in plain words: in a cell, in brackets or after a dash."""

import re

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.status import KNOWN, status_word
from notedesk.core.text.markdown.cells import WALL, in_a_cell

_WORDS = "|".join(sorted(KNOWN)).replace("-", "[ -]")
_WHAT = (
    r"\[[^\[\]|]{0,300}\]\([^()|]{0,300}\)|\[\[[^\[\]]{0,300}\]\]|[^|()\[\]]{0,120}[^|()\[\] \\]"
)
_STATUS = rf"(?P<sign>[^\w\s|*`~(\[]{{1,3}} ?)?[*_`]{{0,2}}(?P<word>{_WORDS})\b(?: by (?:{_WHAT}))?"
_IN_A_CELL = lazy(
    rf"(?i)(?<!\\)\| *{_STATUS}(?=[*_`]{{0,2}} *+(?:\||$|[(,;—–]|\d|supersede|(?<=\))))"
)
# At the end of a summary, a word in brackets is about the words before it, unless a full stop parts them.
_AFTER_A_LINK = lazy(
    r"(?i)(?:^[*_]* [(\[]|^[*_]*(?::| [—–-]) |\. [(\[](?=[^()]{0,60}[)\]]\.?$))"
    rf"(?:status: )?{_STATUS}(?=[*_`]{{0,2}}(?:[)\]]|\.?$|,? \(?\d{{4}}-|\.? supersede))"
)
_IN_PART = lazy(r"(?i)\b(?:in part|partly|partial)|§")
_REACH = 2000


def plain_mark(item: str, link_end: int, stop: int) -> tuple[int, re.Match[str]] | None:
    """The match, with the offset in the item that it counts from."""
    if item.lstrip().startswith("|"):
        start, match = 0, _IN_A_CELL.search(item[:_REACH])
    else:
        start, match = link_end, _AFTER_A_LINK.search(item[link_end:stop][:_REACH])
    if match is None:
        return None
    rest = WALL.split(match.string[match.end("word") :])[0]
    is_partial = status_word(match["word"]) == "superseded" and _IN_PART.search(rest)
    return None if is_partial else (start, match)


def with_plain_mark(item: str, link_end: int, stop: int, status: str) -> str | None:
    """The old word's symbol and its "by …" go with it."""
    found = plain_mark(item, link_end, stop)
    if found is None:
        return None
    start, match = found
    old = match["word"]
    if status_word(old) == status_word(status):
        return item
    word = status.upper() if old.isupper() else status.capitalize() if old[0].isupper() else status
    before = item[: start + match.start("word")]
    if match["sign"]:
        before = before[: start + match.start("sign")] + before[start + match.end("sign") :]
    return before + in_a_cell(word) + item[start + match.end() :]
