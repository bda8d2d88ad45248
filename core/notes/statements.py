"""A text as what it says: its sentences, table rows and blocks of code."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.notes.document import document_of
from notedesk.core.text.markdown.cells import cells_of
from notedesk.core.text.markdown.document import BULLET, Document, Role

_TARGET = lazy(r"\]\([^)\n]{0,600}+\)")
# A script with no spaces has a word in each sign. A comparison with a number is a word too.
_WORD = lazy(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]++|[<>≤≥](?==? ?\d)")
_SENTENCE_END = lazy(r"(?<=[^\s.\d][.!?])(?<!\b[a-z]\.[a-z]\.)\s++(?=[^a-z])|(?<=[。！？])")
_MARGIN = lazy(r"(?:\A|\n)[> \t]*+")
_OWN_LINE = lazy(r"[\s>]*+(?:\*\*|[<|]|[-*+] |\d+[.)] |[^\s:]{1,30}+:\s)")
_POINTER = lazy(
    r"[*_]{0,3}+(?:\[[^\]\n]{0,300}+\]\((?!\w{1,20}+:)[^)\n]{0,600}+\)|\[\[[^\]\n]{1,300}+\]\]"
    r"|(?<![\w./-])`?(?:[\w./-]{1,200}?\.mdc?\b|mem:[\w./-]{1,200}+)`?)[*_]{0,3}+"
)
_DATED_LABEL = lazy(r"[\w* -]{1,30}+:[* ]{0,4}+\d{4}-\d\d-\d\d[\d:TZ .+-]{0,20}+")
_ABOUT = lazy(r" ?[-—–:] ")
_SEE_ALSO = lazy(r"(?i)\W{0,3}+(?:related|see also)(?: \w{1,12}+)?\W{0,3}?:")
_FEWEST_WORDS = 3
_WORDS_OF_A_POINTER = 8  # beside its links, an entry with more says something itself


class Statement(NamedTuple):
    text: str
    key: str  # its words, whatever their form
    line: int  # from 0, of the paragraph, item, row or block that it is in
    end: int
    role: Role
    start: int  # its own source is text[start:stop]
    stop: int
    section: int = -1  # the line of the heading above it
    heading: str = ""
    is_an_entry: bool = False  # an index's words about a note
    is_knowledge: bool = True  # and not a heading, a header's value or a list of links
    is_hidden: bool = False  # in a comment, which an agent may never be given


def words_in(text: str) -> list[str]:
    return _WORD.findall((_TARGET.sub(" ", text) if "](" in text else text).lower())


@lru_cache(maxsize=4096)  # the workbench reads the same changes again after every decision
def statements_of(text: str) -> tuple[Statement, ...]:
    return tuple(each for each in _statements(document_of(text)) if each.key)


def _statements(document: Document) -> Iterator[Statement]:
    headings, section, heading = {h.start: h.text for h in document.headings}, -1, ""
    comments = [offset for span in document.comments for offset in span]
    for each in _unplaced(document):
        if each.line in headings:
            section, heading = each.line, headings[each.line]
        is_hidden = bool(comments) and bisect_right(comments, each.start) % 2 == 1
        yield each._replace(section=section, heading=heading, is_hidden=is_hidden)


def _unplaced(document: Document) -> Iterator[Statement]:
    lines, roles, at = document.lines, document.roles, 0
    code_ends = {code.start: code.end for code in document.code}
    while at < len(lines):
        start, role, at = at, roles[at], at + 1
        if role in (Role.ITEM, Role.PROSE):
            while at < len(lines) and roles[at] is Role.PROSE and not _OWN_LINE.match(lines[at]):
                at += 1
            yield from _sentences(document, range(start, at))
        elif role is not Role.BLANK:
            at = code_ends.get(start, at)
            span = document.line_starts[start], document.line_starts[at] - 1
            text, is_knowledge = _whole(document, range(start, at))
            yield _statement(text, range(start, at), role, span, is_knowledge)


def _whole(document: Document, block: range) -> tuple[str, bool]:
    """Of anything but prose: its text, and whether that is knowledge."""
    lines, role = document.lines[block.start : block.stop], document.roles[block.start]
    if role is Role.CODE:
        return "\n".join(x for x in lines if not x.lstrip().startswith(("```", "~~~"))), True
    if role is Role.ROW:
        is_head = not block.start or document.roles[block.start - 1] is not Role.ROW
        return lines[0].strip(), not (is_head or any(map(_POINTER.fullmatch, cells_of(lines[0]))))
    return (lines[0].partition(":")[2] if role is Role.HEADER else lines[0]).strip(), False


def _sentences(document: Document, block: range) -> Iterator[Statement]:
    role = document.roles[block.start]
    source = document.text[document.line_starts[block.start] : document.line_starts[block.stop] - 1]
    # With spaces for line breaks and quotation marks, so that every offset holds.
    text = _MARGIN.sub(lambda margin: " " * len(margin[0]), source)
    bullet = BULLET.match(text)
    at = bullet.end() if bullet else len(text) - len(text.lstrip())
    may_link = ".md" in text or "[[" in text or "mem:" in text
    links = [pointer.span() for pointer in _POINTER.finditer(text)] if may_link else []
    link = _POINTER.match(text, at) if links and role is Role.ITEM else None
    is_pointer = (link or links[1:]) and len(
        words_in(_POINTER.sub(" ", text))
    ) < _WORDS_OF_A_POINTER
    is_aside = _SEE_ALSO.match(text, at) or _DATED_LABEL.fullmatch(text.rstrip(), at)
    about = link and _ABOUT.match(text, link.end())
    at, offset = about.end() if about else at, document.line_starts[block.start]
    gaps = [gap.span() for gap in _SENTENCE_END.finditer(text, at)]
    for stop, following in (*gaps, (len(text.rstrip()), 0)):
        span = offset + at, offset + stop
        # An entry points as a whole. In a paragraph, a sentence with no link says something itself.
        points = is_pointer and (link or any(at < end and start < stop for start, end in links))
        found = _statement(one_line(text[at:stop]), block, role, span, not (is_aside or points))
        yield found._replace(is_an_entry=True) if about else found
        at = following


def _statement(
    text: str, block: range, role: Role, span: tuple[int, int], is_knowledge: bool
) -> Statement:
    words = words_in(text)
    says_enough = len(words) >= _FEWEST_WORDS or (len(words) > 1 and words[-1][0].isdigit())
    is_knowledge = is_knowledge and says_enough
    return Statement(
        text, " ".join(words), block.start, block.stop, role, *span, is_knowledge=is_knowledge
    )
