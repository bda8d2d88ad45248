"""The one model of a link. Checking, backlinks and moves all use it."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.text.markdown.blocks import InlineLink, Offsets

ATTACHMENT = lazy(r"(?i)\.(?:png|jpe?g|gif|svg|webp|bmp|pdf|mp[34]|mov|wav|webm|canvas|csv|zip)$")


class LinkKind(StrEnum):
    INLINE = "inline"  # [label](target)
    REFERENCE = "reference"  # [label]: target
    IMAGE = "image"  # ![label](target)
    HTML = "html"  # <a href="target">
    WIKI = "wiki"  # [[target]]
    EMBED = "embed"  # ![[target]]
    MEMORY = "memory"  # mem:target
    IMPORT = "import"  # @target
    CODE = "code"  # `target`
    FILE = "file"  # target.md, in a header or after "Supersedes"
    ID = "id"  # ADR-7, likewise
    NAME = "name"  # a title or a name, likewise

    @property
    def is_url(self) -> bool:
        """Its target is percent-encoded, and may end in a fragment."""
        return self in _URLS

    @property
    def is_by_name(self) -> bool:
        """It names a note, wherever that is."""
        return self in _BY_NAME

    @property
    def is_mention(self) -> bool:
        """A bare path, which may as well name a file elsewhere, or one that is yet to be made."""
        return self in _MENTIONS

    def can_spell(self, name: str) -> bool:
        """Whether a link of this kind would still be read whole, with `name` in its target."""
        forbidden = _CUT_SHORT_BY.get(self)
        return not (forbidden and forbidden.search(name))


_URLS = (LinkKind.INLINE, LinkKind.REFERENCE, LinkKind.IMAGE, LinkKind.HTML)
_BY_NAME = (LinkKind.WIKI, LinkKind.EMBED, LinkKind.MEMORY)
_MENTIONS = (LinkKind.CODE, LinkKind.FILE)
_CUT_SHORT_BY = {
    **dict.fromkeys((LinkKind.WIKI, LinkKind.EMBED), lazy(r"[\[\]|#]")),
    **dict.fromkeys((LinkKind.MEMORY, LinkKind.IMPORT, LinkKind.FILE), lazy(r"[^\w./-]")),
    LinkKind.CODE: lazy("`"),
}


class Link(NamedTuple):
    kind: LinkKind
    target: str  # as typed
    line: int = 0  # of the target, from 1
    column: int = 0  # where the target starts
    label: str = ""
    start: int = 0  # the whole link is text[start:end]
    end: int = 0


class LinkSpans(NamedTuple):
    """A link by its offsets alone."""

    kind: LinkKind
    target: Offsets
    whole: Offsets
    label: Offsets = (0, 0)


_DESTINATION = lazy(r"[\s>]*+(?:<(?P<angled>[^<>\n]++)>|(?P<target>\S++))")
_ELSEWHERE = lazy(r"[A-Za-z][\w+.-]*:|//|#|www\.")
_MEMORY = lazy(r"(?<![\w/:.-])mem:(?P<target>\w(?:[\w./-]{0,300}\w)?)")
_CURSOR_RULE = lazy(r"mdc:(?P<target>\.cursor/rules/[\w./-]{1,300}+)")
# Not `[[ -f a ]]` or `[[:space:]]`, which are the shell's.
_WIKI = r"\[\[(?P<target>[^\s\[\]|#:][^\[\]|#\n]*)(?:#[^\[\]|\n]*)?(?:\|(?P<label>[^\[\]\n]*))?\]\](?!\()"
_FILE = r"(?P<target>[\w~./-]{1,300}\.(?i:mdc?))(?![\w/-]|\.\w)"
# What people write that CommonMark has no event for. Each is tried only where its cue is.
_CONVENTIONS = (
    (LinkKind.WIKI, "[[", lazy(rf"(?<!!){_WIKI}")),
    (LinkKind.EMBED, "![[", lazy(rf"!{_WIKI}")),
    (LinkKind.MEMORY, "mem:", _MEMORY),
    (LinkKind.IMPORT, "@", lazy(rf"(?<![^\s(])@{_FILE}")),
    (
        LinkKind.HTML,
        "<",
        lazy(
            r"(?i)<(?:a|img)\s(?:[^<>]{0,300}?\s)?(?:href|src) ?= ?[\"']?(?P<target>(?<=[\"'])"
            r"[^\"'<>\n]{1,600}+|[^\s\"'<>]{1,600}+)[^<>]{0,300}+>(?:(?P<label>[^<>\n]{0,300}+)</a>)?"
        ),
    ),
    (
        LinkKind.REFERENCE,
        "]:",
        lazy(
            r"(?m)^[ >]{0,12}\[(?P<label>[^\^\]\n][^\]\n]*)\]:[ \t]*+(?:\n[ \t]++)?<?"
            r"(?P<target>(?<=<)[^<>\n]++|[^\s<>./]*+[./][^\s>]++)>?[ \t]*+(?:[\"'(].*)?$"
        ),
    ),
    (
        LinkKind.INLINE,  # one with a space in its target, or in a header
        "](",
        lazy(
            r"\[(?<!\\\[)(?P<label>[^\[\]]{0,400}+)\]\("
            r"(?P<target>(?:[^\n()<]|\([^\n()]{0,100}+\)){1,600}+)\)"
        ),
    ),
)
_BARE_FILE = lazy(rf"(?<![\w~./:@-]){_FILE}")


def in_parsed(text: str, links: list[InlineLink]) -> Iterator[LinkSpans]:
    for start, label_end, end in links:
        if destination := _DESTINATION.match(text, label_end + len("]("), end - len(")")):
            target = destination.span(destination.lastindex or 0)
            kind = LinkKind.IMAGE if text[start] == "!" else LinkKind.INLINE
            if text.startswith(("mem:", "mdc:"), target[0]):
                if memory := _MEMORY.fullmatch(text, *target):
                    kind, target = LinkKind.MEMORY, memory.span("target")
                elif rule := _CURSOR_RULE.fullmatch(text, *target):  # from the repository's top
                    kind, target = LinkKind.CODE, rule.span("target")
            yield LinkSpans(kind, target, (start, end), (text.index("[", start) + 1, label_end))


def in_code_spans(text: str, spans: list[Offsets]) -> Iterator[LinkSpans]:
    for start, end in spans:
        code = text[start:end]
        name = code.strip("`").strip(" ")
        if name and "\n" not in name and len(name) <= 300:
            at, memory = start + code.index(name), _MEMORY.fullmatch(name)
            target = at + (memory.start("target") if memory else 0), at + len(name)
            yield LinkSpans(LinkKind.MEMORY if memory else LinkKind.CODE, target, (start, end))


def by_convention(visible: str) -> Iterator[LinkSpans]:
    """`visible` has NUL in place of code, comments and the links that the parser found."""
    for kind, cue, regex in _CONVENTIONS:
        for match in regex.finditer(visible) if cue in visible else ():
            if "\0" not in match["target"]:
                yield _found(kind, match)


def in_header(header: str) -> list[LinkSpans]:
    found = list(by_convention(header))
    bare = _BARE_FILE.finditer(hidden(header, [link.whole for link in found]))
    return found + [_found(LinkKind.FILE, match) for match in bare]


def hidden(text: str, spans: list[Offsets]) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            pieces += [text[position:start], "\0" * (end - max(start, position))]
            position = end
    return "".join([*pieces, text[position:]])


def leads_elsewhere(kind: LinkKind, target: str) -> bool:
    """To a web page, or to a place in the same note."""
    return kind.is_url and bool(_ELSEWHERE.match(target))


def _found(kind: LinkKind, match: re.Match[str]) -> LinkSpans:
    # In a table, the bar before a wikilink's label is escaped.
    start, typed = match.start("target"), match["target"].rstrip("\\ ")
    has_label = "label" in match.re.groupindex and match["label"]
    label = match.span("label") if has_label else (0, 0)
    return LinkSpans(kind, (start, start + len(typed)), match.span(), label)


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown", ".mdc"))
