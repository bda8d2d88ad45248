"""Whether an agent's settings start our hooks and our MCP server, and when they last ran."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import short_id
from notedesk.core.base.paths import read_file
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.agents.agent import Connection
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.state import prepare

SERVER = "mcp"  # beside the hook events, the other part that runs
PROMPT_EVENT = "UserPromptSubmit"  # the one hook that is installed only on request
SERVER_NAME = "notedesk"
_PROGRAMS = ("notedesk", "notedesk.cli")


class Launch(NamedTuple):
    """A command line of ours, as an agent's settings hold it."""

    words: tuple[str, ...]

    @property
    def tree(self) -> Path | None:
        """None where each run finds the tree from where the agent works."""
        return Path(named) if (named := self._option("--tree")) else None

    @property
    def agent(self) -> str:
        return self._option("--agent")

    @property
    def is_plain(self) -> bool:
        """Whether it runs us and nothing else, so that none of it is a person's own work."""
        start = 3 if self.words[1:2] == ("-m",) else 1
        options = [part for word in self.words[start + 1 :] for part in _split_option(word)]
        is_first = os.path.basename(self.words[start - 1]) in _PROGRAMS
        return is_first and set(options[::2]) <= {"--agent", "--client", "--tree"}

    @property
    def missing(self) -> Path | None:
        """Its program or its tree, if that is gone. Only a full path can be judged from here."""
        named = (Path(self.words[0]), self.tree)
        return next((p for p in named if p and p.is_absolute() and not os.path.exists(p)), None)

    def _option(self, name: str) -> str:
        words = (part for word in self.words for part in _split_option(word))
        return dict(pairwise(words)).get(name, "")


def _split_option(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]


class Installation(NamedTuple):
    hooks: dict[str, Launch]  # by event
    server: Launch | None


def installation(connection: Connection) -> Installation:
    """A file that is missing or damaged starts nothing."""
    hooks: dict[str, Launch] = {}
    server = None
    unreadable = (NotedeskError, ValueError, TypeError, AttributeError, KeyError, RecursionError)
    with suppress(*unreadable):
        hooks = dict(_our_hooks(_settings(connection.hooks_file)))
    with suppress(*unreadable):
        settings = _settings(connection.server_file)
        entry = (settings.get("mcpServers") or settings["mcp_servers"])[SERVER_NAME]
        server = Launch(tuple(map(str, (entry["command"], *entry.get("args", ())))))
    return Installation(hooks, server)


def hook_launch(hook: dict[str, Any]) -> Launch | None:
    """None for a hook that is somebody else's."""
    try:
        words = shlex.split(hook.get("command", ""))
    except ValueError:
        return None
    is_ours = any(os.path.basename(a) in _PROGRAMS and b == "hook" for a, b in pairwise(words))
    return Launch(tuple(words)) if is_ours else None


def _our_hooks(settings: Any) -> Iterator[tuple[str, Launch]]:
    for event, groups in settings["hooks"].items():
        for hook in (hook for group in groups for hook in group.get("hooks", ())):
            if launch := hook_launch(hook):
                yield event, launch


def _settings(file: Path) -> Any:
    text = text_of(read_file(file))
    if file.suffix != ".toml":
        return json.loads(text)
    import tomllib  # slow to import for a hook, which only notes its run

    return tomllib.loads(text)


def note_run(host: Host, agent: str, part: str) -> None:
    """`part` is a hook's event, or SERVER. The record is an empty file's time."""
    with suppress(OSError):  # a sandbox may forbid it, and the work matters more
        prepare(host)
        folder = _runs_folder(host, agent)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / part).touch()


def last_runs(host: Host, agent: str) -> dict[str, datetime]:
    """When each part last ran for this tree. `agent` is as in `Launch.agent`."""
    with suppress(OSError):
        files = sorted(_runs_folder(host, agent).iterdir())
        return {file.name: datetime.fromtimestamp(file.stat().st_mtime, UTC) for file in files}
    return {}


def _runs_folder(host: Host, agent: str) -> Path:
    return host.state / Stored.LAST_RAN / short_id(agent)
