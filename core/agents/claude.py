"""Claude Code."""

import re
from pathlib import Path

from notedesk.core.agents.agent import Account, Agent, Connection
from notedesk.core.git.repository import main_checkout, repository_root
from notedesk.core.paths import identity

_PERMISSION_OPTIONS = ("--allowed", "--permission-", "--dangerously-skip-permissions")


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
        return Connection(
            own_folder(account) / "settings.json",
            "PostToolUseFailure",
            servers,
            project_variable="CLAUDE_PROJECT_DIR",
        )

    def unattended(self, command: list[str], notedesk: str, folders: list[Path]) -> list[str]:
        is_headless = Path(command[0]).name == "claude" and {"-p", "--print"} & set(command)
        if not is_headless or any(word.startswith(_PERMISSION_OPTIONS) for word in command):
            return []
        ours = (f"Bash({notedesk} {name}:*)" for name in ("diff", "resolve"))
        return ["--allowedTools", *ours, "Edit(./**)"]


def own_folder(account: Account) -> Path:
    return account.folder("CLAUDE_CONFIG_DIR", ".claude")


def project_name(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


AGENT = ClaudeCode()
