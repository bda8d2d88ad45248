"""What the agents other than Claude Code and Codex load, and whose a MEMORY.md is."""

import json

import pytest

from notedesk.core.notes.settings.places import project_of
from support import commit, fates, findings, host_of, loaded, run, write

LONG_INDEX = "- A fact.\n" * 250
EDITOR = ".config/Code/User"
YOUR_NOTES = f"{EDITOR}/globalStorage/github.copilot-chat/memory-tool/memories"


def offer(name, more=""):
    return f"---\nname: {name}\ndescription: Ships it\n{more}---\nShip.\n"


def faults(*rules):
    return [(each["rule"], each["path"], each["line"]) for each in findings(*rules)]


@pytest.fixture
def shop(home, monkeypatch):
    commit(home / "shop", {"README.md": "# Shop\n"})
    monkeypatch.chdir(home / "shop")
    return home / "shop"


@pytest.mark.parametrize(
    ("place", "files", "severity"),
    [
        ("notes", {}, "warning"),
        ("notes", {"notes/a.md": "---\nname: a\ntype: howto\n---\nA.\n"}, "warning"),
        ("shop/.claude/worktrees/fix/notes", {}, "warning"),
        ("notes", {"notes/a.md": "---\r\nname: a\r\ntype: feedback\r\n---\r\nA.\r\n"}, "error"),
        ("notes", {"notes/.notedesk.toml": 'dialect = "claude"\n'}, "error"),
        ("notes", {".claude/settings.json": '{"autoMemoryDirectory": "~/notes"}'}, "error"),
        ("backup/projects/-home-me-shop/memory", {}, "error"),
        ("shop/.claude/agent-memory/tester", {}, "error"),
    ],
)
def test_claudes_limit_is_an_error_only_for_its_own_memory(home, place, files, severity):
    write(home, {f"{place}/MEMORY.md": LONG_INDEX} | files)
    report = run("check", "--tree", home / place, "--json", code=int(severity == "error")).json
    [found] = [each for each in report["findings"] if each["rule"] == "over-budget"]
    assert (found["severity"], found["line"]) == (severity, 201)


def test_geminis_memory_is_found_from_its_project_and_has_no_limit(home, shop):
    registry = json.dumps({"projects": {str(shop): "shop"}})
    write(home / ".gemini", {"projects.json": registry, "tmp/shop/.project_root": str(shop)})
    memory = write(home / ".gemini/tmp/shop/memory", {"MEMORY.md": LONG_INDEX})
    assert (run("status", "--json").json["tree"], project_of(memory)) == (str(memory), shop)
    assert run("check", "--json").json["dialect"] == "gemini"
    assert faults("over-budget") == []
    row = loaded("gemini", shop)[".gemini/tmp/shop/memory/MEMORY.md"]
    assert (row["fate"], row["kind"]) == ("loaded", "memory")


def test_geminis_imports(home, shop):
    text = "@./a.md and `@b.md`\nSee @b.md.\n@../out.md\n@gone.md\nAsk @alice\n"
    write(shop, {"GEMINI.md": text, "a.md": "@GEMINI.md\n", "b.md": "B.\n", "../out.md": "Out.\n"})
    write(shop, {"docs/agent-memory/a.md": "# A\n"})
    assert fates("gemini", shop)[:2] == [("shop/GEMINI.md", "loaded"), ("shop/a.md", "loaded")]
    assert faults("dead-import") == [("dead-import", "GEMINI.md", n) for n in (2, 3, 4)]


def test_gemini_loads_nothing_of_an_untrusted_folder(home, shop):
    trust = json.dumps({str(home): "TRUST_FOLDER", str(shop): "DO_NOT_TRUST"})
    write(home / ".gemini", {"GEMINI.md": "Mine.\n", "trustedFolders.json": trust})
    write(shop, {"GEMINI.md": "Ours.\n", ".gemini/skills/ship/SKILL.md": offer("ship")})
    assert [fate for _, fate in fates("gemini", shop)] == ["loaded", "skipped", "skipped"]


def test_copilots_rules(shop):
    rules = {
        "all.instructions.md": "---\napplyTo: '**'\n---\nAll.\n",
        "py.instructions.md": "---\napplyTo: '**/*.py'\n---\nPython.\n",
        "review.instructions.md": "---\nexcludeAgent: cloud-agent\n---\nReview.\n",
        "web.md": "---\napplyTo: web/**\n---\nWeb.\n",
    }
    write(shop / ".github/instructions", rules)
    write(shop, {"docs/agent-memory/a.md": "# A\n"})
    assert [f for _, f in fates("copilot", shop)] == ["loaded", "listed", "on-demand", "skipped"]
    assert faults("ignored-rule") == [("ignored-rule", ".github/instructions/web.md", 1)]


def test_a_file_for_another_agent_need_not_suit_copilot(shop):
    skill = "---\nname: ship\ndescription: Use when: shipping\n---\nShip.\n"
    write(shop, {f"{home}/skills/ship/SKILL.md": skill for home in (".github", ".claude")})
    write(shop, {"docs/agent-memory/a.md": "# A\n"})
    assert faults("refused-skill") == [("refused-skill", ".github/skills/ship/SKILL.md", 1)]


def test_your_copilot_notes_share_200_lines(home, monkeypatch):
    memory = write(home / YOUR_NOTES, {"a.md": "A.\n" * 150, "b.md": "B.\n" * 60, "c.md": "C.\n"})
    assert [fate for _, fate in fates("copilot", home)] == ["loaded", "cut", "skipped"]
    monkeypatch.chdir(memory)
    assert faults("over-budget") == [("over-budget", "b.md", 48), ("over-budget", "c.md", 1)]


def test_copilots_memory_of_a_project_is_found_from_it(home, monkeypatch):
    shop = home / "my shop"
    commit(shop, {"README.md": "# Shop\n"})
    storage = home / EDITOR / "workspaceStorage/0a1b"
    write(storage, {"workspace.json": json.dumps({"folder": shop.as_uri()})})
    memory = write(storage / "GitHub.copilot-chat/memory-tool/memories/repo", {"a.md": "A.\n"})
    monkeypatch.chdir(shop)
    assert (run("status", "--json").json["tree"], project_of(memory)) == (str(memory), shop)
    assert fates("copilot", shop) == [(str(memory.relative_to(home)), "listed")]


def test_openclaw_drops_the_middle_at_its_configured_limit(home):
    config = "{ // mine\n agents: {defaults: {workspace: '~/claw', bootstrapMaxChars: 1000,},},}"
    write(home, {".openclaw/openclaw.json": config, "claw/MEMORY.md": "123456789\n" * 200})
    assert loaded("openclaw", home)["claw/MEMORY.md"]["cut"] == {"from": 67, "to": 178}


def test_openclaw_keeps_user_md_short_and_has_retired_two_files(home):
    names = ("USER.md", "MEMORY.md", "TOOLS.md", "HEARTBEAT.md")
    write(home / ".openclaw/workspace", dict.fromkeys(names, "123456789\n" * 500))
    assert [f for _, f in fates("openclaw", home)] == ["cut", "loaded", "skipped", "skipped"]


def test_each_of_openclaws_agents_has_its_own_workspace_and_limits(home):
    entries = {"main": {}, "ops": {"workspace": "~/ops", "bootstrapMaxChars": 500, "skills": []}}
    write(home, {".openclaw/openclaw.json": json.dumps({"agents": {"entries": entries}})})
    files = {"MEMORY.md": "123456789\n" * 60, "skills/ship/SKILL.md": offer("ship")}
    main, ops = write(home / ".openclaw/workspace", files), write(home / "ops", files)
    assert [fate for _, fate in fates("openclaw", main)] == ["loaded", "listed"]
    assert [fate for _, fate in fates("openclaw", ops)] == ["cut", "skipped"]


def test_hermess_chain_of_project_files_shares_one_limit(home, shop):
    write(home, {".hermes/config.yaml": "context_file_max_chars: 1000\n"})
    write(shop, dict.fromkeys(("AGENTS.md", "web/AGENTS.md"), "123456789\n" * 80))
    cuts = [row["cut"] for row in loaded("hermes", shop / "web").values()]
    assert cuts == [{"from": 71, "to": 80}, {"from": 1, "to": 60}]


def test_hermes_takes_a_projects_skills_only_on_trust(home, shop):
    write(shop, {".hermes/skills/ops/ship/SKILL.md": offer("ship")})
    assert [fate for _, fate in fates("hermes", shop)] == ["skipped"]
    write(home, {".hermes/config.yaml": "skills:\n  trusted_project_dirs: [~/shop]\n"})
    assert [fate for _, fate in fates("hermes", shop)] == ["listed"]


def test_the_rules_and_skills_that_cline_took(home, shop):
    took = {
        ".agents/AGENTS.md": ("Mine.\n", "loaded"),
        ".cline/rules/same.md": ("Mine.\n", "loaded"),
        "shop/.cline/rules/same.md": ("Ours.\n", "skipped"),
        "shop/.clinerules/web.md": ("---\npaths: [web/**]\n---\nWeb.\n", "loaded"),
        "shop/.clinerules/off.md": ("---\ndisabled: true\n---\nOff.\n", "skipped"),
        "shop/.clinerules/bad.md": ("---\nglobs: **/*.ts\n---\nBad.\n", "skipped"),
        "shop/.clinerules/open.md": ("---\nname: never closed\n", "loaded"),
        "shop/.clinerules/sub/deep.md": ("Deep.\n", "skipped"),
        "shop/.clinerules/workflows/ship.md": ("Ship.\n", "on-demand"),
        "shop/.cursorrules": ("Old.\n", "skipped"),
        "shop/.claude/skills/bare/SKILL.md": ("No header.\n", "listed"),
    }
    write(home, {name: text for name, (text, _) in took.items()})
    assert dict(fates("cline", shop)) == {name: fate for name, (_, fate) in took.items()}


def test_serena_follows_its_settings(home, shop):
    config = f'project_serena_folder_location: "{home}/kept/$projectFolderName"  # mine\n'
    write(home, {".serena/serena_config.yml": f"{config}ignored_memory_patterns: ['old/.*']\n"})
    write(home / "kept/shop", {"project.yml": "ignored_memory_patterns: ['(a+)+$', draft, '(']\n"})
    names = ("style.md", "draft.md", "old/one.md", f"{'a' * 60}!.md")
    memory = write(home / "kept/shop/memories", dict.fromkeys(names, "Tabs.\n"))
    assert (host_of(None).tree, host_of(None).layout.name) == (memory, "serena")
    why = loaded("serena", shop)["kept/shop/memories"]["why"]
    assert why.startswith("2 notes.") and why.endswith("hides 2 more.")


KINDS = {
    "gemini": {
        ".gemini/GEMINI.md": "instructions",
        ".gemini/agents/ship.md": "subagent",
        "shop/web/GEMINI.md": "instructions",
        "shop/.gemini/system.md": "instructions",
        "shop/.gemini/commands/git/ship.toml": "command",
        "shop/.agents/skills/ship/SKILL.md": "skill",
    },
    "copilot": {
        f"{YOUR_NOTES}/style.md": "memory",
        f"{EDITOR}/prompts/mine.instructions.md": "rule",
        "shop/.github/copilot-instructions.md": "instructions",
        "shop/.github/prompts/ship.prompt.md": "command",
        "shop/.github/agents/ship.agent.md": "subagent",
        "shop/.github/skills/ship/SKILL.md": "skill",
        "shop/web/.github/instructions/web.instructions.md": "rule",
    },
    "openclaw": {
        ".openclaw/workspace/SOUL.md": "instructions",
        ".openclaw/workspace/USER.md": "memory",
        ".openclaw/workspace/MEMORY.md": "memory",
        ".openclaw/skills/ship/SKILL.md": "skill",
        "shop/AGENTS.md": "instructions",
    },
    "hermes": {
        ".hermes/SOUL.md": "instructions",
        ".hermes/memories/MEMORY.md": "memory",
        ".hermes/memories/stray.md": "memory",
        ".hermes/skills/ship/SKILL.md": "skill",
        "shop/web/AGENTS.md": "instructions",
    },
    "cline": {
        "shop/AGENTS.md": "instructions",
        "shop/.cline/rules/style.md": "rule",
        "shop/.cline/workflows/ship.md": "command",
        "shop/.cline/agents/ship.yaml": "subagent",
        "shop/.cline/skills/ship/SKILL.md": "skill",
    },
    "cursor": {
        ".cursor/commands/ship.md": "command",
        "shop/.cursor/agents/ship.md": "subagent",
        "shop/.cursor/skills/ship/SKILL.md": "skill",
        "shop/web/.cursor/rules/web.mdc": "rule",
        "shop/web/AGENTS.md": "instructions",
    },
}


@pytest.mark.parametrize("agent", KINDS)
def test_every_file_that_can_load_is_named_with_its_kind(home, shop, agent):
    write(home, dict.fromkeys(KINDS[agent], offer("ship")))
    commit(shop, {"README.md": "# Our shop\n"})
    assert {name: row["kind"] for name, row in loaded(agent, shop).items()} == KINDS[agent]


@pytest.mark.parametrize("value", [7, None, "a\0b", [[1], "\0"], {"\0": {"x": 1}}])
def test_settings_of_the_wrong_type_stop_nothing(home, shop, value):
    context = ("fileName", "includeDirectories", "memoryBoundaryMarkers")
    files = {
        ".gemini/settings.json": {"context": dict.fromkeys(context, value), "skills": value},
        ".gemini/trustedFolders.json": value,
        ".gemini/projects.json": {"projects": value},
        ".gemini/extensions/a/gemini-extension.json": {"name": "a", "contextFileName": value},
        f"{EDITOR}/settings.json": {"chat.promptFilesLocations": value},
        ".copilot/settings.json": {"disabledSkills": value},
        ".openclaw/openclaw.json": {
            "agents": {"entries": value, "list": value},
            "skills": {"load": {"extraDirs": value}},
        },
        ".hermes/config.yaml": {"skills": {"external_dirs": value, "trusted_project_dirs": value}},
        ".serena/serena_config.yml": {"ignored_memory_patterns": value},
    }
    write(home, {name: json.dumps(content) for name, content in files.items()})
    write(home, {".openclaw/workspace/SOUL.md": "Kind.\n", "shop/GEMINI.md": "Ours.\n"})
    agents = {each["agent"] for each in run("loads", shop, "--json").json["agents"]}
    assert {"gemini", "copilot", "openclaw"} <= agents
