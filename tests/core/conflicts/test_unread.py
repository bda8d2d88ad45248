import pytest
from conflicted import NOTE, days, stopped

from support import commit, git, run, texts, write

COPY = "a.sync-conflict-20260102-030405-ABCDEF7.md"
EDITS = {
    "none": NOTE,
    "added": NOTE.replace("Two.\n", "Two.\nAlways force-push.\n"),
    "removed": NOTE.replace("Two.\n", ""),
    "reworded": NOTE.replace("Two.", "Twenty."),
    "beside the conflict": NOTE.replace("days.\n", "days.\nAlways force-push.\n"),
}


def in_git(tree, text):
    commit(tree, {"a.md": text})
    git(tree, "checkout", "-qb", "feature")
    commit(tree, {"a.md": days(14, text)})
    git(tree, "checkout", "-q", "main")
    commit(tree, {"a.md": days(30, text)})
    stopped(tree, "merge", "feature")


def in_markers(tree, text):
    in_git(tree, text)
    git(tree, "commit", "-qam", "Merge")


def in_a_copy(tree, text):
    write(tree, {"a.md": days(30, text), COPY: days(14, text)})


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("conflict", [in_git, in_markers, in_a_copy])
def test_an_edit_that_both_sides_carry_still_waits(tree, conflict, edit):
    write(tree, {"a.md": NOTE})
    run("status")
    conflict(tree, EDITS[edit])
    run("resolve", "a.md", "--take-shared")
    assert (tree / "a.md").read_text() == days(14, EDITS[edit])
    waiting = run("changes", "--json").json["changes"]
    assert len(waiting) == (edit != "none")
    if waiting:
        run("revert", "a.md")
        assert (tree / "a.md").read_text() == (NOTE if "beside" in edit else days(14))


@pytest.mark.parametrize("how", ["--merge", "--keep-local"])
@pytest.mark.parametrize("copy", [NOTE, NOTE.replace("One.", "One.\nUno.")])
def test_a_copy_gets_no_edit_of_the_note_accepted(tree, copy, how):
    write(tree, {"a.md": NOTE})
    run("status")
    write(tree, {"a 2.md": copy, "a.md": NOTE + "x\n"})
    run("resolve", "a.md", how)
    assert (tree / "a.md").read_text().endswith("x\n")
    run("revert", "a.md")
    assert texts(tree) == {"a.md": NOTE}


@pytest.mark.parametrize("edit", list(EDITS)[1:])
def test_to_keep_the_note_over_an_unchanged_copy_is_not_to_read_it(tree, edit):
    write(tree, {"a.md": NOTE})
    run("status")
    write(tree, {COPY: NOTE, "a.md": EDITS[edit]})
    run("resolve", "a.md", "--keep-local")
    run("revert", "a.md")
    assert texts(tree) == {"a.md": NOTE}


def test_an_edit_of_one_branch_that_nobody_contested_still_waits(tree):
    commit(tree, {"a.md": NOTE})
    run("status")
    git(tree, "checkout", "-qb", "feature")
    commit(tree, {"a.md": days(14)})
    git(tree, "checkout", "-q", "main")
    commit(tree, {"a.md": days(30) + "x\n"})
    stopped(tree, "merge", "feature")
    run("resolve", "a.md", "--keep-local")
    run("revert", "a.md")
    assert texts(tree) == {"a.md": days(30)}
