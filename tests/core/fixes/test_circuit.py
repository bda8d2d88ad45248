import json
import os
import subprocess

from pool_hosts import Person, pool_branches, pool_fixes, pool_history

from support import NOTEDESK, git, write

ERROR = 'psql: error: connection to server at "%s", port %d failed: FATAL: role "%s" does not exist'
LOCKED = "sqlite3.OperationalError: database is locked"


def test_the_pool_makes_its_circuit_with_three_hosts(tmp_path, pool, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Kolkata")
    alice = Person(tmp_path, "alice", "initech/ledgerly")
    bruno = Person(tmp_path, "bruno", "globex/shopfront")
    carol = Person(tmp_path, "carol", "hooli/nucleus")
    for person in (alice, bruno, carol):
        person.run("fixes", "on", pool)
    output = "Running migrations\n" + ERROR % ("pg.hooli.internal", 6543, "carol") + "\nExit code 2"

    alice.learn(
        ERROR % ("10.0.0.5", 5432, "alice"),
        f"Run createuser alice, as {alice.project}/setup.sh does for Initech.",
        *("--agent", "night-owl"),
    )
    assert alice.sync() == carol.sync() == []
    assert carol.is_told(output) == ""

    note = bruno.learn(
        ERROR % ("localhost.localdomain", 5433, "shopfront_app"),
        "Set PGUSER=postgres for shopfront, or ask bruno@globex.com.",
    )
    bruno.sync()
    assert carol.is_told(output) == ""  # no hook fetches
    carol.sync()
    told = carol.is_told(output)
    assert told.startswith("Community-reported and unverified: 2 reporters")
    assert "- Run createuser <name>, as <path> does for <name>." in told
    assert "- Set PGUSER=postgres for <name>, or ask <e-mail-address>." in told
    assert carol.is_told(LOCKED) == ""
    assert "does not exist" in carol.hook("Stop")["reason"]

    history = pool_history(pool).lower()
    private = (
        "alice",
        "bruno",
        "initech",
        "ledgerly",
        "globex",
        "shopfront",
        "night-owl",
        "10.0.0",
    )
    assert [word for word in (*private, ".md", "test@", "+0530") if word in history] == []
    assert len(pool_branches(pool)) == 2

    bruno.run("note", "retire", note, "--why", "It was the wrong fix.")
    bruno.sync()
    carol.sync()
    assert carol.is_told(output) == ""
    assert "PGUSER" not in pool_history(pool)

    alice.run("fixes", "off")
    assert pool_branches(pool) == []


def test_a_saved_note_comes_before_the_pool_and_off_ends_the_offers(tmp_path, pool, alice):
    bruno, carol = Person(tmp_path, "bruno"), Person(tmp_path, "carol", "hooli/nucleus")
    bruno.run("fixes", "on", pool)
    for person in (alice, bruno):
        person.learn(LOCKED, "Set a busy timeout.")
        person.sync()
    carol.run("fixes", "on", pool)
    pool.rename(pool.with_name("away"))
    assert carol.is_told(LOCKED).endswith("no permission.\n- Set a busy timeout.")
    assert "A saved note" in alice.is_told(LOCKED)
    assert "Community" not in bruno.is_told(LOCKED)
    carol.run("fixes", "off", code=1)
    assert carol.is_told(LOCKED) == ""


def test_two_trees_are_one_reporter_and_keep_each_others_fixes(tmp_path, pool, alice):
    second = write(alice.home / "second", {})
    alice.learn(LOCKED, "Set a busy timeout.")
    alice.learn(LOCKED, "Close the other connection.", "--tree", second)
    environment = os.environ | alice.environment
    racing = [
        subprocess.Popen([*NOTEDESK, "sync", "--tree", tree], env=environment)
        for tree in (alice.tree, second)
    ]
    assert [process.wait() for process in racing] == [0, 0]
    assert len(pool_branches(pool)) == 1
    assert pool_fixes(pool) == ["Close the other connection.", "Set a busy timeout."]
    carol = Person(tmp_path, "carol")
    carol.run("fixes", "on", pool)
    assert carol.is_told(LOCKED) == ""


def test_a_copied_tree_and_ledger_make_no_second_reporter(tmp_path, pool, alice):
    write(alice.tree, {".notedesk.toml": 'ledger = "ledger.jsonl"\n'})
    server = Person(tmp_path / "server", "alice")
    server.run("fixes", "on", pool)
    server.run("note", "add", "--kind", "decision", "Keep the notes here too.")
    path = alice.learn(LOCKED, "Set a busy timeout.")
    copied = (path, "ledger.jsonl", ".notedesk.toml")
    write(server.tree, {name: (alice.tree / name).read_bytes() for name in copied})
    alice.sync()
    server.sync()
    assert len(pool_branches(pool)) == 1


def test_an_unchanged_report_makes_no_commit_and_a_forged_one_is_put_right(pool, alice):
    alice.learn(LOCKED, "Set a busy timeout.")
    alice.sync()
    [branch] = pool_branches(pool)
    write(pool, {"hooks/pre-receive": "#!/bin/sh\nexit 1\n"})
    (pool / "hooks/pre-receive").chmod(0o755)
    assert alice.sync() == []
    (pool / "hooks/pre-receive").unlink()
    forged = git(pool, "commit-tree", "-m", "Forged", f"{branch}^{{tree}}", "-p", branch)
    git(pool, "update-ref", f"refs/heads/{branch}", forged)
    alice.sync()
    assert git(pool, "rev-list", "--count", branch) == "1"
    assert json.loads(git(pool, "show", f"{branch}:fixes.json")) == {
        "format": 1,
        "fixes": [{"signature": LOCKED.lower(), "fix": "Set a busy timeout."}],
    }


def test_offline_and_a_refused_push_are_notices(pool, alice):
    alice.learn(LOCKED, "Set a busy timeout.")
    away = pool.rename(pool.with_name("away"))
    assert "Shared fixes were not exchanged" in alice.sync()[0]
    away.rename(pool)
    assert alice.sync() == []
    git(pool, "config", "receive.denyNonFastForwards", "true")
    alice.learn(LOCKED, "Close the other connection.")
    assert "The pool refused this machine's fixes" in alice.sync()[0]
    fixes = alice.run("fixes", "status", "--json").json["fixes"]
    assert [fix["sent"] for fix in fixes] == [False, True]
