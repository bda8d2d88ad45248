import pytest

from machines import DISKS, LOGS, Machine, bare_repository, everything_in, joined, sync_all
from notedesk.core.notes.agents.claude import project_name
from support import commit, git, run, write


def test_joining_two_full_trees_keeps_the_notes_and_the_entries_of_both(tmp_path):
    remote = bare_repository(tmp_path / "remote.git")
    machines = [Machine(tmp_path / name, remote) for name in ("laptop", "server")]
    for machine in machines:
        index = f"# Memory\n\n- [{machine.name}]({machine.name}.md) - about it\n"
        own = f"# Host\n\n- Is {machine.name}\n"
        machine.write({"MEMORY.md": index, f"{machine.name}.md": "# Own\n", "host.md": own}).join()
    sync_all(*machines)
    laptop, server = machines
    assert laptop.notes["MEMORY.md"] == server.notes["MEMORY.md"]
    assert "(laptop.md)" in laptop.notes["MEMORY.md"] and "(server.md)" in laptop.notes["MEMORY.md"]
    assert "each have a note of this name" in server.inbox["host.md"]["why"]


def test_rewritten_history_waits_until_a_person_joins_again(pair):
    laptop, _ = pair
    laptop.write({"new.md": "# New\n"}).sync()
    git(laptop.remote, "update-ref", "refs/heads/notedesk/notes", "notedesk/notes~")
    assert "rewritten" in laptop.run("sync", code=1).err
    laptop.join()
    laptop.run("resolve", "deletions", "--keep-local")
    assert laptop.sync()["mirror"]["sent"] == ["new.md"]


@pytest.mark.parametrize("source", ["shared", "skills"])
def test_it_never_pushes_to_a_shared_repository(pair, source):
    laptop, _ = pair
    laptop.write({".notedesk.toml": f'{source} = "file://{laptop.remote}/"\n', "a.md": "Private"})
    assert "other people read" in laptop.run("sync", code=1).err
    laptop.run("mirror", "remove")
    assert "other people read" in laptop.join(code=1).err
    assert b"Private" not in everything_in(laptop.remote)


def test_no_tree_and_no_agent_can_name_a_mirror(tmp_path, monkeypatch):
    laptop = Machine(tmp_path / "laptop", bare_repository(tmp_path / "remote.git"))
    laptop.write({".notedesk.toml": f'mirror = "{laptop.url}"\n'})
    assert "cannot be set here" in laptop.run("sync", code=1).err
    laptop.write({".notedesk.toml": None})
    monkeypatch.setenv("NOTEDESK_AGENT", "codex")
    assert "Only a person" in laptop.join(code=1).err


def test_claudes_memory_is_known_by_its_projects_remote_and_other_trees_stay_apart(tmp_path):
    remote, machines = bare_repository(tmp_path / "remote.git"), []
    for name, folder, url in (
        ("laptop", "code/shop", "git@example.com:me/shop.git"),
        ("server", "srv/checkout", "https://example.com/me/shop"),
        ("desk", "code/shop", "git@example.com:me/other.git"),
    ):
        project = tmp_path / name / folder
        commit(project, {"a.py": ""})
        git(project, "remote", "add", "origin", url)
        memory = f".claude/projects/{project_name(str(project))}/memory"
        machines.append(Machine(tmp_path / name, remote, tree=memory).write({f"{name}.md": name}))
        machines[-1].join()
    sync_all(*machines)
    assert [sorted(m.notes) for m in machines] == [*[["laptop.md", "server.md"]] * 2, ["desk.md"]]
    assert machines[0].run("mirror", "status", "--json").json["name"] == "example.com/me/shop"


def test_a_name_joins_two_folders_and_a_missing_one_is_made(pair, tmp_path):
    laptop, _ = pair
    desk = Machine(tmp_path / "desk", laptop.remote, tree="brain-dump")
    desk.tree.rmdir()
    assert "has 2 notes" in desk.join("--name", "notes").out
    desk.sync()
    assert desk.notes == laptop.notes


def test_a_moved_tree_says_so_and_goes_on_from_its_base(pair):
    laptop, server = pair
    laptop.tree = laptop.tree.rename(laptop.home / "moved")
    laptop.write({"logs.md": None})
    assert "no longer mirrored" in laptop.run("sync", code=1).err
    laptop.join()
    assert len(list(laptop.home.glob(".config/notedesk/mirrors/*"))) == 1
    sync_all(laptop, server)
    assert server.notes == {"disks.md": DISKS}


def test_leaving_deletes_no_note(pair):
    laptop, server = pair
    laptop.run("mirror", "remove")
    assert laptop.run("mirror", "status", "--json").json["url"] is None
    laptop.run("sync", code=1)
    server.sync()
    assert len(laptop.notes) == len(server.notes) == 2


def test_joining_again_keeps_the_key(tmp_path):
    [laptop] = joined(tmp_path, "laptop", key=tmp_path / "key", notes={"a.md": "Private"})
    git(
        laptop.remote, "update-ref", "-d", git(laptop.remote, "for-each-ref", "--format=%(refname)")
    )
    laptop.run("mirror", "add", laptop.url)
    assert git(laptop.remote, "for-each-ref") and b"Private" not in everything_in(laptop.remote)


def test_a_new_machine_joins_from_the_project_before_claude_has_a_memory(
    home, tmp_path, monkeypatch
):
    commit(home / "shop", {"a.py": ""})
    write(home / ".claude", {})
    monkeypatch.chdir(home / "shop")
    run("mirror", "add", bare_repository(tmp_path / "remote.git"))
    assert (home / ".claude/projects" / project_name(str(home / "shop")) / "memory").is_dir()


def test_undoing_the_join_itself_leaves_no_mirror(tmp_path):
    laptop = Machine(tmp_path / "laptop", bare_repository(tmp_path / "remote.git")).write(
        {"a.md": "A"}
    )
    laptop.join()
    laptop.run("undo")
    assert laptop.run("status", "--short").out.strip() == "notes: clear"


def test_a_name_is_one_however_its_accents_are_coded(tmp_path, key):
    remote = bare_repository(tmp_path / "remote.git")
    laptop = Machine(tmp_path / "laptop", remote, key, tree="cafe\u0301").write({"a.md": "A"})
    server = Machine(tmp_path / "server", remote, key, tree="caf\u00e9")
    for machine in (laptop, server):
        machine.join()
        machine.sync()
    assert server.notes == {"a.md": "A"}


def test_an_old_copy_that_joins_is_brought_up_to_date(tmp_path, key):
    old = {"logs.md": LOGS, "disks.md": DISKS, "gone.md": "# Gone\n", "same.md": "# Same\n"}
    [laptop] = joined(tmp_path, "laptop", key=key, notes=old)
    laptop.write(
        {"logs.md": LOGS + "- New\n", "disks.md": None, "d.md": DISKS, "gone.md": None}
    ).sync()
    desk = Machine(tmp_path / "desk", laptop.remote, key).write(old)
    desk.join()
    assert not desk.sync()["mirror"]["sent"] and desk.notes == laptop.notes


def test_joining_after_leaving_overwrites_nothing(pair):
    laptop, _ = pair
    laptop.run("mirror", "remove")
    laptop.write({"logs.md": "# Another note altogether\n", "disks.md": None})
    assert "not encrypted" in laptop.join().out
    result = laptop.sync()["mirror"]
    assert not (result["sent"] or result["received"])
    assert laptop.inbox["deletions"]["paths"] == ["disks.md"] and "logs.md" in laptop.inbox


def test_the_timer_leaves_out_what_a_sync_by_hand_does(pair, monkeypatch):
    monkeypatch.setenv("NOTEDESK_IGNORE", "private")
    assert "NOTEDESK_IGNORE=private" in pair[0].run("schedule", "install", "--cron").out


def test_joining_syncs_at_once_and_offers_the_timer(pair, tmp_path):
    desk = Machine(tmp_path / "desk", pair[0].remote).write({"own.md": "# Own\n"})
    said = desk.join().out
    assert len(desk.notes) == 3 and "sent: own.md" in said and "schedule install" in said


@pytest.mark.parametrize("template_is_first", [True, False])
def test_an_untouched_template_index_is_no_conflict(tmp_path, template_is_first):
    remote = bare_repository(tmp_path / "remote.git")
    laptop, server = (Machine(tmp_path / name, remote) for name in ("laptop", "server"))
    server.run("init", server.tree)
    [index] = (path for path in server.notes if path.upper().endswith(("INDEX.MD", "MEMORY.MD")))
    laptop.write({index: "# Mine\n\nRead the logs first.\n"})
    for machine in (server, laptop) if template_is_first else (laptop, server):
        machine.join()
    sync_all(server, laptop)
    assert server.notes[index].startswith("# Mine\n") and "Read" in laptop.notes[index]
    assert not any(machine.sync()["mirror"]["waiting"] for machine in (laptop, server))
