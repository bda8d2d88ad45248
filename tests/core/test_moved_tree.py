import os
import shutil
import tempfile
import time
from pathlib import Path

import pytest

from notedesk.core.notes.settings import marks
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.apply import apply
from notedesk.core.store.plan import Acceptance, Plan
from support import commit, contents, host_of, run, texts, workbench, write

NOTES = {"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n", "a.md": "# A\n", "b.md": "# B\n"}
OTHERS = {"MEMORY.md": "- [Z](z.md)\n", "b.md": "# Another\n", "z.md": "# Z\n"}


@pytest.fixture(params=["with birth", "without"])
def old(request, home, monkeypatch):
    """A tree with one change to undo, also on a file system that cannot tell inodes' lives apart."""
    if request.param == "without":
        real = marks.folder_id
        monkeypatch.setattr(
            marks, "folder_id", lambda f: (id_ := real(f)) and id_._replace(birth=0)
        )
    tree = write(home / "app/notes", NOTES)
    for file in tree.iterdir():
        os.utime(file, (1e9, 1e9))
    run("move", "a.md", "c.md", "--tree", tree)
    return tree


def log(tree):
    return run("log", "--json", "--tree", tree).json["entries"]


def undoes(tree):
    run("undo", "--tree", tree)
    return texts(tree) == NOTES


def test_a_renamed_tree_keeps_its_history_and_is_not_written_to(old, home):
    before, new = contents(old), old.rename(home / "elsewhere")
    assert len(log(new)) == 1 and contents(new) == before
    assert undoes(new) and not old.exists()
    new.rename(old)
    run("redo", "--tree", old)
    assert contents(old) == before


def test_a_link_left_at_the_old_place_leads_to_the_same_state(old, home):
    old.symlink_to(old.rename(home / "elsewhere"))
    assert undoes(old) and len(log(home / "elsewhere")) == 2


def test_a_move_to_another_file_system(old):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == old.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        assert undoes(Path(shutil.move(old, far)))


def test_a_copy_is_not_a_move(old, home):
    assert log(shutil.copytree(old, home / "copy")) == []
    new = old.rename(home / "elsewhere")
    assert log(shutil.copytree(new, home / "second")) == []
    assert undoes(new)


def test_the_same_texts_written_anew_are_not_a_move(old, home):
    clone = write(home / "clone", contents(old))
    shutil.rmtree(old)
    assert log(clone) == []


@pytest.mark.parametrize("moved_first", [True, False])
def test_another_tree_at_the_old_place_starts_afresh(old, home, moved_first):
    new = old.rename(home / "elsewhere")
    write(old, OTHERS)
    order = [(new, 1), (old, 0)]
    assert all(len(log(tree)) == size for tree, size in (order if moved_first else order[::-1]))
    assert undoes(new) and texts(old) == OTHERS


def test_where_the_old_tree_cannot_be_found_its_changes_are_not_undone_in_another(old, home):
    new = old.rename(write(home / ".hidden", {}) / "notes")
    write(old, OTHERS)
    assert "another folder" in run("undo", "--tree", old, code=1).err
    assert undoes(new) and texts(old) == OTHERS


def test_two_trees_that_swap_places(old, home):
    other = write(home / "other", OTHERS)
    run("move", "z.md", "y.md", "--tree", other)
    old.rename(home / "aside"), other.rename(old), (home / "aside").rename(other)
    run("undo", "--tree", old)
    assert undoes(other) and texts(old) == OTHERS


def test_a_tree_restored_in_place_is_the_same_tree(old, home):
    backup = contents(old)
    shutil.rmtree(old)
    assert undoes(write(old, backup))


def test_a_tree_whose_every_note_was_written_anew_is_the_same_tree(old):
    time.sleep(0.02)  # file times tick that coarsely, and the mark must be younger than the folder
    os.utime(host_of(old).state / "place.json")
    for name, text in texts(old).items():
        write(old, {"new": f"{text}\nMore.\n"}).joinpath("new").replace(old / name)
    run("undo", "--tree", old)
    assert texts(old)["a.md"] == "# A\n\nMore.\n"


def test_a_folder_made_anew_in_the_same_place_is_another(old):
    shutil.rmtree(old)
    assert "another folder" in run("undo", "--tree", write(old, OTHERS), code=1).err


def test_a_released_state_folder_is_found_and_can_then_follow(old, home):
    (host_of(old).state / "place.json").unlink()
    assert len(log(old)) == 1
    assert undoes(old.rename(home / "elsewhere"))


def test_files_beside_the_tree_move_with_their_repository(home):
    commit(home / "app", {"AGENTS.md": "# Rules\n"})
    run("init", "--tree", home / "app/docs/agent-memory")
    new = (home / "app").rename(home / "renamed")
    run("undo", "--tree", new / "docs/agent-memory")
    assert texts(new) == {"AGENTS.md": "# Rules\n"}


async def test_bases_drafts_decisions_and_accepted_texts_follow(home):
    shared, base = home.parent / "shared", "Keep 7 days.\n"
    commit(shared, {"a.md": base})
    settings = {".notedesk.toml": f'shared = "{shared}"\n'}
    old = write(
        home / "notes", settings | {"a.md": base, "s.md": "Status: draft\nDate: 2020-01-01\n"}
    )
    run("status", "--fetch", "--tree", old)
    write(old, {"a.md": "Keep 30 days.\n", "n.md": "# N\n"})
    commit(shared, {"a.md": "Keep 14 days.\n"})
    run("status", "--fetch", "--tree", old)
    apply(host_of(old), Plan("Accepted", accepts=(Acceptance("n.md", b"# N\n"),)))
    async with workbench(old) as desk:
        await desk.pick("s.md")
        await desk.press("d")
        await desk.pick("a.md")
        await desk.press("enter", "s", "q")
    before = run("status", "--json", "--tree", old).json["items"], Accepted(host_of(old)).hashes()
    new = old.rename(home / "elsewhere")
    after = run("status", "--json", "--tree", new).json["items"], Accepted(host_of(new)).hashes()
    assert str(after[0]).replace(new.name, old.name) == str(before[0]) and after[1] == before[1]
    async with workbench(new) as desk:
        await desk.pick("a.md")
        await desk.press("enter", "w")
    assert (new / "a.md").read_text() == "Keep 14 days.\n"
