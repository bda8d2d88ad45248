"""Each of Claude Code's subagents has a memory of its own."""

import os

import pytest

from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.agents.agent import Account
from support import commit, run, write

NOTE = (
    "---\nname: locks\n---\nPostgres migrations need a lock timeout, or deploys stall checkout.\n"
)
INDEX = "- [Locks](locks.md)\n"


@pytest.fixture
def shop(home, monkeypatch):
    commit(home / "shop", {"README.md": "# Shop\n"})
    monkeypatch.chdir(home / "shop")
    return home / "shop"


def checked(tree):
    report = run("check", "--tree", tree, "--json", code=None).json
    return report["dialect"], [(f["rule"], f["path"], f["line"]) for f in report["findings"]]


def test_they_are_found_in_three_places_and_given_to_no_other_agent(home, shop):
    places = (
        "shop/.claude/agent-memory",
        "shop/.claude/agent-memory-local",
        ".claude/agent-memory",
    )
    memories = [home / place / "tester" for place in places]
    for memory in memories:
        write(memory, {"MEMORY.md": INDEX, "locks.md": NOTE, "../README.md": "Ours.\n"})
    assert AGENTS["claude"].subagent_memories(Account(home, os.environ), shop) == memories
    assert [checked(memory) for memory in memories] == [("claude-subagent", [])] * 3
    assert "locks" not in run("brief", code=None).out


def test_a_header_counts_against_the_limit_of_the_index(shop):
    memory = shop / ".claude/agent-memory/tester"
    write(memory, {"MEMORY.md": "---\nname: m\n---\n" + "- a\n" * 198})
    assert checked(memory)[1] == [("over-budget", "MEMORY.md", 201)]


def test_the_folder_above_them_judges_each_by_itself(shop):
    holder = shop / ".claude/agent-memory"
    write(holder / "a", {"MEMORY.md": INDEX + "- a\n" * 358, "locks.md": NOTE})
    write(holder / "b", {"MEMORY.md": INDEX, "locks.md": NOTE})
    assert checked(holder) == ("claude-subagents", [("over-budget", "a/MEMORY.md", 201)])
    write(holder / "b", {"again.md": NOTE.replace("locks", "again")})
    assert [path[0] for rule, path, _ in checked(holder)[1] if rule == "duplicate"] == ["b"]
