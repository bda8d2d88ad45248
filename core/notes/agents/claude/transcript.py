"""Claude Code's transcripts: `projects/FOLDER/SESSION.jsonl`, and its subagents' below `SESSION/`."""

import glob
import json
import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.claude.places import project_name
from notedesk.core.notes.agents.claude.records import AnswerRecord, ClaudeRecord, EditDetails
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
_SPEAKERS = ("user", "assistant")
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
_OUR_TOOL = f"mcp__{SERVER}__"
_ANSWER = b'"tool_result"'  # such a line is read with its call
_KINDS = {
    "WebFetch": (StepKind.WEB, "url"),
    "WebSearch": (StepKind.WEB, "query"),
    "Agent": (StepKind.REPORT, "description"),
    "Task": (StepKind.REPORT, "description"),
}


class ClaudeTranscripts(Format):
    call_marks = b'"tool_use"', CAUTION.encode(), b'"relevant_memories"'
    step_marks = (b'"timestamp"',)
    prompt_marks = b'"user"', b'"queued_command"'
    our_tool_mark = _OUR_TOOL.encode()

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
        is_familiar = False
        for line in islice(transcript.every_line(), _OPENS_WITHIN):
            record = line.record_of(ClaudeRecord)
            if record and record.message and record.type in _SPEAKERS:
                if record.type == "assistant" or _typed(record, record.content):
                    parent = record.session_id * bool(record.is_sidechain)
                    return SessionOpening(record.session_id, record.cwd, record.timestamp, parent)
                is_familiar = True
            elif isinstance(other := line.record(), dict) and "type" in other:
                if other["type"] in _SPEAKERS:
                    raise UnknownFormatError
                is_familiar |= "sessionId" in other or other["type"] in _BOOKKEEPING
        if not is_familiar and transcript.end_of_whole_lines():
            raise UnknownFormatError
        return None

    def steps(
        self, transcript: Transcript, opening: SessionOpening, line: RecordLine
    ) -> Iterator[SessionStep]:
        if _ANSWER in line.content or not (record := line.record_of(ClaudeRecord)):
            return
        session = record.request_session_id or record.session_id
        step = SessionStep(StepKind.REPLY, line.at, session, record.timestamp)
        if record.type == "assistant":
            parts = _listed(record.content)
            if said := text_in(parts):
                yield replace(step, text=said)
            for part in filter(_is_a_call, parts):
                answered, details = _with_its_result(step, part["id"], transcript, line)
                if call := _call(answered, part, details, record.cwd, self.home):
                    yield _with_its_subagent(call, transcript)
        elif record.type == "user":
            yield from _asked(step, record, record.content, transcript)
        else:
            yield from _attached(step, record, transcript)


def _transcripts_in(folder: str) -> Iterator[str]:
    for name in os.listdir(folder):
        if name.endswith(".jsonl"):
            yield f"{folder}/{name}"
        else:
            for below, _, names in os.walk(f"{folder}/{name}/subagents"):
                yield from (f"{below}/{own}" for own in names if own.endswith(".jsonl"))


def _asked(
    step: SessionStep, record: ClaudeRecord, content: object, transcript: Transcript
) -> Iterator[SessionStep]:
    if text := _typed(record, content):
        yield replace(
            step, kind=StepKind.TASK if record.is_sidechain else StepKind.PROMPT, text=text
        )
    elif report := _LATE_REPORT.match(text_in(content)):
        text = f"{report.string[report.end() :]}\nagentId: {report[1]}"
        step = replace(step, kind=StepKind.REPORT, subject=report[2], text=text)
        yield _with_its_subagent(step, transcript)


def _typed(record: ClaudeRecord, content: object) -> str:
    """Nothing for what Claude Code made up, and for a command of its own, such as /exit."""
    text = _PUT_BEFORE_IT.sub("", text_in(content))
    if record.is_made_up or _NOT_TYPED.match(text):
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
    return replace(step, subagent=f"{session}/subagents/agent-{ids[-1]}.jsonl")


def _attached(
    step: SessionStep, record: ClaudeRecord, transcript: Transcript
) -> Iterator[SessionStep]:
    match record.attachment:
        case {"type": "hook_additional_context", "content": list(texts)}:
            for text in (t for t in texts if isinstance(t, str) and CAUTION in t):
                yield with_our_reply(
                    replace(step, kind=StepKind.NOTEDESK, subject="brief", text=text)
                )
        case {"type": "relevant_memories", "memories": list(memories)}:
            for memory in memories:
                match memory:
                    case {"path": str(file), "content": str(text)}:
                        yield replace(
                            step, kind=StepKind.READ, subject=file, text=text, reads=(file,)
                        )
        case {"type": "file", "filename": str(file), "content": {"file": {"content": str(text)}}}:
            yield replace(step, kind=StepKind.READ, subject=file, text=text)
        case {"type": "queued_command", "prompt": prompt}:
            queued = replace(record, is_meta=record.attachment.get("isMeta"))
            yield from _asked(step, queued, prompt, transcript)


def _is_a_call(part: object) -> bool:
    return (
        isinstance(part, dict)
        and part.get("type") == "tool_use"
        and isinstance(part.get("id"), str)
        and isinstance(part.get("name"), str)
        and isinstance(part.get("input"), dict)
    )


def _with_its_result(
    step: SessionStep, id_: str, transcript: Transcript, call: RecordLine
) -> tuple[SessionStep, object]:
    """And the details that came with that. Mostly the next line has it, which saves a search."""
    if found := _answered(step, id_, RecordLine(call.end, call.following)):
        return found
    stop = call.end + _ANSWERED_WITHIN
    for line in transcript.lines((json.dumps(id_).encode(),), call.end, stop):
        if found := _answered(step, id_, line):
            return found
    outcome = StepOutcome.PENDING if stop > transcript.size else StepOutcome.DONE
    return replace(step, outcome=outcome), None


def _answered(step: SessionStep, id_: str, line: RecordLine) -> tuple[SessionStep, object] | None:
    if not (record := line.record_of(AnswerRecord)):
        return None
    for part in _listed(record.message.content):
        if isinstance(part, dict) and part.get("tool_use_id") == id_:
            text, outcome = text_in(part.get("content")), StepOutcome.DONE
            if part.get("is_error"):
                is_run = text.startswith("Exit code")
                outcome = StepOutcome.FAILED if is_run else StepOutcome.REFUSED
            turn, ended = text_in(record.prompt_id), text_in(record.timestamp)
            answered = replace(step, text=text, outcome=outcome, turn=turn, ended=ended)
            return answered, record.tool_use_result
    return None


def _call(
    step: SessionStep, call: dict[str, Any], details: object, folder: str, home: str
) -> SessionStep | None:
    name, given = call["name"], call["input"]
    match name, given:
        case "Bash", {"command": str(command)}:
            return with_its_files(
                replace(step, kind=StepKind.COMMAND, subject=command), folder, home
            )
        case "Read", {"file_path": str(file)}:
            file = os.path.join(folder, file)
            is_whole = is_markdown(file) and not {"offset", "limit"} & given.keys()
            seen = partial(_all_of_it, step.text) if is_whole else None
            return replace(step, kind=StepKind.READ, subject=file, reads=(file,), seen=seen)
        case "Grep", {"pattern": str(pattern)}:
            place = os.path.join(folder, text_in(given.get("path")))
            reads = (place,) * (given.get("output_mode") == "content")
            return replace(step, kind=StepKind.SEARCH, subject=f"{pattern} in {place}", reads=reads)
        case "Write" | "Edit" | "MultiEdit", {"file_path": str(file)}:
            edit = _edit(os.path.join(folder, file), given, details, step.text)
            return replace(step, kind=StepKind.EDIT, subject=edit.file, text="", edits=(edit,))
        case _ if name.startswith(_OUR_TOOL):
            tool = name.removeprefix(_OUR_TOOL)
            return of_our_tool(replace(step, kind=StepKind.NOTEDESK, subject=tool), tool, given)
        case _ if name.startswith("mcp__"):
            return replace(
                step, kind=StepKind.TOOL, subject=name.removeprefix("mcp__").replace("__", " ")
            )
        case _ if name in _KINDS:
            kind, key = _KINDS[name]
            return replace(step, kind=kind, subject=text_in(given.get(key)))
    return None


def _all_of_it(reply: str) -> str | None:
    most_bytes, most_lines = _NEVER_CUT
    lines = _NUMBERED.findall(reply) if len(reply.encode(errors="replace")) < most_bytes else []
    return "\n".join(lines) if 0 < len(lines) < most_lines else None


def _edit(file: str, given: dict[str, Any], details: object, reply: str) -> RecordedEdit:
    """A subagent's transcript has no details, and only the reply tells a new file from an old one."""
    details = details if isinstance(details, EditDetails) else EditDetails()
    original = text_in(details.original_file) or None
    if not original and (patch := _hunks(details.structured_patch)):  # a file of some 10 KB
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
