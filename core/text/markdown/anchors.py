"""The places in a text that a link can lead to."""

import html
import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from notedesk.core.base.regexes import lazy
from notedesk.core.text.markdown.blocks import BlockKind
from notedesk.core.text.markdown.document import Document
from notedesk.core.text.markdown.links import Link, LinkKind

_DECLARED = lazy(
    r"""(?i)<[a-z][^<>]{0,200}?\b(?:id|name) ?= ?["']?([^"'<>\s]+)|\{:? ?#([\w.:-]+)"""
)
_HTML_HEADING = lazy(r"(?i)<h[1-6]\b[^<>]{0,200}>(.{1,300}?)</h[1-6]>")
_NOT_SHOWN = lazy(
    r"(?<=\])\([^()]*\)|</?(?:a|img|span|br|sup|b|i|em|code)\b[^<>]*>|\{:? ?#[^{}]*\}"
)
# A line, a block, a footnote, a route or the top: none needs a heading.
_NO_HEADING = lazy(
    r"(?i)L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|[\^/!:].*|fn.*\d|top|readme|\d*|[^=<{]*+[=<{].*"
)
_IN_A_WIKILINK = lazy(r"#([^#|\]]+?)\\?[|\]]")


class Landmarks(NamedTuple):
    """As they are written. Few pages are linked into, and so few need their anchors spelled."""

    headings: list[str]
    declared: list[str]  # by an `id`, a `name` or `{#id}`

    @property
    def anchors(self) -> list[str]:
        """As GitHub spells them, a repeated heading with its number."""
        seen: Counter[str] = Counter()
        anchors = []
        for slug in map(_slug, self.headings):
            anchors.append(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
        return anchors + self.declared


def landmarks_of(document: Document) -> Landmarks:
    own = {heading.start: heading.text for heading in document.headings}
    every = (block for block in document.walk() if block.kind is BlockKind.HEADING)
    headings = [own.get(block.start) or document.heading_text(block) for block in every]
    prose = document.prose
    if "<" not in prose and "{" not in prose:
        return Landmarks(headings, [])
    declared = [tag or braced for tag, braced in _DECLARED.findall(prose)]
    return Landmarks(headings + _HTML_HEADING.findall(prose), declared)


def anchors_of(document: Document) -> list[str]:
    return landmarks_of(document).anchors


def _slug(heading: str) -> str:
    shown = normalize("NFC", html.unescape(_NOT_SHOWN.sub("", heading))).strip().lower()
    return re.sub(r"[^\w -]", "", shown).replace(" ", "-")


def fragment_of(document: Document, link: Link) -> str:
    """The heading that a link names, as typed."""
    if link.kind in (LinkKind.WIKI, LinkKind.EMBED):
        match = _IN_A_WIKILINK.search(document.text, link.start, link.end)
        fragment = match[1] if match else ""
    else:
        fragment = link.target.partition("#")[2] if link.kind.is_url else ""
    return "" if _NO_HEADING.fullmatch(fragment) else fragment


def anchor_key(anchor: str) -> str:
    """Each renderer has its own way with punctuation, so only letters and digits are compared."""
    return re.sub(
        r"[\W_]", "", normalize("NFC", unquote(anchor)).lower().removeprefix("user-content-")
    )
