"""Which writes brought a text's lines. A write is named only on the evidence of its own words."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.notes.header import read_header
from notedesk.core.notes.statements import words_in
from notedesk.core.notes.transcripts.steps import How
from notedesk.core.review.origins.writes import AgentWrite
from notedesk.core.text.merge.units import says_something

_MOST_WRITES = 200
_RUN = 3  # words
_SHORTEST_PART = 3  # characters
_MOST_PARTS = 20
_AROUND_AN_EDIT = 4  # runs; taking words out of a line makes a few new ones


class Accounting(NamedTuple):
    writes: list[AgentWrite]  # newest first
    by_line: dict[str, AgentWrite]  # of the new lines, stripped
    unexplained: int  # new lines below the header


def account_of(
    writes: Iterable[AgentWrite], before: str, after: str, file: Path | None
) -> Accounting:
    """With the `file` that now holds `after`, its time is evidence too, as are moves and deletions."""
    gained, lost = _Lines(after, before), _Lines(before, after)
    found, by_line, is_opaque = list[AgentWrite](), dict[str, AgentWrite](), False
    for number, write in enumerate(islice(writes, _MOST_WRITES)):
        has_words_left = gained.take_words(write.new, write.old)
        brought = gained.take(write.new, write.old)
        # An old edit's own words are already in `before`, and a like line may go at any time.
        only_takes_out = set(words_in(write.new)) <= set(words_in(write.old))
        took = lost.take(write.old, write.new, is_loose=bool(brought) or only_takes_out)
        by_line |= dict.fromkeys(brought, write)
        is_the_last = bool(file and number == 0 and left_it_so(write, file))
        is_opaque |= is_the_last and not (write.edits and all(e.hunks for e in write.edits))
        is_opaque |= is_the_last and any(edit.how is How.OPAQUE for edit in write.edits)
        if brought or took or has_words_left or is_the_last:
            found.append(write)
        if not (gained.left or lost.left or gained.edited):
            break
    body = _lines_of("\n".join(after.split("\n")[read_header(after).length :]))
    unexplained = body & {*gained.left, *gained.edited}
    return Accounting(found, by_line, 0 if is_opaque else len(unexplained))


def left_it_so(write: AgentWrite, file: Path) -> bool:
    if not os.path.lexists(file):
        return any(edit.how is How.DELETE or edit.moved_from for edit in write.edits)
    ended = clock.parse_timestamp(write.step and write.step.ended)
    with suppress(OSError, OverflowError):  # a transcript may give any time
        status = file.stat()
        changed = status.st_ctime if write.touch.moved_from else status.st_mtime
        if began := write.when:
            first, last = began - clock.SLACK, (ended or began) + clock.SLACK
            return first.timestamp() <= changed <= last.timestamp()
    return False


class _Lines:
    """Those of one text that another lacks, until a write is found for each."""

    def __init__(self, text: str, other: str) -> None:
        self._other, known = other, _lines_of(other)
        self.left = _lines_of(text) - known
        self._known_runs = _runs_of(known - _lines_of(text)) if self.left else set()
        self._runs = {line: _runs_of([line]) - self._known_runs for line in self.left}
        # Lines of which a write changed only a part, each with the runs that are older.
        self.edited: dict[str, set[tuple[str, ...]]] = {}

    def take(self, text: str, other: str, is_loose: bool = True) -> set[str]:
        """A later edit may have changed a word of a line, and an edit may be of part of one."""
        if not (self.left and (own := _lines_of(text) - _lines_of(other))):
            return set()
        taken = own & self.left
        if is_loose and (rest := own - taken) and self.left - taken:
            runs = _runs_of(rest) - _runs_of(_lines_of(other) - _lines_of(text))
            parts = [
                part
                for part in (rest if len(rest) <= _MOST_PARTS else ())
                if len(part) >= _SHORTEST_PART and part not in self._other
            ]
            taken |= {
                line
                for line in self.left
                if len(self._runs[line] & runs) * 2 > len(self._runs[line])
                or any(part in line for part in parts)
            }
        self.left -= taken
        if taken and other:
            brought, words = _runs_brought(text, other), {*words_in(text)} - {*words_in(other)}
            for line in taken:
                self._keep(line, set(filter(words.isdisjoint, self._runs[line] - brought)))
        return taken

    def take_words(self, text: str, other: str) -> bool:
        """Whether it brought most of the words that a later edit has left of a line."""
        brought = _runs_brought(text, other) if self.edited else set()
        rests, self.edited = self.edited, {}
        for line, rest in rests.items():
            self._keep(line, rest - brought)
        return any(len(rest & brought) * 2 > len(rest) for rest in rests.values())

    def _keep(self, line: str, rest: set[tuple[str, ...]]) -> None:
        if len(rest) > _AROUND_AN_EDIT:
            self.edited[line] = rest


def _runs_brought(text: str, other: str) -> set[tuple[str, ...]]:
    new, old = _lines_of(text), _lines_of(other)
    return _runs_of(new - old) - _runs_of(old - new)


def _lines_of(text: str) -> set[str]:
    return set(filter(says_something, map(str.strip, text.split("\n"))))


def _runs_of(lines: Iterable[str]) -> set[tuple[str, ...]]:
    return {run for line in lines for run in runs_in(words_in(line), _RUN)}


def runs_in(words: list[str], length: int) -> Iterable[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def is_partly_in(text: str, sentences: Iterable[str]) -> bool:
    """Whether one of them is still there, though an edit may have changed some of its words."""
    runs = _runs_of(_lines_of(text))
    return any(len((own := _runs_of([each])) & runs) * 3 >= len(own) for each in sentences)
