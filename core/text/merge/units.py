"""Cuts a passage into the things that people edit: entries, paragraphs, headings, code."""

import re
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from notedesk.core.base.regexes import lazy

# These take an entry apart. Which lines are entries is for the Markdown parser to say.
BULLET = lazy(r"([ \t]*)([-*+]|\d+[.)])[ \t]+(?:\[[ xX]\] )?")
_TARGET = lazy(r"\W{0,6}?(?:\[[^\]]*\]\(([^)\s]+)|\[\[([^\]|]+)|`([^`]+)`)")
_LABEL = lazy(r"[*_]{0,6}([^:=\n]{1,40}?)[*_]{0,6}(?:(?::[*_]*| ?=)\s|：)")
_GAP = lazy(r"\s*+(?:[§¶⁂※❖◆◇•·%~—─━═][ \t]*+)*+\s*+\Z")
_SYNTAX = lazy(r"[\s!-/:-@\[-`{-~]*+\Z|\s*+(?:```|~~~)")


def says_something(line: str) -> bool:
    """Whether it is more than a gap, a rule, a fence or a bracket, of which a text has many alike."""
    return not (_SYNTAX.match(line) or is_gap(line))


def is_gap(line: str) -> bool:
    """Whether it only parts entries: it is blank, or a sign such as `§`."""
    return bool(_GAP.match(line))


class UnitKind(Enum):
    BLANK = "blank"  # or any other gap
    ITEM = "item"
    ROW = "row"
    KEY = "key"  # of the header
    HEADING = "heading"
    PROSE = "prose"
    CODE = "code"


ENTRIES = (UnitKind.ITEM, UnitKind.ROW, UnitKind.KEY)


class ParsedLine(NamedTuple):
    kind: UnitKind
    text: str
    continues_code: bool = False  # it is in a block of code that began above it


class Unit(NamedTuple):
    kind: UnitKind
    text: str

    @property
    def indent(self) -> int:
        return (
            len(self.text) - len(self.text.lstrip(" \t")) if self.kind is not UnitKind.BLANK else 0
        )

    @property
    def gist(self) -> str:
        """The text, less whatever re-wrapping or re-aligning would change."""
        if self.kind in (UnitKind.CODE, UnitKind.KEY):
            return self.text.rstrip("\n")
        if self.kind is UnitKind.ROW:
            return re.sub(r" ?\| ?", "|", re.sub(r"-{3,}", "---", " ".join(self.text.split())))
        words = " ".join(self.text.split())
        return " " * self.indent + words if self.kind is UnitKind.ITEM else words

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
        if self.kind is UnitKind.KEY:
            return self.text.partition(":")[0]
        label = _LABEL.match(self._lead) if self.kind is not UnitKind.HEADING else None
        return self.target or (label[1] if label else self._lead).lower().strip(" .")

    @property
    def _lead(self) -> str:
        return self.gist.strip("|").partition("|")[0] if self.kind is UnitKind.ROW else self.content


class Surroundings(NamedTuple):
    """What a passage stands in."""

    in_code: bool
    before: list[Unit]  # a few on either side
    after: list[Unit]


def units(lines: Iterable[ParsedLine]) -> list[Unit]:
    found: list[tuple[UnitKind, list[str]]] = []
    for kind, text, continues_code in lines:
        last = found[-1][0] if found else None
        if (continues_code and last is UnitKind.CODE) or (
            kind is UnitKind.PROSE and _runs_on(last, text)
        ):
            found[-1][1].append(text)
        else:
            found.append((kind, [text]))
    return [Unit(kind, "".join(texts)) for kind, texts in found]


def _runs_on(last: UnitKind | None, line: str) -> bool:
    return last is UnitKind.PROSE or (last in (UnitKind.ITEM, UnitKind.KEY) and line[0] in " \t")


def joined(found: list[Unit]) -> str:
    return "".join(unit.text for unit in found)
