import pytest
from mcp.server.mcpserver.exceptions import ToolError

from notedesk.cli.mcp_server import LocalCaller
from notedesk.cli.mcp_tools import Tools
from support import commit, git, run, write

FOLDER = "projects/github.com/acme/app"


@pytest.fixture(autouse=True)
def project(tree, home, monkeypatch):
    commit(home / "app", {})
    git(home / "app", "remote", "add", "origin", "git@github.com:acme/app.git")
    monkeypatch.chdir(home / "app")
    monkeypatch.setenv("NOTEDESK_MAX_NOTES", "2")
    others = {f"projects/github.com/acme/other/{n}.md": "# Other\n" for n in range(3)}
    write(
        tree, others | {"INDEX.md": "# Index\n", "style.md": "# Style\n", f"{FOLDER}/a.md": "# A\n"}
    )


def add(text, *options, code=0):
    return run("note", "add", "--kind", "gotcha", text, *options, code=code)


def test_a_full_repository_takes_no_lesson_until_one_is_retired():
    add("Seed first.")
    assert "github.com/acme/app has as many notes as `max_notes`" in add("Lint next.", code=1).err
    with pytest.raises(ToolError, match="max_notes"):
        Tools(LocalCaller(None, "ann")).save("gotcha", "Lint next.")
    run("note", "retire", f"{FOLDER}/a.md", "--why", "Old")
    add("Lint next.")


def test_pending_lessons_count_and_can_still_be_approved(monkeypatch):
    monkeypatch.setenv("NOTEDESK_APPROVAL", "true")
    add("Seed first.", "--agent", "ann")
    add("Lint next.", "--agent", "bob", code=1)
    run("note", "approve", "seed-first.md")


def test_the_global_notes_have_a_limit_of_their_own():
    add("Be brief.", "--global")
    add("Be kind.", "--global", code=1)
    add("Seed first.")
