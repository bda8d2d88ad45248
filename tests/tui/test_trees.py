import re
import threading

import pytest

from notedesk.tui.screens import trees
from support import run, workbench, write

STALE = "Status: draft\nDate: 2020-01-01\n"


@pytest.fixture
def machine(home):
    project = write(home / "code/my-app", {})
    memory = home / ".claude/projects" / re.sub(r"[\W_]", "-", str(project)) / "memory"
    note = "---\nname: a\ndescription: A.\ntype: user\n---\nText.\n"
    write(memory, {"MEMORY.md": "- [a](a.md) - A.\n", "a.md": note})
    write(home / "broken/docs/agent-memory", {"a.md": "# A\n", ".notedesk.toml": "= oops"})
    write(home / "site/docs/agent-memory", {"a.md": STALE, "b.md": STALE})
    return memory


def test_status_has_a_line_for_each_tree(machine, home):
    lines = [" ".join(line.split()) for line in run("status", "--all").out.splitlines()]
    assert lines[0] == "~/code/my-app (Claude Code) clear"
    assert lines[1].startswith("~/broken/docs/agent-memory cannot be read: ") and "TOML" in lines[1]
    assert lines[2:] == ["~/site/docs/agent-memory 2 to check"]
    assert run("status", "--all", "--short").out == (
        "notes: ~/broken/docs/agent-memory: cannot be read; ~/site/docs/agent-memory: 2 to check\n"
    )
    clear, broken, site = run("status", "--all", "--json").json["trees"]
    assert (clear["tree"], clear["waiting"], site["groups"]) == (str(machine), 0, {"warning": 2})
    assert "TOML" in broken["error"]
    assert "contradict" in run("status", "--all", "--tree", home, code=2).err


def test_a_tree_anywhere_is_listed_once_work_was_done_in_it(home):
    assert run("status", "--all", "--short").out == "notes: no tree\n"
    tree = write(home.parent / "far", {"a.md": "# A\n"})
    run("move", "a.md", "b.md", "--tree", tree)
    assert [row["tree"] for row in run("status", "--all", "--json").json["trees"]] == [str(tree)]


async def test_a_slow_or_broken_tree_holds_nothing_up(machine, home, monkeypatch):
    gate, look_into = threading.Event(), trees.look_into
    monkeypatch.setattr(
        trees,
        "look_into",
        lambda t, env: (t.folder != machine or gate.wait(30)) and look_into(t, env),
    )
    async with workbench(write(home / "notes", {"a.md": "# A\n"})) as desk:
        desk.burst("t")
        await desk.sees(
            "cannot be read ~/site/docs/agent-memory 2 to check".replace(" ~", " │ │ ~")
        )
        assert "(Claude Code) reading…" in desk.words
        gate.set()
        await desk.sees("(Claude Code) clear")
        await desk.press("j", "j", "enter")
        assert "not valid TOML" in desk.words and desk.app.is_running


def test_the_workbench_opens_on_the_list(machine, terminal):
    screen = terminal()
    screen.sees("~/site/docs/agent-memory 2 to check")
    screen.press("G", "Enter")
    screen.sees("[1 Inbox 2]")
    screen.press("t")
    screen.sees("~/site/docs/agent-memory (open)")
    screen.press("/", "my-app", "Enter")
    screen.sees("Nothing needs you")
