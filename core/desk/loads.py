"""What each agent loads when it is started in a folder."""

from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.paths import tilde
from notedesk.core.base.strings import count
from notedesk.core.desk.agent_versions import installed_version
from notedesk.core.desk.connections import Connected, connected
from notedesk.core.notes.agents import AGENTS, owner_of
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.prompt import Fate, Part
from notedesk.core.notes.instructions import all_parts
from notedesk.core.notes.settings.host import Host

_ORDER = {Fate.LISTED: 1, Fate.ON_DEMAND: 2, Fate.SKIPPED: 3}


class Loads(NamedTuple):
    agent: Agent
    folder: Path
    home: Path
    parts: list[Part]  # the prompt in its order, then what stays out of it
    connected: Connected | None
    version: str | None  # of the agent on the PATH; empty if that cannot be told

    @property
    def total(self) -> int:
        return sum(part.loaded for part in self.parts)

    @property
    def title(self) -> str:
        size = count(self.total, self.agent.unit.name)
        return (
            f"{self.agent.label} loads {size} in {tilde(self.folder, self.home).removesuffix('/.')}"
        )

    @property
    def other_version(self) -> str:
        """A remark, where the agent that is installed may not be the one that was verified."""
        label, verified = self.agent.label, self.agent.verified
        if self.version in (None, verified):
            return ""
        here = f"{self.version} is installed" if self.version else "yours does not show its version"
        return f"This was checked against {label} {verified}, and {here}. What it loads may differ."

    def name(self, file: Path) -> str:
        is_near = file.is_relative_to(self.folder) and self.folder != self.home
        return str(file.relative_to(self.folder)) if is_near else tilde(file, self.home)

    def amount(self, part: Part) -> str:
        if part.loaded and part.loaded < part.size:
            return f"{part.loaded:,} of {part.size:,}"
        return f"{part.size:,}" if part.size else ""

    def explanation(self, part: Part) -> str:
        if not part.named_at:
            return part.why
        origin = f"{self.name(part.named_at.file)}:{part.named_at.line}"
        return (
            f"{origin}: {part.why}" if part.fault else f"Imported at {origin}. {part.why}".strip()
        )

    def to_json(self) -> dict[str, object]:
        return {
            "agent": self.agent.name,
            "verified": bool(self.agent.verified),
            "verifiedVersion": self.agent.verified or None,
            "installedVersion": self.version or None,
            "unit": f"{self.agent.unit.name}s",
            "loaded": self.total,
            "files": [_part_json(part) for part in self.parts],
            "notedesk": self.connected and self.connected.to_json(),
        }


def loads(account: Account, folder: Path, only: Agent | None = None) -> list[Loads]:
    """For one agent, or else for each that has anything to load there."""
    found = []
    for agent, parts in all_parts(account, folder, [only] if only else AGENTS.values()).items():
        parts.sort(key=lambda part: _ORDER.get(part.fate, 0))
        state = connected(agent, account, folder)
        if only or parts or (state and state.last_ran):
            version = installed_version(agent, account) if agent.verified else None
            found.append(Loads(agent, folder, account.home, parts, state, version))
    return found


def start_folder(host: Host, here: Path) -> Path:
    """Where an agent that uses this tree would be started: here, if that is in its project."""
    if host.project:
        is_inside = host.tree != host.project and here.is_relative_to(host.tree)
        return here if here.is_relative_to(host.project) and not is_inside else host.project
    owner = None if host.is_codex else owner_of(host.layout)
    project = owner.start_folder(host.tree) if owner else repository_root(host.tree.parent)
    is_in_project = project is None or here.is_relative_to(project)
    if is_in_project and not here.is_relative_to(host.tree):
        return here
    return project or host.home


def _part_json(part: Part) -> dict[str, object]:
    at = part.named_at
    return {
        "file": str(part.file),
        "kind": part.kind,
        "fate": part.fate,
        "size": part.size,
        "loaded": part.loaded,
        "cut": {"from": part.lost[0], "to": part.lost[-1]} if part.lost else None,
        "importedAt": at and {"file": str(at.file), "line": at.line},
        "rule": part.fault,
        "why": part.why,
    }
