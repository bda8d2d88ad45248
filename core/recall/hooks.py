"""Answers an agent's hook events, in Claude Code's protocol, which Codex also speaks."""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.launcher import notedesk_command
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.agents.agent import HOOK_LIMIT, Account, Connection
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import home_of
from notedesk.core.recall.session_log import Failure, SessionLog
from notedesk.core.store.connected import PROMPT_EVENT, note_run

Payload = dict[str, Any]

_FIELDS = {
    **dict.fromkeys(("hook_event_name", "session_id", "cwd", "error", "prompt"), str),
    "tool_input": dict,
}
_AFTER_A_COMMAND = ("PostToolUseFailure", "PostToolUse")
_EXIT_CODE = lazy(r"(?im)^(?:exit code:?|process exited with code) (\d+)")


class Caller(NamedTuple):
    """Who the hook was installed for."""

    agent: str  # the author of what it saves
    client: str  # the program, where that name does not say

    def connection(self, environment: Mapping[str, str]) -> Connection | None:
        program = AGENTS.get(self.client or self.agent)
        return program.connection(Account(home_of(environment), environment)) if program else None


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


def session_folder(payload: Payload, caller: Caller, environment: Mapping[str, str]) -> Path:
    """Where the session began. Its MCP server stays there, so a `cd` must not change the tree."""
    connection = caller.connection(environment)
    began = environment.get(connection.project_variable) if connection else None
    return Path(began or payload.get("cwd") or Path.cwd())


def answer(host: Host, payload: Payload, folder: Path, caller: Caller) -> Payload | None:
    """None where there is nothing to say, as for any event that is not ours."""
    event = payload["hook_event_name"]
    if event not in ("SessionStart", PROMPT_EVENT, *_AFTER_A_COMMAND, "Stop"):
        return None
    reply = _reply(host, payload, folder, caller)
    note_run(host, caller.agent, event)  # only now, or a hook that fails would look well
    return reply


def _reply(host: Host, payload: Payload, folder: Path, caller: Caller) -> Payload | None:
    event, log = payload["hook_event_name"], SessionLog(host, payload.get("session_id") or "")
    if event == "Stop":
        failures = log.take_new_failures()
        # While the agent is going on because of a stop hook, asking again would loop.
        if not failures or payload.get("stop_hook_active"):
            return None
        return {"decision": "block", "reason": _question(failures, host, caller)}
    output = _failed_output(payload) if event in _AFTER_A_COMMAND else ""
    if event in _AFTER_A_COMMAND and not output:
        return None
    # After most commands, and at a stop, no note is read, and all that reads one is slow to import.
    from notedesk.core.recall import hook_texts
    from notedesk.core.recall.agent_view import AgentView

    view = AgentView.at(host, folder, caller.agent, caller.client)
    connection = caller.connection(host.environment)
    limit = connection.hook_limit if connection else HOOK_LIMIT
    if event == "SessionStart":
        text = hook_texts.at_start(view, limit, log)
    elif event == PROMPT_EVENT:
        text = hook_texts.for_request(view, payload.get("prompt") or "", log)
    else:
        text = hook_texts.after_failure(view, str(payload["tool_input"]["command"]), output, log)
    context = text.encode()[:limit].decode(errors="ignore")
    reply = {"hookEventName": event, "additionalContext": context}
    return {"hookSpecificOutput": reply} if text else None


def _failed_output(payload: Payload) -> str:
    if not (payload.get("tool_input") or {}).get("command") or payload.get("is_interrupt"):
        return ""
    if payload["hook_event_name"] == "PostToolUseFailure":
        return payload.get("error") or ""
    response = payload.get("tool_response")
    if isinstance(response, str):
        return response if response and _exit_code(payload, response) else ""
    if isinstance(response, dict) and (response.get("exit_code") or response.get("exitCode")):
        return "\n".join(str(response.get(key) or "") for key in ("stdout", "output", "stderr"))
    return ""


def _exit_code(payload: Payload, response: str) -> int | None:
    if "transcript_path" in payload:  # then the response is the command's own, whatever it says
        return next(filter(None, (agent.exit_code(payload) for agent in AGENTS.values())), None)
    stated = _EXIT_CODE.search(response[:500])
    return int(stated[1]) if stated else None


def _question(failures: list[Failure], host: Host, caller: Caller) -> str:
    """The tool comes first, because a sandbox may keep the command from writing."""
    listed = "".join(f"- `{command}`: {error}\n" for command, error in failures[-5:])
    named = ("--agent", caller.agent) if caller.agent else ()
    command = shlex.join(notedesk_command("note", "add", *named, "--tree", str(host.tree)))
    return (
        f"These commands failed during this turn:\n{listed}"
        "If you found a fix that the next agent would need, call the notedesk MCP server's `save` "
        "with kind `gotcha`, the error and the fix. Only if you lack that tool, run "
        f'`{command} --kind gotcha --error "THE ERROR" "THE FIX"`. If you found none, just finish.'
    )
