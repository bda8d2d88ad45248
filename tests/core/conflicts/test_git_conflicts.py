import os
import subprocess

import pytest
from conflicted import NOTE, NOTES, continued, days, forked, inbox, stopped

from notedesk.core.base.git import unmerged
from notedesk.core.store import transaction
from support import NOTEDESK, commit, contents, git, run, write

TWO = NOTE.replace("End.", "End after 7 tries.")


@pytest.fixture
def root(home, monkeypatch):
    monkeypatch.setenv("NOTEDESK_TREE", str(home / "project" / NOTES))
    return home / "project"


@pytest.fixture
def notes(root):
    return forked(root, {"a.md": NOTE}, {"a.md": days(30)}, {"a.md": days(14)})


@pytest.fixture
def merging(root, notes):
    stopped(root, "merge", "feature")
    return notes


def state(root):
    return git(root, "ls-files", "--stage"), contents(root), git(root, "rev-parse", "HEAD")


def start(root, operation):
    if operation.startswith("rebase"):
        git(root, "checkout", "-q", "feature")
        stopped(root, *operation.split(), "main")
    elif operation == "am":
        stopped(root, "am", "-3", git(root, "format-patch", "-1", "feature", "-o", root.parent))
    elif operation == "revert":
        commit(root, {f"{NOTES}/a.md": days(60)})
        stopped(root, "revert", "HEAD~")
    elif operation == "stash":
        git(root, "checkout", "-q", "feature")
        write(root / NOTES, {"a.md": days(3)})
        git(root, "stash")
        git(root, "checkout", "-q", "main")
        stopped(root, "stash", "pop")
    else:
        stopped(root, *operation.split(), "feature")


@pytest.mark.parametrize(
    ("operation", "other", "kept", "next_step"),
    [
        ("merge", "feature", 14, "git merge --continue"),
        ("merge --squash", "feature", 14, "git commit"),
        ("rebase", "feature", 14, "git rebase --continue"),
        ("rebase --apply", "feature", 14, "git rebase --continue"),
        ("cherry-pick", "feature", 14, "git cherry-pick --continue"),
        ("revert", "revert", 7, "git revert --continue"),
        ("am", "patch", 14, "git am --continue"),
        ("stash", "stash", 3, "git stash drop"),
    ],
)
def test_each_stop_names_its_sides_stages_and_is_undone(
    root, notes, operation, other, kept, next_step
):
    git(root, "branch", "another-name-for-main")
    start(root, operation)
    before = state(root)
    item = inbox()["a.md"]
    assert (item["sides"]["local"], item["sides"]["shared"]) == ("main", other)
    assert not {"ours", "theirs"} & set(run("diff", "a.md").out.lower().split())
    assert next_step in run("resolve", "a.md", "--take-shared").out
    after = state(root)
    assert git(root, "show", f":0:{NOTES}/a.md") + "\n" == days(kept)
    assert after[2] == before[2] and not inbox()
    run("undo")
    assert state(root) == before
    run("redo")
    assert state(root) == after
    git(root, "-c", "core.editor=true", *next_step.split()[1:])


def test_the_base_is_gits_own(merging):
    (change,) = run("diff", "a.md", "--json").json["changes"]
    assert [change[side].split()[3] for side in ("local", "base", "shared")] == ["30", "7", "14"]


def test_reading_and_a_dry_run_leave_git_alone(root, merging):
    index = (root / ".git/index").stat()
    assert [item["path"] for item in run("status", "--json").json["items"]] == ["a.md"]
    assert f"git: stage {NOTES}/a.md" in run("resolve", "a.md", "--keep-local", "--dry-run").out
    now = (root / ".git/index").stat()
    assert (now.st_ino, now.st_mtime_ns) == (index.st_ino, index.st_mtime_ns)


def test_git_is_not_asked_again_about_an_index_with_no_conflict(root, notes, monkeypatch):
    asked, real = [], unmerged.unmerged
    monkeypatch.setattr(unmerged, "unmerged", lambda root: asked.append(root) or real(root))
    assert not inbox() and not inbox() and len(asked) == 1
    stopped(root, "merge", "feature")
    assert inbox()


def test_our_rules_settle_what_git_could_not_and_other_conflicts_are_named(root):
    sides = ({"a.md": "# A\n\n- a\n" + item, "x.txt": item} for item in ("", "- m\n", "- f\n"))
    notes = forked(root, *sides)
    stopped(root, "merge", "feature")
    assert [(i["path"], i["group"]) for i in inbox().values()] == [("a.md", "clean")]
    assert f"still has 1 conflict: {NOTES}/x.txt" in run("resolve", "a.md", "--merge").out
    assert (notes / "a.md").read_text() == "# A\n\n- a\n- m\n- f\n"


def test_in_a_linked_worktree(root, notes, home, monkeypatch):
    git(root, "worktree", "add", home / "other", "feature")
    stopped(home / "other", "rebase", "main")
    assert not inbox()
    monkeypatch.setenv("NOTEDESK_TREE", str(home / "other" / NOTES))
    run("resolve", "a.md", "--take-shared")
    continued(home / "other", "rebase")


def test_the_guidance_file_is_settled_too(root):
    name = "../../AGENTS.md"
    (root / NOTES).mkdir(parents=True)
    forked(root, {name: NOTE, "a.md": NOTE}, {name: days(30)}, {name: days(14)})
    run("status")
    stopped(root, "merge", "feature")
    assert [item["path"] for item in run("status", "--json").json["items"]] == ["AGENTS.md"]
    run("resolve", "AGENTS.md", "--take-shared")
    assert run("status", "--json").json["items"] == []
    assert git(root, "status", "--short") == "M  AGENTS.md"


def test_a_conflict_is_one_item_and_settling_it_is_its_review(root, notes):
    run("status")
    stopped(root, "merge", "feature")
    assert [item["kind"] for item in run("status", "--json").json["items"]] == ["conflict"]
    run("resolve", "a.md", "--take-shared")
    assert run("status", "--json").json["items"] == []


def test_both_renamed_and_changed_it(root):
    sides = ({"a.md": None, name: days(n)} for name, n in (("m.md", 30), ("f.md", 14)))
    notes = forked(root, {"a.md": NOTE}, *sides)
    stopped(root, "merge", "feature")
    for path in ("a.md", "f.md", "m.md"):
        run("resolve", path, "--keep-local")
    continued(root, "merge")
    assert contents(notes) == {"m.md": days(30).encode()}


def test_both_added_it(root):
    notes = forked(root, {"z.md": "# Z\n"}, {"é a.md": days(30)}, {"é a.md": days(14)})
    stopped(root, "merge", "feature")
    item = inbox()["é a.md"]
    assert item["base"] is None and "both added" in item["why"]
    run("resolve", "é a.md", "--take-shared")
    assert (notes / "é a.md").read_text() == days(14) and not git(root, "ls-files", "-u")


@pytest.mark.parametrize("deleter", ["main", "feature"])
@pytest.mark.parametrize("winner", ["main", "feature"])
def test_a_deletion_against_an_edit(root, deleter, winner):
    sides = {name: {"a.md": None if name == deleter else days(30)} for name in ("main", "feature")}
    notes = forked(root, {"a.md": NOTE, "z.md": "# Z\n"}, **sides)
    stopped(root, "merge", "feature")
    before = state(root)
    assert f"{deleter} deleted it" in inbox()["a.md"]["why"]
    run("resolve", "a.md", "--merge", code=1)
    run("resolve", "a.md", "--keep-local" if winner == "main" else "--take-shared")
    is_kept = winner != deleter
    assert (notes / "a.md").exists() == is_kept == ("a.md" in git(root, "ls-files"))
    assert not git(root, "ls-files", "-u")
    run("undo")
    assert state(root) == before


def test_both_renamed_it(root):
    notes = forked(root, {"a.md": NOTE}, {"a.md": None, "m.md": NOTE}, {"a.md": None, "f.md": NOTE})
    stopped(root, "merge", "feature")
    assert set(inbox()) == {"a.md", "f.md", "m.md"}
    for path in ("a.md", "f.md", "m.md"):
        run("resolve", path, "--keep-local")
    continued(root, "merge")
    assert list(contents(notes)) == ["m.md"] and not git(root, "status", "--short")


@pytest.mark.parametrize("autocrlf", ["true", "false"])
def test_crlf_stays_in_the_file_and_is_staged_as_git_would(root, autocrlf):
    commit(root, {})
    git(root, "config", "core.autocrlf", autocrlf)
    notes = forked(root, *({"a.md": days(n).replace("\n", "\r\n")} for n in (7, 30, 14)))
    stopped(root, "merge", "feature")
    assert "outside its markers" not in inbox()["a.md"]["why"]
    run("resolve", "a.md", "--take-shared")
    assert (notes / "a.md").read_bytes() == days(14).replace("\n", "\r\n").encode()
    assert not git(root, "diff", "--cached", "feature")


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_what_was_settled_by_hand_is_kept(root, style):
    notes = forked(root, {"a.md": TWO}, {"a.md": days(30, TWO)}, {"a.md": days(14, TWO)})
    stopped(root, "-c", f"merge.conflictStyle={style}", "merge", "feature")
    rest = (notes / "a.md").read_text().partition(">>>>>>> feature\n")[2]
    write(notes, {"a.md": "# Logs\n\nKeep logs for 21 days.\n" + rest.replace("Two.", "Typed.")})
    changes = run("diff", "a.md", "--json").json["changes"]
    assert [c["base"] for c in changes if c["grade"] == "conflict"] == ["End after 7 tries.\n"]
    run("resolve", "a.md", "--take-shared")
    expected = days(14, TWO).replace("14 days", "21 days").replace("Two.", "Typed.")
    assert (notes / "a.md").read_text() == expected


@pytest.mark.parametrize("text", [days(21), None])
def test_a_file_settled_by_hand_is_only_staged(root, merging, text):
    write(merging, {"a.md": text})
    before = contents(root)
    assert "would lose" in run("resolve", "a.md", "--keep-local", code=1).err
    run("resolve", "a.md", "--merge")
    assert contents(root) == before and not git(root, "ls-files", "-u")


def test_half_removed_markers_are_never_staged(root, merging):
    write(merging, {"a.md": (merging / "a.md").read_text().replace("<<<<<<< HEAD\n", "")})
    before = state(root)
    for how in ("--merge", "--keep-local", "--take-shared"):
        assert "do not pair up" in run("resolve", "a.md", how, code=1).err
    assert state(root) == before


def test_an_example_of_markers_is_no_conflict_and_a_conflict_in_code_is_one(root):
    text = (
        "# A\n\n```\n<<<<<<< x\nup\n=======\ndown\n>>>>>>> y\n```\n\nThen:\n\n```\nsleep 7\n```\n"
    )
    notes = forked(root, *({"a.md": days(n, text)} for n in (7, 30, 14)))
    assert run("brief", "--json").json["withheld"] == 0
    stopped(root, "merge", "feature")
    assert run("brief", "--json").json["withheld"] == 1
    run("resolve", "a.md", "--take-shared")
    assert (notes / "a.md").read_text() == days(14, text)


def test_a_held_lock_changes_nothing(root, merging):
    before = state(root)
    write(root, {".git/index.lock": ""})
    assert "index.lock" in run("resolve", "a.md", "--keep-local", code=1).err
    assert state(root) == before


def test_a_lock_taken_at_the_last_moment_puts_the_file_back(root, merging, monkeypatch):
    before, real = state(root), transaction.restage
    monkeypatch.setattr(
        transaction, "restage", lambda s: write(root, {".git/index.lock": ""}) and real(s)
    )
    run("resolve", "a.md", "--keep-local", code=1)
    assert state(root) == before


def crash_before_staging():
    script = (
        "import os; from notedesk.core.store import transaction; from notedesk.cli.main import main\n"
        "transaction.restage = lambda _: os._exit(9)\nmain()"
    )
    arguments = [NOTEDESK[0], "-c", script, "resolve", "a.md", "--take-shared"]
    assert subprocess.run(arguments).returncode == 9


def test_a_crash_before_staging_is_finished_and_can_be_undone(root, merging):
    before = state(root)
    crash_before_staging()
    assert "was finished" in run("status").err
    assert git(root, "status", "--short") == f"M  {NOTES}/a.md"
    run("undo")
    assert state(root) == before


def test_after_a_crash_a_lock_rolls_it_back_and_an_abort_stands(root, merging):
    before = state(root)
    crash_before_staging()
    write(root, {".git/index.lock": ""})
    assert "rolled back" in run("status").err and state(root) == before
    os.remove(root / ".git/index.lock")
    crash_before_staging()
    git(root, "merge", "--abort")
    run("status")
    assert not git(root, "status", "--short")


@pytest.mark.parametrize("how", ["--continue", "--abort"])
def test_undo_is_refused_once_git_has_moved_on(root, merging, how):
    run("resolve", "a.md", "--keep-local")
    git(root, "-c", "core.editor=true", "merge", how)
    assert "moved on" in run("undo", code=1).err
    assert not git(root, "status", "--short")


def test_a_section_that_git_left_at_two_places_is_written_once(root):
    moved = "## Disks\n\nCheck each disk.\n\nReplace any that fails.\n\nKeep one spare.\n\n"
    others = "".join(f"## Part {n}\n\nDo step {n}.\n\nLog step {n}.\n\n" for n in range(4))
    base = f"# Host\n\nIntro.\n\n{moved}{others}## End\n"
    local = base.replace("one spare", "two spares")
    notes = forked(
        root,
        {"a.md": base},
        {"a.md": local},
        {"a.md": f"# Host\n\nIntro.\n\n{others}{moved}## End\n"},
    )
    stopped(root, "merge", "feature")
    assert {c["grade"] for c in run("diff", "a.md", "--json").json["changes"]} == {"suggested"}
    as_git_left_it = (notes / "a.md").read_text()
    write(notes, {"a.md": as_git_left_it.replace("Intro.", "Edited by hand.")})
    assert "a block twice" in run("resolve", "a.md", "--keep-local", code=1).err
    write(notes, {"a.md": as_git_left_it})
    run("resolve", "a.md", "--keep-local")
    assert (notes / "a.md").read_text() == local
