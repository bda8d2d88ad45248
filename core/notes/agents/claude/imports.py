"""Reads an instruction file as Claude Code does: what it drops, and which `@path` it follows."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import each_line
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.front_matter import header_end
from notedesk.core.notes.agents.prompt import names_a_file

_IMPORT = lazy(r"(?<!\S)@((?:\\ |[^\s\\\0]){1,500}+)")
_FOLLOWED = lazy(r"[A-Za-z0-9._/-]|~/")
_COMMENT = lazy(r"(?s)<!--.*?(?:(-->)|\Z)")
_TEXT_SUFFIXES = """
    adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd conf config cpp cs css csv cts
    cxx dart diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp
    hrl hs htm html hxx ini jade java js json jsx kt kts latex less lhs lock log lua make makefile
    md mjs ml mli mts org patch php pl pm properties proto ps1 pug py pyi pyw r rake rb rs rst sass
    sbt scala scss sh sql svelte swift tex text toml ts tsx txt vue xml yaml yml zsh
"""


class Import(NamedTuple):
    file: Path
    line: int
    fault: str  # why it brings nothing in


class _Kind(Enum):
    WORDS = auto()  # with no markup among them
    HTML = auto()  # a block of it
    ASIDE = auto()  # a block that starts with a comment, and is in no list or quote


def imports_in(text: str, folder: Path, account: Account) -> Iterator[Import]:
    line, counted = 1, 0
    for kind, start, end in _stretches(text) if "@" in text else ():
        words = _COMMENT.sub(lambda comment: " " * len(comment[0]), text[start:end])
        for match in _IMPORT.finditer(words):
            at = start + match.start()
            line, counted = line + text.count("\n", counted, at), at
            whole = match[1].partition("#")[0].replace("\\ ", " ")
            typed = whole.rstrip(".,;:!?)]}")
            file = Path(os.path.normpath(folder / account.expand(typed)))
            if text[at - 1 : at] != "\\" and names_a_file(typed, file):
                if os.path.isfile(file):
                    fault = _fault(typed, whole[len(typed) :], file, kind)
                else:
                    fault = _absence(typed, folder)
                yield Import(file, line, fault and f"It imports {typed}, {fault}")


def _absence(typed: str, folder: Path) -> str:
    if os.path.isfile(folder.parent / typed):
        meant = os.path.relpath(folder.parent / typed, folder)
        return f"which Claude Code looks for from this file's own folder. Write @{meant}."
    return "which does not exist. Claude Code says nothing."


def _fault(typed: str, punctuation: str, file: Path, kind: _Kind) -> str:
    if kind is _Kind.HTML:
        return "but inside a tag, where Claude Code follows none. Put a blank line above it."
    if not _FOLLOWED.match(typed):
        return f"but Claude Code follows none that starts with {typed[0]}. Write @./{typed}."
    if not is_text(file):
        return f"but Claude Code imports no {file.suffix} file."
    if punctuation and file.suffix.lower() != ".md":
        return f"but Claude Code takes the `{punctuation}` for part of its name. Put a space there."
    return ""


def is_text(file: Path) -> bool:
    return not file.suffix or file.suffix[1:].lower() in _TEXT_SUFFIXES.split()


def without_asides(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, less the header, comments on lines of their own, and a blank top."""
    body, lines, dropped = header_end(text), list(each_line(text)), set[int]()
    starts = list(accumulate(map(len, lines), initial=0))
    for kind, start, end in _stretches(text) if "<!--" in text else ():
        if kind is _Kind.ASIDE and not _without_comments(text[start:end]).strip():
            dropped.update(range(bisect_right(starts, start), bisect_right(starts, end - 1) + 1))
    has_begun = False
    for number, (start, line) in enumerate(zip(starts, lines, strict=False), 1):
        rest = line[max(body - start, 0) :]
        if number not in dropped and (has_begun := has_begun or bool(rest.strip())):
            yield number, rest


def kept_text(text: str) -> str:
    return "".join(line for _, line in without_asides(text))


def _without_comments(html: str) -> str:
    return _COMMENT.sub(lambda comment: "" if comment[1] else comment[0], html)


def _stretches(text: str) -> list[tuple[_Kind, int, int]]:
    """By plain CommonMark, in which a tag at the start of a line hides all down to a blank one."""
    import pyromark  # slow to import for a hook

    body = header_end(text)
    found: list[tuple[_Kind, int, int]] = []
    opened: list[str] = []
    # With one byte for each character, the parser's offsets are the text's.
    plain = text[body:].encode("ascii", "replace").decode().replace("\0", "?")
    for event, span in pyromark.events_with_range(plain):
        start, end = body + span["start"], body + span["end"]
        name, tag = (event, "") if isinstance(event, str) else next(iter(event.items()))
        if name == "Start":
            if tag == "HtmlBlock":
                is_aside = not opened and text[start:end].lstrip().startswith("<!--")
                found.append((_Kind.ASIDE if is_aside else _Kind.HTML, start, end))
            opened.append(next(iter(tag)) if isinstance(tag, dict) else str(tag))
        elif name == "End":
            opened.pop()
        elif name == "Text" and opened[-1] not in ("CodeBlock", "HtmlBlock", "Image"):
            goes_on = found and found[-1][0] is _Kind.WORDS and found[-1][2] == start
            found.append((_Kind.WORDS, found.pop()[1] if goes_on else start, end))
    return found
