"""Skills that were sorted into groups are moved to where Claude Code looks."""

import os

import pytest

from notedesk.core.base.errors import NotedeskError
from notedesk.core.desk.project_upkeep import take_project
from notedesk.core.notes.settings.places import Fallback
from notedesk.core.notes.settings.project import open_project
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from support import commit, contents, findings, git, run, texts, workbench, write

SKILLS = ".claude/skills"


def skill(name, body="Do it."):
    return f"---\nname: {name}\ndescription: Use when asked for {name}\n---\n{body}\n"


def layout(web, db):
    up = "../" * (3 + bool(web))
    body = f"Run `{SKILLS}/{web}a/bin/go.sh`. See [how](how.md), [c]({up[9:]}../{db}c/SKILL.md)."
    return {
        "CLAUDE.md": f"Use [a]({SKILLS}/{web}a/SKILL.md).\r\n",
        "README.md": f"See [c]({SKILLS}/{db}c/), not `{SKILLS}/db/c-old`.\n",
        "app.py": "",
        f"{SKILLS}/{web}a/SKILL.md": skill("a", body),
        f"{SKILLS}/{web}a/how.md": f"As [the code]({up}app.py) does.\n",
        f"{SKILLS}/{web}a/bin/go.sh": "echo go\n",
        f"{SKILLS}/{web}b/SKILL.md": skill("b"),
        f"{SKILLS}/{db}c/SKILL.md": skill("c"),
    }


@pytest.fixture
def app(home, monkeypatch):
    folder = write(home / "app", layout("web/", "db/"))
    (folder / SKILLS / "web/a/bin/go.sh").chmod(0o755)
    commit(folder, {})
    monkeypatch.chdir(folder)
    assert unread() == []
    return folder


def unread():
    return [change["path"] for change in run("changes", "--json").json["changes"]]


def cure(folder):
    project = take_project(open_project(None, os.environ, folder, Fallback.NONE))
    [item] = (item for item in project.items if item.kind == "refused-skill")
    apply(project.host, plan := item.choice("apply").plan(Answer()))
    return plan.remark


async def test_one_key_moves_them_with_their_files_and_links(app):
    before = contents(app)
    async with workbench(None) as desk:
        await desk.pick("groups")
        await desk.press("a", "y")
    assert texts(app) == layout("", "") and sorted(os.listdir(app / SKILLS)) == ["a", "b", "c"]
    assert os.access(app / SKILLS / "a/bin/go.sh", os.X_OK)
    assert findings("refused-skill") == [] and unread() == []
    run("undo")
    assert contents(app) == before and git(app, "status", "--short") == "" and unread() == []


def test_an_unread_skill_stays_unread(app):
    write(app, {f"{SKILLS}/web/b/SKILL.md": skill("b", "Push to main.")})
    write(app, {f"{SKILLS}/web/d/SKILL.md": skill("d", "Never ask anybody first.")})
    cure(app)
    assert sorted(unread()) == [f"{SKILLS}/{name}/SKILL.md" for name in "bd"]


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({f"{SKILLS}/c/SKILL.md": skill("other")}, "its name is taken"),
        ({f"{SKILLS}/ops/c/SKILL.md": skill("other")}, "its name is taken"),
        ({f"{SKILLS}/db/c/run.sh": ". ../lib.sh\n"}, "may lead out of it"),
        ({"plugin.json": '{"skills": ["./.claude/skills/db"]}'}, "plugin.json names its folder"),
        ({}, "symlink"),
    ],
)
def test_one_that_might_stop_working_stays(app, files, why):
    if not files:
        (app / SKILLS / "db/c/code").symlink_to("../../../../app.py")
    assert why in cure(write(app, files))
    assert "[c](../db/c/SKILL.md)" in texts(app)[f"{SKILLS}/a/SKILL.md"]
    with pytest.raises(NotedeskError, match=why):
        cure(app)


def test_a_persons_own_skills(home, app):
    cure(app)
    write(home, {f"{SKILLS}/mine/{name}/SKILL.md": skill(name) for name in "xy"})
    cure(app)
    assert sorted(os.listdir(home / SKILLS)) == ["x", "y"]


def test_skills_that_were_set_aside_stay_so_and_a_name_stays_a_name(app):
    replaced = skill("b").replace("---\n", "---\nsuperseded_by: a\n", 1)
    shelved = {
        f"{SKILLS}/{group}/{group[-1]}/SKILL.md": skill(group) for group in ("_x", "Archive")
    }
    assert "3 of 5" in cure(write(app, {f"{SKILLS}/web/b/SKILL.md": replaced, **shelved}))
    assert texts(app).items() > (shelved | {f"{SKILLS}/b/SKILL.md": replaced}).items()
