import os
import subprocess
import sys

import pytest
from pool_hosts import Person, make_pool, pool_branches, pool_fixes

from notedesk.core.base.git.urls import address_of
from support import commit, contents, git, run, write

ERROR, FIX = "sqlite3.OperationalError: database is locked", "Set a busy timeout."
SETTING = ".config/notedesk/fixes.toml"


@pytest.fixture
def pool(tmp_path):
    return make_pool(tmp_path / "pool.git")


@pytest.fixture
def alice(tmp_path):
    return Person(tmp_path, "alice")


def is_on(person):
    return person.run("fixes", "status", "--json").json["on"]


def test_it_is_off_until_turned_on_and_needs_no_tree(home, pool):
    assert "are off" in run("fixes", "status").out
    assert "already off" in run("fixes", "off").out
    assert contents(home) == {}
    assert "can pose as two reporters" in run("fixes", "on", "../pool.git").out
    assert run("fixes", "status", "--json").json["pool"] == str(pool)
    assert (home / SETTING).stat().st_mode & 0o777 == 0o600


def test_dry_runs_send_and_change_nothing(pool, alice):
    alice.learn(ERROR, FIX)
    shown = alice.run("fixes", "on", pool, "--earlier", "--dry-run", "--json").json
    assert (shown["applied"], [fix["fix"] for fix in shown["waiting"]]) == (False, [FIX])
    assert not is_on(alice)
    assert pool_branches(pool) == []
    alice.run("fixes", "on", pool, "--earlier")
    alice.confirm()
    alice.sync()
    alice.learn(ERROR, "Close the other connection.")
    alice.sync("--dry-run")
    assert "would be deleted" in alice.run("fixes", "off", "--dry-run").out
    assert is_on(alice)
    assert pool_fixes(pool) == [FIX]


def test_neither_an_agent_nor_a_tree_can_turn_it_on(pool, alice):
    write(alice.tree, {"fixes.toml": f'pool = "{pool}"', SETTING: f'pool = "{pool}"'})
    alice.environment["NOTEDESK_AGENT"] = "codex"
    assert "Only a person" in alice.run("fixes", "on", pool, code=1).err
    assert not is_on(alice)


def test_a_pool_that_does_not_answer_or_a_second_one_is_refused(tmp_path, pool, alice):
    assert "did not answer" in alice.run("fixes", "on", tmp_path / "missing", code=1).err
    alice.run("fixes", "on", " ", code=2)
    assert not is_on(alice)
    alice.run("fixes", "on", pool)
    assert "already on" in alice.run("fixes", "on", make_pool(tmp_path / "other"), code=1).err


@pytest.mark.parametrize("source", ["shared", "skills"])
def test_the_pool_is_never_a_shared_source(tmp_path, alice, source):
    library = tmp_path / "library"
    commit(library, {"a.md": "# A\n"})
    write(alice.tree, {".notedesk.toml": f'{source} = "{library.as_uri()}/"\n'})
    assert "cannot be the pool" in alice.run("fixes", "on", library / ".git", code=1).err
    write(alice.home, {SETTING: f'pool = "{library}"\n'})
    assert "cannot be the pool" in alice.sync()[-1]


def test_a_remote_is_known_however_it_is_spelled():
    spellings = (
        "git@Example.com:o/r.git",
        "https://u:p@example.com/O/r/",
        "ssh://example.com:22/o/r",
    )
    assert len(set(map(address_of, spellings))) == 1
    assert address_of("git@example.com:o/r-fixes") != address_of(spellings[0])


def test_off_says_when_the_branch_stays_and_tries_again(pool, alice):
    alice.run("fixes", "on", pool)
    alice.learn(ERROR, FIX)
    alice.sync()
    branches = pool_branches(pool)
    git(pool, "config", "receive.denyDeletes", "true")
    assert f"{branches[0]} could not be deleted" in alice.run("fixes", "off", code=1).err
    assert not is_on(alice)
    assert "may still be in" in alice.run("fixes", "status").out
    git(pool, "config", "receive.denyDeletes", "false")
    assert alice.run("fixes", "off", "--json").json["pools"][0]["deleted"]
    assert pool_branches(pool) == []
    assert alice.run("fixes", "status", "--json").json["leftBehind"] == []


def test_a_copied_setting_makes_a_reporter_of_its_own_from_then_on(pool, alice):
    alice.learn(ERROR, "Saved before.")
    write(alice.home, {SETTING: f"\ufeff# From my dotfiles\r\npool = '{pool}'\r\n"})
    alice.sync()
    alice.learn(ERROR, FIX)
    alice.sync()
    assert pool_fixes(pool) == [FIX]


@pytest.mark.parametrize("text", ["pool =", "pool = 3", 'url = "x"', ""])
def test_a_broken_setting_is_named_and_stops_neither_sync_nor_the_hook(alice, text):
    write(alice.home, {SETTING: text})
    assert "fixes.toml" in alice.run("fixes", "status", code=1).err
    assert "fixes.toml" in alice.sync()[0]
    assert alice.is_told(ERROR) == ""
    alice.run("fixes", "off")
    assert not is_on(alice)


def test_the_start_of_a_session_loads_nothing_of_the_pool(alice):
    script = (
        "import sys; from notedesk.cli.hook import run_hook; run_hook(None, None, None);"
        "print('notedesk.core.recall.brief' in sys.modules, 'notedesk.core.recall.fixes' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=b'{"hook_event_name": "SessionStart"}',
        env=os.environ | alice.environment,
        capture_output=True,
    )
    assert done.stdout.split()[-2:] == [b"True", b"False"]
