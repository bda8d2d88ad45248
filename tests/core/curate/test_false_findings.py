"""Healthy trees that look faulty at first sight."""

import pytest

from support import commit, findings, run, write

NOTE = "# Title\n\nText.\n"
NOTES = dict.fromkeys(["deploy-steps.md", "ops/key_rotation.md", "ports.md", "left-out.md"], NOTE)


def paths(rule):
    return [finding["path"] for finding in findings(rule)]


@pytest.mark.parametrize(
    "page",
    [
        "# Welcome\n\nThese are our guides.\n",
        "# Home\n\nHello.\n\nNew here?\n\nSee [ports](ports.md).\n",
    ],
)
def test_a_home_page_is_no_index(tree, page):
    write(tree, {"index.md": page, **NOTES})
    assert findings() == []


@pytest.mark.parametrize("page", ["# Index\n\nNothing yet.\n", "# Guides\n\n- [ports](ports.md)\n"])
def test_an_index_that_has_fallen_behind_is_still_one(tree, page):
    write(tree, {"index.md": page, **NOTES})
    assert "left-out.md" in paths("unindexed")


@pytest.mark.parametrize(
    "entry",
    [
        "- `MEM-7` - why",
        "- [[MEM-7]]",
        "- [why](MEM-7)",
        "- **MEM-7**: why",
        "| a | b |\n|-|-|\n| MEM-7 | why |",
    ],
)
def test_an_entry_may_use_the_id_in_a_header(tree, entry):
    note = "---\nid: MEM-7\nname: other\n---\nText.\n"
    write(tree, {"INDEX.md": f"# Index\n\n{entry}\n", "a/b.md": note, "left-out.md": NOTE})
    assert [(f["rule"], f["path"]) for f in findings()] == [("unindexed", "left-out.md")]


@pytest.mark.parametrize(
    "listing",
    [
        "Also here: `deploy-steps`, `no-note`,\n`key_rotation` (yearly) and\n`ports.md`.",
        "See deploy-steps, key_rotation,\nports.md.",
        "- Ops: `deploy-steps.md`,\n  `ops/key_rotation.md`, `ports`",
        "- `deploy-steps.md`,\n  `ops/key_rotation.md`, `ports`",
    ],
)
def test_a_wrapped_list_of_names_leads_to_its_notes(tree, listing):
    write(tree, {"INDEX.md": f"# Index\n\n{listing}\n", **NOTES})
    assert [(f["rule"], f["path"]) for f in findings()] == [("unindexed", "left-out.md")]


def test_a_link_may_count_from_the_top_of_the_repository(tmp_path):
    links = "[a](docs/notes/b.md) [b](docs/design.md) [c](README.md) [d](docs/notes/gone.md)\n"
    files = {
        "docs/notes/a.md": links,
        "docs/notes/b.md": NOTE,
        "docs/design.md": NOTE,
        "README.md": NOTE,
    }
    commit(tmp_path / "project", files)
    for folder, gone in (
        ("project/docs/notes", "docs/notes/gone.md"),
        ("project", "docs/notes/gone.md"),
    ):
        found = run("check", "--json", "--tree", tmp_path / folder).json["findings"]
        assert [f["target"].endswith(gone) for f in found if f["rule"] == "broken-link"] == [True]


def test_a_folder_named_skills_holds_skills_only_if_they_read_like_them(tree):
    write(tree, {"skills/a.md": NOTE, "skills/b.md": NOTE, "skills/c/SKILL.md": NOTE})
    assert paths("skill-without-trigger") == ["skills/c/SKILL.md"]
    write(tree, {"skills/b.md": "# B\n\nUse this when a build fails.\n"})
    assert paths("skill-without-trigger") == ["skills/a.md", "skills/c/SKILL.md"]
