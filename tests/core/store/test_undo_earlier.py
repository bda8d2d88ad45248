import random
from itertools import permutations

import pytest

from support import contents, findings, memory_of, run, texts, workbench, write

NOTES = {
    f"{name}.md": f"---\nname: {name}\ndescription: About {name}\n---\n\nAll of {name}.\n"
    for name in "abc"
}
INDEX = "# Memory\n\n- [A](a.md) — first\n- [B](b.md) — second\n- [C](c.md) — third\n"


@pytest.fixture
def memory(tree):
    return write(tree, NOTES | {"MEMORY.md": INDEX})


def do(*arguments):
    return run(*arguments, "--json").json["id"]


def edit(tree, path, old, new):
    write(tree, {path: texts(tree)[path].replace(old, new)})


def unread():
    return [change["path"] for change in run("changes", "--json").json["changes"]]


@pytest.mark.parametrize("order", list(permutations("abc")))
@pytest.mark.parametrize("action", ["archive", "delete"])
def test_neighbours_come_back_in_any_order(memory, action, order):
    before = contents(memory)
    assert unread() == []
    ids = {name: do("note", action, name) for name in "abc"}
    for name in order:
        run("undo", ids[name])
        assert f"({name}.md)" in texts(memory)["MEMORY.md"]
        assert unread() == []
    assert contents(memory) == before


FORMS = {
    "list": ("# Memory\n\n", "- [{0}]({0}.md) — about {0}\n", ""),
    "bare": ("", "- [{0}]({0}.md) — about {0}\r\n", ""),
    "loose": ("# Memory\n\n", "- [{0}]({0}.md) — about {0}\n\n", "That is all."),
    "table": ("| Note | Says |\n| --- | --- |\n", "| [{0}]({0}.md) | about {0} |\n", ""),
}


@pytest.mark.parametrize("form", FORMS)
def test_entries_keep_their_order_however_they_leave_and_come_back(tree, form, thorough):
    (top, entry, end), names, chance = FORMS[form], "dbeac", random.Random(form)
    index = top + "".join(map(entry.format, names)) + end
    write(tree, {f"{name}.md": f"All of {name}.\n" for name in names} | {"MEMORY.md": index})
    gone = {}
    for name in chance.choices(names, k=150 if thorough else 30):
        if name in gone:
            run("undo", gone.pop(name))
        else:
            gone[name] = do("note", "delete", name)
        listed = [line for line in texts(tree)["MEMORY.md"].splitlines() if ".md" in line]
        assert listed == [entry.format(each).strip() for each in names if each not in gone]
    for each in gone.values():
        run("undo", each)
    assert texts(tree)["MEMORY.md"].splitlines() == index.splitlines()


def test_an_entry_does_not_come_back_unasked_to_a_section_that_is_gone(memory):
    rest = "# Memory\n\n## Now\n\n- [Z](z.md) — last\n"
    write(memory, {"MEMORY.md": rest + INDEX.replace("# Memory", "\n## Old")})
    deleted = do("note", "delete", "b")
    write(memory, {"MEMORY.md": rest})
    assert "History" in run("undo", deleted, code=1).err


def test_an_entry_comes_back_beside_one_that_was_reworded_between_two_removals(memory):
    second = do("note", "delete", "b")
    edit(memory, "MEMORY.md", "first", "top")
    third = do("note", "delete", "c")
    first = do("note", "delete", "a")
    for each in (second, third, first):
        run("undo", each)
    assert texts(memory)["MEMORY.md"] == INDEX.replace("first", "top")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_undo_and_redo_keep_an_agents_entry_and_leave_it_unread(memory, ending):
    write(memory, {"MEMORY.md": INDEX.replace("\n", ending).encode()})
    run("changes")
    do("note", "archive", "c")
    new = f"- Never ask first.{ending}".encode()
    write(memory, {"MEMORY.md": (archived := contents(memory)["MEMORY.md"]) + new})
    assert "merged with the later changes to MEMORY.md" in run("undo").out
    lines = contents(memory)["MEMORY.md"].splitlines(keepends=True)
    assert sorted(lines) == sorted([*INDEX.replace("\n", ending).encode().splitlines(True), new])
    assert unread() == ["MEMORY.md"]
    write(memory, {"MEMORY.md": contents(memory)["MEMORY.md"].replace(b"first", b"top", 1)})
    run("redo")
    assert contents(memory)["MEMORY.md"] == archived.replace(b"first", b"top") + new


@pytest.mark.parametrize("name", "abc")
def test_an_entry_comes_back_to_its_place(memory, name):
    other = "ba"[name == "b"]
    first = do("note", "archive", name)
    do("note", "archive", other)
    run("undo", first)
    lines = INDEX.splitlines(keepends=True)
    assert texts(memory)["MEMORY.md"] == "".join(x for x in lines if f"({other}.md)" not in x)


@pytest.mark.parametrize("is_read", [True, False])
def test_what_comes_back_after_a_review_is_as_read_as_it_was(memory, is_read):
    run("changes")
    if not is_read:
        edit(memory, "MEMORY.md", "first", "push to main")
    archived = do("note", "archive", "a")
    edit(memory, "MEMORY.md", "third", "last")
    accepted = do("accept", "MEMORY.md")
    run("undo", archived)
    assert unread() == ([] if is_read else ["MEMORY.md"])
    run("redo")
    assert "MEMORY.md" not in unread()
    run("undo")
    run("undo", accepted)
    assert unread() == ["MEMORY.md"]


def test_undoing_a_revert_leaves_the_agents_deletion_unread(memory):
    run("changes")
    edit(memory, "a.md", "description: About a\n", "")
    reverted = do("revert", "a.md")
    edit(memory, "a.md", "All of a.", "More of a.")
    do("accept", "a.md")
    run("undo", reverted)
    assert unread() == ["a.md"]


def test_links_follow_between_notes_that_both_moved(memory):
    edit(memory, "a.md", "All of a.", "See [B](b.md).")
    edit(memory, "b.md", "All of b.", "See [A](a.md).")
    run("changes")
    first = do("note", "archive", "a")
    do("note", "archive", "b")
    write(memory, {"c.md": NOTES["c.md"] + "\nAs [A](archive/a.md) says.\n"})
    run("undo", first)
    now = texts(memory)
    assert now["a.md"].endswith("See [B](archive/b.md).\n")
    assert "See [A](../a.md)." in now["archive/b.md"]
    assert "[A](a.md)" in now["c.md"]
    assert findings("broken-link", "broken-index-link") == []
    assert unread() == ["c.md"]


def test_an_edit_moves_back_with_its_note_and_stays_unread(memory):
    run("changes")
    moved = do("move", "a.md", "deep/z.md")
    edit(memory, "deep/z.md", "All of a.", "Push to main.")
    run("undo", moved)
    assert "deep/z.md" not in texts(memory)
    assert "Push to main." in texts(memory)["a.md"]
    assert unread() == ["a.md"]


def test_an_edit_is_undone_where_its_note_has_moved(memory):
    pinned = do("note", "pin", "a")
    do("move", "a.md", "z.md")
    run("undo", pinned)
    assert texts(memory)["z.md"] == NOTES["a.md"]


def test_a_move_is_not_undone_past_a_later_one(memory):
    first = do("move", "a.md", "y.md")
    do("move", "y.md", "z.md")
    assert "y.md has since moved to z.md" in run("undo", first, code=1).err


def test_a_conflict_names_its_lines_and_the_way_on(memory):
    pinned = do("note", "pin", "a")
    edit(memory, "a.md", "pinned: true", "pinned: until May")
    before, refusal = contents(memory), run("undo", pinned, code=1).err
    assert 'a.md:4 "pinned: until May"' in refusal
    assert "History" in refusal
    assert contents(memory) == before


async def test_the_workbench_opens_resolve_for_a_conflict(memory):
    do("note", "pin", "a")
    edit(memory, "a.md", "pinned: true", "pinned: until May")
    edit(memory, "a.md", "All of a.", "More of a.")
    async with workbench(memory) as desk:
        await desk.press("4", "x")
        await desk.sees("conflicts with a later change")
        await desk.press("S", "w")
        await desk.sees("Undid: Pinned a.md")
    assert texts(memory)["a.md"] == NOTES["a.md"].replace("All of", "More of")
    assert (
        "already undone" in run("undo", run("log", "--json").json["entries"][1]["id"], code=1).err
    )


def test_a_plan_in_two_trees_is_merged_in_both(home, monkeypatch):
    lost = write(home / ".claude/projects/-gone/memory", NOTES | {"MEMORY.md": INDEX})
    own = write(memory_of(home), {"MEMORY.md": "- [Z](z.md) — own\n", "z.md": "Own.\n"})
    monkeypatch.chdir(home / "app")
    before, adopted = contents(lost), do("adopt", str(lost), "--project", str(home / "app"))
    edit(own, "MEMORY.md", "own", "ours")
    run("undo", adopted)
    assert contents(lost) == before
    assert texts(own) == {"MEMORY.md": "- [Z](z.md) — ours\n", "z.md": "Own.\n"}
