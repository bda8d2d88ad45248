"""What is said after a run that went wrong, or that changed no file."""

import fcntl
import shutil

import pytest

from support import run, texts, write

NOTES = {"a.md": "# A\n\nOne.\n", "b.md": "# B\n\nTwo.\n"}


@pytest.fixture
def synced(site):
    site.share(NOTES)
    run("sync")
    assert short() == "notes: clear"
    return site


def short():
    return run("status", "--short", code=None).out.strip()


@pytest.mark.parametrize("name", ["run.lock", "logs", "last-run.md"])
def test_a_run_that_cannot_lock_or_be_recorded_has_failed(synced, name):
    place = synced.state / name
    was_folder = place.is_dir()
    place.rename(place.with_name("aside"))
    (place.touch if was_folder else place.mkdir)()
    assert name in run("sync", code=1).err
    assert short() == "notes: sync failed" and name in run("status").out
    (place.unlink if was_folder else place.rmdir)()
    run("sync")
    assert short() == "notes: clear"


def test_a_skipped_run_does_not_hide_the_failure_before_it(synced):
    shutil.rmtree(synced.shared)
    run("sync", code=1)
    with open(synced.state / "run.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "skipped-overlap" in run("sync").out
    assert short() == "notes: sync failed"


def test_an_empty_folder_in_the_trees_place_waits_like_a_missing_tree(synced):
    away, ledger = synced.tree.rename(synced.home / "away"), synced.ledger.read_bytes()
    synced.tree.mkdir()
    for command in (["sync"], ["status"], ["resolve", "a.md", "--keep-local"]):
        assert "is empty, but it had 2" in run(*command, code=1).err
    assert synced.ledger.read_bytes() == ledger and texts(synced.tree) == {}
    write(synced.tree, {"own.md": "# Own\n\nA fresh start.\n"})
    assert synced.inbox()["a.md"]["kind"] == "removed"
    shutil.rmtree(synced.tree)
    away.rename(synced.tree)
    assert run("sync").out == ""


def test_undo_takes_back_a_run_that_only_kept_local_and_not_the_one_before(synced):
    synced.diverge("c.md", "# C\n\nThree.\n", "# C\n\nMine.\n", "# C\n\nThree.\n")
    edited = texts(synced.tree)
    assert "notedesk undo" in run("sync").out
    said = run("undo").out
    assert "Undid: Sync: 1 kept local" in said and "Deferred until a person decides: c.md" in said
    assert texts(synced.tree) == edited and synced.inbox()["c.md"]["held"]
    run("redo")
    assert synced.inbox()["c.md"]["kind"] == "added"  # still unread, but no longer a merge
