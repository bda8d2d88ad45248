"""Reads an instruction file as agents that follow `@path` do."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import each_line
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.header import read_header
from notedesk.core.text.markdown.document import parse

_IMPORT = lazy(r"(?<![^\s*\[])@((?:\\ |[^\s*\]\0@]){1,500}+)")
# `@alice` and `@types/node` name no file, so nothing is lost where there is none.
_MEANT_AS_A_FILE = lazy(r"(?i)(?:\.{1,2}|~)/.*\w|[^<{$]*\.(?:mdc?|txt|json|ya?ml|toml)")


class Import(NamedTuple):
    typed: str
    file: Path
    line: int
    is_dead: bool


def imports_in(text: str, folder: Path, account: Account) -> Iterator[Import]:
    if "@" not in text:
        return
    document = parse(text, read_header(text).length)
    for match in _IMPORT.finditer(document.words):
        typed = match[1].partition("#")[0].replace("\\ ", " ").rstrip(".,;:!?)")
        file = Path(os.path.normpath(folder / account.expand(typed)))
        if os.path.isfile(file) or (_MEANT_AS_A_FILE.fullmatch(typed) and not os.path.isdir(file)):
            yield Import(typed, file, document.line_of(match.start()), not os.path.isfile(file))


def without_asides(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, less the header, comments on lines of their own, and a blank top."""
    header = read_header(text).length
    dropped = set(range(1, header + 1))
    if "<!--" in text:
        document = parse(text, header)
        for start, end in document.comments:
            first, last = document.line_of(start), document.line_of(end - 1)
            before = text[document.line_starts[first - 1] : start]
            if not (before + text[end : document.line_starts[last]]).strip():
                dropped.update(range(first, last + 1))
    has_begun = False
    for number, line in enumerate(each_line(text), 1):
        if number not in dropped and (has_begun := has_begun or bool(line.strip())):
            yield number, line


def kept_text(text: str) -> str:
    return "".join(line for _, line in without_asides(text))
