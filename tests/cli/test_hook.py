import json
import tomllib

import pytest

from support import TOKEN, contents, run, write

ERROR = "Error: listen EADDRINUSE: address already in use 127.0.0.1:%d at /srv/%s/server.js:%d"


def hook(event, session="s1", **fields):
    result = run(
        "hook", stdin=json.dumps({"hook_event_name": event, "session_id": session} | fields)
    )
    return result.json if result.out else None


def fail(error, command="npm start", **fields):
    return hook(
        "PostToolUseFailure",
        tool_name="Bash",
        tool_input={"command": command},
        error=error,
        **fields,
    )


def test_a_run_starts_with_the_brief(tree):
    write(tree, {"a.md": "# A\n\nText.\n"})
    assert hook("SessionStart")["hookSpecificOutput"] == {
        "hookEventName": "SessionStart",
        "additionalContext": run("brief").out,
    }


def test_a_saved_fix_is_offered_when_the_error_recurs_with_other_paths_and_numbers(tree):
    run(
        "note",
        "add",
        "--kind",
        "gotcha",
        "--error",
        ERROR % (3000, "app", 12),
        "Stop the old dev server.",
    )
    again = f"Exit code 1\n> start\n\x1b[31m{ERROR % (8080, 'other/x', 7)}\x1b[0m\n"
    assert "Stop the old dev server." in fail(again)["hookSpecificOutput"]["additionalContext"]
    from_codex = hook("PostToolUse", tool_input={"command": "x"}, tool_response=again)
    assert from_codex["hookSpecificOutput"]["hookEventName"] == "PostToolUse"
    assert hook("Stop") is None
    assert fail("Error: listen EACCES: permission denied 127.0.0.1:80") is None


def test_a_turn_with_failures_is_asked_about_once(tree, home):
    assert hook("Stop") is None
    fail("stopped", is_interrupt=True)
    fail(f"Exit code 1\nfatal: bad token {TOKEN}", command=f"push --token {TOKEN}")
    assert not any(TOKEN.encode() in content for content in contents(home).values())
    assert hook("Stop", session="other") is None
    asked = hook("Stop")
    assert (
        asked["decision"] == "block"
        and "fatal: bad token" in asked["reason"]
        and "stopped" not in asked["reason"]
    )
    fail("fatal: something else")
    assert hook("Stop", stop_hook_active=True) is None and hook("Stop") is None


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", "{}", '{"hook_event_name": "Stop", "tool_input": 3}', "[" * 99999],
    ids=range(6),
)
def test_malformed_input_is_an_error_that_blocks_nothing_and_writes_nothing(tree, home, text):
    result = run("hook", "--unknown", stdin=text, code=1)
    assert result.out == "" and "input" in result.err and contents(home) == {}


def test_a_project_with_no_notes_hears_nothing(home):
    write(home, {"app/README.md": "# App\n", ".claude/projects/-other/memory/MEMORY.md": ""})
    assert hook("SessionStart", cwd=str(home / "app")) is None


def test_installing_keeps_what_is_there_and_is_done_once(tree, home):
    own = {"model": "x", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}
    write(
        home,
        {
            ".claude/settings.json": json.dumps(own, indent=4),
            ".codex/config.toml": '# mine\nmodel = "y"\n',
        },
    )
    assert "PostToolUseFailure" in run("hook", "--print", "claude").out
    for agent in ("claude", "codex"):
        run("hook", "--install", agent)
        assert "Nothing changed" in run("hook", "--install", agent).out
    files = {p: c.decode() for p, c in contents(home).items() if "/notedesk/" not in p}
    settings = json.loads(files[".claude/settings.json"])
    assert settings["model"] == "x" and settings["hooks"]["Stop"][0] == own["hooks"]["Stop"][0]
    assert settings["hooks"]["Stop"][1]["hooks"][0]["command"].endswith(
        f"hook --agent claude --tree {tree}"
    )
    assert "notedesk" in json.loads(files[".claude.json"])["mcpServers"]
    assert files[".codex/config.toml"].startswith('# mine\nmodel = "y"\n')
    assert "mcp" in tomllib.loads(files[".codex/config.toml"])["mcp_servers"]["notedesk"]["args"]
    write(home, {".codex/hooks.json": "{ broken"})
    assert "hooks.json" in run("hook", "--install", "codex", code=1).err
