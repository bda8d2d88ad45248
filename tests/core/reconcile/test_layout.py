"""A shared repository that offers nothing where we read it is told apart from one with nothing."""

import pytest

from support import block, run

NOTE = {"a.md": "# A\n\nA thing to know.\n"}


def notices():
    return " ".join(run("sync", "--json").json["notices"])


@pytest.mark.parametrize(
    "path", ["skills/ship/SKILL.md", ".claude/skills/ship/SKILL.md", "ship/skill.md", "README.md"]
)
def test_a_skills_repository_with_no_skill_says_what_it_has(site, path):
    site.share(NOTE)
    site.share_skills({path: "Ship.\n"})
    assert f"offers no skill: it has {path}" in notices()
    assert "no skills" in run("status", "--short").out
    site.share_skills({"deploy/SKILL.md": "Deploy.\n"})
    assert not notices()


@pytest.mark.parametrize("path", ["AGENTS.md", "docs/AGENTS.shared.md", "agents.shared.md"])
def test_guidance_that_is_not_read_is_named(site, path):
    site.share(NOTE | {path: "Be kind.\n"})
    assert f"no guidance, though they have {path}" in notices()
    assert path in run("status").err
    site.share({"AGENTS.shared.md": block("- Be kind.")})
    assert not notices()


def test_skills_among_the_notes_are_named(site):
    site.share(NOTE | {"skills/ship/SKILL.md": "Ship.\n"})
    assert "though they have skills/ship/SKILL.md" in notices()


def test_plain_notes_need_no_guidance_and_no_skills(site):
    site.share(NOTE | {"projects/shop/AGENTS.md": "# The shop\n"})
    assert not notices()
