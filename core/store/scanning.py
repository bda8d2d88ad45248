"""Reads one transcript on from its bookmark, for the places where it touches a tree's files."""

import os
from datetime import UTC
from enum import StrEnum
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.hashing import short_id
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.transcripts.lines import Transcript
from notedesk.core.notes.transcripts.steps import SessionStep, StepOutcome, UnknownFormatError
from notedesk.core.store.concerning import Concerning

_LONGEST_ID = 100
_AS_OURS = lazy(r"....-..-..T[012]\d:..:..\....Z")  # as both agents write a time


class Coverage(StrEnum):
    EMPTY = "empty"
    READ = "read"
    ELSEWHERE = "elsewhere"  # it began in another project
    UNKNOWN = "unknown"  # its format


class Bookmark(NamedTuple):
    file: bytes
    agent: str
    terms: str  # on which it was first read
    is_sure: bool  # to concern the tree, wherever it began
    coverage: str = Coverage.EMPTY
    session: str = ""
    began: str = ""
    inode: str = ""
    modified: float = 0
    size: int = 0
    position: int = 0


class FileTouch(NamedTuple):
    path: str
    session: str
    time: str
    is_write: bool
    turn: str
    agent: str
    file: bytes
    at: int
    moved_from: str = ""


Scanned = tuple[Bookmark, list[FileTouch]]


def scan(concerning: Concerning, last: Bookmark) -> Scanned | None:
    """None where it cannot be opened just now."""
    try:
        with Transcript(os.fsdecode(last.file)) as transcript:
            return _scanned(concerning, last, transcript)
    except UnknownFormatError:
        return last._replace(coverage=Coverage.UNKNOWN), []
    except OSError:
        return None


def _scanned(concerning: Concerning, last: Bookmark, transcript: Transcript) -> Scanned:
    own, words = concerning.formats[last.agent], concerning.words[last.agent]
    if (opening := own.opening(transcript)) is None:
        return last, []
    if not (last.is_sure or concerning.began_here(opening.folder)):
        return last._replace(coverage=Coverage.ELSEWHERE), []
    began = in_utc(opening.time)
    is_new = last.coverage != Coverage.READ
    if not (began and _is_an_id(opening.session)) or (is_new and not own.is_understood(transcript)):
        raise UnknownFormatError
    position, touches = transcript.end_of_whole_lines(), list[FileTouch]()
    for line in transcript.lines(own.call_marks, last.position, position, words):
        for step in own.steps(transcript, opening, line):
            # Which notes our own tools gave or saved is known only from their answer.
            is_pending = step.outcome is StepOutcome.PENDING
            position = min(position, step.at) if is_pending else position
            touches += [t for t in _touches(concerning, last, step) if t.is_write or not is_pending]
    read = last._replace(
        coverage=Coverage.READ, session=opening.session, began=began, position=position
    )
    return read, touches


def _touches(concerning: Concerning, place: Bookmark, step: SessionStep) -> list[FileTouch]:
    found = [(path, False, "") for file in step.reads for path in concerning.paths_read(file)]
    for edit in step.edits:
        if moved_from := concerning.path_of(edit.moved_from) or "":
            found.append((moved_from, True, ""))
        if path := concerning.path_of(edit.file):
            found.append((path, True, moved_from))
    if not found or step.outcome is StepOutcome.REFUSED:
        return []
    if not (_is_an_id(session := step.session) and (time := in_utc(step.time))):
        return []
    turn = short_id(step.turn)
    return [
        FileTouch(path, session, time, is_write, turn, place.agent, place.file, step.at, moved_from)
        for path, is_write, moved_from in found
    ]


def _is_an_id(text: str) -> bool:
    return len(text) <= _LONGEST_ID and text.isprintable()


def in_utc(time: str) -> str:
    """So that times sort as text. Empty for what is no likely time."""
    moment = clock.parse_timestamp(time)
    if not (moment and 2000 < moment.year < 3000):
        return ""
    return time if _AS_OURS.fullmatch(time) else clock.timestamp(moment.astimezone(UTC))
