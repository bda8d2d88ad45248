"""A text as what it says: its sentences, table rows and blocks of code."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.document import document_of
from notedesk.core.text.markdown.cells import cells_of
from notedesk.core.text.markdown.document import BULLET, Document, Role

_TARGET = lazy(r"\]\([^)\n]{0,600}+\)")
# A script with no spaces has a word in each sign. A comparison with a number is a word too.
_WORD = lazy(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]++|[<>≤≥](?==? ?\d)")
_SENTENCE_END = lazy(r"(?<=[^\s.\d][.!?])(?<!\b[a-z]\.[a-z]\.)\s++(?=[^a-z])|(?<=[。！？])")
_OWN_LINE = lazy(r"[\s>]*+(?:\*\*|<|[-*+] |\d+[.)] |[^\s:]{1,30}+:\s)")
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
    is_an_entry: bool = False  # an index's words about a note
    is_knowledge: bool = True  # and not a heading, a header's value or a list of links


def words_in(text: str) -> list[str]:
    return _WORD.findall((_TARGET.sub(" ", text) if "](" in text else text).lower())


@lru_cache(maxsize=4096)  # the workbench reads the same changes again after every decision
def statements_of(text: str) -> tuple[Statement, ...]:
    return tuple(statements_in(document_of(text)))


def statements_in(document: Document) -> Iterator[Statement]:
    return (each for each in _statements(document) if each.key)


def _statements(document: Document) -> Iterator[Statement]:
    lines, roles, at = document.lines, document.roles, 0
    code_ends = {code.start: code.end for code in document.code}
    while at < len(lines):
        start, role, at = at, roles[at], at + 1
        if role is Role.CODE:
            at = code_ends.get(start, at)
            own = [line for line in lines[start:at] if not line.lstrip().startswith(("```", "~~~"))]
            yield _statement("\n".join(own), start, at, role)
        elif role in (Role.ITEM, Role.PROSE):
            while at < len(lines) and roles[at] is Role.PROSE and not _OWN_LINE.match(lines[at]):
                at += 1
            yield from _sentences(lines[start:at], start, role)
        elif role is Role.ROW:
            is_head = roles[start - 1] is not Role.ROW or not start
            is_an_entry = any(map(_POINTER.fullmatch, cells_of(lines[start])))
            yield _statement(lines[start].strip(), start, at, role, not (is_head or is_an_entry))
        elif role is not Role.BLANK:
            text = lines[start].partition(":")[2] if role is Role.HEADER else lines[start]
            yield _statement(text.strip(), start, at, role, is_knowledge=False)


def _sentences(lines: list[str], start: int, role: Role) -> Iterator[Statement]:
    text = " ".join(line.lstrip("> \t").rstrip() for line in lines)
    text = text[bullet.end() :] if (bullet := BULLET.match(text)) else text
    has_links = ".md" in text or "[[" in text or "mem:" in text
    is_pointer = (
        has_links
        and (role is Role.ITEM or len(_POINTER.findall(text)) > 1)
        and _POINTER.search(text, 0, 400)
        and len(words_in(_POINTER.sub(" ", text))) < _WORDS_OF_A_POINTER
        and (_POINTER.match(text) or len(_POINTER.findall(text)) > 1)
    )
    is_knowledge = not (is_pointer or _SEE_ALSO.match(text) or _DATED_LABEL.fullmatch(text))
    link = has_links and role is Role.ITEM and _POINTER.match(text)
    about = link and _ABOUT.match(text, link.end())
    for sentence in _SENTENCE_END.split(text[about.end() :] if about else text):
        found = _statement(sentence, start, start + len(lines), role, is_knowledge)
        yield found._replace(is_an_entry=True) if about else found


def _statement(text: str, line: int, end: int, role: Role, is_knowledge: bool = True) -> Statement:
    words = words_in(text)
    says_enough = len(words) >= _FEWEST_WORDS or (len(words) > 1 and words[-1].isdigit())
    return Statement(text, " ".join(words), line, end, role, False, is_knowledge and says_enough)
