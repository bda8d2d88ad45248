"""Screens on trees whose names are long and much alike."""

import random
import shlex
from itertools import pairwise
from pathlib import Path

import pytest
from rich.cells import cell_len

from notedesk.tui.editors import arguments_for
from notedesk.tui.names import shortened
from support import run, workbench, write

SIZES = [(80, 24), (160, 45)]
LONG = "feedback_" + "always_run_the_whole_suite_" * 2
ALIKE = [f"{LONG}{word}_{LONG}2026-05-27.md" for word in ("first", "later", "never")]


@pytest.mark.parametrize("seed", range(40))
def test_no_two_names_are_shortened_alike(seed):
    chance = random.Random(seed)
    words = ["feedback", "a", "b", "2026-05-27", "2026-27-05", "設定ファイル", "x" * 30]
    joint = chance.choice("_/ ")
    names = {joint.join(chance.choices(words, k=chance.randint(1, 9))) for _ in range(200)}
    room = chance.randint(12, 70)
    short = shortened(names, room)
    shown = [short.get(name, name) for name in names]
    assert len(set(shown)) == len(names) and max(map(cell_len, shown)) <= room


@pytest.mark.parametrize("size", SIZES)
async def test_every_list_keeps_what_tells_names_apart(tree, size):
    run("changes")
    write(tree, {name: f"# Note {n}\n\nA summary of {n}.\n" for n, name in enumerate(ALIKE)})
    async with workbench(tree, size) as desk:
        for keys in ("1", "2"):
            await desk.press(keys)
            rows = [line.partition("│")[0] for line in desk.text.split("\n")[1:7]]
            assert all(any(word in row for row in rows) for word in ("first", "later", "never"))
        await desk.press("R")
        assert "later" in desk.text and "never" in desk.text


async def test_the_summary_gives_way_to_the_name(tree):
    name = f"{LONG}x.md"
    write(tree, {name: "# A\n\n**Status**: pending\n\n" + "A long summary. " * 9})
    async with workbench(tree) as desk:
        await desk.press("2")
        assert name in desk.cursor


NAMED = {
    "keep_small.md": "---\nname: Tiny commits\n---\n# Commit size\n\nOne idea in each.\n",
    "keep-small-keep-small.md": "# Keep small and keep small\n\n" + "keep-small commit size\n" * 9,
    "tiny-commits-commit-size.md": "# Tiny commits: commit size\n\n"
    + "tiny commits keep_small.md\n" * 9,
}


@pytest.mark.parametrize(
    "query", ["keep_small.md", "keep-small", "[[keep small]]", "commit size", "Tiny commits"]
)
def test_search_puts_the_note_of_that_name_first(tree, query):
    write(tree, NAMED)
    hits = [hit["path"] for hit in run("search", query, "--json").json["hits"]]
    assert hits[0] == "keep_small.md" and len(set(hits)) == len(hits)


async def test_notes_puts_it_first_and_denies_no_answer(tree):
    async with workbench(write(tree, NAMED)) as desk:
        await desk.press("2")
        await desk.pick("keep-small")
        assert "keep_small.md" in desk.cursor
        await desk.pick("which idea goes where")
        assert "keep_small.md" in desk.cursor
        assert desk.text.split("\n")[1].strip() == "Closest matches"
    assert run("search", "which idea goes where").out.startswith("Closest:\nkeep_small.md")


@pytest.mark.parametrize(
    ("program", "arguments"),
    [
        ("/opt/bin/nvim", "+7 a.md"),
        ("code", "--goto a.md:7"),
        ("hx", "a.md:7"),
        ("idea", "--line 7 a.md"),
        ("my-own-editor", "a.md"),
    ],
)
def test_each_editor_is_given_the_line_in_its_own_way(program, arguments):
    assert arguments_for(program, Path("a.md"), 7) == arguments.split()


async def test_the_editor_opens_at_the_finding_and_at_the_hit(tree, home, monkeypatch):
    told = home / "told"
    write(home, {"vim.basic": f'#!/bin/sh\necho "$1" >> {shlex.quote(str(told))}\n'})
    (home / "vim.basic").chmod(0o755)
    (home / "editor").symlink_to("vim.basic")
    monkeypatch.setenv("EDITOR", str(home / "editor"))
    write(tree, {"a.md": "# A\n\nText.\n\nSee [it](gone.md).\n\nThe needle.\n"})
    async with workbench(tree) as desk:
        await desk.press("!", "E", "2")
        await desk.pick("needle")
        await desk.press("E")
    assert told.read_text().split() == ["+5", "+7"]


async def test_a_preview_leads_with_the_links_and_a_move_is_one_line(tree):
    write(tree, {"a.md": "# A\n\nIts own words.\n", "b.md": "# B\n\nSee [A](a.md).\n"})
    said = run("move", "a.md", "c.md", "--dry-run").out
    assert said.index("edit b.md") < said.index("move a.md -> c.md") and "own words" not in said
    async with workbench(tree) as desk:
        await desk.press("2", "m", "ctrl+u")
        await desk.type("c.md")
        assert desk.words.index("edit b.md") < desk.words.index("move a.md -> c.md")
        assert "own words" not in desk.text and "See [A]" in desk.text


async def test_a_plan_that_changes_no_file_is_a_small_question(tree):
    write(tree, {f"{name}.md": f"# {name}\n\nSee [it]({name}-gone.md).\n" for name in "ab"})
    async with workbench(tree) as desk:
        await desk.press("!", "space", "space", "d")
        lines = desk.text.split("\n")
        assert "1 Inbox" in lines[0] and "No file changes" in lines[-3]
        await desk.press("y")
        assert "a.md" not in desk.text


async def test_a_title_that_is_a_sentence_leaves_room_for_who_did_it(tree):
    write(tree, {ALIKE[0]: "# A\n\nText.\n"})
    for old, new in pairwise(ALIKE):
        run("move", old, new)
    async with workbench(tree) as desk:
        await desk.press("4")
        newer, older = (line[1:] for line in desk.text.split("\n")[1:3])
        assert newer[13:] != older[13:] and newer.endswith("person")
