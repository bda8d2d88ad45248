import os

import pytest

from machines import (
    DISKS,
    LOGS,
    bare_repository,
    everything_in,
    joined,
    sync_all,
)
from notedesk.core.base.git.store import Store
from support import commit, git, workbench, write


def in_conflict(laptop, server):
    laptop.write({"logs.md": LOGS.replace("7", "14")}).sync()
    return server.write({"logs.md": LOGS.replace("7", "30")}).sync()


def test_edits_additions_deletions_and_renames_travel_both_ways(tmp_path, key):
    notes = {"logs.md": LOGS, "disks.md": DISKS, "old/gone.md": "Gone\r\n", "é b.md": "Kept"}
    laptop, server = joined(tmp_path, "laptop", "server", key=key, notes=notes)
    assert server.notes == notes
    laptop.write({"logs.md": LOGS + "- Mine\n", "old/gone.md": None})
    server.write({"logs.md": LOGS + "- Yours\n", "disks.md": None, "host/disks.md": DISKS})
    sync_all(laptop, server)
    merged = LOGS + "- Yours\n- Mine\n"
    assert (
        laptop.notes
        == server.notes
        == {"logs.md": merged, "host/disks.md": DISKS, "é b.md": "Kept"}
    )
    assert not (server.tree / "old").exists()
    before = git(laptop.remote, "for-each-ref")
    os.utime(laptop.tree / "logs.md")
    assert laptop.run("sync").out == "" and git(laptop.remote, "for-each-ref") == before


def test_what_arrives_is_a_change_to_review_and_keeps_its_age(pair):
    laptop, server = pair
    laptop.write({"new.md": "# New\n", "logs.md": LOGS + "- More\n"})
    os.utime(laptop.tree / "new.md", (10**9, 10**9))
    sync_all(laptop, server)
    changes = server.run("changes", "--json").json["changes"]
    assert {c["path"]: c["kind"] for c in changes} == {"new.md": "added", "logs.md": "edited"}
    assert (server.tree / "new.md").stat().st_mtime == 10**9
    assert (
        "from laptop" in server.run("log").out and "from laptop" in server.inbox["logs.md"]["why"]
    )


def test_a_conflict_waits_alone_and_is_settled_for_all(tmp_path, key):
    machines = joined(tmp_path, "laptop", "server", "desk", key=key, notes={"logs.md": LOGS})
    laptop, server, desk = machines
    server.write({"other.md": "# Other\n"})
    assert in_conflict(laptop, server)["status"] == "preflight-worklist"
    sync_all(*machines)
    item = server.inbox["logs.md"]
    assert (item["subject"], item["machine"], item["sides"]["shared"]) == (
        "mirror",
        "laptop",
        "laptop",
    )
    assert "30 days" in server.notes["logs.md"] and "14 days" in desk.notes["logs.md"]
    assert "other.md" in desk.notes
    server.run("resolve", "logs.md", "--keep-local")
    assert "logs.md" not in server.inbox
    sync_all(server, laptop, desk)
    assert all("30 days" in machine.notes["logs.md"] for machine in machines)
    assert not any(machine.sync()["mirror"]["waiting"] for machine in machines)


def test_undoing_a_decision_brings_the_conflict_back(pair):
    laptop, server = pair
    in_conflict(laptop, server)
    server.run("resolve", "logs.md", "--take-shared")
    server.run("undo")
    assert server.inbox["logs.md"]["kind"] == "conflict"
    sync_all(server, laptop)
    assert "14 days" in laptop.notes["logs.md"] and "30 days" in server.notes["logs.md"]


def test_a_decision_does_not_overwrite_what_came_after_it_was_shown(pair):
    laptop, server = pair
    in_conflict(laptop, server)
    laptop.write({"logs.md": laptop.notes["logs.md"] + "- Later\n"}).sync()
    server.run("resolve", "logs.md", "--keep-local")
    sync_all(server, laptop)
    assert laptop.notes["logs.md"] == LOGS.replace("7", "30") + "- Later\n"


async def test_the_workbench_settles_it_by_the_machines_name(pair):
    laptop, server = pair
    in_conflict(laptop, server)
    with server.at_home():
        async with workbench(server.tree) as desk:
            await desk.sees("laptop: 1 to decide")
            await desk.press("enter", "s", "w")
            await desk.sees("next `notedesk sync`")
    assert server.notes == laptop.notes and not server.sync()["mirror"]["sent"]


def test_a_merge_that_needs_a_suggestion_waits(pair):
    laptop, server = pair
    laptop.write({"disks.md": DISKS.replace("data", "backup")}).sync()
    server.write({"disks.md": DISKS.replace("device", "name")}).sync()
    assert (
        "backup" not in server.notes["disks.md"] and server.inbox["disks.md"]["group"] == "decide"
    )


@pytest.mark.parametrize("renamer_first", [True, False])
def test_an_edit_follows_a_rename(pair, renamer_first):
    laptop, server = pair
    laptop.write({"logs.md": None, "ops/logs.md": LOGS})
    server.write({"logs.md": LOGS + "- Mine\n"})
    sync_all(*(pair if renamer_first else reversed(pair)))
    assert laptop.notes == server.notes == {"disks.md": DISKS, "ops/logs.md": LOGS + "- Mine\n"}


@pytest.mark.parametrize(("choice", "name"), [("--keep-local", "b.md"), ("--take-shared", "a.md")])
def test_two_renames_wait_and_leave_one_note(pair, choice, name):
    laptop, server = pair
    laptop.write({"logs.md": None, "a.md": LOGS}).sync()
    server.write({"logs.md": None, "b.md": LOGS}).sync()
    assert "renamed to a.md" in server.inbox["b.md"]["why"] and "a.md" not in server.notes
    assert "Choose a side" in server.run("resolve", "b.md", "--merge", code=1).err
    server.run("resolve", "b.md", choice)
    sync_all(server, laptop)
    assert laptop.notes == server.notes == {"disks.md": DISKS, name: LOGS}


def test_a_deletion_against_an_edit_waits(pair):
    laptop, server = pair
    laptop.write({"logs.md": None}).sync()
    server.write({"logs.md": LOGS + "- Mine\n"}).sync()
    assert "deleted on laptop" in server.inbox["logs.md"]["why"]
    server.run("resolve", "logs.md", "--keep-local")
    sync_all(server, laptop)
    assert "- Mine" in laptop.notes["logs.md"]


def test_a_note_that_two_machines_keep_under_two_names_is_still_one(tmp_path):
    laptop, server, desk = joined(
        tmp_path, "laptop", "server", "desk", notes={"a.md": LOGS, "b.md": "B"}
    )
    laptop.write({"a.md": None}).sync()
    server.write({"a.md": None, "logs.md": LOGS}).sync()
    desk.write({"a.md": LOGS + "- Mine\n"}).sync()
    server.run("resolve", "logs.md", "--keep-local")
    desk.run("resolve", "a.md", "--keep-local")
    assert "subject" not in desk.inbox.get("a.md", {})
    sync_all(server, desk, laptop)
    assert laptop.notes == server.notes == desk.notes == {"b.md": "B", "logs.md": LOGS + "- Mine\n"}


def test_a_deletion_is_undone_on_every_machine(pair):
    laptop, server = pair
    laptop.write({"logs.md": None}).sync()
    server.sync()
    assert "next sync" in server.run("undo").out
    sync_all(server, laptop)
    assert laptop.notes["logs.md"] == server.notes["logs.md"] == LOGS


def test_a_note_that_cannot_be_written_waits_alone(pair):
    laptop, server = pair
    laptop.write({"ops/a.md": "A", "b.md": "B"}).sync()
    result = server.write({"ops": "a file"}).sync()["mirror"]
    assert result["received"] == ["b.md"]


def test_a_pending_lesson_is_approved_from_another_machine(pair, monkeypatch):
    laptop, server = pair
    monkeypatch.setenv("NOTEDESK_APPROVAL", "true")
    server.run("note", "add", "--kind", "gotcha", "--agent", "codex", "Migrate before the tests.")
    sync_all(server, laptop)
    [item] = [item for item in laptop.status["items"] if item["kind"] == "approval"]
    laptop.run("note", "approve", item["path"])
    sync_all(laptop, server)
    assert item["destination"] in server.notes and item["path"] not in server.notes


def test_a_rejected_push_is_merged_and_tried_again(pair, monkeypatch):
    laptop, server = pair
    push = Store.push

    def overtaken(*arguments):
        monkeypatch.setattr(Store, "push", push)
        server.write({"logs.md": LOGS + "- Yours\n"}).sync()
        push(*arguments)

    monkeypatch.setattr(Store, "push", overtaken)
    laptop.write({"logs.md": LOGS + "- Mine\n"}).sync()
    server.sync()
    assert laptop.notes["logs.md"] == server.notes["logs.md"] == LOGS + "- Mine\n- Yours\n"


def test_a_push_that_is_always_refused_fails_the_run(pair, monkeypatch):
    laptop, _ = pair
    monkeypatch.setattr("notedesk.core.sync.mirror.run._PAUSE", 0)
    write(laptop.remote, {"hooks/pre-receive": "#!/bin/sh\necho Over quota\nexit 1\n"})
    (laptop.remote / "hooks/pre-receive").chmod(0o755)
    assert "Over quota" in laptop.write({"a.md": "A"}).run("sync", code=1).err
    assert "sync failed" in laptop.run("status", "--short").out


def test_offline_is_a_notice_and_no_calm(pair):
    laptop, server = pair
    laptop.write({"logs.md": LOGS + "- More\n"}).go_offline()
    assert "notice: The mirror is offline" in laptop.run("sync").err
    assert "mirror offline" in laptop.run("status", "--short").out
    laptop.go_online()
    sync_all(laptop, server)
    assert laptop.notes == server.notes and "offline" not in laptop.run("status", "--short").out


def test_a_dry_run_changes_neither_side(pair):
    laptop, server = pair
    laptop.write({"a.md": "A"}).sync()
    before = server.write({"b.md": "B"}).notes, everything_in(server.remote)
    shown = server.run("sync", "--dry-run").out
    assert "received: a.md" in shown and "sent: b.md" in shown
    assert (server.notes, everything_in(server.remote)) == before


@pytest.mark.parametrize(
    "damaged", ["baselines.sqlite", "mirror/contact.json", "mirror/store.git/HEAD"]
)
def test_damaged_state_loses_nothing(pair, damaged):
    laptop, server = pair
    write(laptop.host.state, {damaged: "{"})
    laptop.write({"a.md": "A"})
    server.write({"b.md": "B"})
    sync_all(laptop, server)
    assert laptop.notes == server.notes and len(laptop.notes) == 4


def test_a_conflict_whose_note_has_moved_waits_for_the_next_sync(pair):
    laptop, server = pair
    in_conflict(laptop, server)
    (server.tree / "logs.md").rename(server.tree / "kept.md")
    assert not any(item.get("subject") for item in server.status["items"])
    assert "not all mirrored" in server.run("status", "--short").out
    server.sync()
    server.run("resolve", "kept.md", "--take-shared")
    sync_all(server, laptop)
    assert laptop.notes == {"disks.md": DISKS, "kept.md": LOGS.replace("7", "14")}


def test_a_mirrored_lesson_is_shared_by_one_reporter_once_it_is_confirmed(
    pair, tmp_path, monkeypatch
):
    laptop, server = pair
    pool = bare_repository(tmp_path / "pool.git")
    monkeypatch.setenv("NOTEDESK_APPROVAL", "true")
    for machine in pair:
        machine.run("fixes", "on", pool)
    error = ("--error", "relation users does not exist")
    server.run("note", "add", "--kind", "gotcha", "--agent", "codex", *error, "Migrate first.")
    sync_all(server, laptop)
    assert not git(pool, "for-each-ref")
    [item] = [item for item in laptop.status["items"] if item["kind"] == "approval"]
    laptop.run("note", "approve", item["path"])
    sync_all(laptop, server)
    waiting = [machine.run("fixes", "status", "--json").json["waiting"] for machine in pair]
    assert not git(pool, "for-each-ref") and not waiting[0]
    server.run("fixes", "send", waiting[1][0]["file"], "--confirm", waiting[1][0]["code"])
    server.sync()
    assert b"Migrate first." in everything_in(pool)


@pytest.mark.parametrize("is_new", [False, True])
def test_what_one_machine_took_from_shared_and_removed_is_not_brought_back(pair, tmp_path, is_new):
    laptop, server = pair
    commit(tmp_path / "shared", {"tips.md": "- Good advice\n"})
    for machine in pair:
        machine.write({".notedesk.toml": f'shared = "{tmp_path / "shared"}"\n'}).sync()
    before = laptop.notes
    path = "bad.md" if is_new else "tips.md"
    commit(tmp_path / "shared", {path: before.get(path, "") + "- Bad advice\n"})
    assert laptop.sync()["mirror"]["sent"] == [path]
    laptop.write({path: before.get(path)})
    sync_all(laptop, server)
    assert laptop.notes == server.notes == before and path in server.inbox
    commit(tmp_path / "shared", {"more.md": "- More\n"})
    sync_all(server, laptop)
    assert "more.md" in laptop.notes and "more.md" in server.notes


def host_page(name):
    return f"# {name}\n\n- Runs Debian, and is patched weekly\n- Backed up every night\n"


def test_notes_from_one_template_are_not_taken_for_a_rename(pair):
    laptop, server = pair
    laptop.write({"web1.md": host_page("web1")}).sync()
    server.sync()
    laptop.write({"web1.md": None, "db7.md": host_page("db7")}).sync()
    server.write({"web1.md": host_page("web1") + "- Safe to wipe\n"}).sync()
    assert (
        server.notes["db7.md"] == host_page("db7") and server.inbox["web1.md"]["kind"] == "conflict"
    )


@pytest.mark.parametrize(
    ("step", "is_one"), [("Make a new, long key.", True), ("Copy mail.", False)]
)
def test_notes_with_one_title_are_told_apart_by_their_own_lines(pair, step, is_one):
    laptop, server = pair
    form = host_page("Runbook") + "\n"
    laptop.write({"dns.md": form + "Flush it.\n", "keys.md": form + "Make a new key.\n"}).sync()
    server.sync()
    laptop.write({"keys.md": None, "new.md": f"{form}{step}\n"}).sync()
    server.write({"keys.md": server.notes["keys.md"].replace("Debian", "Alpine")}).sync()
    assert ("Alpine" in server.notes["new.md"], "keys.md" not in server.notes) == (is_one, is_one)


def test_an_edit_follows_the_right_one_of_several_equal_notes(pair):
    laptop, server = pair
    laptop.write({f"h/{name}.md": "- To do\n" for name in "abc"}).sync()
    server.sync()
    (laptop.tree / "h").rename(laptop.tree / "hosts")
    server.write({"h/a.md": "- To do\n- Mine\n"})
    sync_all(laptop, server)
    assert [path for path, text in laptop.notes.items() if "Mine" in text] == ["hosts/a.md"]


def test_a_line_taken_out_stays_out_though_shared_changes_the_note_again(pair, tmp_path):
    laptop, server = pair
    tips = "- Good advice\n\nBetween.\n\n- Other advice\n"
    commit(tmp_path / "shared", {"tips.md": tips})
    for machine in pair:
        machine.write({".notedesk.toml": f'shared = "{tmp_path / "shared"}"\n'}).sync()
    commit(tmp_path / "shared", {"tips.md": tips + "- Bad advice\n"})
    laptop.sync()
    laptop.write({"tips.md": tips}).sync()
    commit(tmp_path / "shared", {"tips.md": f"- First\n{tips}- Bad advice\n"})
    server.sync()
    assert server.notes["tips.md"] == tips and "tips.md" in server.inbox


def test_shared_goes_on_being_followed_by_whichever_machine_syncs(pair, tmp_path):
    tips = ""
    for machine in (*pair, *pair, pair[1]):
        tips += f"- Tip {len(tips)}\n"
        commit(tmp_path / "shared", {"tips.md": tips})
        machine.write({".notedesk.toml": f'shared = "{tmp_path / "shared"}"\n'}).sync()
        assert machine.notes["tips.md"] == tips
