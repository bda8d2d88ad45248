"""What a person is told of a loss. tests/clients shows that the losses are real."""

import pytest

from support import commit, run, write

SKILL = ".claude/skills/ship/SKILL.md"


@pytest.fixture
def shop(home, monkeypatch):
    commit(home / "shop", {"docs/agent-memory/a.md": "# A\n\nText.\n"})
    monkeypatch.chdir(home / "shop")
    return home / "shop"


def findings(*rules):
    found = run("check", "--tree", "docs/agent-memory", "--json", code=None).json["findings"]
    return [finding["message"] for finding in found if finding["rule"] in rules]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"CLAUDE.md": "<details>\n@a.md\n</details>\n", "a.md": "A\n"}, "Put a blank line above"),
        ({"CLAUDE.md": "@a.mdc\n", "a.mdc": "A\n"}, "imports no .mdc file"),
        ({"CLAUDE.md": "See @a.json.\n", "a.json": "{}\n"}, "takes the `.` for part of its name"),
        (
            {SKILL: '---\ndescription: "A "b" c"\n---\n'},
            "not valid YAML, so Claude Code never sees",
        ),
        ({SKILL: "\n---\ndescription: Ships.\n---\n"}, "Blank space stands above"),
        ({".claude/agents/a.md": "---\ndescription: Helps.\n---\n"}, "needs a `name`"),
        ({".agents/skills/a/SKILL.md": "\ufeff---\ndescription: A.\n---\n"}, "byte order mark"),
        ({".claude/agents/README.md": "# Ours\n", ".claude/commands/a.md": "Ship it.\n"}, None),
        ({"CLAUDE.md": "<p>\n@a.md\n</p>\n\n@a.md\n", "a.md": "A\n"}, None),
    ],
)
def test_check_gives_the_reason(shop, files, said):
    write(shop, files)
    assert [said in each for each in findings("dead-import", "refused-skill")] == [True] * bool(
        said
    )


def test_a_projects_own_limit_counts_once_it_is_trusted(home, shop):
    limit = "project_doc_max_bytes = 65536\n"
    write(shop, {"AGENTS.md": "A rule.\n" * 5000, ".codex/config.toml": limit})
    assert findings("over-budget")
    write(home, {".codex/config.toml": f'[projects."{shop}"]\ntrust_level = "trusted"\n'})
    assert not findings("over-budget")


def test_a_full_list_of_skills_is_explained_once(shop):
    skill = f"---\ndescription: {'x' * 1000}\n---\n"
    write(shop / ".claude/skills", {f"s{n:02}/SKILL.md": skill for n in range(30)})
    out = run("loads", "--agent", "claude").out
    assert out.count("list of skills") == out.count("s00/SKILL.md") == 1
    assert "For each of these 7: Only its name loads" in out
