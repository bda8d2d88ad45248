import json
import tomllib

import pytest

from notedesk.core.notes.agents import AGENTS
from notedesk.core.store.connected import installation
from support import contents, host_of, run, write

OLD = "/old/bin/notedesk"
CONFIG = '''\
# mine
instructions = """
[mcp_servers.notedesk]
"""

[mcp_servers.notedesk]
command = "/old/bin/notedesk"
args = [
  "mcp", "--agent", "codex",
]
startup_timeout_sec = 30  # slow disk

[mcp_servers.notedesk.env]
A = "1"

# the other one
[mcp_servers.other]
command = "other"
'''


def installed(tree, client):
    return installation(AGENTS[client].connection(host_of(tree).account))


def hooks(*commands):
    return [{"hooks": [{"type": "command", "command": c, "timeout": 40} for c in commands]}]


def settings_files(home):
    return {p: c for p, c in contents(home).items() if p.startswith((".claude", ".codex"))}


def test_a_released_installation_is_upgraded_in_place(tree, home, monkeypatch):
    released = f"{OLD} hook --agent codex --tree {tree}"
    events = {"SessionStart": hooks(released, "mine") + hooks(released), "Stop": hooks(released)}
    write(home, {".codex/hooks.json": json.dumps({"hooks": events}), ".codex/config.toml": CONFIG})
    monkeypatch.delenv("NOTEDESK_TREE")
    write(home, {"codex-notes/INDEX.md": ""})
    run("hook", "--install", "codex")
    now = json.loads((home / ".codex/hooks.json").read_text())["hooks"]
    command = now["Stop"][0]["hooks"][0]["command"]
    assert OLD not in command and command.endswith(f"hook --agent codex --tree {tree}")
    assert (now["SessionStart"], now["Stop"]) == (hooks(command, "mine"), hooks(command))
    config = (home / ".codex/config.toml").read_text()
    server = tomllib.loads(config)["mcp_servers"]["notedesk"]
    assert {"XDG_CONFIG_HOME", "NOTEDESK_APPROVAL"} <= set(server["env_vars"])
    assert server["env"] == {"A": "1"} and OLD not in config and "30  # slow disk" in config
    assert "Nothing changed" in run("hook", "--install", "codex").out
    run("hook", "--uninstall", "codex")
    assert (home / ".codex/config.toml").read_text() == (
        CONFIG[: CONFIG.rindex("\n[mcp_servers.notedesk]")]
        + CONFIG[CONFIG.index("\n# the other") :]
    )


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_name_a_tree_and_the_prompt_hook_are_set_and_then_kept(tree, home, client):
    run("hook", "--install", client)
    other = write(home / "other notes", {"a.md": "# A\n"})
    run("hook", "--install", client, "--agent", "ann", "--tree", other, "--prompts")
    run("hook", "--install", client, "--tree", other)
    events, server = installed(tree, client)
    assert len(events) == 4 and server.words[-4:-2] == ("--client", client)
    assert {(x.agent, x.tree) for x in (server, *events.values())} == {("ann", other)}
    run("hook", "--install", client, "--no-prompts")
    assert "UserPromptSubmit" not in installed(tree, client).hooks


def test_uninstalling_leaves_what_was_there(home):
    own = json.dumps({"hooks": {"Stop": hooks("echo notedesk")}}, indent=2) + "\n"
    files = {".claude/settings.json": own, ".codex/hooks.json": own, ".codex/AGENTS.md": "# Mine\n"}
    write(home, files | {".codex/config.toml": 'model = "y"\n'})
    before = settings_files(home)
    run("init")
    for client in ("claude", "codex"):
        run("hook", "--install", client, "--prompts")
        run("hook", "--uninstall", client)
        assert "Nothing changed" in run("hook", "--uninstall", client).out
    after = settings_files(home)
    assert json.loads(after.pop(".claude.json")) == {"mcpServers": {}} and after == before


@pytest.mark.parametrize(
    "config",
    [
        '# mine\r\nmodel = "y"  # why\r\n',
        '[mcp_servers.other]\ncommand = "other"\n\n# tools\n[tools]\nweb = true\n',
        "[mcp_servers.a]\nargs = []\n[tools]\nweb = true\n[mcp_servers.b]\nargs = []\n",
        'mcp_servers.other.command = "other"\nmodel = "y"\n',
        "[mcp_servers]\n",
        'model = "y"',
    ],
    ids=range(6),
)
def test_however_the_toml_is_laid_out_uninstalling_gives_it_back(tree, home, config):
    file = write(home, {".codex/config.toml": config}) / ".codex/config.toml"
    run("hook", "--install", "codex")
    now, before = tomllib.loads(file.read_text()), tomllib.loads(config)
    assert now["mcp_servers"].pop("notedesk")["command"] and now == {"mcp_servers": {}} | before
    run("hook", "--uninstall", "codex")
    assert file.read_bytes() == config.encode()


def test_uninstalling_needs_no_tree(home):
    write(home, {".codex/config.toml": CONFIG})
    run("hook", "--uninstall", "codex")
    assert OLD not in (home / ".codex/config.toml").read_text()


def test_a_person_s_own_command_line_is_neither_changed_nor_doubled(tree, home):
    own = hooks(f"{OLD} hook --agent claude 2>> ~/log")
    file = write(home, {".claude/settings.json": json.dumps({"hooks": {"Stop": own}})})
    for option in ("--install", "--uninstall"):
        assert "own command line for Stop" in run("hook", option, "claude").out
        assert json.loads((file / ".claude/settings.json").read_text())["hooks"]["Stop"] == own


@pytest.mark.parametrize("codex_came_first", [True, False])
def test_the_guidance_goes_where_codex_loads_it_in_a_repository(home, codex_came_first):
    if codex_came_first:
        (home / ".codex").mkdir()
    run("init")
    assert (home / ".codex/AGENTS.md").exists() == codex_came_first
    run("hook", "--install", "codex")
    assert (home / ".codex/AGENTS.md").read_text() == (home / "AGENTS.md").read_text()


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_installing_needs_no_tree(home, client):
    assert "SessionStart" in run("hook", "--print", client).out
    assert "silent until a project has notes" in run("hook", "--install", client).out
    assert "never run here" in run("loads", "--agent", client).out
    assert not (home / "codex-notes").exists()


def test_a_tree_that_is_gone_is_not_called_installed(home):
    run("init")
    other = write(home / "other", {"a.md": "# A\n"})
    run("hook", "--install", "claude", "--tree", other)
    moved = other.rename(home / "moved")
    assert "cannot run: ~/other is gone" in run("check").out
    assert "which is gone" in run("hook", "--install", "claude", code=1).err
    run("hook", "--install", "claude", "--tree", moved)
    assert "never ran" in run("check").out


def test_a_program_that_is_gone_is_not_called_installed(tree, home):
    write(home, {".codex/config.toml": CONFIG})
    assert f"cannot run: {OLD} is gone" in run("loads", "--agent", "codex").out


def test_a_hook_that_failed_has_not_run(tree, home):
    run("hook", "--install", "claude")
    project = write(home / "broken", {".git/HEAD": "ref: refs/heads/main\n", ".git/config": "["})
    write(project, {".git/objects/a": "", ".git/refs/a": ""})
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(project)})
    run("hook", "--agent", "claude", stdin=event, code=1)
    assert "never ran" in run("check", code=None).out
