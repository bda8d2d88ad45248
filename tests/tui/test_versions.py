"""A note's past versions are read and restored."""

from notedesk.core.desk.past_versions import PastVersions
from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.review.watched import Watched
from support import commit, git, host_of, run, texts, workbench, write

STEPS = "\n## Steps\n\n- Rotate the files.\n- Compress the files.\n"


def note(days):
    return f"# Logs\n\nKeep logs for {days} days.\n{STEPS}"


def past(tree, key):
    return PastVersions(take_snapshot(host_of(tree)), key)


def contents(tree, key):
    return [version.content.decode() for version in past(tree, key).versions]


def test_git_gives_them_through_renames_with_author_and_subject(home):
    commit(home / "project", {"notes/old näme.md": note(7)}, "Start")
    commit(home / "project", {"notes/old näme.md": None, "notes/a.md": note(14)}, "Rename")
    tree = write(home / "project/notes", {"a.md": note(30)})
    versions = past(tree, "a.md").versions
    assert [v.content.decode() for v in versions] == [note(30), note(14), note(7)]
    assert [(v.what, v.who) for v in versions[1:]] == [
        ("Rename", "Test"),
        ("Start (as notes/old näme.md)", "Test"),
    ]


def test_a_note_has_not_the_past_of_the_one_that_it_was_copied_from(tree):
    commit(tree, {"a.md": note(7)})
    commit(tree, {"b.md": note(14)})
    assert contents(tree, "b.md") == [note(14)]


def test_the_text_that_settled_a_merge_is_one(tree):
    commit(tree, {"a.md": note(7)})
    git(tree, "checkout", "-qb", "side")
    commit(tree, {"a.md": note(14)})
    git(tree, "checkout", "-q", "main")
    commit(tree, {"a.md": note(30)})
    git(tree, "merge", "--no-commit", "-s", "ours", "side")
    commit(tree, {"a.md": note(21)}, "Merge")
    commit(tree, {"a.md": note(60)})
    assert sorted(contents(tree, "a.md")) == sorted(map(note, (7, 14, 21, 30, 60)))


def test_without_git_they_come_from_reviews_and_the_journal_through_a_move(tree):
    snapshot = take_snapshot(host_of(write(tree, {"a.md": note(7)})))
    Watched(snapshot.host, snapshot.tree).take_first_sight()
    write(tree, {"a.md": note(14)})
    run("note", "pin", "a.md")
    pinned = texts(tree)["a.md"]
    run("move", "a.md", "b.md")
    write(tree, {"b.md": note(30)})
    assert contents(tree, "b.md") == [note(30), pinned, note(14), note(7)]
    assert past(tree, "b.md").versions[-1].was_accepted


def test_a_move_that_is_not_committed_loses_none(tree):
    commit(tree, {"a.md": note(7)})
    commit(tree, {"a.md": note(14)})
    run("move", "a.md", "b.md")
    assert contents(tree, "b.md") == [note(14), note(7)]


def test_a_damaged_repository_is_a_notice(tree):
    write(tree, {"a.md": note(7), ".git": "gitdir: nowhere\n"})
    found = past(tree, "a.md")
    assert len(found.versions) == 1 and "Git's versions are missing" in found.notices[0]


async def test_one_is_read_in_three_ways_restored_and_undone(tree):
    for days in (7, 14, 30):
        commit(tree, {"a.md": note(days)}, f"Keep {days}")
    async with workbench(tree) as desk:
        await desk.press("2", "h", "j")
        assert "Keep logs for 7 14 days." in desk.words and "Compress" not in desk.text
        await desk.press("v")
        assert "Keep logs for 14 days." in desk.words and "Compress" in desk.text
        await desk.press("v")
        assert "Keep logs for 30 14 days." in desk.words
        await desk.press("X")
        assert "Restored a.md as of" in desk.words and texts(tree)["a.md"] == note(14)
        await desk.press("u")
    assert texts(tree)["a.md"] == note(30)


async def test_an_edit_made_while_they_are_read_is_not_overwritten(tree):
    for days in (7, 14):
        commit(tree, {"a.md": note(days)})
    async with workbench(tree) as desk:
        await desk.press("2", "h", "j")
        write(tree, {"a.md": note(99)})
        await desk.press("X")
        assert "Restored" not in desk.words
    assert texts(tree)["a.md"] == note(99)


async def test_a_secret_that_any_version_gives_away_is_masked_in_all(tree):
    password = "Tr0ub4dor" + "&3x"
    commit(tree, {"a.md": f"# A\n\nType {password} there.\n"}, f"Use {password}")
    commit(tree, {"a.md": f"# A\n\nPassword: {password}\n"})
    commit(tree, {"a.md": "# A\n\nAsk for it.\n"})
    async with workbench(tree) as desk:
        await desk.press("2")
        for key in "hjjvkvj":
            await desk.press(key)
            assert "Versions of a.md" in desk.text and "Tr0ub" not in desk.text


async def test_a_skill_has_them_too(site):
    for text in ("one\n", "two\n"):
        site.share({})
        site.share_skills({"ship/SKILL.md": text})
        run("sync")
    async with workbench(site.tree) as desk:
        await desk.press("2", "G", "h", "j", "X")
    assert (site.home / ".codex/skills/ship/SKILL.md").read_text() == "one\n"
