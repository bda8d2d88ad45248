"""Codex's transcripts: `sessions/YYYY/MM/DD/rollout-*.jsonl`. A subagent has one of its own."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from notedesk.core.base import clock
from notedesk.core.notes.transcripts.lines import RecordLine, Transcript
from notedesk.core.notes.transcripts.our_replies import CAUTION, of_our_tool, with_our_reply
from notedesk.core.notes.transcripts.shell import with_its_files
from notedesk.core.notes.transcripts.steps import (
    SERVER,
    Format,
    How,
    RecordedEdit,
    SessionOpening,
    SessionStep,
    StepKind,
    StepOutcome,
    UnknownFormatError,
    hunk_of,
    text_in,
)

_OUTCOMES = {"completed": StepOutcome.DONE, "failed": StepOutcome.FAILED}
_ITEM, _OUR_HOOK = b'"item_completed"', CAUTION.encode()
_AFTER_CONTEXT = "## My request for Codex:\n"  # an editor puts its open files before this


class _SessionMeta(Struct):
    """Less the instructions, which are most of it."""

    id: str
    cwd: str
    session_id: Any = None
    parent_thread_id: Any = None


class _FirstRecord(Struct):
    type: Literal["session_meta"]
    timestamp: str
    payload: _SessionMeta


class CodexTranscripts(Format):
    call_marks = step_marks = _ITEM, _OUR_HOOK
    prompt_marks = (b'"UserMessage"',)
    our_tool_mark = f'"{SERVER}"'.encode()

    def files(self, tree: Path, starts: Sequence[Path]) -> dict[str, bool]:
        """Only its first line says where one began."""
        tops = self.folder, self.folder.with_name("archived_sessions")
        return {
            f"{folder}/{name}": False
            for top in tops
            for folder, _, names in os.walk(top)
            for name in names
            if name.startswith("rollout-") and name.endswith(".jsonl")
        }

    def file_of(self, session: str) -> str | None:
        found = self.folder.glob(f"*/*/*/rollout-*-{glob.escape(session)}.jsonl")
        return next(map(str, found), None)

    def opening(self, transcript: Transcript) -> SessionOpening | None:
        for line in islice(transcript.every_line(), 1):
            if not (first := line.record_of(_FirstRecord)):
                raise UnknownFormatError
            meta = first.payload
            session, parent = str(meta.session_id or meta.id), text_in(meta.parent_thread_id)
            return SessionOpening(session, meta.cwd, first.timestamp, parent)
        return None

    def is_understood(self, transcript: Transcript) -> bool:
        """Older versions open a transcript alike, and then record no message as an item."""
        messages = *self.prompt_marks, b'"AgentMessage"'
        return any(transcript.lines(messages)) or not any(transcript.lines((b'"assistant"',)))

    def steps(
        self, transcript: Transcript, opening: SessionOpening, line: RecordLine
    ) -> Iterator[SessionStep]:
        match line.record():
            case {"timestamp": str(time), "payload": dict(payload)}:
                turn = str(payload.get("turn_id", ""))
                began = _began(payload) or time
                step = SessionStep(
                    StepKind.REPLY, line.at, opening.session, began, turn=turn, ended=time
                )
            case _:
                return
        match payload:
            case {"type": "item_completed", "item": dict(item)}:
                yield from _item(step, item, opening, self.home)
            case {"role": "developer", "content": content}:
                given = replace(
                    step, kind=StepKind.NOTEDESK, subject="brief", text=text_in(content)
                )
                yield with_our_reply(given)


def _began(payload: dict[str, Any]) -> str:
    with suppress(KeyError, TypeError, ValueError, OverflowError, OSError):
        return clock.timestamp(datetime.fromtimestamp(payload["started_at_ms"] / 1000, UTC))
    return ""


def _item(
    step: SessionStep, item: dict[str, Any], opening: SessionOpening, home: str
) -> Iterator[SessionStep]:
    step = replace(
        step, outcome=_OUTCOMES.get(str(item.get("status", "completed")), StepOutcome.REFUSED)
    )
    match item:
        case {"type": "UserMessage", "content": content}:
            kind = StepKind.TASK if opening.parent else StepKind.PROMPT
            yield replace(step, kind=kind, text=text_in(content).split(_AFTER_CONTEXT, 1)[-1])
        case {"type": "AgentMessage", "content": content}:
            yield replace(step, text=text_in(content))
        case {"type": "CommandExecution", "command": [*_, str(script)]}:
            folder = unquote(text_in(item.get("cwd")).removeprefix("file://")) or opening.folder
            output = text_in(item.get("aggregated_output"))
            run = replace(step, kind=StepKind.COMMAND, subject=script, text=output)
            yield with_its_files(run, folder, home)
        case {"type": "FileChange", "changes": dict(changes)} if step.outcome is StepOutcome.DONE:
            edits = [e for file, own in changes.items() for e in _edit(opening.folder, file, own)]
            yield replace(step, kind=StepKind.EDIT, subject=", ".join(changes), edits=tuple(edits))
        case {
            "type": "McpToolCall",
            "server": str(server),
            "tool": str(tool),
            "result": dict(reply),
        }:
            step, given = replace(step, text=text_in(reply.get("content"))), item.get("arguments")
            if server != SERVER:
                yield replace(step, kind=StepKind.TOOL, subject=f"{server} {tool}")
            elif isinstance(given, dict) and not reply.get("isError"):
                yield of_our_tool(replace(step, kind=StepKind.NOTEDESK, subject=tool), tool, given)


def _edit(folder: str, name: str, change: object) -> Iterator[RecordedEdit]:
    file = os.path.join(folder, name)
    match change:
        case {"type": "add", "content": str(text)}:
            yield RecordedEdit(file, How.CREATE, (("", text),))
        case {"type": "delete", "content": str(text)}:
            yield RecordedEdit(file, How.DELETE, ((text, ""),), text)
        case {"type": "update", "unified_diff": str(diff), "move_path": str(target)}:
            yield RecordedEdit(
                os.path.join(folder, target), How.PATCH, _hunks(diff), moved_from=file
            )
        case {"type": "update", "unified_diff": str(diff)}:
            yield RecordedEdit(file, How.PATCH, _hunks(diff))


def _hunks(diff: str) -> tuple[tuple[str, str], ...]:
    return tuple(hunk_of(hunk.split("\n")[1:]) for hunk in f"\n{diff}".split("\n@@")[1:])


FORMAT = CodexTranscripts
