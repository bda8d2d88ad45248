import re

import pytest

from support import commit, contents, findings, git, run, texts, write

HEADER = "---\nname: a\ndescription: d\n---\n"
NOTE = HEADER + "Text.\n"


def fixable(*rules):
    return [finding["fixable"] for finding in findings(*rules)]


@pytest.mark.parametrize("path", ["docs/architecture.md", "README.md", "src/", "./docs/a.md"])
def test_a_file_of_the_project_is_no_entry(tree, path):
    index = f"- [a](architecture.md) - ours\n- `{path}` - the design\n"
    before = contents(write(tree, {"MEMORY.md": index, "architecture.md": NOTE}))
    run("check", "--fix", "--strict")
    assert contents(tree) == before


def test_the_described_project_is_looked_at(home, monkeypatch):
    project = write(home / "my-app.v2", {"design.md": "", "docs/api.md": ""})
    monkeypatch.chdir(project)
    index = "- `design.md` - x\n- [API](docs/api.md) - x\n- `gone.md` - x\n- [d](n/design.md) - x\n"
    memory = home / ".claude/projects" / re.sub(r"[\W_]", "-", str(project)) / "memory"
    write(memory, {"MEMORY.md": index, "n/design.md": NOTE})
    assert [finding["target"] for finding in findings()] == ["gone.md"]


@pytest.mark.parametrize(
    ("link", "path", "is_proven"),
    [
        ("old/a.md", "new/a.md", False),
        ("New/A.md", "new/a.md", True),
        ("a.md", "new/a.md", True),
        ("README.md", "new/README.md", False),
    ],
)
def test_a_namesake_needs_proof(tree, link, path, is_proven):
    write(tree, {"INDEX.md": f"- [a]({link}) - x\n", path: NOTE})
    assert fixable("broken-index-link") == [is_proven]


def test_git_proves_a_rename(tree):
    commit(tree, {"INDEX.md": "- [a](x/a.md) - x\n", "x/a.md": NOTE, "other/a.md": "Other.\n"})
    git(tree, "mv", "x", "y")
    commit(tree, {})
    git(tree, "mv", "y", "z")
    run("check", "--fix")
    assert texts(tree)["INDEX.md"] == "- [a](z/a.md) - x\n"


@pytest.mark.parametrize(
    ("line", "is_certain"),
    [
        ("description: Rules: read this", True),
        ("description: fixed in PR #12", True),
        ("status: active #check later", False),
        ("tags: [a, b", False),
        ('description: "never closed', False),
        ("description: text\n  type: user", False),
    ],
)
def test_only_what_is_surely_text_is_quoted(tree, line, is_certain):
    write(tree, {"a.md": f"---\n{line}\n---\nText.\n"})
    assert fixable("bad-frontmatter") == [is_certain]


def test_a_group_is_not_chosen_for_a_new_entry(tree):
    write(tree, dict.fromkeys(("a.md", "b.md", "c.md"), NOTE))
    write(tree, {"INDEX.md": "- [a](a.md)\n- [b](b.md)\n"})
    assert fixable("unindexed") == [True]
    write(tree, {"INDEX.md": "## Use\n- [a](a.md)\n## Avoid\n- [b](b.md)\n"})
    assert fixable("unindexed") == [False]


def test_a_section_is_not_made_the_title(home):
    files = {"a.md": "Run lint.\n\n# Never\n\nSkip it.\n", "b.md": NOTE, "c.md": "\n# C\n\nText.\n"}
    write(home / ".hoshi/brain/global", files)
    assert fixable("missing-title") == [False, False, True]


@pytest.mark.parametrize(("status", "is_certain"), [("accepted", True), ("proposed", False)])
def test_a_successor_must_be_in_force(tree, status, is_certain):
    old = "Status: accepted\n\nSuperseded by [b](b.md).\n"
    write(tree, {"a.md": old, "b.md": f"Status: {status}\n"})
    assert fixable("supersession-mismatch") == [is_certain]


@pytest.mark.parametrize("blank", ["\n", " \t\n\n", "\r\n", " ", "\u00a0\n"])
def test_blank_space_above_a_header_is_all_that_goes(tree, blank):
    write(tree, {"MEMORY.md": "- [a](a.md)\n", "a.md": blank + NOTE})
    assert [(f["rule"], f["fixable"]) for f in findings()] == [("bad-frontmatter", True)]
    run("check", "--fix")
    assert texts(tree)["a.md"] == NOTE


@pytest.mark.parametrize("text", ["\n" + NOTE, HEADER + NOTE, HEADER + "\n" + NOTE])
@pytest.mark.parametrize(
    "command", ["note pin a.md", "note retire a.md --why old", "supersede a.md b.md"]
)
def test_no_edit_adds_a_header_or_hides_its_fault(tree, text, command):
    write(tree, {"MEMORY.md": "- [a](a.md)\n- [b](b.md)\n", "a.md": text, "b.md": NOTE})
    run(*command.split())
    assert texts(tree)["a.md"].count("---") == text.count("---")
    assert [finding["path"] for finding in findings("bad-frontmatter")] == ["a.md"]


@pytest.mark.parametrize("above", ["", "\n", HEADER])
@pytest.mark.parametrize(
    "text", ["---\n\nProse.\n\n---\nMore.\n", "---\n\nNote: take care.\n\nProse.\n\n---\n"]
)
def test_a_rule_is_no_header(tree, above, text):
    write(tree, {"a.md": above + text})
    assert findings() == []
