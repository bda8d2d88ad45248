"""What a release stored must open in every later one. The fixtures are never regenerated."""

import json
import os
import shutil
import signal
import sqlite3
from itertools import count
from pathlib import Path

import pytest

from machines import Machine
from notedesk.core.base.state_folder import Stored
from notedesk.core.store.apply import recover
from notedesk.core.store.state import check_format
from notedesk.core.store.tracks import TRACKS
from support import commit, contents, git, run, workbench, write

FIXTURES = Path(__file__).with_name("fixtures")


async def test_format_1(site):
    def stored(folder):
        return {
            p: c.replace(b"@HOME@", bytes(site.home))
            for p, c in contents(FIXTURES / "format-1" / folder).items()
        }

    write(site.tree, stored("tree"))
    write(site.host.state, stored("state"))
    write(site.state, {site.ledger.name: stored(".")["ledger.jsonl"]})
    write(site.home, {".codex/skills/ship/SKILL.md": "Use this when shipping, here.\n"})
    # With no history in shared, every base must come from what was stored.
    site.share({"a.md": "Keep 14 days.\n", "b.md": "two\n"})
    site.share_skills({"ship/SKILL.md": "Use this when releasing.\n"})
    merges = {path: item for path, item in site.inbox().items() if "severity" not in item}
    assert {path: item["base"]["source"] for path, item in merges.items()} == {
        "ship": "reviewed",
        "a.md": "reviewed",
    }
    assert [entry["title"] for entry in run("log", "--json").json["entries"]] == [
        "Took shared b.md",
        "Sync: 3 copied",
    ]
    run("undo")
    assert site.read("b.md") == "one\n"
    assert (
        "no rule"
        in run("hook", stdin=json.dumps({"hook_event_name": "Stop", "session_id": "s"})).out
    )
    write(site.tree, {"values.md": "Changed.\n"})
    assert "Ask first." in run("diff", "values.md").out
    async with workbench(site.tree) as desk:
        await desk.pick("a.md")
        await desk.press("enter", "w")
    assert site.read("a.md") == "Keep 21 days.\n"


def released(name, root):
    """`release-1` is 7344c6e's, and `release-2` is 64a44fb's, which also committed and reviewed."""
    fixture, machine = FIXTURES / name, Machine(root / "home", root / "no-mirror")
    if (bundle := fixture / "tree.bundle").exists():
        git(root, "clone", "-q", bundle, machine.tree)
    state = machine.host.state
    for path, content in contents(fixture).items():
        folder, _, path = path.partition("/")
        content = content.replace(b"@ROOT@", bytes(root)).replace(b"@STATE@", bytes(state))
        if path:
            write({"tree": machine.tree, "state": state}[folder], {path: content})
    # With no history in shared, every base must come from what was stored.
    commit(root / "shared", {"a.md": "Keep 14 days.\n", "b.md": "two\n", "g.md": "Theirs.\n"})
    return machine


def base_of(machine, path):
    return machine.run("diff", path, "--json").json["changes"][0]["base"]


def changed(machine):
    return {c["path"]: c["added"] for c in machine.run("changes", "--json").json["changes"]}


def undo(machine, title):
    entries = machine.run("log", "--json").json["entries"]
    machine.run("undo", next(entry["id"] for entry in entries if entry["title"].startswith(title)))


@pytest.mark.parametrize("name", ["release-1", "release-2"])
def test_a_releases_state_opens_and_undoes(tmp_path, name):
    machine = released(name, tmp_path)
    machine.run("status", "--fetch")
    assert (base_of(machine, "a.md"), base_of(machine, "g.md")) == (
        "Keep 7 days.\n",
        "Seen equal.\n",
    )
    assert json.loads((machine.host.state / "format.json").read_text())["format"] == 2
    assert set(machine.inbox) - {"d.md", "e.md"} == {"a.md", "g.md"}
    machine.run("undo")
    assert machine.notes["b.md"] == "one\n"
    undo(machine, "Approved")
    assert "first" in machine.run("diff", "values.md").out


def test_a_releases_review_and_commits_go_on(tmp_path):
    machine = released("release-2", tmp_path)
    machine.run("status", "--fetch")
    assert changed(machine) == {"d.md": 2, "e.md": 2}
    pending = machine.run("commit", "--dry-run", "--json").json
    assert pending["accepted"] == ["c.md", "f.md"]
    assert [change["path"] for change in pending["changes"]] == ["b.md"]
    undo(machine, "Accepted c.md")
    undo(machine, "Undid: Accepted d.md")
    assert changed(machine) == {"c.md": 2, "e.md": 2}
    machine.run("revert", "c.md", "e.md")
    assert machine.notes["c.md"] == "# C\n\nFirst.\n"
    assert "Pinned" in machine.notes["e.md"] and "Unread" not in machine.notes["e.md"]


def baselines_of(host):
    return [(own.name, own.rows(), own.about) for own in (track(host) for track in TRACKS)]


def migrate(host, killed_at):
    """In a process that dies before that step on the disk or in a database. True if it ended."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status == 0
    steps, real_connect = count(), sqlite3.connect

    def step(*_):
        if next(steps) == killed_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def connect(*arguments, **options):
        database = real_connect(*arguments, **options)
        database.set_trace_callback(lambda sql: sql.startswith(("SELECT", "PRAGMA")) or step())
        return database

    def stepping(real):
        return lambda *arguments, **options: step() or real(*arguments, **options)

    try:
        sqlite3.connect = connect
        for name in ("write", "fsync", "replace", "unlink"):
            setattr(os, name, stepping(getattr(os, name)))
        recover(host)
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("name", ["release-1", "release-2", "mirror-1"])
def test_a_migration_that_is_killed_at_any_step_loses_nothing(tmp_path, name):
    host = (mirrored(tmp_path, "plain") if name == "mirror-1" else released(name, tmp_path)).host
    saved, expected = shutil.copytree(host.state, tmp_path / "saved"), baselines_of(host)
    assert contents(host.state) == contents(saved) and any(rows for _, rows, _ in expected)
    for at in count():
        shutil.rmtree(host.state)
        shutil.copytree(saved, host.state)
        has_ended = migrate(host, at)
        assert check_format(host) or not (host.state / "baselines.sqlite").exists()
        assert baselines_of(host) == expected, f"at step {at}"
        recover(host)
        assert baselines_of(host) == expected, f"at step {at}"
        assert not [own for own in Stored if "FORMER" in own.name and (host.state / own).exists()]
        if has_ended:
            break
    assert at > 15


def mirrored(tmp_path, kind):
    fixture = FIXTURES / "mirror-1" / kind
    git(tmp_path, "clone", "-q", "--mirror", fixture / "remote.bundle", "remote.git")
    server = Machine(tmp_path / "server", tmp_path / "remote.git").write(contents(fixture / "tree"))
    state = server.host.state
    stored = {
        path: content.replace(b"@ROOT@", bytes(tmp_path)).replace(b"@STATE@", bytes(state))
        for path, content in contents(fixture).items()
    }
    write(state, {p.removeprefix("state/"): c for p, c in stored.items() if p.startswith("state/")})
    write(server.home, {f".config/notedesk/mirrors/{state.name}.toml": stored["mirror.toml"]})
    write(tmp_path, {"key.txt": stored.get("key.txt", b"")})
    return server


def test_a_releases_mirror_decision_can_be_undone(tmp_path):
    server = mirrored(tmp_path, "plain")
    server.run("undo")
    assert "dumps.md" in [each["path"] for each in server.sync()["mirror"]["waiting"]]


@pytest.mark.parametrize("kind", ["plain", "encrypted"])
def test_mirror_1(tmp_path, kind):
    server = mirrored(tmp_path, kind)
    result = server.sync()["mirror"]
    # The deletion rests on the stored base, and the decision on the journal.
    assert (result["received"], result["sent"]) == (["old.md"], ["dumps.md"])
    assert server.inbox["logs.md"]["machine"] == "laptop"
    [change] = server.run("diff", "logs.md", "--json").json["changes"]
    assert (change["base"], change["shared"]) == (
        "Keep logs for 7 days.\n",
        "Keep logs for 14 days.\n",
    )


@pytest.mark.parametrize("kind", ["plain", "encrypted"])
def test_mirror_2(tmp_path, kind):
    git(
        tmp_path, "clone", "-q", "--mirror", FIXTURES / "mirror-2" / kind / "remote.bundle", "r.git"
    )
    key = FIXTURES / "mirror-1/encrypted/key.txt" if kind == "encrypted" else None
    desk = Machine(tmp_path / "desk", tmp_path / "r.git", key)
    desk.join()
    assert "[purged]" in desk.notes["disks.md"]
    assert (desk.tree / "diary.md").stat().st_mode & 0o777 == 0o600
    assert desk.inbox["diary.md"]["group"] == "accepted-elsewhere"
    [change] = desk.run("diff", "logs.md", "--json").json["changes"]
    assert [change[side].split()[-2] for side in ("base", "local", "shared")] == ["7", "14", "30"]
