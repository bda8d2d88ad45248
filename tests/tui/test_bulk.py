"""One decision for many findings, or for many notes."""

import pytest

from support import commit, contents, findings, run, texts, workbench, write

LINKING = {
    "a.md": "See [the\nguide](old.md), and [[old|this]].\n",
    "x/b.md": "- [old.md](../old.md#top)\n- [other](../other.md)\n",
    "x/c.md": "Read [it][1].\n\n[1]: ../old.md\n",
    "new.md": "New.\n",
}


def memory(*names):
    notes = {
        f"{n}.md": f"---\nname: {n}\ndescription: About {n}\n---\nText of {n}.\n" for n in names
    }
    return notes | {"MEMORY.md": "".join(f"- [{n}]({n}.md) - About {n}\n" for n in names)}


async def test_one_key_repoints_every_link_to_a_missing_note(tree):
    before = contents(write(tree, LINKING))
    async with workbench(tree) as desk:
        await desk.press("!")
        assert "old.md" in desk.cursor and "in 3 notes" in desk.cursor
        await desk.press("@")
        await desk.type("new")
        assert contents(tree) == before
        await desk.press("y")
        assert [f["target"] for f in findings("broken-link")] == ["other.md"]
        assert texts(tree)["a.md"] == "See [the\nguide](new.md), and [[new|this]].\n"
        await desk.press("u")
    assert contents(tree) == before


async def test_one_key_unlinks_them_and_keeps_their_words(tree):
    async with workbench(write(tree, LINKING)) as desk:
        await desk.press("!", "D", "y")
    assert texts(tree) == LINKING | {
        "a.md": "See the\nguide, and this.\n",
        "x/b.md": "- old.md\n- [other](../other.md)\n",
        "x/c.md": "Read [it][1].\n\n",
    }


async def test_a_group_can_be_dismissed_whole_or_decided_one_by_one(tree):
    async with workbench(write(tree, LINKING)) as desk:
        await desk.press("!", "x")
        assert len(findings("broken-link")) == 1
        await desk.press("u", "!", "enter", "x")
    assert len(findings("broken-link")) == 3


def test_a_rename_that_git_knows_is_followed_whatever_the_new_name(tree):
    commit(tree, {"old.md": "The same long text.\n", "a.md": "[a](old.md)\n"})
    commit(tree, {"old.md": None, "renamed.md": "The same long text.\n"})
    run("check", "--fix")
    assert texts(tree)["a.md"] == "[a](renamed.md)\n"


async def test_marked_notes_are_archived_together_and_still_link_to_each_other(tree):
    write(
        tree,
        {"a.md": "[b](b.md) [c](c.md)\n", "b.md": "[a](a.md)\n", "c.md": "[a](a.md) [b](b.md)\n"},
    )
    async with workbench(tree) as desk:
        await desk.press("2", "space", "space", "Z")
        assert "Archive 2 marked notes?" in desk.text
        await desk.press("y")
    assert texts(tree) == {
        "archive/a.md": "[b](b.md) [c](../c.md)\n",
        "archive/b.md": "[a](a.md)\n",
        "c.md": "[a](archive/a.md) [b](archive/b.md)\n",
    }


async def test_all_that_a_search_lists_are_retired_at_once(tree):
    async with workbench(write(tree, memory("old-a", "old-b", "kept"))) as desk:
        await desk.press("2")
        await desk.pick("old")
        await desk.press("*", "x")
        await desk.type("Replaced")
        await desk.press("y")
    assert run("brief", "--json").json["paths"] == ["kept.md"]


@pytest.mark.parametrize(
    "command", [("note", "retire", "a", "--why", "Wrong"), ("supersede", "a", "b")]
)
def test_cleaning_up_shrinks_an_index_that_has_a_budget(tree, command):
    write(tree, memory("a", "b"))
    run(*command)
    assert texts(tree)["MEMORY.md"] == memory("b")["MEMORY.md"] and not findings()
    assert run("brief", "--json").json["paths"] == ["b.md"]


def test_a_restored_note_gets_its_entry_back(tree):
    write(tree, memory("b", "a"))
    run("note", "retire", "a", "--why", "Wrong")
    run("note", "restore", "a")
    assert texts(tree) == memory("b", "a")


async def test_marking_all_takes_the_matches_and_not_the_closest(tree):
    matches = {f"m{n}.md": "Proxy route.\n" for n in range(11)}
    closest = {f"c{n}.md": "Proxy.\n" for n in range(10)}
    async with workbench(write(tree, matches | closest)) as desk:
        await desk.press("2")
        await desk.pick("proxy zebra")
        await desk.press("*")
        assert "none was marked" in desk.words
        await desk.pick("proxy route")
        assert "11 matches" in desk.text
        await desk.press("*", "Z", "y")
    assert set(texts(tree)) == {*closest, *(f"archive/{name}" for name in matches)}


async def test_a_note_that_a_filter_hides_is_no_longer_marked(tree):
    async with workbench(write(tree, {"a.md": "Apples.\n", "b.md": "Berries.\n"})) as desk:
        await desk.press("2", "*")
        await desk.pick("berries")
        assert "no longer marked" in desk.words
        await desk.press("D", "y")
    assert set(texts(tree)) == {"a.md"}


@pytest.mark.parametrize(
    "keys",
    ["space space / b . m d enter a y", "/ b . m d enter A y", "j space j A y"],
    ids=["hidden marks", "all under a filter", "all with marks"],
)
async def test_the_inbox_decides_only_what_is_listed_and_marked(tree, keys):
    write(tree, {"first.md": "Text.\n"})
    run("changes")
    async with workbench(write(tree, {f"{n}.md": f"Of {n}.\n" for n in "abc"})) as desk:
        await desk.press(*keys.split())
    assert {c["path"] for c in run("changes", "--json").json["changes"]} == {"a.md", "c.md"}


async def test_folding_a_group_unmarks_its_items(site):
    site.diverge("a.md", "Keep 7.\n", "Keep 30.\n", "Keep 14.\n")
    async with workbench(site.tree) as desk:
        await desk.press("d", "g", "enter", "j", "space", "g", "enter", "S")
        assert "No item is under the cursor" in desk.words
