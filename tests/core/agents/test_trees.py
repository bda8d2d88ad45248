"""Each agent's memory is found, read in its own form, and judged by its own rules."""

import os

import pytest

from notedesk.core.notes.agents.claude import project_name
from notedesk.core.notes.settings.host import open_host
from notedesk.core.notes.settings.places import NoTreeError, project_of
from support import commit, days_ago, findings, host_of, run, write


def checked():
    report = run("check", "--json", code=None).json
    return report["dialect"], sorted((f["rule"], f["path"]) for f in report["findings"])


@pytest.fixture
def shop(home, monkeypatch):
    commit(home / "shop", {"README.md": "# Shop\n"})
    monkeypatch.chdir(home / "shop")
    return home / "shop"


def test_serena_needs_no_index_and_has_global_memories(shop):
    notes = {"memory-index.md": "- [a](a.md)\n", "a.md": "See mem:global/style, mem:gone.\n"}
    write(shop / ".serena/memories", {**notes, "b.md": "Tabs.\n"})
    assert checked() == ("serena", [("broken-link", "a.md")])


def test_a_memory_banks_state_pages_go_stale(shop):
    old = f"Last updated: {days_ago(90)}\n\n"
    write(shop / "memory-bank", {"progress.md": f"{old}Half.\n", "techContext.md": f"{old}Go.\n"})
    assert checked() == ("cline", [("stale-state", "progress.md")])


def test_a_memory_bank_does_not_age_while_its_project_is_idle(home, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{days_ago(85)}T12:00:00")
    commit(home / "idle", {"memory-bank/progress.md": f"Last updated: {days_ago(90)}\n\nHalf.\n"})
    monkeypatch.chdir(home / "idle")
    assert checked() == ("cline", [])


def test_solutions_need_a_header(shop):
    write(shop / "docs/solutions/db", {"a.md": "---\ntitle: A\n---\nLocks.\n", "b.md": "Slow.\n"})
    assert checked() == ("solutions", [("missing-frontmatter", "db/b.md")])


def test_cursors_headers_are_not_yaml(shop):
    rule = (
        "---\ndescription: Rust: style\nglobs: *.rs\n---\n[a](mdc:README.md) [b](mdc:src/gone.rs)\n"
    )
    write(
        shop / ".cursor/rules", {"rust.mdc": rule, "bare.mdc": "Tabs.\n", "plain.md": "Spaces.\n"}
    )
    expected = [
        ("dead-import", "rust.mdc"),
        ("ignored-rule", "bare.mdc"),
        ("ignored-rule", "plain.md"),
    ]
    assert checked() == ("cursor", expected)
    assert "in 3 notes" in run("check").out


def test_an_openclaw_workspace_is_not_claudes(home):
    files = {
        "SOUL.md": "Be kind.\n",
        "MEMORY.md": "- A fact.\n" * 300,
        "app/a.md": "[x](gone.md)\n",
    }
    tree = write(home / ".openclaw/workspace", {**files, "memory/2026-01-02.md": "Met Sam.\n"})
    write(tree, {"README.md": "Install it as [the guide](gone.md) says.\n"})
    assert checked() == ("openclaw", [])
    assert host_of(tree).values_file == tree / "SOUL.md"
    write(tree, {"MEMORY.md": "- A fact.\n" * 3000})
    assert checked() == ("openclaw", [("over-budget", "MEMORY.md")])


def test_hermes_is_found_from_home(home):
    tree = write(
        home / ".hermes/memories", {"MEMORY.md": "A.\n§\nB.\n", "USER.md": "Likes tea. " * 200}
    )
    assert checked() == ("hermes", [("over-budget", "USER.md")])
    assert host_of(tree).values_file == home / ".hermes/SOUL.md"


def test_an_agent_is_given_neither_anothers_home_nor_cursors_rules(home, shop):
    write(home, {".hermes/memories/USER.md": "Tea.\n", ".openclaw/workspace/MEMORY.md": "Fact.\n"})
    write(shop, {".cursor/rules/a.mdc": "Tabs.\n"})
    with pytest.raises(NoTreeError):
        open_host(None, os.environ, shop)


def test_claudes_memory_follows_its_settings(home, shop):
    write(
        home,
        {".claude/settings.json": '{"autoMemoryDirectory": "~/mine"}', "mine/MEMORY.md": "A.\n"},
    )
    assert host_of(None).tree == home / "mine"
    write(
        shop,
        {
            ".claude/settings.local.json": '{"autoMemoryDirectory": "~/ours"}',
            "../ours/a.md": "A.\n",
        },
    )
    assert host_of(None).tree == home / "ours"


def test_a_long_path_is_named_as_claude_names_it(home, monkeypatch):
    seen = "/tmp/shop/é😀_" + "a" * 120 + "/" + "b" * 100
    assert project_name(seen) == "-tmp-shop-----" + "a" * 120 + "-" + "b" * 65 + "-g672i"
    project = write(home / ("a" * 200) / "deep/er", {})
    memory = write(
        home / ".claude/projects" / project_name(str(project)) / "memory", {"MEMORY.md": "A.\n"}
    )
    monkeypatch.chdir(project)
    assert (host_of(None).tree, project_of(memory)) == (memory, project)


def test_a_named_tree_is_checked_with_its_projects_files_and_not_yours(home, shop, monkeypatch):
    write(home, {".claude/CLAUDE.md": "@mine.md\n", ".codex/skills/a/SKILL.md": "No header.\n"})
    write(shop, {"CLAUDE.md": "Hi.\n@gone.md\n", ".agents/skills/b/SKILL.md": "No header.\n"})
    write(shop, {"docs/agent-memory/index.md": "# Index\n"})
    assert "~/.claude/CLAUDE.md" in [f["path"] for f in findings("dead-import")]
    monkeypatch.setenv("NOTEDESK_TREE", str(shop / "docs/agent-memory"))
    assert [
        (f["path"], f["line"], f["target"]) for f in findings("dead-import", "refused-skill")
    ] == [
        ("~/shop/CLAUDE.md", 2, "~/shop/gone.md"),
        ("~/shop/.agents/skills/b/SKILL.md", 1, None),
    ]
    memory = home / ".claude/projects" / project_name(str(shop)) / "memory"
    monkeypatch.setenv("NOTEDESK_TREE", str(write(memory, {"MEMORY.md": "A.\n"})))
    assert "~/.claude/CLAUDE.md" in [f["path"] for f in findings("dead-import")]


def test_a_cursor_rule_keeps_its_suffix_and_its_links(shop, monkeypatch):
    header = "---\nalwaysApply: true\n---\n"
    link = "[the style](mdc:.cursor/rules/style.mdc)\n"
    rules = write(shop / ".cursor/rules", {"style.mdc": f"{header}Tabs.\n", "a.mdc": header + link})
    monkeypatch.setenv("NOTEDESK_TREE", str(rules))
    run("move", "style.mdc", "layout")
    for more in ("Always.", "Even on Fridays."):
        run("note", "add", "--kind", "gotcha", f"Lint first. {more}")
    assert sorted(os.listdir(rules)) == [
        "a.mdc",
        "layout.mdc",
        "lint-first-2.mdc",
        "lint-first.mdc",
    ]
    assert "(mdc:.cursor/rules/layout.mdc)" in (rules / "a.mdc").read_text()
    (rules / "layout.mdc").unlink()
    assert [rule for rule, path in checked()[1] if path == "a.mdc"] == ["dead-import"]


def test_a_tree_that_is_passed_over_is_named(home, shop, monkeypatch):
    write(home, {".hermes/memories/USER.md": "Tea.\n"})
    assert ".hermes" not in run("brief", code=1).err
    write(shop, {".cursor/rules/a.mdc": "Tabs.\n"})
    assert ".cursor/rules only when named" in run("brief", code=1).err
    monkeypatch.chdir(home)
    assert ".hermes/memories only when named" in run("search", "tea", code=1).err


def test_an_overrun_that_cuts_no_entry_still_loses_text(home, shop):
    memory = home / ".claude/projects" / project_name(str(shop)) / "memory"
    write(memory, {"MEMORY.md": "- A fact.\n" * 210})
    assert "from line 201: the rest of the page." in run("check", code=1).out
