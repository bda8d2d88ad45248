import fcntl
import re

import pytest

from support import until, write

BASE = "# A\n\nKeep 7 days.\n"


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
def test_a_burst_of_keys_clears_the_inbox(site, terminal, size):
    site.diverge("a.md", BASE, BASE.replace("7", "30"), BASE.replace("7", "14"))
    site.share({"b.md": "# B\n\nText.\n"})
    screen = terminal(size=size)
    screen.sees("b.md")
    screen.press("Enter", "s", "w", "A", "y")
    screen.sees("Nothing needs you")
    screen.press("q")
    until(screen.has_ended)
    assert (site.read("a.md"), site.inbox()) == (BASE.replace("7", "14"), {})


def test_closing_the_terminal_ends_the_process_and_keeps_the_draft(site, terminal):
    site.diverge("a.md", BASE, BASE.replace("7", "30"), BASE.replace("7", "14"))
    screen = terminal()
    screen.sees("1 to decide")
    screen.press("Enter", "l", "e", "End", " Typed.")
    screen.sees("days. Typed.")
    screen.close()
    until(screen.has_ended)
    screen = terminal()
    screen.sees("draft: ready to write")
    screen.press("Enter")
    screen.sees("Keep 30 days. Typed.")


def test_ctrl_c_in_the_editor_does_not_end_the_workbench(site, terminal, monkeypatch):
    site.diverge("a.md", BASE, BASE.replace("7", "30"), BASE.replace("7", "14"))
    write(site.home, {"editor.sh": "echo editing; sleep 60"})
    monkeypatch.setenv("EDITOR", f"sh {site.home}/editor.sh")
    screen = terminal()
    screen.sees("1 to decide")
    screen.press("Enter", "E")
    screen.sees("editing")
    screen.press("C-c")
    screen.sees("The editor ended")


def test_with_no_color_the_terminal_gets_no_colour(site, terminal, monkeypatch):
    site.diverge("a.md", BASE, BASE.replace("7", "30"), BASE.replace("7", "14"))
    monkeypatch.setenv("NO_COLOR", "1")
    screen = terminal()
    screen.sees("[-7-]{+30+}")
    codes = re.findall(r"\x1b\[([\d;]+)m", screen.tmux("capture-pane", "-ep"))
    assert {code for run in codes for code in run.split(";")} <= {
        "0",
        "1",
        "2",
        "4",
        "7",
        "39",
        "49",
    }


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_quitting_does_not_wait_for_a_lock_or_a_remote(site, terminal, monkeypatch, key):
    site.diverge("a.md", BASE, BASE, BASE + "More.\n")
    monkeypatch.setenv("GIT_SSH_COMMAND", "sleep 40 #")
    site.setting("SHARED_NOTES_REPO_URL", "git@127.0.0.1:notes.git")
    screen = terminal()
    screen.sees("a.md")
    with open(site.host.state / "apply.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        screen.press("a", "a", key)
        until(screen.has_ended)
    assert site.read("a.md") == BASE
