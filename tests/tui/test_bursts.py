"""Over SSH keys arrive together, so a screen may close before the work that it began has ended."""

import os
import random

import pytest
from textual.worker import WorkerFailed

from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.notes.settings.project import Fallback, open_project
from notedesk.tui.actions import ACTIONS
from notedesk.tui.app import Workbench
from support import NOTEDESK, Desk, commit, until, workbench, write

BASE = "# A\n\nKeep 7 days.\n\nAnd\n\nso on.\n"
KEYS = sorted({key for action in ACTIONS for key in action.keys} - {"q", "t", "I", "B", "Y"})
CONFLICT, CHANGE, NOTE = "1 / a.md enter", "1 / edited enter", "2 / b.md enter"
# The keys that open each screen and dialog.
WAYS_IN = {
    "resolve": f"{CONFLICT} enter",
    "its words": f"{CONFLICT} enter e",
    "its editor": f"{CONFLICT} enter + e",
    "its search": f"{CONFLICT} enter /",
    "changes": f"{CHANGE} enter",
    "preview": f"{NOTE} Z",
    "prompt": f"{NOTE} m",
    "picker": "2 O",
    "versions": f"{NOTE} h",
    "finish": f"{NOTE} ^ C",
    "trees": "t",
    "help": "?",
    "palette": ":",
    "brief": "W",
    "filter": "! /",
    "history": "4 enter",
    "loads": "3 .",
}


def keys_of(way):
    return [key for word in way.split() for key in ([word] if word in KEYS else word)]


@pytest.fixture
def busy_site(site, monkeypatch):
    monkeypatch.setenv("EDITOR", "true")
    commit(site.tree, {"b.md": BASE.replace("# A", "# B"), "c.md": "[gone](gone.md)\n"})
    site.diverge("a.md", BASE, BASE.replace("7", "30"), BASE.replace("7", "14"))
    write(site.tree, {"b.md": "# B\n\nKeep 8 weeks.\n\nAnd\n\nso forth.\n"})
    return site


async def still_answers(desk):
    await desk.rests()
    assert desk.app.is_running and not desk.app._exit
    await desk.press(*["escape"] * 4, "1", "?")
    assert "Keys: inbox" in desk.words
    await desk.press("escape")


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_every_screen_can_be_left_as_it_opens(busy_site, size):
    async with workbench(busy_site.tree, size) as desk:
        for way in WAYS_IN.values():
            desk.burst(*[*keys_of(way), *["escape"] * 3] * 2)
            await still_answers(desk)


@pytest.mark.parametrize("seed", range(3))
async def test_any_keys_may_come_at_once(busy_site, seed):
    rng = random.Random(seed)
    async with workbench(busy_site.tree, rng.choice([(80, 24), (160, 45)])) as desk:
        for way in rng.sample([way for way in WAYS_IN.values() if way != "t"], 8):
            others = rng.choices([*KEYS, *["enter", "escape", "y"] * 5], k=rng.randrange(12))
            desk.burst(*keys_of(way), *others, *["escape"] * 4)
        await still_answers(desk)


def test_in_a_terminal_every_screen_can_be_left_as_it_opens(busy_site, terminal):
    screen = terminal()
    screen.sees("1 to decide")
    screen.press(*["Enter", "q"] * 5)
    for way in WAYS_IN.values():
        screen.press(*(key.title() if key[1:] else key for key in keys_of(way)), *["Escape"] * 3)
    screen.press("3", "?")
    screen.sees("Keys: loads")
    screen.press("q", "q")
    until(screen.has_ended)


@pytest.mark.parametrize("following", ["Enter", "Space", "2", "j", "y", "b"])
def test_escape_is_not_lost_among_other_keys(tree, terminal, following):
    screen = terminal(write(tree, {"a.md": "A\n"}))
    screen.sees("Nothing needs you")
    screen.press("2", "D", "Escape", following, "?")
    screen.sees("Keys: notes")
    assert (tree / "a.md").exists()


@pytest.mark.parametrize("key", ["M-x", "M-D", "M-Enter", "M-2"])
def test_alt_and_a_key_do_nothing(tree, terminal, key):
    screen = terminal(write(tree, {"a.md": "A\n"}))
    screen.sees("Nothing needs you")
    screen.press("2", "Space")
    screen.sees("unmark 1")
    screen.press(key)
    screen.sees("Nothing was done")
    screen.sees("unmark 1")


def until_it_ends(terminal, *arguments):
    """In a shell, which outlives it and tells its status."""
    return terminal(*arguments, program=["sh", "-c", '"$@"; echo "ended $?"; cat', "sh", *NOTEDESK])


@pytest.mark.parametrize("keys", ["Enter q q", "Enter C-c", "Enter b e x C-c", "t q t C-c"])
def test_quitting_may_come_with_the_keys_that_open_a_screen(busy_site, terminal, keys):
    screen = until_it_ends(terminal)
    screen.sees("1 to decide")
    screen.press(*keys.split())
    screen.sees("ended 0")
    assert "Error" not in str(screen)


def test_the_merge_tool_takes_all_of_its_keys_at_once(home, terminal):
    write(home, {name: BASE.replace("7", name) for name in ("30", "7", "14", "0")})
    screen = until_it_ends(terminal, "mergetool", "30", "7", "14", "0")
    screen.sees("RESULT")
    screen.press("?", "Escape", "e", "Escape", "/", "Escape", "s", "w", "j", "q")
    screen.sees("ended 0")
    assert (home / "0").read_text() == BASE.replace("7", "14")


def test_so_does_the_list_of_trees_at_the_start(home, terminal):
    write(home, {f".claude/projects/-{name}/memory/MEMORY.md": "- A fact.\n" for name in "ab"})
    screen = until_it_ends(terminal)
    screen.sees("Trees on this machine")
    screen.press("j", "/", "x", "Escape", "k", "q", "j")
    screen.sees("ended 0")
    assert "Error" not in str(screen)


def vanishing(monkeypatch, times):
    """As if the notes were moved away between two looks of one check."""
    check, left = ProjectSnapshot.check, [IndexError] * times

    def interrupted(project, progress):
        if left:
            raise left.pop()
        check(project, progress)

    monkeypatch.setattr(ProjectSnapshot, "check", interrupted)


async def test_a_reading_that_files_moved_under_is_taken_again(tree, monkeypatch):
    write(tree, {"INDEX.md": "- [Gone](gone.md)\n", "a.md": BASE})
    vanishing(monkeypatch, 1)
    async with workbench(tree) as desk:
        assert "gone.md" in desk.words


async def test_a_fault_that_comes_again_is_not_hidden(tree, monkeypatch):
    write(tree, {"a.md": BASE})
    vanishing(monkeypatch, 2)
    app = Workbench(open_project(tree, os.environ, tree, Fallback.PICKER))
    with pytest.raises(WorkerFailed, match="IndexError"):
        async with app.run_test() as pilot:
            await Desk(pilot).ends()
