"""Codex."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from notedesk.core.base.strings import split_lines
from notedesk.core.notes.agents.agent import Account, Agent, Connection
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.prompt import (
    BYTES,
    Fate,
    LoadFault,
    Part,
    PartKind,
    down_to,
    files_below,
    first_line_over,
    held_back,
    listed,
    notes_on_demand,
    of_kind,
    present,
    read,
    whole,
    without_middle,
)
from notedesk.core.notes.dialects import Dialect
from notedesk.core.notes.header import DISPLACED, read_header
from notedesk.core.text.markdown.links import LinkKind

PROJECT_BYTES = 32 * 1024
SUMMARY_BYTES = 10_000  # 2,500 tokens, as Codex estimates them
_NAMES = ("AGENTS.override.md", "AGENTS.md")
_LONGEST_SKILL_NAME = 64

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
_TRANSCRIPT_TAIL = 4 * 1024 * 1024  # bytes; a command's record holds its output, up to 1 MiB


class Codex(Agent):
    name = "codex"
    label = "Codex"
    dialects = (DURABLE_NOTES, MEMORIES)
    reads_any_project = True
    verified = "0.177.3"
    unit = BYTES

    def personal_memories(self, account: Account) -> list[Path]:
        return [file.parent for file in present(own_folder(account) / "memories/memory_summary.md")]

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        own, config = own_folder(account), _config(account)
        places = down_to(folder, _project_root(folder, config))
        # An empty file gives way to the next only here, and not in a project.
        everywhere = sorted(present(*(own / name for name in _NAMES)), key=_is_empty)
        above = present(*(place / "AGENTS.md" for place in places[0].parents if place != own))
        why = (
            f"Codex reads nothing above the project's root. For every project, use {own}/AGENTS.md."
        )
        return [
            *of_kind(PartKind.MEMORY, _memory(own / "memories", config)),
            *(whole(file, BYTES) for file in everywhere[:1]),
            *_shadowed(everywhere),
            *_project_files(places, config),
            *(held_back(file, BYTES, Fate.SKIPPED, why) for file in above),
            *of_kind(PartKind.SKILL, _skills(account, places, config)),
        ]

    def below(self, file: Path) -> Part | None:
        why = "It loads only when Codex is started in its folder, or below."
        return held_back(file, BYTES, Fate.SKIPPED, why) if file.name in _NAMES else None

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


def alone(account: Account, file: Path) -> Part:
    """What becomes of an AGENTS.md that shares its room with no other."""
    limit = _limit(_config(account))
    return _within(file, limit, limit)


def _config(account: Account) -> Config:
    return read_config(own_folder(account) / "config.toml")


def _limit(config: Config) -> int:
    return config.number("project_doc_max_bytes", default=PROJECT_BYTES)


def _is_empty(file: Path) -> bool:
    return not (read(file) or "").strip()


def _project_root(folder: Path, config: Config) -> Path | None:
    key = "project_root_markers"
    markers = [".git"] if config.get(key) is None else config.texts(key)
    places = (folder, *folder.parents)
    return next((p for p in places if any(os.path.exists(p / name) for name in markers)), None)


def _shadowed(files: list[Path]) -> Iterator[Part]:
    for file in files[1:]:
        why = (
            "It is empty." if _is_empty(file) else f"{files[0].name} beside it loads in its place."
        )
        yield held_back(file, BYTES, Fate.SKIPPED, why)


def _project_files(places: list[Path], config: Config) -> Iterator[Part]:
    names = dict.fromkeys((*_NAMES, *filter(None, config.texts("project_doc_fallback_filenames"))))
    room = limit = _limit(config)
    for place in places:
        if files := present(*(place / name for name in names)):
            yield (part := _within(files[0], room, limit))
            room -= part.loaded
            yield from _shadowed(files)


def _within(file: Path, room: int, limit: int) -> Part:
    part, text = whole(file, BYTES), read(file) or ""
    if not limit:
        return held_back(file, BYTES, Fate.SKIPPED, "`project_doc_max_bytes` is 0.")
    if part.fate is Fate.SKIPPED or not (cut := first_line_over(text, BYTES, room)):
        return part
    taken = f", of which the files before it take {_size(limit - room)}" if room < limit else ""
    why = (
        f"It is {_size(part.size)} and Codex reads {_size(limit)}{taken}, "
        f"so nothing from line {cut} on loads."
    )
    fate, lost = Fate.CUT if room else Fate.SKIPPED, range(cut, len(split_lines(text)) + 1)
    return Part(file, fate, part.size, room, why, LoadFault.OVER_BUDGET, lost)


def _size(size: int) -> str:
    return f"{size // 1024} KiB" if size >= 1024 else f"{size} bytes"


def _memory(folder: Path, config: Config) -> list[Part]:
    summaries = present(folder / "memory_summary.md")
    if config.get("features", "memories") is not True:
        why = "Memories are off. Set `memories = true` under [features] in config.toml."
        return [held_back(file, BYTES, Fate.SKIPPED, why) for file in summaries]
    on_demand = notes_on_demand(
        folder, "Each is read when the agent searches for it.", "memory_summary.md"
    )
    cut = (without_middle(file, BYTES, SUMMARY_BYTES, "Codex", (50, 50)) for file in summaries)
    return [*cut, *on_demand]


def _skills(account: Account, places: list[Path], config: Config) -> Iterator[Part]:
    homes = [own_folder(account), account.home / ".agents"]
    homes += [place / name for place in places for name in (".codex", ".agents")]
    choices = config.get("skills", "config")
    entries = map(Config, choices if isinstance(choices, list) else [])
    off = {os.path.realpath(e.text("path")) for e in entries if e.get("enabled") is False}
    files = (file for home in dict.fromkeys(homes) for file in files_below(home / "skills", ".md"))
    for file in (file for file in files if file.name == "SKILL.md"):
        text = read(file) or ""
        if os.path.realpath(file) in off:
            yield held_back(file, BYTES, Fate.SKIPPED, "config.toml turns it off.")
        elif reason := _refusal(text):
            why = f"Codex refuses this skill: {reason}."
            yield held_back(file, BYTES, Fate.SKIPPED, why, LoadFault.REFUSED_SKILL)
        else:
            yield listed(file, BYTES, read_header(text).text("description"))


def _refusal(skill: str) -> str:
    header = read_header(skill)
    if not header.length or DISPLACED in header.faults:
        return "line 1 must open a header that has a `description`"
    for fault in (fault for fault in header.faults if fault.severity == "error"):
        # Codex itself quotes a bare value of one line that YAML would not take.
        field, lines = header.fields.get(fault.key), split_lines(skill)
        if not field or field.end - field.start > 1 or lines[field.start][field.column] in "\"'":
            return f"its header is not valid YAML, at line {fault.line}"
    name = header.values.get("name", "")
    if not isinstance(name, str) or len(name) > _LONGEST_SKILL_NAME:
        return f"its `name` must be text of at most {_LONGEST_SKILL_NAME} characters"
    return "" if header.values.get("description") else "its header has no `description`"


AGENT = Codex()
