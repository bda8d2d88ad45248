"""The writes to a tree's files, read again from where the transcripts have them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from notedesk.core.base import clock
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.header import read_header
from notedesk.core.notes.transcripts.lines import Transcript
from notedesk.core.notes.transcripts.steps import (
    Format,
    RecordedEdit,
    SessionStep,
    StepOutcome,
    UnknownFormatError,
)
from notedesk.core.store.concerning import fits_wildcard
from notedesk.core.store.scanning import FileTouch, in_utc
from notedesk.core.store.sessions import Sessions
from notedesk.core.store.workspace import Workspace

_STAMPING_AGENT = "claude"


class AgentWrite(NamedTuple):
    touch: FileTouch
    format: Format | None = None
    step: SessionStep | None = None  # None once its transcript is gone
    edits: tuple[RecordedEdit, ...] = ()  # those of the step that concern the file

    @property
    def agent(self) -> str:
        return AGENTS[self.touch.agent].label

    @property
    def when(self) -> datetime | None:
        return clock.parse_timestamp(self.touch.time)

    @property
    def old(self) -> str:
        return "\n".join(edit.old for edit in self.edits)

    @property
    def new(self) -> str:
        return "\n".join(edit.new for edit in self.edits)


class Writes:
    """Newest first, always."""

    def __init__(self, workspace: Workspace) -> None:
        self.host, self.tree, self._ledger = workspace.host, workspace.tree, workspace.ledger
        self.sessions = Sessions(self.host).catch_up()
        self.concerning = self.sessions.concerning

    def to(self, file: Path) -> Iterator[AgentWrite]:
        """Also under its earlier names."""
        path = self.concerning.path_of(str(file))
        for name in self.sessions.names_of(path, self._ledger) if path else ():
            yield from self._read(self.sessions.writes("path = ? AND time < ?", *name))

    def since(self, time: str) -> Iterator[AgentWrite]:
        return self._read(self.sessions.writes("time >= ?", time))

    def by_wildcard(self, path: str) -> list[AgentWrite]:
        """Those such as `sed -i … *.md` that may have been to it."""
        return [write for write in self._with_wildcards if fits_wildcard(path, write.touch.path)]

    def before(self, write: AgentWrite) -> Iterator[AgentWrite]:
        """The earlier ones to its file, and with them the readings, which have no edits."""
        return self._read(
            self.sessions.touches("path = ? AND time < ?", write.touch.path, write.touch.time)
        )

    def named_in_header(self, file: Path, text: str) -> list[AgentWrite]:
        """Claude Code stamps a note with its session, which a moved note still names."""
        session = read_header(text).text("originsessionid")
        if not (session.replace("-", "").isalnum() and session.isascii()):
            return []
        named = FileTouch("", session, "", True, "", _STAMPING_AGENT, b"", 0)
        own = self.concerning.formats.get(_STAMPING_AGENT)
        found: list[AgentWrite] = []
        if own and (transcript := own.file_of(session)):
            for step in _steps_naming(own, transcript, file.name):
                edits = tuple(e for e in step.edits if os.path.basename(e.file) == file.name)
                touch = named._replace(time=in_utc(step.time), file=os.fsencode(transcript))
                found += [AgentWrite(touch._replace(at=step.at), own, step, edits)] * bool(edits)
        return found[::-1] or [AgentWrite(named)]

    @cached_property
    def _with_wildcards(self) -> list[AgentWrite]:
        return list(self._read(self.sessions.wildcards))

    def _read(self, touches: list[FileTouch]) -> Iterator[AgentWrite]:
        for touch in touches:
            own, path_of = self.concerning.formats.get(touch.agent), self.concerning.path_of
            steps = _steps_at(own, touch) if own and os.path.isfile(touch.file) else ()
            if not steps:
                yield AgentWrite(touch)
            for step in (step for step in steps if step.outcome is not StepOutcome.REFUSED):
                edits = [
                    e for e in step.edits if touch.path in map(path_of, (e.file, e.moved_from))
                ]
                if edits if touch.is_write else step.seen and step.seen() is not None:
                    yield AgentWrite(touch, own, step, tuple(edits))


@lru_cache(1024)  # every reading of the tree asks again
def _steps_at(own: Format, touch: FileTouch) -> tuple[SessionStep, ...]:
    with suppress(OSError, UnknownFormatError), Transcript(os.fsdecode(touch.file)) as transcript:
        steps = own.steps_in(transcript, touch.at, touch.at + 1)
        return tuple(replace(step, text="") for step in steps if in_utc(step.time) == touch.time)
    return ()


def _steps_naming(own: Format, file: str, name: str) -> list[SessionStep]:
    with suppress(OSError, UnknownFormatError), Transcript(file) as transcript:
        steps = own.steps_in(transcript, 0, transcript.size, os.fsencode(name))
        return [step for step in steps if step.outcome is not StepOutcome.REFUSED]
    return []
