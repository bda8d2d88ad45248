"""Claude Code."""

import re
from pathlib import Path

from notedesk.core.agents.agent import Account, Agent, Connection
from notedesk.core.git.repository import main_checkout, repository_root
from notedesk.core.paths import identity


class ClaudeCode(Agent):
    name = "claude"
    label = "Claude Code"

    def memories(self, account: Account, folder: Path) -> list[Path]:
        project = main_checkout(repository_root(folder) or folder)
        return [own_folder(account) / "projects" / project_name(str(project)) / "memory"]

    def loads_index(self, account: Account, folder: Path, tree: Path) -> bool:
        return identity(tree) == identity(self.memories(account, folder)[0])

    def connection(self, account: Account) -> Connection:
        servers = account.folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
        return Connection(own_folder(account) / "settings.json", "PostToolUseFailure", servers)


def own_folder(account: Account) -> Path:
    return account.folder("CLAUDE_CONFIG_DIR", ".claude")


def project_name(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


AGENT = ClaudeCode()
