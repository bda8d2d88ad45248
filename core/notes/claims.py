"""What a note says about replacing, or being replaced by, another."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from notedesk.core.notes.header import Header
from notedesk.core.notes.links import Link
from notedesk.core.notes.source import LineCounter
from notedesk.core.notes.status import Status
from notedesk.core.regexes import lazy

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
_REFERENCE = lazy(
    r"\[\[(?P<wiki>[^\]|#\n]{1,300}+)[^\]\n]{0,300}+\]\]"
    r"|\[[^\]]{0,300}+\]\(<?(?P<markdown>[^)>\n]{1,600}+)>?\)"
    r"|`(?P<code>[^`\n]+)`|(?P<file>[\w./-]{1,300}\.(?i:md))\b"
    r"|(?P<id>(?i:adr|rfc)[- _]?#?\d+(?![\w-])|\d{3,4}(?![\w-]))"
)
_SEPARATOR = lazy(r"(?: \([^()]*\))?(?:,? and |, ?| & )")
_NARROWS = lazy(
    r"(?i)[*_ ]*(?:['’]s\b|for\b|only\b|\(?(?:in part|partial|pending|provisional|section))"
)
# Each phrase costs a reading of the line before it, and prose never comes near these.
_MAX_AT_A_CUE = 10
_REACH = 6000


class Claim(NamedTuple):
    role: str  # old where this note is the one replaced, else new
    reference: Link  # kind: markdown, wiki, code, file, id or name
    form: str  # header, status or line
    lead: str  # the header's key, or the words before the reference where they open the line
    partial: bool = False  # only a part is replaced, or only for now


def read_claims(header: Header, prose: str, status: Status | None) -> tuple[Claim, ...]:
    claims = list(_in_header(header))
    if status and status.form == "header":
        claims += [
            claim._replace(reference=claim.reference._replace(line=status.line), form="status")
            for claim in _in_text(status.text)
        ]
    for claim in _in_text(prose):
        in_status = status and status.line == claim.reference.line and claim.role == "old"
        claims.append(claim._replace(form="status") if in_status else claim)
    return tuple(claims)


def _in_header(header: Header) -> Iterator[Claim]:
    for role, keys in (("old", OLD_KEYS), ("new", NEW_KEYS)):
        if key := header.find(*keys):
            value = header.values.get(key, ())
            for text in (value,) if isinstance(value, str) else value:
                for reference, _ in _references(text, 0, header.fields[key].start + 1):
                    yield Claim(role, reference, "header", key.removeprefix("metadata."))


def _in_text(text: str) -> Iterator[Claim]:
    lowered = text.lower()
    if "supersede" not in lowered and "supercede" not in lowered:
        return
    lines, second_section = LineCounter(text), text.find("\n## ", text.find("\n## ") + 1)
    for cue in re.finditer(r"(?im)^.{0,2000}?super[sc]ede.*\n?.*", text):
        # The cue takes in the next line, for a wrapped reference; that line may hold a claim too.
        phrases = _PHRASE.finditer(text, cue.start(), min(cue.end(), cue.start() + _REACH))
        for match in islice(phrases, _MAX_AT_A_CUE):
            before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
            if before.count("`") % 2 or _REFERENCE.search(re.sub(r"\d{4}-\d\d-\d\d", "", before)):
                continue  # it is quoted, or is about the note named before it
            role = "old" if match["voice"].lower() == "d" else "new"
            opens = match["opening"] is not None and not (match["subject"] or match["dated"])
            lead = match[0] if opens and "\n" not in match[0] else ""
            in_part = _is_partial(match, well_down=0 <= second_section < match.start())
            for reference, end in _references(text, match.end(), lines.at(match.start("voice"))):
                partial = in_part or bool(_NARROWS.match(text, end))
                yield Claim(role, reference, "line", lead, partial)


def _is_partial(match: re.Match[str], well_down: bool) -> bool:
    degree = (match["degree"] or match["later_degree"] or "fully").lower()
    about_a_part = match["subject"] and not re.fullmatch(
        rf"(?i)this(?:.* {_DOCUMENT})?", match["subject"]
    )
    # A quoted notice well down the page is about the section that it stands in.
    in_a_section = well_down and ">" in (match["opening"] or "")
    in_an_item = bool(re.fullmatch(r"[ \t]{2,}", match["opening"] or ""))
    return degree not in ("fully", "now") or bool(about_a_part) or in_a_section or in_an_item


def _references(text: str, start: int, line: int) -> Iterator[tuple[Link, int]]:
    """The notes named right at `start`, each with where its mention ends."""
    match = _REFERENCE.match(text, start)
    if match is None:
        rest = re.split(r"\n|[.:;,] | [—–-] | \(|\.$", text[start : start + 200])[0].strip(
            " *_\"'."
        )
        if rest and rest.lower() not in ("none", "n/a", "nothing", "null"):
            yield Link("name", rest, line, 0), start + len(rest)
    while match and match.lastgroup:
        yield Link(match.lastgroup, match[match.lastgroup], line, 0), match.end()
        gap = _SEPARATOR.match(text, match.end())
        match = _REFERENCE.match(text, gap.end()) if gap else None
