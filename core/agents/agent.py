"""What Notedesk needs to know of any agent."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple


class Account(NamedTuple):
    """The user that an agent runs as."""

    home: Path
    environment: Mapping[str, str]

    def folder(self, variable: str, default: str) -> Path:
        """An agent's own folder: where its variable says, or else below home."""
        return Path(self.environment.get(variable) or self.home / default)


class Connection(NamedTuple):
    """Where an agent is told of our hooks and our MCP server."""

    hooks_file: Path
    failure_event: str  # the hook event that follows a failed command
    server_file: Path  # JSON or TOML, by its suffix
    remark: str = ""  # what a person must still do once it is installed


class Agent:
    name: str  # as typed after --agent
    label: str

    def memories(self, account: Account, folder: Path) -> list[Path]:
        """Where it keeps its memory when started in `folder`. They need not exist."""
        return []

    def loads_index(self, account: Account, folder: Path, tree: Path) -> bool:
        """Whether, started in `folder`, it puts that tree's index page in its own prompt."""
        return False

    def connection(self, account: Account) -> Connection | None:
        """None for an agent that Notedesk cannot set up."""
        return None
