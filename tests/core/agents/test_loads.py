"""What each agent loads. For Claude Code and Codex, these are the results that they gave."""

import json

import pytest

from notedesk.core.store.connected import note_run
from support import commit, fates, host_of, loaded, run, write


@pytest.fixture
def shop(home):
    commit(home / "shop", {"README.md": "# Shop\n"})
    return home / "shop"


def test_claude_loads_yours_first_then_each_folder_down(home, shop):
    write(home, {".claude/CLAUDE.md": "Mine. @~/me.md\n", "me.md": "Me.\n", "CLAUDE.md": "Home.\n"})
    write(home, {".claude/settings.json": '{"claudeMdExcludes": ["**/old.md"]}'})
    rules = {"all.md": "All.\n", "old.md": "Old.\n", "web.md": "---\npaths: web/**\n---\nWeb.\n"}
    write(shop / ".claude/rules", rules)
    commit(
        shop, dict.fromkeys(("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "web/CLAUDE.md"), "Hi.\n")
    )
    assert fates("claude", shop) == [
        (".claude/CLAUDE.md", "loaded"),
        ("me.md", "loaded"),
        ("CLAUDE.md", "loaded"),
        ("shop/CLAUDE.md", "loaded"),
        ("shop/.claude/rules/all.md", "loaded"),
        ("shop/CLAUDE.local.md", "loaded"),
        ("shop/.claude/rules/web.md", "on-demand"),
        ("shop/web/CLAUDE.md", "on-demand"),
        ("shop/AGENTS.md", "skipped"),
        ("shop/.claude/rules/old.md", "skipped"),
    ]


def test_claude_takes_agents_md_where_the_project_has_none_of_its_own(home, shop):
    write(home, {".claude/CLAUDE.md": "Mine.\n", "shop/AGENTS.md": "Ours.\n"})
    assert fates("claude", shop) == [(".claude/CLAUDE.md", "loaded"), ("shop/AGENTS.md", "loaded")]


@pytest.mark.parametrize("has_git", [True, False])
def test_every_file_that_claude_can_load_is_named_with_its_kind(home, has_git):
    kinds = {
        ".claude/commands/mine.md": "command",
        ".claude/agents/mine.md": "subagent",
        "shop/.claude/commands/git/ship.md": "command",
        "shop/.claude/agents/team/tester.md": "subagent",
        "shop/.claude/agent-memory/tester/MEMORY.md": "memory",
        "shop/web/CLAUDE.md": "instructions",
        "shop/web/style.md": "import",
        "shop/api/CLAUDE.local.md": "instructions",
        "shop/app/ios/.claude/rules/swift.md": "rule",
        "shop/app/ios/.claude/skills/sign/SKILL.md": "skill",
    }
    if has_git:
        ignored = "CLAUDE.local.md\n.claude/\nnode_modules/\n"
        commit(home / "shop", {".gitignore": ignored, "api/main.py": "", "app/ios/a.swift": ""})
    write(home, dict.fromkeys([*kinds, "shop/node_modules/x/CLAUDE.md"], "Hi.\n"))
    write(home, {"shop/web/CLAUDE.md": "@style.md\n"})
    assert {name: row["kind"] for name, row in loaded("claude", home / "shop").items()} == kinds


def test_claudes_imports(home, shop):
    text = "See @1.md, not `@code.md`.\n\n<!-- @hidden.md -->\n\nAsk @alice of @types/node.\n@gone.md @~/far.md\n"
    chain = {f"{n}.md": f"@{n + 1}.md @CLAUDE.md\n" for n in range(1, 6)}
    write(shop, {"CLAUDE.md": text, "../far.md": "Far.\n", **chain})
    rows = loaded("claude", shop)
    assert [name for name, row in rows.items() if row["loaded"]][1:] == [
        f"shop/{n}.md" for n in (1, 2, 3, 4)
    ]
    dropped = {name: row["rule"] for name, row in rows.items() if not row["loaded"]}
    assert dropped == {"shop/5.md": "dead-import", "shop/gone.md": "dead-import", "far.md": None}
    assert rows["shop/gone.md"]["importedAt"] == {"file": str(shop / "CLAUDE.md"), "line": 6}
    approval = {"projects": {str(shop): {"hasClaudeMdExternalIncludesApproved": True}}}
    write(home, {".claude.json": json.dumps(approval)})
    assert loaded("claude", shop)["far.md"]["fate"] == "loaded"


@pytest.mark.parametrize(
    ("index", "cut"),
    [
        ("- a\n" * 200, None),
        ("- a\n" * 203, {"from": 201, "to": 203}),
        ("---\nname: m\n---\n<!-- a\nb -->\n" + "- a\n" * 201, {"from": 206, "to": 206}),
        (("記" * 110 + "\n") * 150, None),
        (("x" * 999 + "\n") * 30, {"from": 26, "to": 30}),
    ],
    ids=["full", "lines", "asides", "japanese", "characters"],
)
def test_claude_cuts_its_index_by_lines_and_characters(home, shop, index, cut):
    write(home, {".claude/settings.json": '{"autoMemoryDirectory": "~/m"}', "m/MEMORY.md": index})
    assert loaded("claude", shop)["m/MEMORY.md"]["cut"] == cut


def test_codexs_project_files_share_one_budget(home, shop):
    write(home, {".codex/config.toml": "project_doc_max_bytes = 100\n", "AGENTS.md": "Home.\n"})
    write(home / ".codex", {"AGENTS.md": "Mine.\n" * 50, "AGENTS.override.md": " \n"})
    files = {"AGENTS.md": "é" * 39 + "\n", "a/AGENTS.override.md": "123456789\n" * 5}
    write(shop, {**files, "a/AGENTS.md": "Shadowed.\n", "a/b/AGENTS.md": "Late.\n"})
    rows = loaded("codex", shop / "a/b")
    assert [(name, row["loaded"], row["rule"]) for name, row in rows.items()] == [
        (".codex/AGENTS.md", 300, None),
        ("shop/AGENTS.md", 79, None),
        ("shop/a/AGENTS.override.md", 21, "over-budget"),
        (".codex/AGENTS.override.md", 0, None),
        ("shop/a/AGENTS.md", 0, None),
        ("shop/a/b/AGENTS.md", 0, "over-budget"),
        ("AGENTS.md", 0, None),
    ]
    assert rows["shop/a/AGENTS.override.md"]["cut"] == {"from": 3, "to": 5}


@pytest.mark.parametrize(
    ("skill", "fate"),
    [
        ("---\ndescription: Ships.\n---\n", "listed"),
        ("---\ndescription: Use when: shipping\n---\n", "listed"),
        (f"---\ndescription: {'x' * 1100}\n---\n", "listed"),
        ("Use this when shipping.\n", "skipped"),
        ("\n---\ndescription: Ships.\n---\n", "skipped"),
        ("---\nname: ship\n---\n", "skipped"),
        ("---\nname: [a]\ndescription: Ships.\n---\n", "skipped"),
        (f"---\nname: {'n' * 65}\ndescription: Ships.\n---\n", "skipped"),
        ('---\ndescription: "A "b" c"\n---\n', "skipped"),
    ],
    ids=lambda value: value[:24],
)
def test_the_skills_that_codex_refuses(home, shop, skill, fate):
    write(home, {".agents/skills/ship/SKILL.md": skill, ".codex/skills/.system/own/SKILL.md": "x"})
    assert fates("codex", shop) == [(".agents/skills/ship/SKILL.md", fate)]


def test_hermes_counts_entries_and_takes_one_kind_of_project_file(home, shop):
    memories = {"MEMORY.md": "One.\n§\nTwo.\n§\nOne.\n", "USER.md": "x" * 60, "other.md": "No.\n"}
    write(home / ".hermes/memories", memories)
    write(home, {".hermes/config.yaml": "memory:\n  user_char_limit: 50\n"})
    write(shop, {"AGENTS.md": "First.\n", "CLAUDE.md": "Second.\n"})
    rows = loaded("hermes", shop)
    assert "2 entries, in 11 of 2,200" in rows[".hermes/memories/MEMORY.md"]["why"]
    assert rows[".hermes/memories/USER.md"]["rule"] == "over-budget"
    skipped = [name for name, row in rows.items() if row["fate"] == "skipped"]
    assert skipped == [".hermes/memories/other.md", "shop/CLAUDE.md"]


def test_a_cursor_rules_header_decides_when_it_loads(shop):
    headers = {
        "a": "alwaysApply: true",
        "b": "description: Styles",
        "c": "globs: *.rs",
        "d": "globs:",
    }
    write(
        shop / ".cursor/rules", {f"{n}.mdc": f"---\n{h}\n---\nRule.\n" for n, h in headers.items()}
    )
    assert [fate for _, fate in fates("cursor", shop)] == [
        "loaded",
        "listed",
        "on-demand",
        "on-demand",
    ]


def test_cline_reads_its_bank_only_if_a_rule_says_to(shop):
    write(shop, {"memory-bank/progress.md": "Half done.\n"})
    assert fates("cline", shop) == [("shop/memory-bank", "skipped")]
    write(shop, {".clinerules/bank.md": "Read the memory bank first.\n"})
    assert fates("cline", shop)[-1] == ("shop/memory-bank", "on-demand")


def test_only_agents_with_something_to_load_are_listed(shop):
    assert "No agent has anything to load" in run("loads", shop).out
    write(shop, {".serena/memories/style.md": "Tabs.\n"})
    assert [each["agent"] for each in run("loads", shop, "--json").json["agents"]] == ["serena"]


def test_damaged_settings_and_odd_files_stop_nothing(home, shop):
    write(
        home,
        {
            ".claude/settings.json": "{'a",
            ".codex/config.toml": "[",
            "shop/AGENTS.md": b"\xff@\0.md",
        },
    )
    (shop / "CLAUDE.md").symlink_to("CLAUDE.md")
    assert "cannot be read" in loaded("claude", shop)["shop/CLAUDE.md"]["why"]
    assert loaded("codex", shop)["shop/AGENTS.md"]["fate"] == "loaded"


def test_it_says_whether_our_hooks_are_installed_and_when_they_ran(tree, shop):
    assert "not installed" in run("loads", shop, "--agent", "codex").out
    run("hook", "--install", "codex")
    assert "has never run here" in run("loads", shop).out
    note_run(host_of(tree), "codex", "Stop")
    assert "The Stop hook last ran just now." in run("loads", shop).out
    state = run("loads", shop, "--json").json["agents"][0]["notedesk"]
    assert [hook["event"] for hook in state["hooks"] if hook["lastRan"]] == ["Stop"]
    assert state["server"] == {"lastRan": None}
    assert "Notedesk is installed in Codex, and last ran just now." in run("check").out
    assert run("check", "--json").json["connections"] == {"codex": state}
