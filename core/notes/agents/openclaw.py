"""OpenClaw."""

from pathlib import Path

from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    held_back,
    listed,
    notes_on_demand,
    present,
    read,
    without_middle,
)
from notedesk.core.notes.dialects import NO_NOTE, Dialect
from notedesk.core.notes.header import read_header

FILE_CHARACTERS, TOTAL_CHARACTERS = 20_000, 60_000
_BOOTSTRAP = ("AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "HEARTBEAT", "BOOTSTRAP", "MEMORY")


def _is_workspace(folder: Path) -> bool:
    signs = present(
        *(folder / f"{name}.md" for name in ("IDENTITY", "USER", "MEMORY", "HEARTBEAT"))
    )
    return folder.match(".openclaw*/workspace*") or bool(signs and present(folder / "SOUL.md"))


WORKSPACE = Dialect(
    "openclaw",
    "OpenClaw workspace",
    lambda root, paths: _is_workspace(root),
    folders=("memory",),  # the others hold the agent's work
    not_notes=("README.md",),  # it is for people, and never loads
    values_file="SOUL.md",
    state_pages=NO_NOTE,
    references=r"(?:MEMORY|TOOLS|USER)\.md",
    unasked=("promotable",),
    new_path="memory/{date}-{slug}.md",
    runbooks="memory/",
)


class OpenClaw(Agent):
    name = "openclaw"
    label = "OpenClaw"
    dialects = (WORKSPACE,)
    unit = UTF16

    def personal_memories(self, account: Account) -> list[Path]:
        named = _defaults(account).text("workspace")
        named = named or account.environment.get("OPENCLAW_WORKSPACE_DIR", "")
        own = _own_folder(account)
        main = account.home / account.expand(named) if named else own / "workspace"
        return [main, *sorted(own.glob("workspace-*"))]

    def start_folder(self, tree: Path) -> Path:
        return tree

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        workspace = folder if _is_workspace(folder) else self.personal_memories(account)[0]
        defaults, parts = _defaults(account), []
        each = defaults.number("bootstrapMaxChars", default=FILE_CHARACTERS)
        room = defaults.number("bootstrapTotalMaxChars", default=TOTAL_CHARACTERS)
        for file in present(*(workspace / f"{name}.md" for name in _BOOTSTRAP)):
            parts.append(without_middle(file, UTF16, max(min(each, room), 0), self.label))
            room -= parts[-1].loaded
        for file in sorted(workspace.glob("skills/*/SKILL.md")):
            if description := read_header(read(file) or "").text("description"):
                parts.append(listed(file, UTF16, description))
            else:
                why = "OpenClaw leaves out a skill whose header has no `description`."
                parts.append(held_back(file, UTF16, Fate.SKIPPED, why, LoadFault.REFUSED_SKILL))
        journal, why = workspace / "memory", "Each is read when the agent searches or opens it."
        return [*parts, *notes_on_demand(journal, why)]


def _own_folder(account: Account) -> Path:
    profile = account.environment.get("OPENCLAW_PROFILE", "default")
    usual = ".openclaw" if profile in ("", "default") else f".openclaw-{profile}"
    return account.folder("OPENCLAW_STATE_DIR", usual)


def _defaults(account: Account) -> Config:
    return Config(read_config(_own_folder(account) / "openclaw.json").get("agents", "defaults"))


AGENT = OpenClaw()
