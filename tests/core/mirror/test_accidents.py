import shutil
import time
import unicodedata

import pytest

from machines import DISKS, LOGS, MANY, Machine, checkout, joined, sync_all
from support import commit, git

DRAFT = "# Plan\n\nMove the queue first.\n\nThen switch the readers over.\n"
PLAN = "# Plan\n\nNothing is settled yet.\n"
COMPOSED, APART = (unicodedata.normalize(form, "café.md") for form in ("NFC", "NFD"))


@pytest.mark.parametrize("rest", ["", "\n", "# No"])
def test_notes_that_were_cut_short_wait(pair, rest):
    laptop, server = pair
    sync_all(laptop.write(MANY), server)
    whole = server.notes
    sync_all(laptop.write(dict.fromkeys(MANY, rest)), server)
    assert server.notes == whole
    laptop.run("resolve", "deletions", "--take-other")
    assert laptop.notes == whole


def test_old_versions_that_were_copied_back_wait_though_their_times_are_new(pair):
    laptop, server = pair
    old = laptop.notes
    sync_all(laptop.write({path: text + "\nNewer.\n" for path, text in old.items()}), server)
    newer = server.notes
    sync_all(laptop.write(old), server)
    assert server.notes == newer and laptop.inbox["deletions"]["paths"] == sorted(old)


def test_one_edit_taken_back_travels(pair):
    laptop, server = pair
    sync_all(laptop.write({"logs.md": LOGS + "- Wrong\n"}), server)
    sync_all(laptop.write({"logs.md": LOGS}), server)
    assert server.notes["logs.md"] == LOGS


@pytest.mark.parametrize("mover_is_first", [True, False])
@pytest.mark.parametrize("choice", ["--keep-local", "--take-other"])
def test_a_note_moved_onto_one_in_conflict_stays_somewhere(tmp_path, mover_is_first, choice):
    laptop, server = joined(
        tmp_path, "laptop", "server", notes={"draft.md": DRAFT, "plan.md": PLAN, "a.md": LOGS}
    )
    laptop.write({"draft.md": None, "plan.md": DRAFT})
    server.write({"plan.md": PLAN.replace("Nothing is", "The date is")})
    order = (laptop, server) if mover_is_first else (server, laptop)
    sync_all(*order)
    assert server.notes["draft.md"] == DRAFT
    order[1].run("resolve", "plan.md", choice)
    sync_all(*order[::-1])
    if (choice == "--keep-local") != mover_is_first:
        assert laptop.notes == server.notes == {"plan.md": DRAFT, "a.md": LOGS}
    else:
        assert server.notes["draft.md"] == DRAFT and "deletions" in order[1].inbox


@pytest.mark.parametrize("file_is_first", [True, False])
def test_a_file_and_a_folder_of_one_name_delete_nothing(pair, file_is_first):
    laptop, server = pair
    laptop.write({"plan.md": PLAN})
    server.write({"plan.md/steps.md": DRAFT})
    for _ in range(2):
        sync_all(*(pair if file_is_first else pair[::-1]))
    assert laptop.notes["plan.md"] == PLAN and server.notes["plan.md/steps.md"] == DRAFT
    (server.tree / "plan.md").rename(server.tree / "plans")
    for _ in range(2):
        sync_all(server, laptop)
    assert laptop.notes == server.notes and {"plan.md", "plans/steps.md"} < set(server.notes)


def test_notes_kept_against_the_remote_go_again_however_old_they_are(pair, tmp_path, time_machine):
    laptop, server = pair
    copy = checkout(laptop.remote, tmp_path / "copy")
    commit(copy, {"logs.md": None, "disks.md": None})
    git(copy, "push", "-q")
    time_machine.move_to(time.time() + 3 * 24 * 3600)
    laptop.sync()
    laptop.run("resolve", "deletions", "--keep-local")
    assert laptop.sync()["mirror"]["sent"] == ["disks.md", "logs.md"]
    server.sync()
    assert server.notes == laptop.notes and not laptop.inbox.get("deletions")


def test_undoing_a_sync_accepts_nothing(pair):
    laptop, server = pair
    sync_all(laptop.write({"logs.md": LOGS + "- First, unread\n"}), server)
    sync_all(laptop.write({"logs.md": LOGS + "- First, unread\n- Second\n"}), server)
    server.run("undo")
    [change] = server.run("changes", "logs.md", "--json").json["changes"]
    assert "+- First, unread" in change["diff"]


def test_an_undo_elsewhere_does_not_take_an_unreviewed_note_away(pair):
    laptop, server = pair
    sync_all(laptop.write({"new.md": "# New\n\nNobody has read this.\n"}), server)
    server.run("undo")
    sync_all(server, laptop)
    assert "new.md" in laptop.notes and laptop.inbox["new.md"]["group"] == "decide"


def test_a_deleted_note_does_not_return_through_a_remote_made_afresh(pair):
    laptop, server = pair
    laptop.write({"logs.md": None}).sync()
    git(laptop.remote, "update-ref", "-d", "refs/heads/notedesk/notes")
    server.join()
    laptop.join()
    assert "logs.md" not in laptop.notes and laptop.inbox["deletions"]["paths"] == ["logs.md"]
    laptop.run("resolve", "deletions", "--keep-local")
    sync_all(laptop, server)
    assert laptop.notes == server.notes == {"disks.md": DISKS}


def test_nor_is_it_sent_again_by_the_machine_that_joins_second(pair):
    laptop, server = pair
    laptop.write({"logs.md": None}).sync()
    git(laptop.remote, "update-ref", "-d", "refs/heads/notedesk/notes")
    laptop.join()
    server.join()
    sync_all(server, laptop)
    assert "logs.md" not in laptop.notes and server.inbox["deletions"]["paths"] == ["logs.md"]


@pytest.mark.parametrize("deleter", [0, 1])
@pytest.mark.parametrize("is_sent", [True, False])
def test_nor_through_an_older_state_folder(pair, tmp_path, deleter, is_sent):
    laptop, server = pair
    shutil.copytree(laptop.host.state, tmp_path / "backup")
    sync_all(server.write({"new.md": "# New\n"}), laptop)
    pair[deleter].write({"new.md": None})
    if is_sent:
        pair[deleter].sync()
    shutil.rmtree(laptop.host.state)
    shutil.copytree(tmp_path / "backup", laptop.host.state)
    sync_all(laptop, server)
    assert "new.md" not in pair[deleter].notes


def test_two_spellings_of_an_accent_are_one_note(pair):
    laptop, server = pair
    laptop.write({COMPOSED: LOGS + "- Espresso\n"})
    server.write({APART: LOGS + "- Espresso\n"})
    sync_all(laptop, server)
    sync_all(server.write({APART: LOGS + "- Ristretto\n"}), laptop)
    assert laptop.notes[COMPOSED] == server.notes[APART]
    assert len(laptop.notes) == len(server.notes) == 3


def test_two_cases_of_a_name_wait_for_a_rename(pair):
    laptop, server = pair
    laptop.write({"Plan.md": PLAN}).sync()
    result = server.write({"plan.md": DRAFT}).sync()["mirror"]
    assert not (result["sent"] or result["received"]) and "clashes" in result["waiting"][0]["why"]


def test_a_rename_to_another_case_travels(pair):
    laptop, server = pair
    (laptop.tree / "logs.md").rename(laptop.tree / "Logs.md")
    sync_all(laptop, server)
    assert server.notes == {"Logs.md": LOGS, "disks.md": DISKS}


def test_a_cloned_machine_is_another_machine(pair, tmp_path):
    laptop, server = pair
    clone = Machine(tmp_path / "clone", laptop.remote).write(laptop.notes)
    clone.join()
    shutil.copy(laptop.host.state / "baselines.sqlite", clone.host.state)
    laptop.write({"a.md": "# A\n"})
    clone.write({"b.md": "# B\n"})
    sync_all(laptop, clone, server)
    assert laptop.notes == clone.notes == server.notes and len(server.notes) == 4


@pytest.mark.parametrize("loss", ["", None])
def test_bringing_notes_back_accepts_nothing(pair, loss):
    laptop, server = pair
    sync_all(server.write(MANY | {"logs.md": LOGS + "- Unread\n"}), laptop)
    laptop.write(dict.fromkeys((*MANY, "logs.md"), loss)).sync()
    laptop.run("resolve", "deletions", "--take-other")
    assert {*MANY, "logs.md"} <= set(laptop.inbox)


@pytest.mark.parametrize("swaps", [True, False])
def test_a_chain_of_renames_loses_no_note_to_a_conflict(tmp_path, swaps):
    notes = {"old.md": PLAN, "today.md": DRAFT, "next.md": LOGS}
    laptop, server = joined(tmp_path, "laptop", "server", notes=notes)
    moves = {"today.md": PLAN} if swaps else {"today.md": LOGS, "next.md": None}
    laptop.write({"old.md": DRAFT} | moves)
    sync_all(server.write({"old.md": PLAN.replace("Nothing is", "The date is")}), laptop)
    server.run("resolve", "old.md", "--keep-local")
    sync_all(server, laptop)
    assert {DRAFT, LOGS} < set(server.notes.values())
    laptop.run("resolve", "deletions", "--take-other")
    sync_all(laptop, server)
    assert laptop.notes == server.notes and {DRAFT, LOGS} < set(server.notes.values())


def test_one_old_copy_does_not_erase_what_another_machine_wrote(pair):
    laptop, server = pair
    sync_all(server.write({"logs.md": LOGS + "- Precious\n"}), laptop)
    sync_all(laptop.write({"logs.md": LOGS}), server)
    assert "Precious" in server.notes["logs.md"] and "deletions" in laptop.inbox


def test_two_emptied_notes_wait_among_many(pair):
    laptop, _ = pair
    laptop.write(MANY).sync()
    assert not laptop.write({"logs.md": "", "disks.md": ""}).sync()["mirror"]["sent"]


def test_an_agents_ordinary_work_is_no_accident(pair):
    laptop, _ = pair
    notes = {
        f"n{n}.md": f"# Note {n}\n\nStatus: open\n\nHost {n} has {n * 7} disks.\n"
        for n in range(13)
    }
    laptop.write(notes).sync()
    two = dict(list(notes.items())[:2])
    stubs = dict.fromkeys(notes, "Moved.\n") | {f"archive/{p}": text for p, text in notes.items()}
    fold = dict.fromkeys(f"archive/{path}" for path in notes) | {"all.md": "".join(notes.values())}
    statuses = ({"n0.md": notes["n0.md"].replace("open", s)} for s in ("blocked", "done", "open"))
    for edit in ({p: text + "Frozen.\n" for p, text in two.items()}, two, *statuses, stubs, fold):
        assert not laptop.write(edit).sync()["mirror"]["waiting"]
