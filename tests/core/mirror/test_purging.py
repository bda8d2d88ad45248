import pytest

from machines import DISKS, LOGS, everything_in, joined, sync_all
from notedesk.core.store.mirror_settings import store_folder
from notedesk.core.sync.mirror.record import read_record, write_record
from support import commit, contents, git

SECRET = "plum-orchard-7741"
LEAKED = f"{LOGS}\nThe door opens to {SECRET} at night.\n"
PURGED = LEAKED.replace(SECRET, "[purged]")


@pytest.fixture
def leaked(tmp_path, key):
    notes = {"logs.md": LOGS, "disks.md": DISKS}
    machines = joined(tmp_path, "laptop", "server", "desk", key=key, notes=notes)
    machines[0].write({"logs.md": LEAKED})
    sync_all(*machines)
    for machine in machines:
        machine.run("accept", "--all")
    return machines


def purge(machine, *options, **expected):
    return machine.run("purge", "--text", "-", *options, stdin=f"{SECRET}\n", **expected)


def holders(machine, text=SECRET):
    found = [path for path, content in contents(machine.home).items() if text.encode() in content]
    store = store_folder(machine.host)
    return found + ["store"] * (store.exists() and text.encode() in everything_in(store))


def collected(remote):
    git(remote, "gc", "-q", "--prune=now")
    return everything_in(remote)


def test_alone_it_cleans_our_copies_and_names_the_notes_that_hold_it(leaked):
    laptop = leaked[0]
    assert purge(laptop, "--json").json["notes"] == ["logs.md"]
    assert holders(laptop) == ["notes/logs.md"]


def test_the_mirror_is_rewritten_only_on_a_yes(leaked):
    before = everything_in(leaked[0].remote)
    assert "--yes" in purge(leaked[0], "--mirror", code=1).err
    purge(leaked[0], "--mirror", "--dry-run")
    assert everything_in(leaked[0].remote) == before


@pytest.mark.parametrize("was_taken_out", [True, False])
def test_every_machine_cleans_itself_and_sends_nothing_back(leaked, was_taken_out):
    laptop, server, desk = leaked
    if was_taken_out:
        sync_all(laptop.write({"logs.md": LOGS + "\nAsk at the door.\n"}), server)
    purge(laptop, "--mirror", "--yes")
    sync_all(server, desk, laptop)
    assert not [place for machine in leaked for place in holders(machine)]
    assert SECRET.encode() not in collected(laptop.remote)
    assert laptop.notes == server.notes == desk.notes
    assert was_taken_out or desk.notes["logs.md"] == PURGED
    assert not any(machine.sync()["mirror"]["waiting"] for machine in leaked)


def test_what_a_machine_wrote_meanwhile_arrives_without_it(leaked):
    laptop, server, desk = leaked
    server.write({"logs.md": LEAKED + "\nKnock first.\n", "door.md": f"# Door\n\n{SECRET}\n"})
    desk.write({"disks.md": None})
    purge(laptop, "--mirror", "--yes")
    sync_all(server, desk, laptop)
    assert laptop.notes == {
        "logs.md": PURGED + "\nKnock first.\n",
        "door.md": "# Door\n\n[purged]\n",
    }
    assert not holders(server) and SECRET.encode() not in collected(laptop.remote)


def test_a_purge_accepts_no_unread_line(leaked):
    laptop, server, _ = leaked
    sync_all(laptop.write({"logs.md": LEAKED + "\nNobody read this.\n"}), server)
    purge(laptop, "--mirror", "--yes")
    server.sync()
    for machine in (laptop, server):
        [change] = machine.run("changes", "logs.md", "--json").json["changes"]
        assert "+Nobody read this." in change["diff"] and "+Keep logs" not in change["diff"]


def test_a_conflict_that_holds_it_is_still_a_conflict_without_it(leaked):
    laptop, server, _ = leaked
    laptop.write({"logs.md": LEAKED.replace("7 days", "a month")})
    server.write({"logs.md": LEAKED.replace("7 days", "a year")})
    sync_all(*leaked)
    purge(laptop, "--mirror", "--yes")
    sync_all(*leaked)
    assert not [place for machine in leaked for place in holders(machine)]
    laptop.run("resolve", "logs.md", "--take-other")
    sync_all(*leaked)
    assert {machine.notes["logs.md"] for machine in leaked} == {PURGED.replace("7 days", "a year")}


def test_a_remote_that_refuses_a_rewrite_is_no_success(leaked):
    git(leaked[0].remote, "config", "receive.denyNonFastForwards", "true")
    assert "force-pushes" in purge(leaked[0], "--mirror", "--yes", code=1).err


@pytest.mark.parametrize("is_offline", [False, True])
def test_forgetting_a_repository_reaches_the_others(tmp_path, key, monkeypatch, is_offline):
    laptop, server = joined(tmp_path, "laptop", "server", key=key, notes={"MEMORY.md": "# Index\n"})
    commit(tmp_path / "shop", {"a.py": ""})
    git(tmp_path / "shop", "remote", "add", "origin", "https://example.com/acme/shop.git")
    monkeypatch.chdir(tmp_path / "shop")
    laptop.run("note", "add", "--kind", "gotcha", "Tills need the zebra driver.")
    laptop.run("note", "add", "--kind", "gotcha", "--global", "Quote every path.")
    sync_all(laptop, server)
    server.run("accept", "--all")
    if is_offline:
        laptop.go_offline()
    laptop.run("note", "forget", "example.com/acme/shop", "--yes")
    laptop.go_online()
    sync_all(laptop, server)
    assert laptop.notes == server.notes and "Quote every path" in str(server.notes)
    assert b"zebra driver" not in collected(laptop.remote)
    assert not holders(laptop, "zebra driver") and not holders(server, "zebra driver")


def test_a_machine_whose_last_sync_was_killed_still_finds_it(pair):
    laptop, server = pair
    before = read_record(server.host)
    sync_all(laptop.write({"logs.md": LEAKED}), server)
    write_record(server.host, before)
    server.write({"logs.md": "Mine.\n\n" + LEAKED})
    purge(laptop, "--mirror", "--yes")
    sync_all(server, laptop)
    assert laptop.notes["logs.md"] == "Mine.\n\n" + PURGED and not holders(server)


def test_it_does_not_go_back_with_an_old_copy_or_in_another_note(leaked):
    laptop, server, desk = leaked
    desk.write({"state/door.md": f"Say {SECRET}.\n"})
    purge(laptop, "--mirror", "--yes")
    server.sync()
    assert "still in state/door.md" in desk.run("sync").err
    sync_all(server.write({"logs.md": LEAKED}), laptop.write({"a.md": f"Try ({SECRET}) now.\n"}))
    assert SECRET.encode() not in collected(laptop.remote)
    assert "mirror-secret" in {item["kind"] for item in server.status["items"]}
