import os
import re

import pytest

from notedesk.cli import workbench
from notedesk.cli.mcp_server import LocalCaller
from notedesk.cli.mcp_tools import Tools
from notedesk.core.desk.overview import places_named
from support import commit, contents, git, run, write

ADD = ("note", "add", "--kind", "gotcha", "Migrate first.")


def memory_of(home, project):
    return home / ".claude/projects" / re.sub(r"[\W_]", "-", str(project)) / "memory"


@pytest.fixture
def other(home):
    files = {"MEMORY.md": "- [x](x.md) - Foreign.\n", "x.md": "---\nname: x\n---\nForeign.\n"}
    return write(memory_of(home, "/another"), files)


@pytest.mark.parametrize("folder", ["app/src", "branch", "branch/src"])
def test_a_worktree_uses_the_main_checkouts_memory(home, other, monkeypatch, folder):
    commit(home / "app", {"src/a.py": ""})
    git(home / "app", "worktree", "add", "-q", home / "branch")
    own = write(memory_of(home, home / "app"), {"MEMORY.md": ""})
    monkeypatch.chdir(home / folder)
    assert run(*ADD, "--json").json["tree"] == str(own)
    assert "Migrate" in run("brief").out and "Foreign" not in run("brief").out
    assert f"Tree: {own}" in run("undo").out
    assert f"Tree: {own}" in Tools(LocalCaller(None, "ann")).save("gotcha", "Seed next.")


@pytest.mark.parametrize("command", [ADD, ("brief",), ("brief", "--json")])
@pytest.mark.parametrize("folder", ["app", "."])
def test_an_agent_with_no_tree_is_told_so(home, other, monkeypatch, command, folder):
    commit(home / "app", {"README.md": "# App\n"})
    monkeypatch.chdir(home / folder)
    before = contents(home)
    assert "No notes tree" in run(*command, code=1).err
    assert contents(home) == before


def test_a_search_never_reaches_another_project(home, other, monkeypatch):
    assert "No notes tree" in run("search", "Foreign", code=1).err
    commit(home / "app", {"README.md": "# App\n"})
    monkeypatch.chdir(home / "app")
    assert run("search", "Foreign", "--json").json == {"hits": [], "closest": []}


def test_only_a_person_looking_from_home_sees_another_project(home, other, monkeypatch):
    assert run("status", "--json").json["tree"] == str(other)
    for command in (("check", "--fix"), ("undo",), ("sync",), ("log",)):
        assert "No notes tree" in run(*command, code=1).err
    monkeypatch.chdir(write(home / "app", {}))
    assert "No notes tree" in run("status", code=1).err


def test_the_workbench_lists_trees_unless_it_is_plain_which_is_meant(home, other, monkeypatch):
    seen = []
    monkeypatch.setattr(workbench, "_choose", lambda: seen.append("list"))
    monkeypatch.setattr(workbench, "_run", lambda project: seen.append(project.main.tree))
    own = write(memory_of(home, home / "own"), {"MEMORY.md": ""})
    for folder in (write(home / "app", {}), home, write(home / "own", {}), other):
        monkeypatch.chdir(folder)
        run()
    assert seen == ["list", "list", own, other]
    assert [place.folder for place in places_named(home, os.environ)] == [other, own]


def test_an_empty_memory_does_not_outrank_the_repositorys_notes(home, monkeypatch):
    commit(home / "app", {"docs/adr/0001-a.md": "# A\n"})
    write(memory_of(home, home / "app"), {})
    monkeypatch.chdir(home / "app")
    assert run("status", "--json").json["tree"] == str(home / "app/docs/adr")
