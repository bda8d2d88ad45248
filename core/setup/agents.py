"""The settings that connect Claude Code and Codex to Notedesk. Whatever is there already stays."""

import json
import re
import shlex
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from notedesk.core.agents import AGENTS
from notedesk.core.errors import NotedeskError
from notedesk.core.notes.source import Source
from notedesk.core.paths import read_file, tilde
from notedesk.core.regexes import lazy
from notedesk.core.settings.host import Host
from notedesk.core.settings.places import home_of
from notedesk.core.setup.launcher import notedesk_command
from notedesk.core.store.plan import Change, Plan

_OURS = lazy(r"notedesk(?:\.cli)?'? hook\b")


class AgentSettings:
    def __init__(self, host: Host, agent: str, fixed_tree: bool) -> None:
        """Without `fixed_tree`, each run finds its tree from where the agent works."""
        connection = AGENTS[agent].connection(host.account)
        if connection is None:
            raise NotedeskError(
                f"Notedesk cannot set up {AGENTS[agent].label}.",
                "Add `notedesk mcp` to its MCP servers yourself.",
            )
        self._host, self._agent, self._connection = host, agent, connection
        self._options = ("--agent", agent, *(("--tree", str(host.tree)) if fixed_tree else ()))

    def snippets(self) -> dict[str, str]:
        """Each file, with what it would hold if it were new."""
        return {self._name(file): edit(Source("")).text for file, edit in self._edits().items()}

    def install_plan(self) -> Plan:
        changes = []
        for file, edit in self._edits().items():
            before = read_file(file)
            try:
                after = edit(Source.decode(before or b"", str(file))).encode()
            except (ValueError, TypeError, AttributeError, KeyError) as error:
                raise NotedeskError(
                    f"{file} is not in the expected form: {error}.", "Correct it, or use --print."
                ) from None
            changes.append(Change(file, self._name(file), before, after))
        remark = self._connection.remark
        return Plan(f"Connected {self._agent} to Notedesk", tuple(changes), remark=remark)

    def _name(self, file: Path) -> str:
        return tilde(file, home_of(self._host.environment))

    def _edits(self) -> dict[Path, Callable[[Source], Source]]:
        servers = self._connection.server_file
        with_server = (
            self._with_toml_server if servers.suffix == ".toml" else self._with_json_server
        )
        return {self._connection.hooks_file: self._with_hooks, servers: with_server}

    def _with_hooks(self, source: Source) -> Source:
        settings = _loaded(source)
        hook = {
            "type": "command",
            "command": shlex.join(notedesk_command("hook", *self._options)),
            "timeout": 15,
        }
        for event in ("SessionStart", self._connection.failure_event, "Stop"):
            groups = settings.setdefault("hooks", {}).setdefault(event, [])
            if not any(
                _OURS.search(h.get("command", "")) for group in groups for h in group["hooks"]
            ):
                groups.append(({"matcher": "Bash"} if "Tool" in event else {}) | {"hooks": [hook]})
        return _dumped(source, settings)

    def _with_json_server(self, source: Source) -> Source:
        settings, (command, *arguments) = _loaded(source), notedesk_command("mcp", *self._options)
        server = {"type": "stdio", "command": command, "args": arguments}
        settings.setdefault("mcpServers", {}).setdefault("notedesk", server)
        return _dumped(source, settings)

    def _with_toml_server(self, source: Source) -> Source:
        if "notedesk" in tomllib.loads(source.text).get("mcp_servers", {}):
            return source
        command, *arguments = notedesk_command("mcp", *self._options)
        values = {"command": command, "args": arguments}
        table = [
            f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()
        ]
        grown = source.appended(["[mcp_servers.notedesk]", *table])
        tomllib.loads(grown.text)  # an inline table of servers cannot be added to
        return grown


def _loaded(source: Source) -> Any:
    return json.loads(source.text.strip() or "{}")


def _dumped(source: Source, settings: Any) -> Source:
    if settings == _loaded(source):
        return source
    indent = re.search(r"(?m)^[ \t]+", source.text)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
    return source.splice(0, len(source.lines), text.split("\n"))
