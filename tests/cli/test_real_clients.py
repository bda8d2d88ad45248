"""Events in the shapes that Claude Code 2.1.358 and Codex 0.177.3 were seen to send."""

import json
import shlex
import subprocess

import pytest

from notedesk.core.store.connected import last_runs
from support import host_of, run, texts, write

ERROR = "ERROR: relation users does not exist"
COMMAND = {"command": "make migrate"}


class Client:
    def __init__(self, home):
        self.home, self.transcript = home, home / "transcript.jsonl"
        self.calls = 0

    def send(self, event, **fields):
        common = {
            "session_id": "452f14c6",
            "transcript_path": str(self.transcript),
            "cwd": str(self.home),
            "hook_event_name": event,
            "permission_mode": "default",
        }
        result = run("hook", "--agent", self.name, stdin=json.dumps(common | self.own | fields))
        return result.json if result.out else None

    def stop(self, again=False):
        return self.send("Stop", stop_hook_active=again, last_assistant_message="Done.")


class Claude(Client):
    name = "claude"
    own = {"prompt_id": "1a33a22d", "effort": {"level": "medium"}}  # noqa: RUF012

    def ran(self, output, code):
        return self.send(
            "PostToolUseFailure",
            tool_name="Bash",
            tool_input=COMMAND,
            tool_use_id="toolu_2",
            error=f"Exit code {code}\n{output}",
            is_interrupt=False,
            duration_ms=51,
        )


class Codex(Client):
    name = "codex"
    own = {"turn_id": "01a2ad36", "model": "a-model"}  # noqa: RUF012

    def ran(self, output, code, **fields):
        self.calls += 1
        call = f"call_{self.calls}"
        item = {"type": "CommandExecution", "id": call, "aggregated_output": output}
        records = [
            {"type": "response_item", "payload": {"type": "function_call", "call_id": call}},
            {"type": "event_msg", "payload": {"item": item | {"exit_code": code}}},
            {"type": "response_item", "payload": {"call_id": call, "output": output}},
        ]
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        event = {"tool_name": "Bash", "tool_input": COMMAND, "tool_use_id": call}
        return self.send("PostToolUse", **event, tool_response=output, **fields)


@pytest.fixture(params=[Claude, Codex])
def client(request, tree, home):
    return request.param(home)


def context(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def test_a_whole_session(client, tree):
    run("note", "add", "--kind", "gotcha", "--error", ERROR, "Migrate first.")
    assert "Migrate first" in context(client.send("SessionStart", source="startup"))
    assert "Migrate first." in context(client.ran(f"{ERROR}\n", 3))
    assert client.ran("ls: cannot access '/x': No such file or directory\n", 2) is None
    assert "cannot access" in client.stop()["reason"]
    assert client.stop(again=True) is None
    assert len(last_runs(host_of(tree), client.name)) == 3


def test_the_command_that_stop_suggests_saves_to_that_tree_as_that_agent(client, tree, monkeypatch):
    write(tree, {".notedesk.toml": "approval = true"})
    client.ran(ERROR, 1)
    reason = client.stop()["reason"]
    command = reason.split("`")[-2]
    assert reason.index("`save`") < reason.index(command)
    monkeypatch.delenv("NOTEDESK_TREE")
    subprocess.run(shlex.split(command), check=True, cwd=client.home, capture_output=True)
    assert [p.split("/")[1] for p in texts(tree) if p.startswith(".pending/")] == [client.name]


def test_what_a_codex_command_prints_is_not_its_exit_code(tree, home):
    codex = Codex(home)
    codex.ran("failed", 1)
    codex.stop()
    codex.ran(f'Exit code 1\n{ERROR} "call_1" "exit_code":1', 0)
    for missing in (None, str(home / "gone.jsonl"), str(home), "\0"):
        codex.ran(f"Exit code 1\n{ERROR}", 1, transcript_path=missing)
    assert codex.stop() is None


def test_a_cd_in_claude_code_does_not_change_the_tree(home, monkeypatch):
    for name in ("one", "two"):
        write(home / name, {"docs/agent-memory/a.md": f"# About {name}\n\nText.\n"})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home / "one"))
    assert "About one" in context(Claude(home).send("SessionStart", cwd=str(home / "two")))
    assert "About two" in context(Codex(home).send("SessionStart", cwd=str(home / "two")))


def test_a_large_budget_stops_short_of_where_the_client_would_cut(client, tree):
    notes = {
        f"n{n}.md": f"# Note {n}\n\n{'Some words. ' if n % 2 else '日本語'}\n" for n in range(400)
    }
    write(tree, notes | {".notedesk.toml": "brief_budget = 9000"})
    given = context(client.send("SessionStart"))
    assert 9000 < len(given.encode()) < 10_000 and given.endswith("lists them all.\n")


def test_the_prompt_hook_names_a_matching_note_once_and_is_otherwise_silent(client, tree):
    notes = {f"n{n}.md": f"# Fix the tests of part {n}\n\nRun them again.\n" for n in range(30)}
    write(tree, notes | {"tls.md": "# Rotating the proxy certificate\n\nUse the script.\n"})

    def ask(prompt):
        return client.send("UserPromptSubmit", prompt=prompt)

    for unrelated in ("", "yes", "fix the tests", "is there a proxy?", "make the button blue"):
        assert ask(unrelated) is None
    request = "Please rotate the certificate on our proxy"
    assert context(ask(request)).split("\n")[1:] == [
        "- Rotating the proxy certificate (tls.md), today: Use the script.",
        "",
    ]
    assert ask(request) is None
    client.send("SessionStart", source="compact")
    assert "tls.md" in context(ask(request))
    run("note", "retire", "tls.md", "--why", "Automatic now.")
    client.send("SessionStart", source="compact")
    assert ask(request) is None
