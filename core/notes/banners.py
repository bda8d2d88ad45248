"""A notice that ends a whole note, such as `> **DEPRECATED (2026-02-01)**` at its top."""

import re
from collections.abc import Iterator

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.notes.document import document_of
from notedesk.core.notes.header import Header
from notedesk.core.notes.properties import TOP_LINES, PropertyForm
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.status import ENDED, Status, status_word
from notedesk.core.text.markdown.blocks import Block, BlockKind
from notedesk.core.text.markdown.document import Document

_WORD = (
    r"(?P<word>deprecated|obsolete|super[sc]eded|retired|archived|withdrawn|abandoned|outdated"
    r"|out of date|no longer (?:valid|current|accurate|applies|applicable|in use|used"
    r"|maintained|relevant))"
)
_NOTE = (
    r"(?:note|memory|document|doc|page|file|adr|rfc|decision|record|plan|guide|runbook|proposal)"
)
_CUE = lazy(_WORD)  # for text in lower case, which is many times faster than ignoring case
_ALERT = lazy(r"(?i)(?:\W|_|\b(?:note|warning|important|caution|danger|notice|attention)\b)*")
_OPENS = lazy(
    rf"(?i){_WORD}(?=[*_]*(?:$|[.:,;!(\]]| [^\w`]| \d| (?:by|on|since|as of|in favou?r|see|use)\b))"
)
_SAYS_SO = lazy(
    rf"(?i)(?:^|[.:!] )this (?:[\w-]+ ){{0,2}}{_NOTE} (?:is |was |has been )?(?:now )?{_WORD}\b"
)
_OF_A_PART = lazy(
    r"(?i)\b(?:in part|partly|partial(?:ly)?|(?:this|that|next|following) (?:section|step|table)"
    r"|(?:section|step|item|part)s? \d|the [^.]{1,40} (?:section|paragraph)s?\b|the rest\b"
    r"|everything else|otherwise (?:still|current|unchanged))|§"
)
_STILL_HOLDS = lazy(
    r"(?i)\b(?:still|remains?) (?:stands?|holds?|appl(?:y|ies)|valid|current|in force)"
)
_NARROWED = lazy(r"(?i)\W*(?:for|only|if|when|unless)\b")
_OF_THE_NOTE = lazy(
    r"(?i)\W*(?:$|(?:by|in favou?r|see|use|replaced|moved|merged|kept|do not|don't|no longer)\b)"
    r"|.*\b(?:this|these|below)\b"
)
_DATED = lazy(
    r"\W*(?:on |since |as of )?(?:\d{4}[-/]\d\d|(?:\d\d? )?(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?"
    r"|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?)"
    r"(?:[.,:)]|$| \d))"
)
_IN_FAVOUR = lazy(r" (?:by|in favou?r of) ")
_TITLED_ALERT = lazy(r'^(!!! \w+) "([^"]*)"')  # as MkDocs writes one
_NAMES_CODE = lazy(r"(?i)[^\w`]*+(?:\d[\d-]*+[^\w`]*+)?(?:the )?`([^`]+)`")
# Without brackets it takes capitals: "Deprecated: what to use instead" is a title like any other.
_TAG = lazy(
    rf" ?[(\[](?i:{_WORD})(?:[ ,:]+(?:by |see |\d)[^()\[\]]*)?[)\]](?!\() ?"
    r"|^[^\w`]*(?P<first>[A-Z]{7,10})(?: \(?[\d-]{7,10}\)?)?(?::| [—–-]|(?= by )) ?"
    r"| [—–-] (?P<last>[A-Z]{7,10})$"
)
_NAME_LINE = lazy(r"""^(#++ | *+[a-z]++: ++["']?|)(.*?)(["']?)$""")
_MARKUP = lazy(r"\*+|</?\w+>|(?<=\])\([^()]*\)")
_REACH = 800  # characters of a notice


def read_banner(header: Header, document: Document) -> Status | None:
    top = min(document.header_lines + TOP_LINES, len(document.lines))
    if not _CUE.search(document.text[: document.line_starts[top]].lower()):
        return None
    for text, line in _names(header, document):
        if word := _tag_in(text):
            return Status(word, PropertyForm.TAG, line)
    title = document.title.text if document.title else header.text("title", "name")
    for block in _opening(document, top):
        if word := _ending_word(document.lines[block.start : block.end], title):
            return Status(word, PropertyForm.BANNER, block.start + 1)
    return None


def without_banner(source: EditableText, banner: Status) -> EditableText:
    at = banner.line - 1
    if banner.form is PropertyForm.TAG:
        lead, text, quote = _NAME_LINE.split(source.lines[at])[1:4]
        return source.with_line(at, lead + _TAG.sub(" ", text, count=1).strip() + quote)
    end = next(block.end for block in document_of(source.text).blocks if block.start == at)
    is_spaced = end < len(source.lines) and not source.lines[end].strip()
    return source.splice(at, end + is_spaced, [])


def _names(header: Header, document: Document) -> Iterator[tuple[str, int]]:
    # A heading far down may be the first of its level, and still be an appendix's.
    if (
        (title := document.title)
        and title.start < document.header_lines + TOP_LINES
        and title == document.headings[0]
    ):
        yield title.text, title.start + 1
    for key in filter(None, map(header.find, ("title", "name", "description"))):
        text = header.text(key)
        # Further into a description, a bracket is about the words before it.
        if "description" not in key or _TAG.match(text):
            yield text, header.fields[key].start + 1


def _tag_in(name: str) -> str:
    tag = _TAG.search(name[:_REACH])
    if tag is None or _OF_A_PART.search(name[:_REACH]) or 0 < tag.start() < tag.end() < len(name):
        return ""
    word = tag["word"] or tag["first"] or tag["last"]
    return _as_status(word) if _CUE.fullmatch(word.lower()) else ""


def _opening(document: Document, top: int) -> Iterator[Block]:
    """Under a section's heading, a notice is about that section."""
    for block in document.blocks:
        if block.start >= top:
            return
        if block.kind in (BlockKind.QUOTE, BlockKind.PARAGRAPH, BlockKind.HTML):
            yield block
        elif block.kind is BlockKind.HEADING and block is not document.blocks[0]:
            if block.level > 1 and not _is_only_a_notice(document, block):
                return
            if block.level > 1:
                yield block


def _is_only_a_notice(document: Document, heading: Block) -> bool:
    """`## Deprecated` heads a list of such things, and `## DEPRECATED` a warning."""
    words = re.sub(r"[^A-Za-z ]", "", document.heading_text(heading)).strip()
    return words.isupper() and bool(_CUE.fullmatch(words.lower()))


def _ending_word(lines: list[str], title: str) -> str:
    typed = one_line(" ".join(line.lstrip("> ") for line in lines)[:_REACH])
    text = _MARKUP.sub("", _TITLED_ALERT.sub(r"\1 \2:", typed)).strip()
    alert = _ALERT.match(text)
    lead, text = (alert[0], text[alert.end() :]) if alert else ("", text)
    if _OF_A_PART.search(text) or lead.endswith(("`", '"', "“")) or "<!--" in lead:
        return ""
    if said := _SAYS_SO.search(text):
        return "" if _NARROWED.match(text, said.end()) else _as_status(said["word"])
    opens = _OPENS.match(text)
    if opens is None or _NARROWED.match(text, opens.end()):
        return ""
    word, rest = opens["word"], text[opens.end() :].rstrip("_")
    is_set_off = lead or word.isupper() or lines[0].lstrip().startswith((">", "*"))
    is_a_notice = is_set_off or _IN_FAVOUR.match(rest)
    return _as_status(word) if is_a_notice and _is_about_the_note(word, rest, title) else ""


def _is_about_the_note(word: str, rest: str, title: str) -> bool:
    if code := _NAMES_CODE.match(rest):
        return code[1].lower() in title.lower()
    if word.isupper():
        return True
    if _STILL_HOLDS.search(rest):
        return False
    if _DATED.match(rest) or _OF_THE_NOTE.match(rest):
        return True
    subject = re.findall(r"\w{4,}", " ".join(rest.lower().split()[:5]))
    return not set(subject).isdisjoint(re.findall(r"\w+", title.lower()))


def _as_status(word: str) -> str:
    return status_word(word) if status_word(word) in ENDED else "obsolete"
