"""Whether an agent starts our hooks and our server, and when they last ran."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import tilde
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.settings.host import open_host
from notedesk.core.store.connected import SERVER, Launch, installation, last_runs


class Connected(NamedTuple):
    agent: Agent
    last_ran: dict[str, datetime | None]  # for each installed hook's event, and for SERVER
    remark: str  # why a hook may never have run
    missing: str  # a program or a tree that is named in its settings, and is gone

    @property
    def hooks(self) -> dict[str, datetime | None]:
        return {part: when for part, when in self.last_ran.items() if part != SERVER}

    @property
    def in_short(self) -> str:
        if self.missing:
            return f"cannot run: {self.missing} is gone"
        ran = [when for when in self.last_ran.values() if when]
        if ran:
            return f"last ran {clock.moment(max(ran))}"
        return "never ran" if self.last_ran else "not installed"

    @property
    def in_words(self) -> list[str]:
        install = f"Run `notedesk hook --install {self.agent.name}`."
        if not self.last_ran:
            return [f"Notedesk's hooks and MCP server are not installed. {install}"]
        if self.missing:
            return [f"Notedesk is installed, and {self.in_short}. {install}"]
        lines = [f"The {event} hook {_ran(when)}." for event, when in self.hooks.items()]
        if not lines:
            lines.append(f"The hooks are not installed. {install}")
        elif self.remark and not any(self.hooks.values()):
            lines.append(self.remark)
        state = _ran(self.last_ran[SERVER]) if SERVER in self.last_ran else "is not installed"
        return [*lines, f"The MCP server {state}."]

    def to_json(self) -> dict[str, object]:
        ran = {part: when and clock.timestamp(when) for part, when in self.last_ran.items()}
        return {
            "hooks": [{"event": event, "lastRan": ran[event]} for event in self.hooks],
            "server": {"lastRan": ran[SERVER]} if SERVER in ran else None,
        }


def connected(agent: Agent, account: Account, folder: Path) -> Connected | None:
    """None for an agent that Notedesk cannot set up."""
    connection = agent.connection(account)
    if connection is None:
        return None
    hooks, server = installation(connection)
    launches = hooks | ({SERVER: server} if server else {})
    runs = {launch: _runs(launch, account, folder) for launch in set(launches.values())}
    last_ran = {part: runs[launch].get(part) for part, launch in launches.items()}
    gone = next(filter(None, (launch.missing for launch in launches.values())), None)
    return Connected(agent, last_ran, connection.remark, tilde(gone, account.home) if gone else "")


def installed(account: Account, folder: Path) -> list[Connected]:
    """The agents that start any part of Notedesk."""
    states = (connected(agent, account, folder) for agent in AGENTS.values())
    return [state for state in states if state and state.last_ran]


def _runs(launch: Launch, account: Account, folder: Path) -> dict[str, datetime]:
    """For the tree that this command line would find from `folder`."""
    try:
        return last_runs(open_host(launch.tree, account.environment, folder), launch.agent)
    except NotedeskError:
        return {}


def _ran(when: datetime | None) -> str:
    return f"last ran {clock.moment(when)}" if when else "is installed, and has never run here"
