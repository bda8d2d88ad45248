import errno
import os

import pytest

from notedesk.core.base.errors import NotedeskError, StaleError
from notedesk.core.curate.actions import NoteActions
from notedesk.core.store.apply import apply
from notedesk.core.store.plan import Change, Plan
from support import contents, host_of, run, workspace_of, write


def edit(tree, *changes, **fields):
    return Plan(
        "Edit", tuple(Change(tree / name, name, *sides) for name, *sides in changes), **fields
    )


def test_one_changed_file_stops_the_whole_plan(tree):
    write(tree, {"a.md": "a", "b.md": "agent's"})
    with pytest.raises(StaleError, match=r"b\.md changed"):
        apply(host_of(tree), edit(tree, ("a.md", b"a", b"A"), ("b.md", b"b", b"B")))
    assert contents(tree) == {"a.md": b"a", "b.md": b"agent's"}


def test_mode_owner_and_symlink_are_kept(tree, home):
    real = write(home, {"dotfiles/a.md": "a"}) / "dotfiles/a.md"
    real.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(real, 1234, 1234)
    owner = real.stat().st_uid
    (tree / "a.md").symlink_to(real)
    apply(host_of(tree), edit(tree, ("a.md", b"a", b"A")))
    assert (tree / "a.md").is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777, real.stat().st_uid) == (
        "A",
        0o640,
        owner,
    )


def test_undo_walks_back_and_redo_forward_past_bookkeeping(tree):
    host = host_of(tree)
    apply(host, edit(tree, ("deep/a.md", None, b"1")))
    apply(host, edit(tree, ("deep/a.md", b"1", b"2")))
    apply(host, edit(tree, ("log.md", None, b"log"), bookkeeping=True))
    seen = []
    for command in ("undo", "undo", "redo", "redo", "undo"):
        run(command)
        seen.append(contents(tree).get("deep/a.md"))
    assert seen == [b"1", None, b"1", b"2", b"1"]
    assert (tree / "log.md").exists()
    assert [entry["undone"] for entry in run("log", "--json").json["entries"][:2]] == [False, True]


def test_undo_by_id_and_never_over_a_later_edit(tree):
    host = host_of(tree)
    first = apply(host, edit(tree, ("a.md", None, b"a")))
    apply(host, edit(tree, ("b.md", None, b"b")))
    write(tree, {"b.md": "later"})
    assert "has changed since: all of b.md" in run("undo", code=1).err
    run("undo", first.id)
    assert contents(tree) == {"b.md": b"later"}
    assert "already undone" in run("undo", first.id, code=1).err


def test_a_full_disk_under_the_ledger_takes_the_files_back(tree, monkeypatch):
    def half_then_full(descriptor, content):
        if bytes(content).startswith(b'{"schemaVersion"'):
            real_write(descriptor, content[:20])
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_write(descriptor, content)

    real_write = os.write
    monkeypatch.setattr(os, "write", half_then_full)
    write(tree, {"a.md": "a"})
    plan = edit(tree, ("a.md", b"a", b"A"), ("new/b.md", None, b"b"), events=({"decision": "x"},))
    with pytest.raises(NotedeskError, match="Free some disk space"):
        apply(host_of(tree), plan)
    assert host_of(tree).ledger.read_bytes() == b""
    assert [file.name for file in tree.iterdir()] == ["a.md"] and contents(tree) == {"a.md": b"a"}


def test_the_state_folder_is_private_and_a_newer_format_is_refused(tree):
    host = host_of(tree)
    apply(host, edit(tree, ("a.md", None, b"a")))
    assert host.state.stat().st_mode & 0o777 == 0o700
    (host.state / "format.json").write_text('{"format": 99}')
    assert "Upgrade" in run("undo", code=1).err


def test_a_file_that_is_only_relied_on_is_checked_too(tree):
    write(tree, {"a.md": "agent's"})
    with pytest.raises(StaleError):
        apply(host_of(tree), edit(tree, ("a.md", b"a", b"a"), ("b.md", None, b"b")))
    assert contents(tree) == {"a.md": b"agent's"}


def test_every_file_is_synced_before_it_takes_its_place(tree, monkeypatch):
    synced, placed = set(), []
    fsync, replace = os.fsync, os.replace

    def recording_fsync(descriptor):
        synced.add(os.readlink(f"/proc/self/fd/{descriptor}"))
        fsync(descriptor)

    def recording_replace(source, target):
        if os.path.basename(source).startswith(".notedesk-"):
            placed.append((os.path.basename(target), str(source) in synced))
        replace(source, target)

    write(tree, {"a.md": "a"})
    monkeypatch.setattr(os, "fsync", recording_fsync)
    monkeypatch.setattr(os, "replace", recording_replace)
    apply(host_of(tree), edit(tree, ("a.md", b"a", b"A"), ("b.md", None, b"b")))
    assert {("a.md", True), ("b.md", True)} < set(placed) and all(ok for _, ok in placed)


def mode_of(file):
    return file.stat().st_mode & 0o777


def test_undo_leaves_a_later_chmod_and_restores_a_deleted_files_mode(tree):
    note = write(tree, {"a.md": "# A\n\nText.\n"}) / "a.md"
    run("note", "pin", "a.md")
    note.chmod(0o600)
    run("undo")
    assert mode_of(note) == 0o600
    apply(host_of(tree), edit(tree, ("a.md", note.read_bytes(), None)))
    run("undo")
    assert mode_of(note) == 0o600


def test_a_note_made_private_after_a_move_stays_private_when_it_moves_back(tree):
    write(tree, {"a.md": "# A\n\nText.\n"})
    apply(host_of(tree), NoteActions(workspace_of(tree), "a.md").move("b.md"))
    (tree / "b.md").chmod(0o600)
    run("undo")
    assert mode_of(tree / "a.md") == 0o600
