"""Whatever a lesson says, it is saved as words, given to agents, and can be forgotten."""

import re

import pytest

from notedesk.core.notes.targets import is_journal
from support import commit, contents, findings, git, run, texts, workspace_of, write

OLD = "---\nname: old\ndescription: Old\n---\n# Old\n\nStill true.\n"
# Each dialect, by its folder below home and the files that it starts with.
TREES = {
    "plain": ("notes", {}),
    "listed": ("notes", {"INDEX.md": "- [Old](old.md) - Still true.\n"}),
    "table": ("notes", {"INDEX.md": "| Note | About |\n| --- | --- |\n| [Old](old.md) | True |\n"}),
    "claude": (".claude/projects/APP/memory", {"MEMORY.md": "- [Old](old.md) — Still true.\n"}),
    "codex": ("codex-notes", {"INDEX.md": "- `old.md` - Still true.\n"}),
    "codex-memories": (".codex/memories", {"memory_summary.md": "v1\n\n## Tips\n"}),
    "brain": (".hoshi/brain", {"old.md": "# Old\n\nStill true.\n"}),
    "dated": ("app/docs/agent-memory", {"index.md": "# Index\n\n- [Old](old.md) - True.\n"}),
    "decisions": ("app/docs/adr", {"0001-a.md": "# A\n\nText.\n", "0002-b.md": "# B\n\nMore.\n"}),
    "cline": ("app/memory-bank", {}),
    "cursor": ("app/.cursor/rules", {"old.md": None, "old.mdc": OLD}),
    "serena": ("app/.serena/memories", {}),
    "solutions": ("app/docs/solutions", {}),
    "openclaw": (".openclaw/workspace", {}),
}
LESSONS = [
    "Index. Add one on user_id.",
    "Index",
    "README",
    "README. Keep it short.",
    "MEMORY. It leaks in the worker.",
    "CLAUDE. Ask it twice.",
    "AGENTS. They need a token each.",
    "TEMPLATE. Copy it first.",
    "ADR template. It lives in the wiki.",
    "Memory index. Rebuild it weekly.",
    "Active context. Pass it along.",
    "Changelog. Write it last.",
    "0001 is the first port.",
    "Superseded by uv: never call pip.",
    "Supersedes old.md for good.",
    "Use uv. This supersedes [old](old.md).",
    "Status: retired hosts still answer ping",
    "Status",
    "Hosts | Status: retired | Owner: Sam",
    "DEPRECATED: the v1 client hangs.",
    "Deprecated.",
    "Avoid the slow client (deprecated)",
    "Mind the sign (_retired_) on the rack.",
    "Check twice. This note is obsolete.",
    "Pinned: true",
    "Kind: words matter.",
    "Error: none is printed.",
    "Updated: 2001-02-03 was the outage.",
    "Date: 05/06/2026 is the launch.",
    "2020-01-01 broke the parser.",
    "--- starts a YAML document.",
    "# is a comment in make.",
    "``` opens a fence.",
    "<!-- hides the rest.",
    "<<<<<<< HEAD marks ours.",
    ">>>>>>> theirs ends it.",
    "[Gone](gone.md) and [[lost]] and @missing.md are dead.",
    "[x]: gone.md",
    "Never print </content>",
    "Run `a very long command with many flags that goes on and on --past the title` first.",
]


@pytest.fixture
def app(home, monkeypatch):
    commit(home / "app", {})
    git(home / "app", "remote", "add", "origin", "git@github.com:acme/app.git")
    monkeypatch.chdir(home / "app")
    return home / "app"


def tree_of(name, app, monkeypatch):
    folder, files = TREES[name]
    root = app.parent / folder.replace("APP", re.sub(r"[^A-Za-z0-9]", "-", str(app)))
    monkeypatch.setenv("NOTEDESK_TREE", str(root))
    return write(root, {k: v for k, v in {"old.md": OLD, **files}.items() if v})


def add(text, *options, code=0):
    return run("note", "add", "--kind", "gotcha", *options, "--", text, code=code)


def faults():
    return {(f["rule"], f["path"]) for f in findings() if f["severity"] != "suggestion"}


@pytest.mark.parametrize("name", TREES)
def test_a_lessons_words_stay_words(app, monkeypatch, name):
    root = tree_of(name, app, monkeypatch)
    before, known = workspace_of(root).tree, faults()
    was = before.dialect.name, before.catalogue.pages
    saved = {
        lesson: add(lesson, "--global", "--json").json["events"][0]["path"] for lesson in LESSONS
    }
    tree, brief = workspace_of(root).tree, run("brief", "--all").out
    assert (tree.dialect.name, tree.catalogue.pages) == was and not tree.ended
    assert {fault for fault in faults() - known if fault[1] != "old.md"} == set()
    for lesson, path in saved.items():
        note = tree.page(path)
        assert tree.text(path).endswith(f"{lesson}\n") and not (note.pinned or note.error), lesson
        assert re.search(rf"\({re.escape(path)}\), today", brief), lesson
        assert not is_journal(path) and "-" in path.rpartition("/")[2]
    for lesson in (
        LESSONS[0],
        "Superseded by uv: never call pip.",
        "Status: retired hosts still answer ping",
    ):
        assert lesson.rstrip(".") in brief
        assert "already says" in add(lesson, code=1).err


@pytest.mark.parametrize("name", ["plain", "claude", "cursor"])
def test_an_approved_lesson_stays_words_too(app, monkeypatch, name):
    root = write(tree_of(name, app, monkeypatch), {".notedesk.toml": "approval = true"})
    for lesson in ("Deprecated.", "Mind the sign (_retired_) on [the rack](rack.md)."):
        run("note", "approve", add(lesson, "--json").json["events"][0]["path"])
        assert lesson.rstrip(".") in run("brief").out.replace("\\", "")
    assert not workspace_of(root).tree.ended
    run("note", "forget", "--yes")
    assert "rack" not in run("brief").out


def test_an_error_ends_no_lesson(tree):
    add("Use the new page.", "--error", "Error: this page is deprecated")
    assert "Use the new page" in run("brief").out
    assert [note.error for note in map(workspace_of(tree).tree.page, texts(tree))] == [
        "Error: this page is deprecated"
    ]


@pytest.mark.parametrize("name", ["templates", "archive"])
def test_a_repositorys_name_ends_no_lesson(app, tree, name):
    git(app, "remote", "set-url", "origin", f"git@github.com:acme/{name}.git")
    add("Migrate first.")
    assert "Migrate first" in run("brief").out


def test_claude_codes_first_lesson_gets_an_index(app, monkeypatch):
    root = write(tree_of("claude", app, monkeypatch), {"MEMORY.md": None, "old.md": None})
    add("Migrate first.")
    assert "(migrate-first.md)" in texts(root)["MEMORY.md"]
    write(root, {"MEMORY.md": "A fact.\n" * 200})
    assert "will not load" in add("Seed second.").out


def test_hermes_is_given_no_file_that_it_would_not_load(home, monkeypatch):
    root = write(home / ".hermes/memories", {"MEMORY.md": "One.\n§\nTwo.\n"})
    monkeypatch.setenv("NOTEDESK_TREE", str(root))
    assert "nothing was saved" in add("Migrate first.", code=1).err
    assert list(texts(root)) == ["MEMORY.md"]


@pytest.mark.parametrize("name", TREES)
def test_a_lesson_is_forgotten_in_every_dialect(app, monkeypatch, name):
    root = tree_of(name, app, monkeypatch)
    add("Be brief everywhere.", "--global")
    path = add("Migrate the zebra first.", "--json").json["events"][0]["path"]
    add("Feed the zebra too.")
    run("note", "retire", path, "--why", "Done")
    assert "nothing was forgotten" in run("note", "forget", "github.com/a/b", "--yes", code=1).err
    run("note", "forget", "--yes")
    assert not any(b"the zebra" in content for content in contents(app.parent).values())
    assert "Be brief" in run("brief").out
    # All of Claude Code's memory is about its project. Elsewhere, people's notes stay.
    assert any(root.glob("old.*")) == (name != "claude")
    assert "nothing was forgotten" in run("note", "forget", "--yes", code=1).err


def test_forgetting_says_what_stays(app, monkeypatch):
    write(tree_of("claude", app, monkeypatch), {"MEMORY.md": "# Memory\n\nDeploys are slow.\n"})
    assert "still given 1 line of MEMORY.md" in run("note", "forget", "--yes").out
