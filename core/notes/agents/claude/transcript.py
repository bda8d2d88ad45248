"""Claude Code's transcripts: `projects/FOLDER/SESSION.jsonl`, and its subagents' below `SESSION/`."""

import glob
import json
import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.claude.places import project_name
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
from notedesk.core.text.markdown.links import is_markdown

_OPENS_WITHIN = 200  # lines
_ANSWERED_WITHIN = 2**24  # bytes
_NAME_CUT = 200
_BOOKKEEPING = ("summary", "file-history-snapshot")
_NEVER_CUT = 50_000, 2000  # bytes and lines; a reply does not say that a reading was cut short
_NUMBERED = lazy(r"(?m)^ *+\d++[\t→](.*+)")
_NOT_TYPED = lazy(r"<(?:local-command|task-notification|bash-std)")
_PUT_BEFORE_IT = lazy(
    r"(?s)\A(?:\s*+(?:<(ide_\w++|system-reminder)>.*?</\1>|\[Request interrupted[^]]*+]))++\s*+"
)
_TYPED_COMMAND = lazy(r"(?s)<(command-name|command-args|bash-input)>(.*?)(?:</\1>|\Z)")
_LATE_REPORT = lazy(r'(?s)<task-notification>\s*+<task-id>(\w++)<(?>.*?Agent ")([^"]*+).*?<result>')
_SUBAGENT = lazy(r"agentId: (\w++)")
_KINDS = {
    "WebFetch": (StepKind.WEB, "url"),
    "WebSearch": (StepKind.WEB, "query"),
    "Agent": (StepKind.REPORT, "description"),
    "Task": (StepKind.REPORT, "description"),
}


class ClaudeTranscripts(Format):
    call_marks = b'"tool_use"', b'"hook_additional_context"', b'"relevant_memories"'
    step_marks = (b'"timestamp"',)
    prompt_marks = b'"user"', b'"queued_command"'
    answer_mark = b'"tool_result"'

    def files(self, tree: Path, starts: Sequence[Path]) -> dict[str, bool]:
        names = tuple(f"{project_name(str(start))}-"[:_NAME_CUT] for start in starts)
        found: dict[str, bool] = {}
        for folder in self.folder.glob("*/"):
            is_own = folder == tree.parent
            if is_own or not names or f"{folder.name}-".startswith(names):
                found |= dict.fromkeys(_transcripts_in(str(folder)), is_own)
        return found

    def file_of(self, session: str) -> str | None:
        found = self.folder.glob(f"*/{glob.escape(session)}.jsonl")
        return next(map(str, found), None)

    def opening(self, transcript: Transcript) -> SessionOpening | None:
        is_familiar = not transcript.end_of_whole_lines()
        for line in islice(transcript.every_line(), _OPENS_WITHIN):
            match record := line.record():
                case {"type": "user", "message": {"content": content}} if not _typed(
                    record, content
                ):
                    is_familiar = True
                case {
                    "type": "user" | "assistant",
                    "message": {"content": _},
                    "sessionId": str(session),
                    "cwd": str(folder),
                    "timestamp": str(time),
                }:
                    return SessionOpening(
                        session, folder, time, session * bool(record.get("isSidechain"))
                    )
                case {"type": "user" | "assistant"}:
                    raise UnknownFormatError
                case {"type": kind}:
                    is_familiar |= "sessionId" in record or kind in _BOOKKEEPING
        if not is_familiar:
            raise UnknownFormatError
        return None

    def steps(
        self, transcript: Transcript, opening: SessionOpening, line: RecordLine
    ) -> Iterator[SessionStep]:
        if self.answer_mark in line.content:
            return
        match record := line.record():
            case {"sessionId": str(session), "timestamp": str(time), "cwd": str(folder)}:
                # A fork copies the lines of the session that it came from.
                step = SessionStep(
                    StepKind.REPLY, line.at, str(record.get("requestSessionId") or session), time
                )
            case _:
                return
        match record:
            case {"type": "assistant", "message": {"content": list(parts)}}:
                if said := text_in(parts):
                    yield step._replace(text=said)
                for part in parts:
                    match part:
                        case {"type": "tool_use", "id": str(id_), "name": str(), "input": dict()}:
                            answered, details = _with_its_result(step, id_, transcript, line)
                            for call in _call(answered, part, details, folder, self.home):
                                yield _with_its_subagent(call, transcript)
            case {"type": "user", "message": {"content": content}}:
                yield from _asked(step, record, content, transcript)
            case {"attachment": dict(attachment)}:
                yield from _attached(step, attachment, transcript)


def _transcripts_in(folder: str) -> Iterator[str]:
    for name in os.listdir(folder):
        if name.endswith(".jsonl"):
            yield f"{folder}/{name}"
        else:
            for below, _, names in os.walk(f"{folder}/{name}/subagents"):
                yield from (f"{below}/{own}" for own in names if own.endswith(".jsonl"))


def _asked(
    step: SessionStep, record: dict[str, Any], content: object, transcript: Transcript
) -> Iterator[SessionStep]:
    if text := _typed(record, content):
        yield step._replace(
            kind=StepKind.TASK if record.get("isSidechain") else StepKind.PROMPT, text=text
        )
    elif report := _LATE_REPORT.match(text_in(content)):
        text = f"{report.string[report.end() :]}\nagentId: {report[1]}"
        step = step._replace(kind=StepKind.REPORT, subject=report[2], text=text)
        yield _with_its_subagent(step, transcript)


def _typed(record: dict[str, Any], content: object) -> str:
    """Nothing for what Claude Code made up, and for a command of its own, such as /exit."""
    text = _PUT_BEFORE_IT.sub("", text_in(content))
    if record.get("isMeta") or record.get("isCompactSummary") or _NOT_TYPED.match(text):
        return ""
    if text.startswith(("<command-", "<bash-input>")):
        words = [words for _, words in _TYPED_COMMAND.findall(text) if words]
        is_its_own = text.startswith("<command-name>") and not words[1:]
        return "" if is_its_own else "! " * text.startswith("<bash") + " ".join(words)
    has_image = any(isinstance(p, dict) and p.get("type") == "image" for p in _listed(content))
    return text or "[Image]" * has_image


def _with_its_subagent(step: SessionStep, transcript: Transcript) -> SessionStep:
    if step.kind is not StepKind.REPORT or not (ids := _SUBAGENT.findall(step.text)):
        return step
    session = transcript.file.removesuffix(".jsonl").partition("/subagents/")[0]
    return step._replace(subagent=f"{session}/subagents/agent-{ids[-1]}.jsonl")


def _attached(
    step: SessionStep, attachment: dict[str, Any], transcript: Transcript
) -> Iterator[SessionStep]:
    match attachment:
        case {"type": "hook_additional_context", "content": list(texts)}:
            for text in (t for t in texts if isinstance(t, str) and CAUTION in t):
                yield with_our_reply(
                    step._replace(kind=StepKind.NOTEDESK, subject="brief", text=text)
                )
        case {"type": "relevant_memories", "memories": list(memories)}:
            for memory in memories:
                match memory:
                    case {"path": str(file), "content": str(text)}:
                        yield step._replace(
                            kind=StepKind.READ, subject=file, text=text, reads=(file,)
                        )
        case {"type": "file", "filename": str(file), "content": {"file": {"content": str(text)}}}:
            yield step._replace(kind=StepKind.READ, subject=file, text=text)
        case {"type": "queued_command", "prompt": prompt}:
            yield from _asked(step, attachment, prompt, transcript)


def _with_its_result(
    step: SessionStep, id_: str, transcript: Transcript, call: RecordLine
) -> tuple[SessionStep, Any]:
    stop = call.end + _ANSWERED_WITHIN
    at_hand = [RecordLine(call.end, call.answer)] * bool(call.answer)
    for line in chain(at_hand, transcript.lines([json.dumps(id_).encode()], call.end, stop)):
        match record := line.record():
            case {"type": "user", "message": {"content": list(parts)}}:
                for part in (
                    p for p in parts if isinstance(p, dict) and p.get("tool_use_id") == id_
                ):
                    text = text_in(part.get("content"))
                    failure = (
                        StepOutcome.FAILED if text.startswith("Exit code") else StepOutcome.REFUSED
                    )
                    return step._replace(
                        text=text,
                        outcome=failure if part.get("is_error") else StepOutcome.DONE,
                        turn=str(record.get("promptId", "")),
                        ended=str(record.get("timestamp", "")),
                    ), record.get("toolUseResult")
    return step._replace(
        outcome=StepOutcome.PENDING if stop > transcript.size else StepOutcome.DONE
    ), None


def _call(
    step: SessionStep, call: dict[str, Any], details: Any, folder: str, home: str
) -> Iterator[SessionStep]:
    name, given = call["name"], call["input"]
    match name, given:
        case "Bash", {"command": str(command)}:
            yield with_its_files(
                step._replace(kind=StepKind.COMMAND, subject=command), folder, home
            )
        case "Read", {"file_path": str(file)}:
            file = os.path.join(folder, file)
            is_whole = is_markdown(file) and not {"offset", "limit"} & given.keys()
            seen = partial(_all_of_it, step.text) if is_whole else None
            yield step._replace(kind=StepKind.READ, subject=file, reads=(file,), seen=seen)
        case "Grep", {"pattern": str(pattern)}:
            place = os.path.join(folder, text_in(given.get("path")))
            reads = (place,) * (given.get("output_mode") == "content")
            yield step._replace(kind=StepKind.SEARCH, subject=f"{pattern} in {place}", reads=reads)
        case "Write" | "Edit" | "MultiEdit", {"file_path": str(file)}:
            edit = _edit(os.path.join(folder, file), given, details, step.text)
            yield step._replace(kind=StepKind.EDIT, subject=edit.file, text="", edits=(edit,))
        case _ if name.startswith(ours := f"mcp__{SERVER}__"):
            tool = name.removeprefix(ours)
            yield of_our_tool(step._replace(kind=StepKind.NOTEDESK, subject=tool), tool, given)
        case _ if name.startswith("mcp__"):
            yield step._replace(
                kind=StepKind.TOOL, subject=name.removeprefix("mcp__").replace("__", " ")
            )
        case _ if name in _KINDS:
            kind, key = _KINDS[name]
            yield step._replace(kind=kind, subject=text_in(given.get(key)))


def _all_of_it(reply: str) -> str | None:
    most_bytes, most_lines = _NEVER_CUT
    lines = _NUMBERED.findall(reply) if len(reply.encode(errors="replace")) < most_bytes else []
    return "\n".join(lines) if 0 < len(lines) < most_lines else None


def _edit(file: str, given: dict[str, Any], details: Any, reply: str) -> RecordedEdit:
    """A subagent's transcript has no details, and only the reply tells a new file from an old one."""
    details = details if isinstance(details, dict) else {}
    original = text_in(details.get("originalFile")) or None
    if not original and (patch := _hunks(details.get("structuredPatch"))):  # a file of some 10 KB
        return RecordedEdit(file, How.PATCH, patch)
    if isinstance(content := given.get("content"), str):
        how = How.CREATE if reply.startswith("File created") else How.OVERWRITE
        return RecordedEdit(file, how, ((original or "", content),), original)
    hunks = tuple(
        (text_in(each.get("old_string")), text_in(each.get("new_string")))
        for each in _listed(given.get("edits")) or [given]
        if isinstance(each, dict)
    )
    return RecordedEdit(file, How.PATCH if hunks and hunks[0][0] else How.CREATE, hunks, original)


def _hunks(patch: object) -> tuple[tuple[str, str], ...]:
    parts = (part.get("lines") for part in _listed(patch) if isinstance(part, dict))
    return tuple(hunk_of(list(map(text_in, _listed(lines)))) for lines in parts)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


FORMAT = ClaudeTranscripts
