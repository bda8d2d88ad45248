"""Codex."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from notedesk.core.notes.agents.agent import Account, Agent, Confinement, Connection
from notedesk.core.notes.agents.codex import instructions, skills
from notedesk.core.notes.agents.codex.instructions import alone
from notedesk.core.notes.agents.codex.settings import Configuration, own_folder
from notedesk.core.notes.agents.prompt import (
    BYTES,
    Fate,
    Part,
    PartKind,
    held_back,
    of_kind,
    present,
)
from notedesk.core.notes.dialects import Dialect
from notedesk.core.text.markdown.links import LinkKind

__all__ = ["AGENT", "MEMORIES", "alone", "own_folder"]

DURABLE_NOTES = Dialect(
    "codex",
    "Codex durable notes",
    lambda root, paths: (
        root.name == "codex-notes"
        or ("INDEX.md" in paths and any(p.startswith(("runbooks/", "state/")) for p in paths))
    ),
    indexes=("INDEX.md",),
    entry_style=LinkKind.CODE,
    state_pages=r"(?i)state/current\.md|tasks/(?!readme).*|~/codex_todo\.md",
    references=r"state/.*",
    companions=("~/CODEX_TODO.md",),
    lessons="lessons/",
    new_path="decisions/{date}-{slug}.md",
    template="# {title}\n\nDate: {date}\n\n{body}\n",
)
MEMORIES = Dialect(
    "codex-memories",
    "Codex memories",
    lambda root, paths: os.path.isfile(root / "memory_summary.md"),
    # Codex writes each page from the others, so they overlap by design.
    unasked=("duplicate", "promotable"),
    learns_from_uncommitted=True,
)

_SANDBOX_OPTIONS = (
    *("-s", "--sandbox", "sandbox_mode", "-p", "--profile"),
    *("--full-auto", "--yolo", "--dangerously-bypass-approvals"),
)
_CONFINING = (
    "sandbox_workspace_write.writable_roots=[]",
    "sandbox_workspace_write.exclude_slash_tmp=true",
    "sandbox_workspace_write.network_access=false",
    "features.memories=false",
    "features.hooks=false",
)
_TRANSCRIPT_TAIL = 4 * 1024 * 1024  # bytes; a command's record holds its output, up to 1 MiB


class Codex(Agent):
    name = "codex"
    label = "Codex"
    dialects = (DURABLE_NOTES, MEMORIES)
    reads_any_project = True
    program = "codex"
    shell_variable = "CODEX_THREAD_ID"
    verified = "0.177.3"
    unit = BYTES
    skills_folder = ".agents/skills"

    def personal_memories(self, account: Account) -> list[Path]:
        return [file.parent for file in present(own_folder(account) / "memories/memory_summary.md")]

    def personal_file(self, account: Account) -> Path:
        return own_folder(account) / "AGENTS.md"

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        settings = Configuration(account, folder)
        return [
            *of_kind(PartKind.MEMORY, instructions.memory(settings)),
            *instructions.parts(settings),
            *of_kind(PartKind.SKILL, skills.parts(settings)),
        ]

    def below(self, file: Path) -> Part | None:
        why = "It loads only when Codex is started in its folder, or below."
        is_read = file.name in instructions.NAMES
        return held_back(file, BYTES, Fate.SKIPPED, why) if is_read else None

    def transcripts(self, account: Account) -> Path:
        return own_folder(account) / "sessions"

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

    def confined(self, account: Account, words: list[str], to: Confinement) -> list[str]:
        """Hooks, MCP servers and the commands that rules allow would run outside its sandbox."""
        words = words if "exec" in words else ["exec", *words]
        servers = Configuration(account, to.folder).get("mcp_servers")
        names = servers if isinstance(servers, dict) else ()
        settings = (*_CONFINING, *(f"mcp_servers.{name}.enabled=false" for name in names))
        return [
            *words,
            *self.unattended([self.program, *words], "", []),
            *(option for option in ("--ephemeral", "--ignore-rules") if option not in words),
            *(word for setting in settings for word in ("-c", setting)),
        ]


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
