import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from pool_hosts import Person, make_pool, pool_branches, pool_file, pool_fixes, push_branch

from machines import bare_repository
from support import git, workbench, write

ERROR, FIX = "sqlite3.OperationalError: database is locked", "Set a busy timeout."
REPORT = {"signature": ERROR.lower(), "fix": FIX}
FIXTURE = Path(__file__).parents[2] / "fixtures/fixes-1"
STATE = ".local/state/notedesk"


def synced(person, pool):
    assert person.sync() == []
    return pool_fixes(pool)


def in_inbox(person):
    items = json.loads(person.run("status", "--json", code=None).out)["items"]
    return [item["fix"] for item in items if item["kind"] == "fix"]


def test_a_fix_waits_until_its_text_is_confirmed(pool, alice):
    path = alice.save(ERROR, FIX)
    assert "1 fix waits for you" in alice.run("sync").out
    assert alice.run("sync").out == ""
    assert in_inbox(alice) == [FIX]
    refused = alice.run("fixes", "send", path, code=1)
    [waiting] = alice.waiting()
    assert FIX in refused.out and str(pool) in refused.out and waiting["code"] in refused.err
    assert "another text" in alice.run("fixes", "send", path, "--confirm", "0", code=1).err
    alice.run("fixes", "send", path, "--confirm", waiting["code"], "--dry-run")
    assert synced(alice, pool) == []
    alice.run("fixes", "send", "--confirm", waiting["code"])
    assert synced(alice, pool) == [FIX]
    assert in_inbox(alice) == []


async def test_by_keys(pool, alice):
    alice.save(ERROR, "Delete the database.")
    alice.save(ERROR, FIX)
    with patch.dict(os.environ, alice.environment):
        async with workbench(alice.tree) as desk:
            await desk.press("a")
            await desk.sees("Send exactly this text?")
            assert f"Fix: {FIX}" in desk.words
            await desk.press("enter", "n")
            assert len(alice.waiting()) == 2
            await desk.press("a", "y")
            await desk.sees("Confirmed the fix")
            await desk.until(lambda: "Fix: Delete the database." in desk.words)
            await desk.press("x")
            await desk.sees("Kept the fix")
    assert synced(alice, pool) == [FIX]
    assert in_inbox(alice) == []


def test_approving_a_note_confirms_no_fix(pool, alice):
    path = alice.save(ERROR, FIX)
    write(alice.tree, {".notedesk.toml": "approval = true\n"})
    alice.run("note", "approve", path, code=1)
    assert synced(alice, pool) == []


def test_an_agent_confirms_nothing_even_by_redoing(pool, alice):
    path = alice.save(ERROR, FIX)
    as_agent = patch.dict(alice.environment, NOTEDESK_AGENT="codex")
    command = ("fixes", "send", path, "--confirm", alice.waiting()[0]["code"])
    with as_agent:
        assert "Only a person" in alice.run(*command, code=1).err
    alice.run(*command)
    assert synced(alice, pool) == [FIX]
    undo = alice.run("undo", "--json").json["id"]
    with as_agent:
        alice.run("undo", undo, code=None)
    assert synced(alice, pool) == []
    assert in_inbox(alice) == [FIX]


def test_a_reworded_fix_waits_again_even_after_a_move(pool, alice):
    path = alice.learn(ERROR, "Ask Umbrella for a busy timeout.")
    alice.sync()
    alice.run("move", path, "moved.md")
    file = alice.tree / "moved.md"
    file.write_text(file.read_text().replace("Ask Umbrella for", "Set"))
    assert synced(alice, pool) == []
    assert in_inbox(alice) == [FIX]
    alice.confirm()
    assert synced(alice, pool) == [FIX]


def test_a_fix_that_is_redacted_anew_waits_again(pool, alice):
    alice.learn(ERROR, "Restart it on zanzibar.")
    alice.sync()
    with patch("notedesk.core.recall.fixes.redaction.own_host_names", return_value=("zanzibar",)):
        assert synced(alice, pool) == []
        assert "zanzibar" not in alice.waiting()[0]["fix"]


def test_a_kept_fix_leaves_the_inbox_and_can_still_be_sent(pool, alice):
    path = alice.save(ERROR, FIX)
    code = alice.waiting()[0]["code"]
    alice.run("fixes", "keep", path)
    assert in_inbox(alice) == synced(alice, pool) == []
    alice.run("fixes", "send", path, "--confirm", code)
    assert synced(alice, pool) == [FIX]


def test_a_confirmation_holds_for_one_pool_and_ends_with_off(tmp_path, pool, alice):
    alice.learn(ERROR, FIX)
    other = make_pool(tmp_path / "other.git")
    for joined in (pool, other):
        alice.run("fixes", "off")
        alice.run("fixes", "on", joined, "--earlier")
        assert synced(alice, joined) == []
        assert in_inbox(alice) == [FIX]
        alice.confirm()


def test_what_another_wrote_on_the_branch_confirms_nothing(pool, alice):
    alice.save(ERROR, FIX)
    branch = alice.run("fixes", "status", "--json").json["branch"]
    push_branch(pool, branch.removeprefix("fixes/"), pool_file(REPORT))
    assert synced(alice, pool) == []


@pytest.mark.parametrize("trouble", ["none", "lost record", "refused push"])
def test_what_the_last_release_sent_stays_until_it_is_withdrawn(tmp_path, pool, trouble):
    dana = Person(tmp_path, "dana")
    dana.run("note", "add", "--kind", "decision", "Keep the notes here.")
    [own] = (dana.home / STATE).glob("*/format.json")
    shutil.copy(FIXTURE / "lessons.json", own.parent)
    shutil.copytree(FIXTURE / "notes", dana.tree, dirs_exist_ok=True)
    for source, folder in (("config", ".config/notedesk"), ("state", f"{STATE}/fixes")):
        for file in (FIXTURE / source).iterdir():
            text = file.read_text().replace("file:///pool.git", str(pool))
            write(dana.home / folder, {file.name: text})
    push_branch(pool, "0123456789abcdef", pool_file(REPORT))
    dana.save(ERROR, "Close the other connection.")
    if trouble == "lost record":
        write(dana.home / STATE, {"fixes/received.json": "{"})
    elif trouble == "refused push":
        git(pool, "config", "receive.denyNonFastForwards", "true")
        assert "refused" in dana.sync()[0]
        git(pool, "config", "receive.denyNonFastForwards", "false")
    assert synced(dana, pool) == synced(dana, pool) == [FIX]
    assert in_inbox(dana) == ["Close the other connection."]
    dana.run("fixes", "keep", "set-a-busy-timeout.md")
    assert synced(dana, pool) == []


def test_sync_says_what_it_sent_and_withdrew_and_where(pool, alice):
    path = alice.learn(ERROR, FIX)
    assert f"Would send 1 fix to the pool, {pool}" in alice.run("sync", "--dry-run").out
    assert pool_branches(pool) == []
    said = f"Sent 1 fix to the pool, {pool}:\n- {ERROR.lower()}\n  {FIX}\n"
    assert alice.run("sync").out == said
    assert any(said in log.read_text() for log in alice.home.rglob("*.log"))
    assert alice.run("sync").out == ""
    alice.run("note", "retire", path, "--why", "It was wrong.")
    told = alice.run("sync", "--json").json["fixes"]
    assert (told["pool"], told["sent"], told["withdrawn"]) == (str(pool), [], [REPORT])


def test_a_sync_that_fails_still_says_what_left(tmp_path, pool, alice):
    alice.run("mirror", "add", bare_repository(tmp_path / "mirror.git"))
    path = alice.learn(ERROR, FIX)
    write(alice.tree, {".notedesk.toml": f'shared = "{alice.home}/missing"\n'})
    said = alice.run("sync", code=1).out
    assert "Sent 1 fix" in said and f"- sent: {path}" in said


def test_an_inbox_with_no_pool_loads_none_of_this(tmp_path):
    script = (
        "import os, sys, pathlib; from notedesk.core.desk.upkeep import take_snapshot;"
        "from notedesk.core.notes.settings.host import open_host; tree = pathlib.Path(sys.argv[1]);"
        "take_snapshot(open_host(tree, os.environ, tree)).items;"
        "print(*(name for name in sys.modules if '.fixes' in name))"
    )
    tree = write(tmp_path / "notes", {"a.md": "# A\n"})
    loaded = subprocess.check_output([sys.executable, "-c", script, tree], text=True)
    assert not loaded.split()
