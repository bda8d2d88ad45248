"""What a note says about replacing, or being replaced by, another."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.header import Header
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.notes.status import Status
from notedesk.core.text.markdown.document import Document, parse
from notedesk.core.text.markdown.links import Link, LinkKind

OLD_KEYS = ("superseded_by", "superseded-by", "supersededby")
NEW_KEYS = ("supersedes",)

_DEGREE = r"(?:in part|partly|partially|provisionally|temporarily|fully|now)"
_DOCUMENT = r"(?:note|adr|decision|record|document|doc|page|lesson|runbook|rfc|memory|entry|one)"
_PHRASE = lazy(
    # At the start of a line or a sentence, and about this note: not about two others.
    r"(?im)(?:^(?P<opening>[^\w\n]*(?:\d+\. \W*)?(?:status\W+)?)|(?<=[.;(])[ *_]*)"
    r"(?:(?P<subject>(?:this|these)(?: [\w-]+){0,3}?) (?:(?:is|are|was|were|ha(?:s|ve) been) )?)?"
    rf"(?:(?P<degree>{_DEGREE}) )?super[sc]ede(?P<voice>[sd])(?: (?P<later_degree>{_DEGREE}))?"
    r"(?P<dated> (?:on )?\d{4}-\d\d-\d\d)?(?:[ _-]by)?[*_:]*(?:[ \t]+|[ \t]*\n[ \t>]*)"
)
# Where there is no link, a note is named by its file or its number.
_BARE_NAME = lazy(
    r"(?P<file>[\w./-]{1,300}\.(?i:md))\b|(?P<id>(?i:adr|rfc)[- _]?#?\d+(?![\w-])|\d{3,4}(?![\w-]))"
)
_SEPARATOR = lazy(r"(?: \([^()]*\))?(?:,? and |, ?| & )")
_NARROWS = lazy(
    r"(?i)[*_ ]*(?:['’]s\b|for\b|only\b|\(?(?:in part|partial|pending|provisional|section))"
)
# Each phrase costs a reading of the line before it, and prose never comes near these.
_MAX_AT_A_CUE = 10
MOST_CLAIMS = 1000  # of one note. One more is read, to tell that there are more
_REACH = 6000


class Claimant(StrEnum):
    """Which of a supersession's two notes makes the claim."""

    OLD = "old"
    NEW = "new"


class Claim(NamedTuple):
    side: Claimant
    reference: Link
    form: PropertyForm
    lead: str  # the header's key, or the words before the reference where they open the line
    partial: bool = False  # only a part is replaced, or only for now


def read_claims(header: Header, document: Document, status: Status | None) -> tuple[Claim, ...]:
    claims = list(_in_header(header))
    if status and status.form is PropertyForm.HEADER and _has_cue(status.text):
        claims += [
            claim._replace(
                reference=claim.reference._replace(line=status.line), form=PropertyForm.STATUS
            )
            for claim in _in_text(parse(status.text))
        ]
    for claim in islice(_in_text(document), MOST_CLAIMS + 1) if _has_cue(document.prose) else ():
        in_status = status and status.line == claim.reference.line and claim.side is Claimant.OLD
        claims.append(claim._replace(form=PropertyForm.STATUS) if in_status else claim)
    return tuple(claims)


def _has_cue(text: str) -> bool:
    lowered = text.lower()
    return "supersede" in lowered or "supercede" in lowered


def _in_header(header: Header) -> Iterator[Claim]:
    for side, keys in ((Claimant.OLD, OLD_KEYS), (Claimant.NEW, NEW_KEYS)):
        if key := header.find(*keys):
            value, line = header.values.get(key, ()), header.fields[key].start + 1
            for text in (value,) if isinstance(value, str) else value:
                links = {link.start: link for link in parse(text).references}
                for reference, _ in _references(text, links, 0, line):
                    yield Claim(side, reference, PropertyForm.HEADER, key.removeprefix("metadata."))


def _in_text(document: Document) -> Iterator[Claim]:
    text, links = document.prose, {link.start: link for link in document.references}
    first_links = {link.line: link.start for link in reversed(document.references)}
    sections = [heading.start for heading in document.headings if heading.level == 2]
    for cue in re.finditer(r"(?im)^.{0,2000}?super[sc]ede.*\n?.*", text):
        # The cue takes in the next line, for a wrapped reference; that line may hold a claim too.
        phrases = _PHRASE.finditer(text, cue.start(), min(cue.end(), cue.start() + _REACH))
        for match in islice(phrases, _MAX_AT_A_CUE):
            line = document.line_of(match.start("voice"))
            before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
            follows_link = first_links.get(line, match.start()) < match.start()
            if follows_link or _BARE_NAME.search(re.sub(r"\d{4}-\d\d-\d\d", "", before)):
                continue  # it is quoted, or is about the note named before it
            side = Claimant.OLD if match["voice"].lower() == "d" else Claimant.NEW
            opens = match["opening"] is not None and not (match["subject"] or match["dated"])
            lead = match[0] if opens and "\n" not in match[0] else ""
            in_part = _is_partial(match, well_down=len(sections) > 1 and sections[1] < line)
            for reference, end in _references(text, links, match.end(), line):
                partial = in_part or bool(_NARROWS.match(text, end))
                yield Claim(side, reference, PropertyForm.LINE, lead, partial)


def _is_partial(match: re.Match[str], well_down: bool) -> bool:
    degree = (match["degree"] or match["later_degree"] or "fully").lower()
    about_a_part = match["subject"] and not re.fullmatch(
        rf"(?i)this(?:.* {_DOCUMENT})?", match["subject"]
    )
    # A quoted notice well down the page is about the section that it stands in.
    in_a_section = well_down and ">" in (match["opening"] or "")
    in_an_item = bool(re.fullmatch(r"[ \t]{2,}", match["opening"] or ""))
    return degree not in ("fully", "now") or bool(about_a_part) or in_a_section or in_an_item


def _references(
    text: str, links: dict[int, Link], start: int, line: int
) -> Iterator[tuple[Link, int]]:
    """The notes named right at `start`, each with where its mention ends."""
    named = _named_at(text, links, start)
    if named is None:
        rest = re.split(r"\n|[.:;,] | [—–-] | \(|\.$", text[start : start + 200])[0]
        name = rest.strip(" *_\"'.")
        if name and name.lower() not in ("none", "n/a", "nothing", "null"):
            yield Link(LinkKind.NAME, name, line), start + len(name)
    while named:
        yield Link(named.kind, named.target, line), named.end
        gap = _SEPARATOR.match(text, named.end)
        named = _named_at(text, links, gap.end()) if gap else None


def _named_at(text: str, links: dict[int, Link], start: int) -> Link | None:
    if start in links:
        return links[start]
    match = _BARE_NAME.match(text, start)
    if match is None:
        return None
    return Link(LinkKind.FILE if match["file"] else LinkKind.ID, match[0], end=match.end())
