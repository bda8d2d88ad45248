"""The UI thread does no file or git work, and keys keep their order and their item meanwhile."""

import math
import os
import sys
import threading
import traceback
from contextlib import asynccontextmanager, contextmanager

import pytest

from notedesk.cli.demo.build import demo_host
from notedesk.core.curate import check
from notedesk.core.desk.upkeep import QUICKLY_COPIED, take_snapshot
from notedesk.core.notes.index.reading import FILLING
from notedesk.core.notes.settings.project import Project
from notedesk.tui import readings, session
from notedesk.tui.app import Workbench
from notedesk.tui.screens import main
from notedesk.tui.views import notes
from support import Desk, contents, host_of, run, texts, workbench, write

BASE = "# A\n\nKeep 7 days.\n"
FILE_WORK = {
    "open",
    "os.listdir",
    "os.mkdir",
    "os.remove",
    "os.rename",
    "os.scandir",
    "sqlite3.connect",
    "subprocess.Popen",
}
TOUR = """
    j j j j j j j j j j j j j j j j j G enter j g z j q space space d n escape A n # x enter
    question_mark q colon escape W q t escape C j z q y c q y r slash r u n enter escape
    g j enter h z z e x escape x s + u U y tab j n p q enter w u U
    2 j j j v v G y f escape slash p r o x y enter f enter backspace ^ = x enter m escape R enter n
    F escape P escape Z n D y u N x enter enter enter o
    ! j j j j j j A y a escape 4 j j j j g x y 1 slash s e c r e t enter D y
"""


@contextmanager
def file_work_on_this_thread(monkeypatch):
    """Collects where it happens. Imports do not count."""
    found, watched = set(), [threading.current_thread()]

    def note(event, arguments):
        if event in FILE_WORK | {"stat"} and threading.current_thread() in watched:
            stack = [f"{f.f_code.co_filename}:{line}" for f, line in traceback.walk_stack(None)]
            ours = [place for place in stack if "/notedesk/" in place or "/core/" in place]
            if ours and not any("importlib" in place for place in stack):
                found.add((event, *ours[:6]))

    def audited(function):
        return lambda *arguments, **options: note("stat", ()) or function(*arguments, **options)

    for name in ("stat", "lstat"):  # these raise no audit event
        monkeypatch.setattr(os, name, audited(getattr(os, name)))
    sys.addaudithook(note)
    try:
        yield found
    finally:
        watched.clear()  # a hook cannot be removed


@pytest.fixture
def hold(monkeypatch):
    """Makes a function hang from now on, until the event that it returns is set."""
    gates = []

    def hang(module, name):
        gate, function = threading.Event(), getattr(module, name)
        gates.append(gate)
        monkeypatch.setattr(
            module, name, lambda *given, **named: gate.wait() and function(*given, **named)
        )
        return gate

    yield hang
    for gate in gates:
        gate.set()


@pytest.fixture
def three_new(site):
    site.share({"a.md": "a\n", "b.md": "b\n", "c.md": "c\n"})
    site.inbox()
    return site


async def test_a_tour_of_every_screen_does_no_file_work_on_the_ui_thread(home, monkeypatch):
    async with workbench(demo_host(home, os.environ).tree, (160, 45)) as desk:
        with file_work_on_this_thread(monkeypatch) as found:
            await desk.press(*TOUR.split())
            assert "Purged" in desk.words
            await desk.pilot.resize_terminal(80, 24)
            await desk.press("escape", "g", "enter", "h", "l", "w")
    assert found == set()


async def test_keys_wait_for_slow_work_in_order_while_the_screen_says_so(three_new, hold):
    three_new.diverge("0.md", BASE, BASE.replace("7", "30"), BASE.replace("7", "14"))
    async with workbench(three_new.tree) as desk:
        gate = hold(session, "apply")
        desk.burst("enter", "s", "w", "a", "a", "u")
        await desk.sees("working…")
        gate.set()
        await desk.rests()
        assert "Undid: Took shared b.md" in desk.words
    assert texts(three_new.tree) == {"0.md": BASE.replace("7", "14"), "a.md": "a\n"}


async def test_decisions_show_and_go_on_before_the_tree_is_read_again(three_new, hold):
    async with workbench(three_new.tree) as desk:
        hold(readings, "take_project")
        desk.burst("a", "a")
        await desk.sees("Took shared b.md")
        assert "c.md" in desk.cursor and "Inbox 1" in desk.text


@pytest.mark.parametrize("is_edited", [False, True])
async def test_a_decision_is_planned_again_only_over_our_own_write(
    tree, hold, monkeypatch, is_edited
):
    monkeypatch.setattr(session, "QUICK_READING", 0)  # as in a large tree
    note = "# A\n\nSee [one](old/x.md).\n</content>\n"
    write(tree, {"a.md": note, "x.md": "# X\n\nText.\n"})
    async with workbench(tree) as desk:
        await desk.press("!")
        gate = hold(readings, "take_project")
        desk.burst("a")
        await desk.sees("u undoes it")
        if is_edited:
            write(tree, {"a.md": texts(tree)["a.md"].replace("# A", "# Another")})
        before = texts(tree)["a.md"]
        desk.burst("a")
        await desk.sees("working…")
        gate.set()
        await desk.rests()
    assert texts(tree)["a.md"] == (before if is_edited else "# A\n\nSee [one](x.md).\n")


async def test_a_key_does_not_act_on_an_item_that_just_slid_under_the_cursor(three_new):
    async with workbench(three_new.tree) as desk:
        main.REACTION_TIME = math.inf
        write(three_new.tree, {"a.md": "a\n"})
        await desk.sees("added a.md")
        await desk.press("a")
        assert "The list changed" in desk.words
    assert contents(three_new.tree) == {"a.md": b"a\n"}


@pytest.mark.parametrize("key", ["q", "ctrl+c"])
async def test_quitting_overtakes_work_that_hangs_but_lets_a_write_end(three_new, hold, key):
    async with workbench(three_new.tree) as desk:
        gate = hold(session, "apply")
        desk.burst("a", key)
        await desk.ends()
        threading.Timer(0.2, gate.set).start()
    assert contents(three_new.tree) == {"a.md": b"a\n"}


async def test_a_slow_detail_holds_no_key_and_never_stands_under_another_row(tree, hold):
    write(tree, {f"{name}.md": f"# {name}\n\nAll about {name}.\n" for name in "abc"})
    async with workbench(tree) as desk:
        await desk.press("2")
        gate = hold(notes, "preview")
        desk.burst("j", "j")
        await desk.sees("Reading…")
        assert "c.md" in desk.cursor and "── a.md" not in desk.text
        gate.set()
        await desk.sees("── c.md")


async def test_notes_describes_only_the_rows_near_the_cursor(tree, monkeypatch):
    write(tree, {f"{n:03}.md": f"# Title {n}\n\nAbout {n}.\n" for n in range(200)})
    described, describe = [], notes._describe
    monkeypatch.setattr(
        notes, "_describe", lambda t, p, c: described.append(p) or describe(t, p, c)
    )
    async with workbench(tree) as desk:
        await desk.press("2", "G")
        assert "199.md" in desk.cursor and "0d" in desk.cursor
    assert "100.md" not in described


SECRET = "# S\n\nUse ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5" + " to push.\n"


@asynccontextmanager
async def before_the_findings(tree, hold):
    gate, app = hold(check, "examine"), Workbench(Project(host_of(tree)))
    async with app.run_test() as pilot:
        desk = Desk(pilot)
        await desk.sees("checking notes…")
        yield desk, gate
    app.session.close()


@pytest.mark.parametrize(("keys", "under_the_cursor"), [((), "s.md"), (("k",), "a.md")])
async def test_changes_come_before_findings_and_the_cursor_stays_once_a_key_is_pressed(
    tree, hold, keys, under_the_cursor
):
    write(tree, {"a.md": BASE, "s.md": SECRET})
    run("changes")
    write(tree, {"a.md": BASE.replace("7", "30")})
    async with before_the_findings(tree, hold) as (desk, gate):
        await desk.sees("Keep 7 30 days")
        desk.burst(*keys)
        await desk.until(lambda: "s.md" not in desk.text)
        gate.set()
        await desk.sees("s.md")
        await desk.rests()
        assert under_the_cursor in desk.cursor and desk.text.index("s.md") < desk.text.index("a.md")


async def test_no_calm_is_claimed_before_the_findings(tree, hold):
    async with before_the_findings(write(tree, {"a.md": BASE}), hold) as (desk, gate):
        await desk.sees("Nothing so far. The notes are still being checked.")
        desk.burst("!")
        await desk.sees("Try again in a moment.")
        desk.burst("2")
        await desk.sees("Keep 7 days.")
        desk.burst("1")
        gate.set()
        await desk.sees("Nothing needs you.")


async def test_a_decision_made_before_the_findings_stays_made(tree, hold):
    write(tree, {"a.md": BASE, "s.md": SECRET})
    run("changes")
    write(tree, {"a.md": BASE.replace("7", "30")})
    async with before_the_findings(tree, hold) as (desk, gate):
        desk.burst("a")
        await desk.sees("Accepted")
        gate.set()
        await desk.sees("s.md")
        await desk.rests()
        assert "Inbox 1" in desk.text and "s.md" in desk.cursor


async def test_a_new_change_does_not_wait_for_a_slow_check_and_the_findings_stay(tree, monkeypatch):
    examine, may_check = check.examine, threading.Event()

    def slow_after_a_change(snapshot, *given):
        if snapshot.review.differing:
            may_check.wait()
        return examine(snapshot, *given)

    monkeypatch.setattr(readings, "_SLOW", -1)
    monkeypatch.setattr(check, "examine", slow_after_a_change)
    async with workbench(write(tree, {"a.md": BASE, "s.md": SECRET})) as desk:
        try:
            write(tree, {"a.md": BASE.replace("7", "30")})
            await desk.sees("edited a.md")
            assert "s.md" in desk.cursor and not desk.app.session.reading.is_checked
        finally:
            may_check.set()
        await desk.until(lambda: desk.app.session.reading.is_checked)
        assert "Inbox 2" in desk.text


async def test_the_first_parse_of_a_tree_gives_way_to_a_change(tree, monkeypatch):
    write(tree, {"a.md": BASE})
    run("changes")
    examine, is_parsed = check.examine, threading.Event()

    def parsing_at_length(workspace, progress, also):
        while not is_parsed.wait(0.01):
            progress(f"{FILLING} 1%")
        return examine(workspace, progress, also)

    monkeypatch.setattr(readings, "_SLOW", -1)
    monkeypatch.setattr(check, "examine", parsing_at_length)
    app = Workbench(Project(host_of(tree)))
    async with app.run_test() as pilot:
        desk = Desk(pilot)
        try:
            await desk.sees(FILLING)
            write(tree, {"a.md": BASE.replace("7", "30")})
            await desk.sees("edited a.md")
        finally:
            is_parsed.set()
        await desk.until(lambda: app.session.reading.is_checked)
    app.session.close()


async def test_a_preview_does_not_wait_for_similar_notes(home, hold):
    async with workbench(demo_host(home, os.environ).tree) as desk:
        gate = hold(notes, "similar_to")
        desk.burst("2", "slash", *"nas-move", "enter")
        await desk.sees("── projects/nas-move.md")
        assert "Similar:" not in desk.text
        gate.set()
        await desk.sees("Similar:")


async def test_the_first_sight_of_many_notes_is_taken_behind_the_first_frame(tree):
    write(tree, {f"n{n}.md": f"# Note {n}\n\nText {n}.\n" for n in range(QUICKLY_COPIED + 1)})
    sketch = take_snapshot(host_of(tree), hurried=True)
    assert sketch.is_sketch and sketch.first_items == []
    async with workbench(tree) as desk:
        assert "Nothing needs you." in desk.words
        write(tree, {"n7.md": "# Note 7\n\nOther text.\n"})
        await desk.sees("> edited n7.md")
