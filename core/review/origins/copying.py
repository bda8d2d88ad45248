"""New words that stood in something that the agent had just read, and that the person never said."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.statements import words_in
from notedesk.core.notes.transcripts.steps import SessionStep, StepKind
from notedesk.core.review.origins.accounting import runs_in
from notedesk.core.review.origins.writes import AgentWrite
from notedesk.core.text.guard import safe
from notedesk.core.text.guard.secrets import MASK

Run = tuple[str, ...]

_RUN = 5  # words
_MOST_OF_IT = 0.6  # of a sentence's words
_SHORTEST, _A_LONG_QUOTATION = 20, 50  # bytes of copied words; fewer may be alike by chance
_LONGEST_NAME = 200
_SENTENCE_END = lazy(r"\n|(?<=[.!?])[ \t]|(?<=[。！？])")
_NOT_ITS_WORDS = lazy(r"(?m)^ {0,9}\d{1,9}[\t→]|\\n")  # a line's number, or its end in JSON
_VENDORED = lazy(  # with what an agent keeps of plugins and of long replies
    r"(?<![\w.=-])(?:vendor|vendored|node_modules|third[_-]party|site-packages|Pods"
    r"|plugins/(?:cache|marketplaces)|tool-results)(?:/|$)"
)
_LONG_QUERY_VALUE = lazy(r"([?&][\w.-]{1,40}+=)[\w%.~-]{16,}+")
_FETCHES = lazy(r"(?<![\w./-])(?:curl|wget|gh|glab|ssh|lynx|w3m|npm (?:view|info)) |https?://")
_KINDS = {
    StepKind.WEB: "the web",
    StepKind.TOOL: "a tool's reply",
    StepKind.COMMAND: "a command's output",
    StepKind.SEARCH: "a search of files",
    StepKind.REPORT: "a subagent's report",
    StepKind.NOTEDESK: "other notes",
}


class CopiedWords(NamedTuple):
    step: SessionStep  # less its text
    sentences: tuple[str, ...]


class CopySource(NamedTuple):
    name: str  # the file, address, command or tool
    kind: str  # in words
    is_outside: bool  # of the project


def copies_in(write: AgentWrite, earlier: Sequence[SessionStep]) -> Iterator[CopiedWords]:
    """Words are from the first step that has them. So what only echoes the agent is no source."""
    sentences = {text.strip(): words_in(text) for text in _SENTENCE_END.split(write.new)}
    wanted = {run for words in sentences.values() for run in runs_in(words, _RUN)}
    for text in (write.old, *(step.text for step in earlier if step.kind is StepKind.PROMPT)):
        wanted -= _among(wanted, text)
    own = {file for edit in write.edits for file in (edit.file, edit.moved_from)}
    for step in earlier:
        wanted -= _among(wanted, "\n".join([step.subject, *(edit.new for edit in step.edits)]))
        wanted -= (found := _among(wanted, step.text))
        if found and step.kind in (StepKind.READ, *_KINDS) and own.isdisjoint(step.reads):
            copied = tuple(text for text, words in sentences.items() if _is_copied(words, found))
            yield from [CopiedWords(replace(step, text=""), copied)] * bool(copied)


def source_of(copy: CopiedWords, host: Host, project: Sequence[Path]) -> CopySource:
    """`project` has the folders whose files are the person's own."""
    step = copy.step
    fetches = step.kind is StepKind.COMMAND and _FETCHES.search(step.subject)
    files = [Path(file) for file in step.reads if os.path.isfile(file) and os.path.isabs(file)]
    files = [Path(os.path.normpath(step.subject))] if step.kind is StepKind.READ else files
    if files and not fetches:
        own = [top for top in _own_folders(host, project) if not host.home.is_relative_to(top)]
        tops = ((file, next(filter(file.is_relative_to, own), None)) for file in files)
        is_outside = any(not top or _VENDORED.search(str(f.relative_to(top))) for f, top in tops)
        kind = "a file outside the project" if is_outside else "a file"
        return CopySource(_name(", ".join(map(host.spelled, files))), kind, is_outside)
    is_outside = step.kind in (StepKind.WEB, StepKind.TOOL) or bool(
        fetches or _VENDORED.search(step.subject)
    )
    return CopySource(_name(step.subject), _KINDS[step.kind], is_outside)


def _own_folders(host: Host, project: Sequence[Path]) -> Iterator[Path]:
    yield from (*project, host.tree)
    for agent in AGENTS.values():
        yield from agent.personal_memories(host.account)
        if instructions := agent.personal_file(host.account):
            yield instructions.parent


def without_keys(text: str) -> str:
    """A long value in an address's query may be one, with nothing to tell that by."""
    return _LONG_QUERY_VALUE.sub(rf"\1{MASK}", text)


def _name(text: str) -> str:
    return shorten(one_line(safe(without_keys(text))), _LONGEST_NAME)


def _among(wanted: set[Run], text: str) -> set[Run]:
    if not (wanted and text):
        return set()
    # Looking for a word is far quicker than cutting the text into words, and most texts lack one.
    has = cache(text.lower().__contains__)
    if not any(all(map(has, sorted(run, key=len, reverse=True))) for run in wanted):
        return set()
    return wanted.intersection(runs_in(words_in(_NOT_ITS_WORDS.sub(" ", text)), _RUN))


def _is_copied(words: list[str], found: set[Run]) -> bool:
    starts = (start for start, run in enumerate(runs_in(words, _RUN)) if run in found)
    covered = {at for start in starts for at in range(start, start + _RUN)}
    size = sum(len(words[at].encode(errors="replace")) for at in covered)
    is_most = len(covered) >= len(words) * _MOST_OF_IT
    return size >= (_SHORTEST if is_most else _A_LONG_QUOTATION)
