"""Lines that hold only until some day: a deadline, or words such as "this week"."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from notedesk.core.base.regexes import lazy, lines_with, lowered
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.notes.dates import leading_date
from notedesk.core.notes.header import Header
from notedesk.core.notes.page import Fact, Page
from notedesk.core.text.markdown.document import Document
from notedesk.core.text.markdown.outline import Trails

# The most days that each can reach beyond the day it was written.
_SPANS = {
    "this week": 7,
    "next week": 14,
    "this month": 31,
    "next month": 62,
    "this sprint": 28,
    "next sprint": 56,
    "this quarter": 92,
    "next quarter": 184,
    "tomorrow": 1,
    "end of the week": 7,
    "end of the month": 31,
}
_KEYS = (
    "deadline",
    "due",
    "due_date",
    "expires",
    "expiry",
    "valid_until",
    "review_by",
    "review-by",
)
_SPAN_CUES = {span.rpartition(" ")[2] for span in _SPANS}
_DATE_CUES = ("deadline", "due", "expires", "until", "by", "before", "target date")
_BEFORE_A_DATE = lazy(
    r"(?i)\b(?:(?P<named>deadline(?: is| of)?|due(?: date| by| on)?|expires(?: on)?|target date)"
    r"|(?P<until>until)|by|before)[*_:( ]+(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?=\d|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z.]* \d)"
)
_RELATIVE = lazy(rf"(?i)(?<![\w/-])(?:{'|'.join(_SPANS)})(?![\w'’/-])")
_DUTY = lazy(
    r"(?i)\b(?:must|needs? to|ha(?:s|ve) to|should|will|todo|due|deadline|plan(?:s|ned|ning)? to"
    r"|going to|scheduled)\b|\[ \]|^\W*(?:re-?)?(?:review|revisit|remove|renew|rotate|migrate"
    r"|finish|ship|submit|decide|check|evaluate|delete|upgrade|send)\b"
)
_HOLDS = lazy(r"(?i)\b(?:is|are|do not|don't|no|never|avoid|keep|wait|hold|freeze|frozen|valid)\b")
_IS_SO = lazy(
    r"(?i)\b(?:(?:is|are|am|'re|'m) (?:\w+ing|\w+ed|down|off|out|away|frozen)|freeze|focus)\b"
    r"|^\W*(?:do not|don't)\b"
)
_BOUNDARY = lazy(r"(?<!\bbe) (?:\w+ed|from|written|made) $")
_OVER = lazy(
    r"(?i)\b(?:was|were|had|did|been|done|met|missed|passed|expired|completed?|shipped|resolved"
    r"|used to|e\.g|example|if|when|whenever|would|could|might)\b|\[x\]|~~|✅|✓"
)
_QUOTED = lazy(r"`[^`]*`|\"[^\"]*\"|“[^“”]*”")
_SENTENCE_END = lazy(r"(?<=[.!?;]) ")
_HISTORY = lazy(r"(?i)\b(?:history|historical|changelog|log|examples?|done|completed)\b")
_MOST = 20  # in one note


class Deadline(NamedTuple):
    line: int
    words: str  # its sentence
    day: str  # YYYY-MM-DD; empty where it counts from when the note was written
    span: int = 0  # in days from then
    may_look_back: bool = False  # its words would also fit a day that was over


def _deadlines(page: Page) -> list[Deadline]:
    text, lower = page.text, lowered(page.text)

    def lines(cues: Iterable[str], pattern: re.Pattern[str]) -> set[tuple[int, int]]:
        return {x for cue in cues for x in lines_with(lower, cue) if pattern.search(text, *x)}

    likely = sorted(lines(_DATE_CUES, _BEFORE_A_DATE) | lines(_SPAN_CUES, _RELATIVE))
    found = list(_in_header(page.header)) if page.header.length else []
    return [*found, *islice(_in_body(page.document, likely), _MOST)] if likely else found


DEADLINES = Fact("deadlines", _deadlines, list[Deadline])


def _in_header(header: Header) -> Iterator[Deadline]:
    for key in filter(None, map(header.find, _KEYS)):
        if day := leading_date(header.text(key)):
            yield Deadline(
                header.fields[key].start + 1, f"{key}: {header.text(key)}", day.isoformat()
            )


def _in_body(document: Document, spans: list[tuple[int, int]]) -> Iterator[Deadline]:
    trails = Trails(document)
    for start, end in spans:
        line, number = document.prose[start:end], document.line_of(start)
        headings = trails.above(number - 1)
        if any(map(_HISTORY.search, headings[1:])) or re.search(r"\[x\]|~~|✅", line):
            continue
        is_diary_entry = any(leading_date(x.lstrip("-*+#> [")) for x in (*headings, line))
        for sentence in _SENTENCE_END.split(line):
            own = _QUOTED.sub("", sentence)
            if _OVER.search(own):
                continue
            words = shorten(one_line(sentence).replace("**", "").lstrip("-*+#>| "), 160)
            if day := _day_in(own):
                yield Deadline(number, words, day.isoformat(), 0, _may_look_back(own))
            elif (relative := _RELATIVE.search(own)) and _looks_ahead(own) and not is_diary_entry:
                yield Deadline(number, words, "", _SPANS[relative[0].lower()])


def _day_in(sentence: str) -> date | None:
    for cue in _BEFORE_A_DATE.finditer(sentence):
        before = sentence[: cue.start()]
        binds = cue["named"] or _DUTY.search(before) or (cue["until"] and _HOLDS.search(before))
        # "Sessions created before 2025-12-21" is a boundary, which never passes.
        is_a_boundary = not (cue["named"] or cue["until"]) and _BOUNDARY.search(before)
        if binds and not is_a_boundary and (day := leading_date(sentence[cue.end() :])):
            return day
    return None


def _may_look_back(sentence: str) -> bool:
    is_bare = all(cue["until"] for cue in _BEFORE_A_DATE.finditer(sentence))
    return is_bare and not (_DUTY.search(sentence) or _IS_SO.search(sentence.lstrip("-*+ ")))


def _looks_ahead(sentence: str) -> bool:
    """A plan, a heading over one, or a state of things; not a figure of speech."""
    is_a_label = re.match(rf"(?i)#|\W*(?:\d+\W+)?(?:{'|'.join(_SPANS)})[*_]*:", sentence)
    return bool(is_a_label or _DUTY.search(sentence) or _IS_SO.search(sentence))
