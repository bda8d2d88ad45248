"""The tools on stdio, for an agent on this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import MethodType

from mcp.server.mcpserver.exceptions import ToolError

from notedesk.cli.mcp_tools import INSTRUCTIONS, Tools, ToolServer, add_tools
from notedesk.cli.plans import tree_line
from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.host import Host, open_host
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.store.connected import SERVER, note_run
from notedesk.core.text.guard import safe


class LocalCaller:
    """Its repository is the one around the current folder."""

    def __init__(self, tree: Path | None, agent: str | None, client: str = "") -> None:
        self._tree, self._client, self._given_name = tree, client, agent or ""
        # An agent with no name is the author of what it saves for as long as its server runs.
        self._agent = agent or os.environ.get("NOTEDESK_AGENT") or f"mcp-{os.urandom(3).hex()}"

    @contextmanager
    def host(self) -> Iterator[Host]:
        try:
            host = open_host(self._tree, os.environ, Path.cwd())
            note_run(host, self._given_name, SERVER)
            yield host
        except (NotedeskError, OSError) as error:
            raise ToolError(safe(str(error))) from None

    def view(self, host: Host) -> AgentView:
        return AgentView.at(host, Path.cwd(), self._agent, self._client)

    def destination(self, host: Host) -> str:
        return tree_line(host)

    def note_start(self) -> None:
        with suppress(ToolError), self.host():
            pass


def serve(tree: Path | None, agent: str | None, client: str = "") -> None:
    server = ToolServer(INSTRUCTIONS, log_level="ERROR")
    caller = LocalCaller(tree, agent, client)
    add_tools(server, lambda tool: MethodType(tool, Tools(caller)))
    caller.note_start()
    server.run("stdio")
