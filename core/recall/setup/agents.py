"""The settings that connect an agent to Notedesk. Whatever else is in them stays."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.launcher import notedesk_command
from notedesk.core.base.paths import identity, read_file, tilde
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.maintainer import PREFIX
from notedesk.core.notes.settings.options import VARIABLES
from notedesk.core.notes.settings.places import home_of
from notedesk.core.notes.source import EditableText
from notedesk.core.recall.setup import guidance
from notedesk.core.recall.setup.settings_files import (
    edited_json,
    toml_table,
    with_toml_values,
    without_toml_table,
)
from notedesk.core.store.connected import PROMPT_EVENT, SERVER_NAME, hook_launch, installation
from notedesk.core.store.plan import RUN_TOKEN, Change, Plan

_Edits = dict[Path, Callable[[EditableText], EditableText]]

_HOOK_SECONDS = 15
_TOML_SERVER = ("mcp_servers", SERVER_NAME)
# Without these, the server would have another tree, state or settings than the hooks have.
_INHERITED = (
    *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "STATE", "CACHE")),
    *("CODEX_HOME", "CLAUDE_CONFIG_DIR", "NOTEDESK_TREE", RUN_TOKEN),
    *(PREFIX + name for name in ("HOME", "STATE_DIR", "CACHE_DIR")),
    *VARIABLES,
)


class Wanted(NamedTuple):
    """What is None stays as it is installed."""

    agent: str | None  # at first, the client's own name
    tree: Path | None  # at first none, so each run finds it from where the agent works
    prompts: bool | None


class AgentSettings:
    def __init__(self, host: Host, client: str) -> None:
        connection = AGENTS[client].connection(host.account)
        if connection is None:
            raise NotedeskError(
                f"Notedesk cannot set up {AGENTS[client].label}.",
                "Add `notedesk mcp` to its MCP servers yourself.",
            )
        self._host, self._client, self._connection = host, client, connection
        self._installed = installation(connection)

    def snippets(self, wanted: Wanted) -> dict[str, str]:
        """Each file, with what it would hold if it were new."""
        edits = self._installing(self._completed(wanted))
        texts = {self._name(file): edit(EditableText("")).text for file, edit in edits.items()}
        return {name: text for name, text in texts.items() if text}

    def install_plan(self, wanted: Wanted) -> Plan:
        wanted = self._completed(wanted)
        if wanted.tree and wanted.tree != self._host.tree and not wanted.tree.is_dir():
            raise NotedeskError(
                f"It is installed for {self._name(wanted.tree)}, which is gone.",
                f"Name another with --tree DIR, or first run `notedesk hook --uninstall {self._client}`.",
            )
        scope = f", for {self._name(wanted.tree)}" if wanted.tree else ""
        title = f"Connected {self._client} to Notedesk{scope}"
        return self._plan(title, self._installing(wanted), self._connection.remark)

    def uninstall_plan(self) -> Plan:
        edits: _Edits = {
            self._connection.hooks_file: partial(edited_json, edit=partial(_set_hooks, {})),
            self._connection.server_file: self._without_server,
        }
        if file := self._connection.guidance_file:
            edits |= {} if self._is_main_guidance(file) else {file: guidance.without_blocks}
        return self._plan(f"Disconnected {self._client} from Notedesk", edits)

    def _completed(self, wanted: Wanted) -> Wanted:
        hooks, server = self._installed
        earlier = next(iter(hooks.values()), server)
        return Wanted(
            wanted.agent or (earlier.agent if earlier else "") or self._client,
            wanted.tree or (earlier.tree if earlier else None),
            PROMPT_EVENT in hooks if wanted.prompts is None else wanted.prompts,
        )

    def _installing(self, wanted: Wanted) -> _Edits:
        options = ["--agent", wanted.agent or self._client]
        options += ["--client", self._client] if options[1] != self._client else []
        options += ["--tree", str(wanted.tree)] if wanted.tree else []
        events = ["SessionStart", self._connection.failure_event, "Stop"]
        events += [PROMPT_EVENT] if wanted.prompts else []
        commands = dict.fromkeys(events, shlex.join(notedesk_command("hook", *options)))
        edits: _Edits = {
            self._connection.hooks_file: partial(edited_json, edit=partial(_set_hooks, commands)),
            self._connection.server_file: partial(
                self._with_server, notedesk_command("mcp", *options)
            ),
        }
        if file := self._connection.guidance_file:
            block = self._block_in_home(wanted.tree or self._host.tree)
            edits[file] = partial(guidance.with_block, block=block)
        return edits

    def _block_in_home(self, tree: Path) -> list[str]:
        """What `init` wrote where this agent does not look."""
        file = self._host.home / "AGENTS.md"
        source = EditableText.decode(read_file(file) or b"", str(file))
        return guidance.block_of(source, tilde(tree, self._host.home))

    def _is_main_guidance(self, file: Path) -> bool:
        return identity(file) == identity(self._host.agents_file)

    def _with_server(self, words: list[str], source: EditableText) -> EditableText:
        values = {"command": words[0], "args": words[1:]}
        if self._connection.server_file.suffix != ".toml":

            def edit(settings: Any) -> None:
                servers = settings.setdefault("mcpServers", {})
                servers.setdefault(SERVER_NAME, {"type": "stdio"}).update(values)

            return edited_json(source, edit)
        if key := self._connection.server_variables_key:
            listed = (toml_table(source, _TOML_SERVER) or {}).get(key, [])
            values[key] = [*listed, *(name for name in _INHERITED if name not in listed)]
        return with_toml_values(source, _TOML_SERVER, values)

    def _without_server(self, source: EditableText) -> EditableText:
        if self._connection.server_file.suffix == ".toml":
            return without_toml_table(source, _TOML_SERVER)
        return edited_json(source, lambda all_: all_.get("mcpServers", {}).pop(SERVER_NAME, None))

    def _plan(self, title: str, edits: _Edits, remark: str = "") -> Plan:
        changes = []
        for file, edit in edits.items():
            before = read_file(file)
            try:
                after = edit(EditableText.decode(before or b"", str(file))).encode()
            except (ValueError, TypeError, AttributeError, KeyError) as error:
                raise NotedeskError(
                    f"{file} is not in the expected form: {error}.",
                    "Correct it, or edit it by hand: `notedesk hook --print` shows our part.",
                ) from None
            if after != (before or b""):
                changes.append(Change(file, self._name(file), before, after))
        if own := [event for event, x in self._installed.hooks.items() if not x.is_plain]:
            remark += f" Your own command line for {', '.join(own)} is left as it is."
        return Plan(title, tuple(changes), remark=remark.strip())

    def _name(self, file: Path) -> str:
        return tilde(file, home_of(self._host.environment))


def _set_hooks(commands: dict[str, str], settings: Any) -> None:
    """Leaves one hook of ours for each of these events, and none for any other."""
    events = settings.get("hooks", {})
    had_any = bool(events)
    for event in dict.fromkeys([*events, *commands]):
        groups = _with_one_hook(events.get(event, []), event, commands.get(event))
        if groups:
            events[event] = groups
        elif events[event]:
            del events[event]
    if events:
        settings["hooks"] = events
    elif had_any:
        del settings["hooks"]


def _with_one_hook(groups: list[Any], event: str, command: str | None) -> list[Any]:
    """One that is there keeps its place and its timeout: Codex trusts a hook by them."""
    kept = []
    for group in groups:
        hooks = []
        for hook in group.get("hooks", ()):
            launch = hook_launch(hook)
            if launch is None or not launch.is_plain:
                hooks.append(hook)
            elif command:
                hooks.append(hook | {"command": command})
            command = None if launch else command
        if hooks or not group.get("hooks"):
            kept.append(group | {"hooks": hooks} if hooks else group)
    if command:
        hook = {"type": "command", "command": command, "timeout": _HOOK_SECONDS}
        kept.append(({"matcher": "Bash"} if "Tool" in event else {}) | {"hooks": [hook]})
    return kept
