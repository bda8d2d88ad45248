"""The subagents that Claude Code is told of, and where each keeps its memory."""

from pathlib import Path

from notedesk.core.base.paths import tilde
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.front_matter import header_of, lost_description
from notedesk.core.notes.agents.claude.places import denied, folders_of, own_folder, settings_for
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    all_files_below,
    held_back,
    listed,
    of_kind,
    saved_text,
)


class Subagents:
    """Of two with one name the nearer wins, and yours comes last. It is the reverse for skills."""

    def __init__(self, account: Account, folder: Path) -> None:
        self._home, own = account.home, own_folder(account)
        self._denied = denied(settings_for(account, folder), "Agent", "Task")
        self._scopes = {
            "user": own / "agent-memory",
            "project": folder / ".claude/agent-memory",
            "local": folder / ".claude/agent-memory-local",
        }
        self._winners: dict[str, Path] = {}
        self.memories: set[Path] = set()
        holders = dict.fromkeys((*folders_of(account, folder, "agents"), own / "agents"))
        ranked = [file for holder in holders for file in all_files_below(holder, ".md")[::-1]]
        self.parts = of_kind(PartKind.SUBAGENT, [self._part(file) for file in ranked][::-1])

    def _part(self, file: Path) -> Part:
        header = header_of(text := saved_text(file))
        name, description = header.get("name"), header.get("description")
        if not (type(description) is str and description):
            reason = lost_description(text)
            why = f"{reason or 'It has no `description`'}, so Claude Code leaves this subagent out."
            return _skipped(file, why, LoadFault.REFUSED_SKILL if reason else None)
        if not (type(name) is str and name) or ":" in name or name.startswith("-"):
            why = "Claude Code needs a `name` in its header, with no colon and no dash in front."
            return _skipped(file, why, LoadFault.REFUSED_SKILL)
        if (winner := self._winners.setdefault(name, file)) != file:
            why = f"{tilde(winner, self._home)} has the same name, and takes its place."
            return _skipped(file, why)
        if name in self._denied:
            return _skipped(file, f"The settings deny `Agent({name})`.")
        if holder := self._scopes.get(str(header.get("memory"))):
            self.memories.add(holder / name)
        return listed(file, UTF16, description)


def _skipped(file: Path, why: str, fault: LoadFault | None = None) -> Part:
    return held_back(file, UTF16, Fate.SKIPPED, why, fault)
