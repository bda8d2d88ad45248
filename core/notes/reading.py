"""Reads what a note says of itself."""

from itertools import takewhile

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.notes.banners import read_banner
from notedesk.core.notes.claims import Claim, Claimant, read_claims
from notedesk.core.notes.dates import read_stamp
from notedesk.core.notes.header import Header
from notedesk.core.notes.labels import read_label
from notedesk.core.notes.note import Note, first_sentence
from notedesk.core.notes.properties import read_properties
from notedesk.core.notes.status import read_status
from notedesk.core.notes.targets import stem
from notedesk.core.text.markdown.blocks import BlockKind
from notedesk.core.text.markdown.document import BULLET, Document

_BEFORE_LISTED_LINK = lazy(r"[ \t]*+(?:[-*+|]|\d+[.)]) [^\w\n]{0,8}")
_NOT_A_SENTENCE = lazy(r"[>|<!=]|---|[-*_ ]{0,20}[\w -]{1,20}[*_]*:|(?i:super[sc]ed)")
_DECORATION = lazy(r"\[([^\[\]]*)\]\([^()]*\)|\*\*")
_OPENING_REACH = 4000  # characters


def read_note(path: str, header: Header, document: Document) -> Note:
    """All that the text alone says: the hash, size and encoding are left for the caller."""
    properties = read_properties(document)
    title, status = document.title, read_status(header, document, properties)
    claims, banner = read_claims(header, document, status), read_banner(header, document)
    if banner and banner.word == "superseded" and _is_replaced_in_part(claims):
        banner = None
    title_lines = title.end - title.start if title else 0
    return Note(
        path,
        digest="",
        size=0,
        heading=title.text if title else "",
        heading_line=title.start + 1 if title else 0,
        summary=_summary(header, document),
        header_length=header.length,
        values=header.values,
        faults=header.faults,
        status=status,
        banner=banner,
        claims=claims,
        pinned=read_label(header, document.prose, "pinned").lower() in ("true", "yes"),
        stamp=read_stamp(header, document.prose, properties, stem(path)),
        error=read_label(header, document.prose, "error"),
        listed_links=_listed_links(document),
        body_lines=sum(map(bool, map(str.strip, document.lines[header.length :]))) - title_lines,
    )


def _is_replaced_in_part(claims: tuple[Claim, ...]) -> bool:
    return {claim.partial for claim in claims if claim.side is Claimant.OLD} == {True}


def _listed_links(document: Document) -> int:
    text, starts = document.text, document.line_starts
    first_on_line = {link.line: link for link in reversed(document.links)}
    return sum(
        bool(_BEFORE_LISTED_LINK.fullmatch(text, starts[line - 1], link.start))
        for line, link in first_on_line.items()
        if line > document.header_lines
    )


def _summary(header: Header, document: Document) -> str:
    """The header's, or else the first sentence of running text."""
    if stated := header.text("description", "summary"):
        return shorten(one_line(stated), 240)
    heading = ""
    for block in document.blocks:
        if document.line_starts[block.start] > _OPENING_REACH:
            break
        if block.kind is BlockKind.HEADING:
            heading = document.heading_text(block).lower()
        elif block.kind in (BlockKind.PARAGRAPH, BlockKind.LIST, BlockKind.STEPS):
            code = next((c.start for c in document.code if c.start > block.start), block.end)
            first, *rest = document.lines[block.start : min(block.end, code, block.start + 50)]
            if "status" not in heading and not _NOT_A_SENTENCE.match(first.strip()):
                wrapped = takewhile(lambda line: line.strip() and not BULLET.match(line), rest)
                text = " ".join([first, *wrapped])[:_OPENING_REACH].lstrip("-*+ ")
                return first_sentence(_DECORATION.sub(r"\1", text))
    return ""
