"""Shared's edits follow a note that this host has moved."""

import pytest

from machines import joined, sync_all
from notedesk.core.curate.actions import NoteActions
from notedesk.core.store.apply import apply
from notedesk.core.store.workspace import Workspace
from support import commit, run, texts, workbench, write

V1 = (
    "# Logs\n\nKeep the logs of every service for seven days.\n\n"
    "Rotate them each night, and compress the old ones.\n\nAsk before you restart anything.\n"
)
MORE = "\nThe archive is on the second disk.\n"
OTHER = "# Printers\n\nThe one upstairs needs a driver.\n"


def edited(text):
    return text.replace("seven", "nine")


@pytest.fixture
def synced(site):
    site.share({"a.md": V1, "other.md": OTHER})
    run("sync")
    return site


def notes(site):
    return {path: text for path, text in texts(site.tree).items() if path != "other.md"}


def move(old, new):
    run("move", old, new)


def act(site, action):
    apply(site.host, action(NoteActions(Workspace.read(site.host), "a.md")))


def mv(site, old, new):
    (site.tree / new).parent.mkdir(exist_ok=True)
    (site.tree / old).rename(site.tree / new)


WAYS = {
    "move": ("b.md", lambda _: move("a.md", "b.md")),
    "twice": ("c/c.md", lambda _: [move("a.md", "b.md"), run("sync"), move("b.md", "c/c.md")]),
    "back": ("a.md", lambda _: [move("a.md", "b.md"), run("sync"), move("b.md", "a.md")]),
    "undo": ("a.md", lambda _: [move("a.md", "b.md"), run("status"), run("undo")]),
    "undo one": (
        "b.md",
        lambda _: [move("a.md", "b.md"), move("b.md", "c.md"), run("status"), run("undo")],
    ),
    "redo": ("b.md", lambda _: [move("a.md", "b.md"), run("undo"), run("redo")]),
    "archive": ("archive/a.md", lambda site: act(site, NoteActions.archive)),
    "promote": ("runbooks/a.md", lambda s: act(s, lambda note: note.promote("runbooks/a.md"))),
    "mv": ("b.md", lambda site: mv(site, "a.md", "b.md")),
    "mv, move": ("c.md", lambda s: [mv(s, "a.md", "b.md"), run("sync"), move("b.md", "c.md")]),
    "move, mv": ("c.md", lambda site: [move("a.md", "b.md"), mv(site, "b.md", "c.md")]),
}


@pytest.mark.parametrize("is_edited", [False, True], ids=["as it was", "edited"])
@pytest.mark.parametrize("way", WAYS)
def test_shareds_edits_follow_the_note(synced, way, is_edited):
    home, make = WAYS[way]
    make(synced)
    if is_edited:
        write(synced.tree, {home: edited(synced.read(home))})
    before = notes(synced)
    for more in (MORE, MORE + "\nAnd a copy is kept in the cloud.\n"):
        synced.share({"a.md": V1 + more})
        run("sync")
        assert notes(synced) == before | {home: before[home] + more}
    assert "a.md" not in synced.inbox() or home == "a.md"


async def test_the_editor_opens_the_note_where_it_is(synced, monkeypatch):
    move("a.md", "b.md")
    write(synced.tree, {"b.md": edited(V1)})
    synced.share({"a.md": V1.replace("seven", "ten")})
    run("sync")
    monkeypatch.setenv("EDITOR", "sed -i s/nine/eleven/")
    async with workbench(synced.tree) as desk:
        await desk.press("E")
        await desk.sees("Edited")
    assert notes(synced) == {"b.md": V1.replace("seven", "eleven")}


def test_a_note_moved_by_hand_is_still_followed_once_it_is_rewritten(synced):
    mv(synced, "a.md", "b.md")
    run("status")
    write(synced.tree, {"b.md": "# Journals\n\nNothing is kept.\n"})
    synced.share({"a.md": edited(V1)})
    run("sync")
    [item] = [item for item in run("status", "--json").json["items"] if item["path"] == "b.md"]
    assert (item["kind"], item["path"], item["sharedPath"]) == ("conflict", "b.md", "a.md")
    run("resolve", "a.md", "--take-shared")
    assert notes(synced) == {"b.md": edited(V1)}


@pytest.mark.parametrize("name", ["b.md", "theirs.md"])
def test_shared_renames_it_too(synced, name):
    move("a.md", "b.md")
    write(synced.tree, {"b.md": edited(V1)})
    synced.share({"a.md": None, name: V1})
    run("sync")
    synced.share({name: V1 + MORE})
    run("sync")
    assert notes(synced) == {"b.md": edited(V1) + MORE}


def test_shared_deletes_it_and_a_person_decides(synced):
    move("a.md", "b.md")
    synced.share({"a.md": None})
    run("sync")
    assert notes(synced) == {"b.md": V1} and synced.inbox()["b.md"]["kind"] == "removed"
    run("resolve", "b.md", "--take-shared")
    assert notes(synced) == {}


def test_two_notes_that_swap_names_each_get_their_own_edits(synced):
    for old, new in (("a.md", "x.md"), ("other.md", "a.md"), ("x.md", "other.md")):
        move(old, new)
    synced.share({"a.md": V1 + MORE, "other.md": OTHER + "\nIt jams.\n"})
    run("sync")
    assert texts(synced.tree) == {"other.md": V1 + MORE, "a.md": OTHER + "\nIt jams.\n"}


def test_a_note_moved_before_the_first_sync_is_not_copied_again(site):
    site.share({"a.md": V1})
    write(site.tree, {"a.md": V1})
    move("a.md", "b.md")
    site.share({"a.md": V1 + MORE})
    run("sync")
    assert notes(site) == {"b.md": V1 + MORE}


def test_our_own_note_that_once_had_the_name_is_not_shareds(synced):
    write(synced.tree, {"new.md": "# Mine\n\nAbout the garden.\n"})
    move("new.md", "mine.md")
    synced.share({"new.md": "# Theirs\n\nAbout the office.\n"})
    run("sync")
    assert "office" in synced.read("new.md")
    (synced.tree / "new.md").unlink()
    assert synced.inbox()["new.md"]["kind"] == "removed"


@pytest.mark.parametrize(
    "left", [{"b.md": V1, "c.md": V1}, {"b.md": "# Logs\n\nKeep the logs of the shop for ever.\n"}]
)
def test_a_move_that_is_in_doubt_is_not_guessed(synced, left):
    (synced.tree / "a.md").unlink()
    write(synced.tree, left)
    synced.share({"a.md": V1 + MORE})
    run("sync")
    assert notes(synced) == left and synced.inbox()["a.md"]["kind"] == "removed"


def test_a_moved_note_that_is_deleted_is_deleted(synced):
    move("a.md", "b.md")
    run("sync")
    (synced.tree / "b.md").unlink()
    assert synced.inbox()["a.md"]["kind"] == "removed"
    run("resolve", "a.md", "--keep-local")
    write(synced.tree, {"b.md": "# Garden\n\nWater it.\n"})
    synced.share({"a.md": V1 + MORE})
    assert synced.inbox()["a.md"]["sharedPath"] == "a.md"


def test_a_proposal_from_a_moved_note_changes_shareds_path(synced):
    move("a.md", "b.md")
    assert "already has all" in run("propose", "b.md", code=1).err
    write(synced.tree, {"b.md": edited(V1)})
    assert "--- a/a.md\n+++ b/a.md\n" in run("propose", "b.md").out


def test_a_path_names_the_note_that_is_there_now(synced):
    move("a.md", "b.md")
    move("other.md", "a.md")
    write(synced.tree, {"b.md": edited(V1)})
    assert "already has all" in run("propose", "a.md", code=1).err
    write(synced.tree, {"a.md": OTHER + "\nIt jams.\n"})
    assert "+++ b/other.md\n" in run("propose", "a.md").out


def test_a_new_note_of_shared_waits_if_a_moved_one_has_its_name(synced):
    move("a.md", "b.md")
    garden = "# Garden\n\nWater it.\n"
    synced.share({"a.md": V1 + MORE, "b.md": garden})
    run("sync")
    assert notes(synced) == {"b.md": V1}
    move("b.md", "c.md")
    run("sync")
    run("resolve", "b.md", "--take-shared")
    assert notes(synced) == {"b.md": garden, "c.md": V1 + MORE}


def test_a_move_that_the_mirror_brings_is_followed(tmp_path):
    shared = tmp_path / "team"
    commit(shared, {"a.md": V1})
    one, two = joined(tmp_path, "one", "two", notes={"own.md": OTHER})
    for machine in (one, two):
        machine.run("init", "--shared", shared.as_uri())
    sync_all(one, two)
    one.run("move", "a.md", "b.md")
    sync_all(one, two)
    commit(shared, {"a.md": V1 + MORE})
    sync_all(two, one)
    for machine in (one, two):
        assert machine.notes["b.md"] == V1 + MORE and "a.md" not in {*machine.notes, *machine.inbox}
