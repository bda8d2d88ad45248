"""Cuts a passage into the things that people edit: entries, paragraphs, headings, code."""

import re
from enum import Enum
from typing import NamedTuple

from notedesk.core.regexes import lazy
from notedesk.core.text import split_lines

FENCE = lazy(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})")
BULLET = lazy(r"([ \t]*)([-*+]|\d+[.)])[ \t]+(?:\[[ xX]\] )?")
_KEY = lazy(r"([\w.-]+):(?:\s|$)")
_DEFINITION = lazy(r"\[[^\]]+\]: ")
_TARGET = lazy(r"\W{0,6}?(?:\[[^\]]*\]\(([^)\s]+)|\[\[([^\]|]+)|`([^`]+)`)")
_LABEL = lazy(r"[*_]{0,6}([^:=\n]{1,40}?)[*_]{0,6}(?::[*_]*| ?=)\s")


class Kind(Enum):
    BLANK = "blank"
    ITEM = "item"
    ROW = "row"
    KEY = "key"  # of the header
    HEADING = "heading"
    PROSE = "prose"
    CODE = "code"


ENTRIES = (Kind.ITEM, Kind.ROW, Kind.KEY)


class Setting(NamedTuple):
    """What a passage stands in."""

    fence: str = ""  # the fence that is open at its start
    in_header: bool = False
    before: tuple[str, ...] = ()  # a few lines on either side
    after: tuple[str, ...] = ()


class Unit(NamedTuple):
    kind: Kind
    text: str

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip(" \t")) if self.kind is not Kind.BLANK else 0

    @property
    def gist(self) -> str:
        """The text, less whatever re-wrapping or re-aligning would change."""
        if self.kind in (Kind.CODE, Kind.KEY):
            return self.text.rstrip("\n")
        if self.kind is Kind.ROW:
            return re.sub(r" ?\| ?", "|", re.sub(r"-{3,}", "---", " ".join(self.text.split())))
        return " " * self.indent * (self.kind is Kind.ITEM) + " ".join(self.text.split())

    @property
    def content(self) -> str:
        """An entry's words, without its bullet or number."""
        bullet = BULLET.match(self.text)
        return " ".join(self.text[bullet.end() :].split()) if bullet else self.gist

    @property
    def target(self) -> str:
        """The link or file that an entry opens with."""
        found = _TARGET.match(self._lead)
        name = next(filter(None, found.groups())) if found else ""
        is_command = found and found[3] and not re.fullmatch(r"[^\s./]*[./]\S*", name)
        return "" if is_command else name.removeprefix("./").rstrip("/").lower()

    @property
    def subject(self) -> str:
        """What an entry or a heading is about. Two with one subject must not both be added."""
        if self.kind is Kind.KEY:
            return self.text.partition(":")[0]
        label = _LABEL.match(self._lead) if self.kind is not Kind.HEADING else None
        return self.target or (label[1] if label else self._lead).lower().strip(" .")

    @property
    def _lead(self) -> str:
        return self.gist.strip("|").partition("|")[0] if self.kind is Kind.ROW else self.content


def after_fence(fence: str, line: str) -> str:
    """The fence that is open after a line, given the one that was open before it."""
    match = FENCE.match(line)
    if not match or not fence:
        return match[1] if match else fence
    return "" if match[1].startswith(fence) and not line[match.end() :].strip() else fence


def units(text: str, setting: Setting) -> list[Unit]:
    found: list[tuple[Kind, list[str]]] = []
    fence, in_header = setting.fence, setting.in_header
    for line in split_lines(text):
        was_open, fence = fence, after_fence(fence, line)
        in_header = in_header and line.strip() != "---"
        kind = Kind.CODE if was_open or fence else _kind(line, in_header)
        last = found[-1][0] if found else None
        if (was_open and last is Kind.CODE) or (kind is Kind.PROSE and _runs_on(last, line)):
            found[-1][1].append(line)
        else:
            found.append((kind, [line]))
    return [Unit(kind, "".join(lines)) for kind, lines in found]


def _kind(line: str, in_header: bool) -> Kind:
    stripped = line.strip()
    if not stripped:
        return Kind.BLANK
    if in_header and _KEY.match(line):
        return Kind.KEY
    if BULLET.match(line) or _DEFINITION.match(line):
        return Kind.ITEM
    if stripped.startswith("|"):
        return Kind.ROW
    return Kind.HEADING if re.match(r"#{1,6} |(?:---+|===+)$", stripped) else Kind.PROSE


def _runs_on(last: Kind | None, line: str) -> bool:
    return last is Kind.PROSE or (last in (Kind.ITEM, Kind.KEY) and line[0] in " \t")


def joined(found: list[Unit]) -> str:
    return "".join(unit.text for unit in found)
