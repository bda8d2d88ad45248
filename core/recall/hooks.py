"""Answers an agent's hook events, in Claude Code's protocol, which Codex also speaks."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from notedesk.core.errors import NotedeskError
from notedesk.core.guard import safe
from notedesk.core.hashing import short_id
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.brief import brief
from notedesk.core.recall.known_errors import (
    clipped,
    describe_fixes,
    fixes_for,
    key_line,
    signature,
)
from notedesk.core.regexes import lazy
from notedesk.core.settings.host import Host
from notedesk.core.store.files import append_lines
from notedesk.core.store.state import prepare
from notedesk.core.text import one_line, shorten

Payload = dict[str, Any]

_FIELDS = {"hook_event_name": str, "session_id": str, "cwd": str, "tool_input": dict, "error": str}
_KEEP_SECONDS = 7 * 86400
_EXIT_CODE = lazy(r"(?im)^(?:exit code:?|process exited with code) (\d+)")


def parse_payload(raw: bytes) -> Payload:
    hint = "Pipe it the hook's JSON; `notedesk hook --print claude` shows the set-up."
    try:
        payload = json.loads(raw)
    except (ValueError, RecursionError):
        raise NotedeskError("The hook's input is not JSON.", hint) from None
    if not isinstance(payload, dict) or not payload.get("hook_event_name"):
        raise NotedeskError("The hook's input has no `hook_event_name`.", hint)
    for name, kind in _FIELDS.items():
        if not isinstance(payload.get(name), kind | None) or "\0" in str(payload.get("cwd")):
            raise NotedeskError(f"The hook's input has a `{name}` of the wrong type.", hint)
    return payload


def answer(host: Host, payload: Payload, folder: Path, agent: str | None) -> Payload | None:
    """None where there is nothing to say, as for any event that is not ours."""
    event, failures = payload["hook_event_name"], _Failures(host, payload.get("session_id") or "")
    if event == "SessionStart":
        failures.forget_old_sessions()
        return _context(
            event, brief(AgentView.at(host, folder, agent), host.settings.brief_budget).text
        )
    if event == "Stop":
        # While the agent is going on because of a stop hook, asking again would loop.
        fresh = failures.take_new()
        return (
            {"decision": "block", "reason": _question(fresh)}
            if fresh and not payload.get("stop_hook_active")
            else None
        )
    if output := _failure(payload):
        view = AgentView.at(host, folder, agent)
        if notes := fixes_for(view, output):
            return _context(event, describe_fixes(view, notes))
        failures.add(str(payload["tool_input"]["command"]), output)
    return None


def _context(event: str, text: str) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _failure(payload: Payload) -> str:
    """A failed command's output. Codex has no failure event, and gives an exit code instead."""
    if not (payload.get("tool_input") or {}).get("command") or payload.get("is_interrupt"):
        return ""
    if payload["hook_event_name"] == "PostToolUseFailure":
        return payload.get("error") or ""
    response = payload.get("tool_response") if payload["hook_event_name"] == "PostToolUse" else None
    if isinstance(response, str):
        return response if (code := _EXIT_CODE.search(response[:500])) and int(code[1]) else ""
    if isinstance(response, dict) and (response.get("exit_code") or response.get("exitCode")):
        return "\n".join(str(response.get(key) or "") for key in ("stdout", "output", "stderr"))
    return ""


def _question(failures: list[Payload]) -> str:
    listed = "".join(f"- `{f['command']}`: {f['error']}\n" for f in failures[-5:])
    return (
        f"These commands failed during this turn:\n{listed}"
        "If you found a fix that the next agent would need, save it with "
        '`notedesk note add --kind gotcha --error "THE ERROR" "THE FIX"`. If not, just finish.'
    )


class _Failures:
    """One file a session, only ever appended to, because hooks run side by side."""

    def __init__(self, host: Host, session: str) -> None:
        self._host = host
        self._file = host.state / "failures" / f"{short_id(session)}.jsonl"

    def add(self, command: str, output: str) -> None:
        # Masked before it is cut, or half a secret would no longer be recognised.
        shown = shorten(one_line(safe(clipped(command))), 200)
        self._append({"command": shown, "error": key_line(safe(clipped(output)))})

    def take_new(self) -> list[Payload]:
        """The failures since the last stop, less errors that this session was already asked about."""
        asked: set[str] = set()
        fresh: dict[str, Payload] = {}
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            with suppress(ValueError, KeyError):
                record = json.loads(line)
                if record.get("stop"):
                    asked, fresh = asked | fresh.keys(), {}
                elif (key := signature(record["error"])) not in asked:
                    fresh[key] = record
        if fresh:
            self._append({"stop": True})
        return list(fresh.values())

    def forget_old_sessions(self) -> None:
        with suppress(OSError):
            for file in self._file.parent.glob("*.jsonl"):
                if file.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    file.unlink()

    def _append(self, record: Payload) -> None:
        prepare(self._host)
        append_lines(self._file, json.dumps(record).encode() + b"\n")
