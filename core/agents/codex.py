"""Codex."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from notedesk.core.agents.agent import Account, Agent, Connection

_SANDBOX_OPTIONS = (
    *("-s", "--sandbox", "sandbox_mode", "-p", "--profile"),
    *("--full-auto", "--yolo", "--dangerously-bypass-approvals"),
)
_TRANSCRIPT_TAIL = 4 * 1024 * 1024  # bytes; a command's record holds its output, up to 1 MiB


class Codex(Agent):
    name = "codex"
    label = "Codex"

    def connection(self, account: Account) -> Connection:
        own = own_folder(account)
        remark = "Codex runs a new hook only once you trust it: open /hooks there."
        return Connection(
            own / "hooks.json",
            "PostToolUse",
            own / "config.toml",
            remark,
            guidance_file=own / "AGENTS.md",
            server_variables_key="env_vars",
        )

    def exit_code(self, event: Mapping[str, Any]) -> int | None:
        """The event has the bare output. The code is already in the session's transcript."""
        transcript, call = event.get("transcript_path"), event.get("tool_use_id")
        if not (isinstance(transcript, str) and isinstance(call, str)):
            return None
        for line in _last_lines_with(transcript, json.dumps(call).encode()):
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                item = json.loads(line)["payload"]["item"]
                if item["id"] == call:
                    return int(item["exit_code"])
        return None

    def unattended(self, command: list[str], notedesk: str, folders: list[Path]) -> list[str]:
        if Path(command[0]).name != "codex" or "exec" not in command:
            return []
        options = [] if "--skip-git-repo-check" in command else ["--skip-git-repo-check"]
        if not any(word.startswith(_SANDBOX_OPTIONS) for word in command):
            options += ["--sandbox", "workspace-write"]
        return options + [word for folder in folders for word in ("--add-dir", str(folder))]


def own_folder(account: Account) -> Path:
    return account.folder("CODEX_HOME", ".codex")


def _last_lines_with(transcript: str, mark: bytes) -> Iterator[bytes]:
    """Newest first."""
    tail = b""
    with suppress(OSError, ValueError):
        if os.path.isfile(transcript):
            with open(transcript, "rb") as file:
                file.seek(max(os.path.getsize(transcript) - _TRANSCRIPT_TAIL, 0))
                tail = file.read()
    return (line for line in reversed(tail.split(b"\n")) if mark in line)


AGENT = Codex()
