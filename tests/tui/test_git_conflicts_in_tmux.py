import os
import shlex
import signal
import subprocess

import pytest
from conflicted import INDEX, NOTE, continued, days, forked, stopped

from support import NOTEDESK, git, run, texts, until, workbench, write

ENTRIES = "- [Backups](backups.md): nightly\n", "- [Proxy](proxy.md): its port\n"


@pytest.fixture(params=["merge", "rebase"])
def operation(request):
    return request.param


@pytest.fixture
def root(home):
    return home / "project"


@pytest.fixture
def notes(root, monkeypatch):
    notes = forked(
        root,
        {"INDEX.md": INDEX, "logs.md": NOTE},
        {
            "INDEX.md": INDEX + ENTRIES[0],
            "logs.md": days(30),
            "backups.md": "# Backups\n\nNightly.\n",
        },
        {"INDEX.md": INDEX + ENTRIES[1], "logs.md": days(14), "proxy.md": "# Proxy\n\nPort 81.\n"},
    )
    monkeypatch.chdir(root)
    return notes


def stop(root, operation):
    if operation == "rebase":
        git(root, "checkout", "-q", "feature")
    stopped(root, operation, "main" if operation == "rebase" else "feature")


def assert_git_continues(root, notes, operation):
    continued(root, operation)
    assert not git(root, "status", "--short", "--untracked-files=no")
    assert texts(notes)["INDEX.md"] == INDEX + "".join(ENTRIES)
    assert texts(notes)["logs.md"] == days(14)


def test_the_workbench_settles_both_and_git_continues(root, notes, terminal, operation):
    stop(root, operation)
    screen = terminal()
    screen.sees("L main S feature")
    screen.press("Enter")
    screen.sees("l main s feature")
    screen.press("s", "w")
    screen.sees("Git still has 1 conflict")
    screen.press("a")
    screen.sees(f"git {operation} --continue")
    screen.press("u")
    screen.sees("git: merges")
    screen.press("a", "q")
    until(screen.has_ended)
    assert_git_continues(root, notes, operation)


def test_git_mergetool_settles_both_and_git_continues(root, notes, terminal, operation):
    stop(root, operation)
    run("mergetool", "--install")
    screen = terminal("mergetool", program=["git"])
    screen.sees("ready: w writes")
    screen.press("w")
    screen.sees("1 undecided")
    screen.sees("l main s feature")
    screen.press("s", "w")
    until(screen.has_ended, screen)
    assert_git_continues(root, notes, operation)


def test_giving_up_leaves_the_conflict_and_keeps_the_draft(root, notes, terminal):
    run("mergetool", "--install")
    stop(root, "merge")
    before = texts(notes)["logs.md"]
    assert git(root, "diff", "--name-only", "--diff-filter=U").endswith("logs.md")
    screen = terminal("mergetool", program=["git"])
    screen.sees("1 undecided")
    assert list(notes.glob("*_LOCAL_*")) and "_LOCAL_" not in run("brief", "--tree", notes).out
    screen.press("s", "2")
    screen.sees("Only this merge is open")
    screen.press("q")
    until(screen.has_ended, screen)
    assert texts(notes)["logs.md"] == before and git(root, "ls-files", "-u")
    terminal("mergetool", program=["git"]).sees("as you left it")


@pytest.mark.parametrize(("merged", "keys", "result"), [(None, "sw", 14), (days(21), "w", 21)])
def test_any_four_files_and_what_was_settled_by_hand(home, terminal, merged, keys, result):
    write(home, {"l": days(30), "b": NOTE, "o": days(14)} | ({"m.md": merged} if merged else {}))
    screen = terminal("mergetool", "l", "b", "o", "m.md")
    screen.sees("l local s other")
    screen.press(*keys)
    until(screen.has_ended, screen)
    assert (home / "m.md").read_text() == days(result)


async def test_a_pass_leaves_no_edit_that_would_keep_a_rebase_from_continuing(root, notes):
    stop(root, "rebase")
    (notes / "ledger").mkdir()
    async with workbench(notes) as desk:
        await desk.press("S", "a")
    assert not list((notes / "ledger").iterdir())
    assert_git_continues(root, notes, "rebase")


LATE = "\nAn agent's late line.\n"


@pytest.fixture
def open_tool(root, notes, terminal):
    """`git mergetool`, on a note that an agent has appended to since it opened."""
    run("mergetool", "--install")
    stop(root, "merge")
    screen = terminal("-c", "git mergetool; echo ended; read line", program=["sh"])
    screen.sees("1 undecided")
    screen.press("s")
    screen.sees("ready: w writes")
    with (notes / "logs.md").open("a") as note:
        note.write(LATE)
    return screen


@pytest.mark.parametrize("way", ["q", "C-c", signal.SIGHUP, signal.SIGKILL])
def test_a_late_line_outlives_every_way_of_giving_up(root, notes, open_tool, way):
    before = texts(notes)["logs.md"]
    if isinstance(way, str):
        open_tool.press(way)
    else:
        pid = open_tool.pid
        while below := subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout:
            pid = int(below.split()[0])
            if b"notedesk" in subprocess.check_output(["ps", "-o", "args=", "-p", str(pid)]):
                break
        os.kill(pid, way)
    open_tool.sees("ended")
    assert texts(notes)["logs.md"] == before and git(root, "ls-files", "-u")


@pytest.mark.parametrize("key", ["w", "r"])
def test_a_late_line_is_merged_and_undo_brings_the_conflict_back(root, notes, open_tool, key):
    before = texts(notes)["logs.md"]
    open_tool.press(key)
    open_tool.sees("changed on disk")
    open_tool.press("w")
    open_tool.sees("ended")
    assert texts(notes)["logs.md"] == days(14) + LATE and not git(root, "ls-files", "-u")
    run("undo")
    assert texts(notes)["logs.md"] == before and git(root, "ls-files", "-u")


def test_a_write_outside_any_tree_names_its_undo(home, terminal):
    write(home, {"l": days(30), "b": NOTE, "o": days(14), "m": days(30)})
    command = f"{shlex.join(NOTEDESK)} mergetool l b o m; read line"
    screen = terminal("-c", command, program=["sh"], size=(200, 24))
    screen.sees("l local s other")
    screen.press("s", "w")
    screen.sees(f"`notedesk undo --tree {home}`")
    assert (home / "m").read_text() == days(14)
    run("undo", "--tree", home)
    assert (home / "m").read_text() == days(30)
