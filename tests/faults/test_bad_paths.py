"""One bad path, or one damaged file of ours, stops nothing else."""

import json
import os
import shutil
import subprocess

import pytest

from support import NOTEDESK, commit, contents, git, run, texts, workbench, write

OLD, NEW = "# A\n\nOld.\n", "# A\n\nNew.\n"


@pytest.fixture
def synced(site):
    site.share({name: OLD + name for name in ("good.md", "a.md", "b.md", "sub/c.md")})
    site.share_skills({"ship/SKILL.md": "---\ndescription: Ship\n---\n", "ship/bin": "x\n"})
    run("sync")
    site.share({"good.md": NEW})
    return site


def unprivileged(*arguments):
    """Root reads everything, so it first gives that power up."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if not os.geteuid() else []
    if drop and not shutil.which("setpriv"):
        pytest.skip("setpriv is not installed")
    done = subprocess.run([*drop, *NOTEDESK, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def a_skills_file_becomes_a_folder(site):
    (site.skills / "ship/bin").unlink()
    site.share_skills({"ship/bin/go.sh": "true\n"})
    return ["ship"]


def a_note_becomes_a_folder(site):
    (site.shared / "a.md").unlink()
    site.share({"a.md/part.md": "# Part\n\nQuite another text.\n"})
    return ["a.md", "a.md/part.md"]


def two_paths_are_one_file(site):
    (site.tree / "a.md").unlink()
    (site.tree / "a.md").symlink_to("b.md")
    site.share({"a.md": NEW + "a", "b.md": NEW + "b"})
    return ["a.md", "b.md"]


def the_values_file_is_a_symlink(site):
    (site.tree / "values.md").symlink_to("a.md")
    site.share({"a.md": NEW})
    return ["a.md"]


def a_folder_is_unreadable(site):
    (site.tree / "sub").chmod(0)
    return ["sub/c.md"]


def a_folder_is_read_only(site):
    (site.tree / "sub").chmod(0o555)
    site.share({"sub/c.md": NEW})
    return ["sub/c.md"]


@pytest.mark.parametrize(
    "trouble",
    [
        a_skills_file_becomes_a_folder,
        a_note_becomes_a_folder,
        two_paths_are_one_file,
        the_values_file_is_a_symlink,
        a_folder_is_unreadable,
        a_folder_is_read_only,
    ],
)
def test_a_bad_path_waits_alone(synced, trouble):
    bad = trouble(synced)
    actions = {p["path"]: p["action"] for p in unprivileged("sync", "--json")["paths"]}
    assert actions == {"good.md": "take"} | dict.fromkeys(bad, "wait")
    waiting = {
        i["path"] for i in unprivileged("status", "--json")["items"] if i["group"] == "decide"
    }
    assert synced.read("good.md") == NEW and waiting >= set(bad)
    (synced.tree / "sub").chmod(0o755)


def test_a_file_that_fails_only_when_it_is_written_waits_too(synced, monkeypatch):
    def refuse(source, target):
        if str(target).endswith("/a.md"):
            raise PermissionError(1, "Operation not permitted")
        replace(source, target)

    replace = os.replace
    synced.share({"a.md": NEW})
    monkeypatch.setattr(os, "replace", refuse)
    assert "1 left for review, 1 updated" in run("sync").out
    assert (synced.read("good.md"), synced.read("a.md")) == (NEW, OLD + "a.md")


def test_one_dead_source_does_not_stop_the_other_and_is_not_called_clear(synced):
    shutil.rmtree(synced.skills)
    assert "shared skills" in run("sync", code=1).err and synced.read("good.md") == NEW
    assert run("status", "--short").out == "notes: sync failed\n"


def emptied_objects(clone):
    for file in clone.glob(".git/objects/??/*"):
        file.unlink()
        file.touch()


@pytest.mark.parametrize(
    "damage",
    [
        emptied_objects,
        lambda clone: shutil.rmtree(clone / ".git/objects"),
        lambda clone: shutil.rmtree(clone / ".git"),
        lambda clone: (clone / ".git/HEAD").write_text("junk"),
        lambda clone: (clone / ".git/config").write_text("[junk"),
        lambda clone: (clone / ".git/index.lock").touch(),
    ],
    ids=range(6),
)
def test_a_damaged_clone_is_made_afresh_and_the_repository_around_it_is_left_alone(synced, damage):
    git(synced.home, "init", "-q")
    git(synced.home, "remote", "add", "origin", "dotfiles")
    damage(synced.clone)
    assert "made afresh" in run("sync").err and synced.read("good.md") == NEW
    assert git(synced.home, "remote", "get-url", "origin") == "dotfiles"


def test_an_ssh_failure_is_given_in_sshs_words(site, monkeypatch):
    write(site.home, {"ssh.sh": "echo 'git@host: Permission denied (publickey).' >&2; exit 255"})
    monkeypatch.setenv("GIT_SSH_COMMAND", f"sh {site.home}/ssh.sh")
    site.setting("SHARED_NOTES_REPO_URL", "git@127.0.0.1:notes.git")
    assert "Permission denied (publickey)" in run("sync", code=1).err


@pytest.mark.parametrize("junk", ["[1]", '{"picks": 1, "note:a.md": [1], "steps": [1]}', "{", "7"])
async def test_no_state_file_of_the_wrong_shape_gives_a_traceback(synced, junk):
    write(synced.tree, {"a.md": "Mine.\n"})
    synced.share({"a.md": NEW})
    run("sync")
    state, item = synced.host.state, synced.inbox()["a.md"]
    stored = [name for name in contents(state) if not name.startswith("kept/")]
    write(state, dict.fromkeys([*stored, f"drafts/{item['id']}.json", "ages.json"], junk))
    synced.share({"good.md": OLD})
    run("sync")
    assert synced.read("good.md") == OLD and "history damaged" in run("status", "--short").out
    assert "damaged" in run("log").out and run("brief").out and run("check", code=None).out
    async with workbench(synced.tree) as desk:
        await desk.press("enter")
        assert "is damaged" in desk.words
        await desk.pilot.click(offset=(desk.text.index("History"), 0))
        await desk.sees("A damaged entry")


def test_undo_never_passes_over_a_damaged_entry(tree):
    write(tree, {"a.md": OLD, "b.md": OLD})
    first = run("note", "pin", "a.md", "--json").json["id"]
    run("note", "pin", "b.md")
    max(tree.parent.glob(".local/state/notedesk/*/journal/*")).write_text("[]")
    assert "damaged" in run("undo", code=1).err
    run("undo", first)
    assert texts(tree)["a.md"] == OLD


async def test_a_tree_that_is_moved_away_is_not_read_as_deleted(synced):
    moved, events = synced.tree.with_name("moved"), synced.events()
    async with workbench(synced.tree) as desk:
        synced.tree.rename(moved)
        await desk.sees("cannot be read")
        await desk.press("L", "d")
        assert "deleted here" not in desk.words
        assert "cannot be read" in run("sync", code=1).err
        assert run("status", "--short", code=1).out == "notes: cannot be read\n"
        assert synced.events() == events and not synced.tree.exists()
        moved.rename(synced.tree)
        await desk.sees("good.md")


async def test_calm_is_not_claimed_while_check_has_errors(tree):
    commit(tree, {"INDEX.md": "- `a.md`\n", "a.md": OLD + "</content>\n"})
    assert run("status", "--short").out == "notes: 1 error\n"
    assert "leaked-markup" in run("status").out
    async with workbench(tree) as desk:
        assert "Nothing needs you" not in desk.words and "Tidiness has 1 error" in desk.words
