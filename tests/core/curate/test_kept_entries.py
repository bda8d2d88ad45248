import random
import re
from itertools import permutations

import pytest

from notedesk.core.curate.actions import NoteActions
from notedesk.core.curate.many_notes import ManyNotes
from notedesk.core.store.apply import apply
from support import contents, findings, run, texts, workspace_of, write

NOTES = {
    f"{name}.md": f"---\nname: {name}\ndescription: About {name}\n---\n\nAll of {name}.\n"
    for name in "abcd"
}
OTHERS = "\n## More\n\n- [C](c.md) — third\n- [D](d.md) — fourth\n"
INDEXES = {
    "plain": "- [A](a.md) — first\n- [Boat](./b.md) — mooring code 4471\n",
    "first": "- **[Boat](b.md)**: mooring code 4471\n- [A](a.md) — first\n",
    "wrapped": "- [Boat](b.md) — mooring\n  code 4471\n- [A](a.md) — first\n",
    "unindented": "- [Boat](b.md) — mooring\ncode 4471\n- [A](a.md) — first\n",
    "loose": "- [A](a.md) — first\n\n- [[b]] — mooring\n\n  ```\n  code 4471\n  ```\n",
    "sub-items": "- [A](a.md)\n- [Boat](b.md)\n  - mooring\n    - code 4471\n",
    "sub-entry": "- [Boat](b.md) — mooring code 4471\n  - [A](a.md) — first\n",
    "nested": "- [A](a.md)\n    - [Boat](b.md) — mooring code 4471\n",
    "shared": "- [A](a.md) (_draft_), [Boat](b.md) (_draft_) — mooring code 4471\n",
    "pointer": "- [Boat](b.md) — mooring code 4471, see [A](a.md)\n",
    "row": "| Note | About |\n| --- | --- |\n| [Boat](b.md) | mooring \\| 4471 |\n| [A](a.md) | x |\n",
    "marked": "- [A](a.md)\n- [Boat](b.md) (_draft until mooring 4471_)\n",
    "cell": "| Note | Is |\n| --- | --- |\n| [Boat](b.md) | ✅ Accepted by 4471 |\n| [A](a.md) | |\n",
    "mentioned": "Start at the list.\n\n- [A](a.md), as [B](b.md) says\n- `b.md` — mooring 4471\n",
}


def act(tree, path, action, *arguments):
    workspace = workspace_of(tree)
    plan = getattr(NoteActions(workspace, path, why="Sold"), action)(*arguments)
    apply(workspace.host, plan)
    return plan


def words(tree):
    return set(re.findall(r"[^\W_]+", " ".join(texts(tree).values())))


@pytest.mark.parametrize("action", ["retire", "archive"])
@pytest.mark.parametrize("page", ["MEMORY.md", "INDEX.md"])
@pytest.mark.parametrize("form", INDEXES)
def test_an_entry_loses_no_word_and_comes_back_as_it_was(tree, form, page, action):
    index = f"# Index\n\n{INDEXES[form]}{OTHERS}"
    write(tree, {**NOTES, page: index})
    said = words(tree)
    act(tree, "b.md", action)
    assert said <= words(tree) and "All of b" not in run("brief", "--all").out
    assert findings("unindexed", "broken-index-link", "broken-link") == []
    act(tree, "archive/b.md" if action == "archive" else "b.md", "restore")
    # A link that followed the note to the archive and back is spelled the plain way.
    assert texts(tree)[page] in (index, index.replace("./", ""))
    assert texts(tree)["b.md"] == NOTES["b.md"]


@pytest.mark.parametrize("action", ["fold", "supersede"])
@pytest.mark.parametrize("page", ["MEMORY.md", "INDEX.md"])
@pytest.mark.parametrize("form", INDEXES)
def test_replacing_a_note_keeps_its_entrys_words(tree, form, page, action):
    write(tree, {**NOTES, page: f"# Index\n\n{INDEXES[form]}{OTHERS}"})
    said = words(tree) - {"Accepted", "by", "draft"}
    act(tree, "b.md", action, "d.md")
    assert said <= words(tree) and "index-entry" not in texts(tree)["d.md"]
    assert findings("unindexed", "broken-index-link", "broken-link") == []


@pytest.mark.parametrize("back", list(permutations("abc")), ids="".join)
@pytest.mark.parametrize("away", ["abc", "cba", "bac", "at once"])
def test_neighbours_come_back_in_their_order(tree, away, back):
    index = "# Index\n\n- [A](a.md) one\n- [B](b.md) two\n- [C](c.md) three\n- [D](d.md) four\n"
    before = contents(write(tree, {**NOTES, "MEMORY.md": index}))
    if away == "at once":
        workspace = workspace_of(tree)
        apply(workspace.host, ManyNotes(workspace, ["a.md", "b.md", "c.md"]).retire("Sold"))
    else:
        for name in away:
            act(tree, f"{name}.md", "retire")
    assert texts(tree)["MEMORY.md"] == "# Index\n\n- [D](d.md) four\n"
    for name in back:
        act(tree, f"{name}.md", "restore")
    assert contents(tree) == before


def test_an_entry_finds_its_place_after_the_index_and_the_note_have_changed(tree):
    index = f"# Index\n\n{INDEXES['wrapped']}{OTHERS}".replace("\n", "\r\n")
    write(tree, {**NOTES, "MEMORY.md": index})
    act(tree, "b.md", "retire")
    act(tree, "b.md", "move", "sea/ship.md")
    act(tree, "sea/ship.md", "archive")
    write(tree, {"MEMORY.md": "Read on.\r\n\r\n" + texts(tree)["MEMORY.md"]})
    act(tree, "archive/sea/ship.md", "restore")
    assert "mooring" not in texts(tree)["MEMORY.md"]  # it is still retired
    act(tree, "sea/ship.md", "restore")
    assert texts(tree)["MEMORY.md"] == "Read on.\r\n\r\n" + index.replace("b.md", "sea/ship.md")


@pytest.mark.parametrize("page", ["MEMORY.md", "INDEX.md"])
@pytest.mark.parametrize("form", ["first", "marked", "cell", "shared"])
def test_a_retired_note_that_was_archived_comes_back_step_by_step(tree, form, page):
    before = contents(write(tree, {**NOTES, page: INDEXES[form] + OTHERS}))
    act(tree, "b.md", "retire")
    retired = contents(tree)
    act(tree, "b.md", "archive")
    act(tree, "archive/b.md", "restore")
    assert contents(tree) == retired
    act(tree, "b.md", "restore")
    assert contents(tree) == before


def test_a_sub_index_gets_its_entry_back_after_a_fold(tree):
    files = {
        "INDEX.md": "- [Sea](sea/index.md)\n- [D](d.md)\n",
        "sea/index.md": "- [A](a.md) — first\n- [Boat](b.md) — code 4471\n- [C](c.md) — third\n",
        "d.md": "# D\n",
        **{f"sea/{name}.md": NOTES[f"{name}.md"] for name in "abc"},
    }
    write(tree, files)
    act(tree, "sea/b.md", "fold", "d.md")
    assert "4471" not in texts(tree)["sea/index.md"]
    act(tree, "archive/sea/b.md", "restore")
    assert texts(tree) | {"d.md": "# D\n"} == files


def test_an_entry_that_was_written_meanwhile_stays_and_so_does_the_kept_one(tree):
    write(tree, {**NOTES, "MEMORY.md": INDEXES["plain"]})
    act(tree, "b.md", "retire")
    write(tree, {"MEMORY.md": "- [Boat](b.md) — now at the quay\n"})
    act(tree, "b.md", "restore")
    assert {"quay", "4471"} <= words(tree) and texts(tree)["MEMORY.md"].count("b.md") == 1


def test_a_live_status_brings_the_entry_back(tree):
    write(tree, {**NOTES, "MEMORY.md": INDEXES["plain"]})
    act(tree, "b.md", "retire")
    act(tree, "b.md", "set_status", "active")
    assert texts(tree)["MEMORY.md"] == INDEXES["plain"]


@pytest.mark.parametrize(
    "note",
    ["# B\n\nStatus: Blocked on the quay's owner\n", "---\nstatus: blocked on Sam\n---\nB\n"],
)
def test_a_status_with_more_words_comes_back_whole(tree, note):
    write(tree, {"b.md": note})
    said = words(tree)
    act(tree, "b.md", "retire")
    assert said <= words(tree) and "b.md" not in run("brief").out
    act(tree, "b.md", "restore")
    assert texts(tree) == {"b.md": note}


@pytest.mark.parametrize("form", ["unindented", "sub-items", "sub-entry", "shared", "pointer"])
def test_deleting_a_note_leaves_words_that_may_be_about_more(tree, form):
    write(tree, {**NOTES, "MEMORY.md": INDEXES[form] + OTHERS})
    act(tree, "b.md", "delete")
    assert texts(tree)["MEMORY.md"] == INDEXES[form].replace("[Boat](b.md)", "Boat") + OTHERS


def test_deleting_a_note_quotes_the_entry_that_goes_with_it(tree):
    write(tree, {**NOTES, "MEMORY.md": INDEXES["wrapped"]})
    assert "mooring code 4471" in act(tree, "b.md", "delete").remark


def test_a_new_entry_does_not_adopt_its_neighbours_sub_items(tree):
    write(tree, {**NOTES, "MEMORY.md": INDEXES["sub-items"]})
    act(tree, "e.md", "create", "E", "Fifth")
    assert texts(tree)["MEMORY.md"] == INDEXES["sub-items"] + "- [E](e.md) - Fifth\n"


@pytest.mark.parametrize("name", ["b.md", "0001-b.md"])
def test_superseding_keeps_what_a_status_said_besides_its_word(tree, name):
    new = name.replace("1-b", "2-d").replace("b.md", "d.md")
    write(tree, {name: "# B\n\n## Status\n\nAccepted by the harbour board\n", new: "# D\n"})
    act(tree, name, "supersede", new)
    assert "harbour" in words(tree) and workspace_of(tree).tree.status_word(name) == "superseded"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("action", ["retire", "archive"])
def test_a_long_run_of_entries_comes_back_in_its_order(tree, action, seed):
    rng, names = random.Random(seed), [f"n{number}.md" for number in range(14)]
    rng.shuffle(names)
    index = "# Index\n\n" + "".join(f"- [{name}]({name}) — of it\n" for name in names)
    write(tree, {"MEMORY.md": index} | dict.fromkeys(names, NOTES["a.md"]))
    for name in rng.sample(names[3:13], 10):
        act(tree, name, action)
    for name in rng.sample(names[3:13], 10):
        act(tree, f"archive/{name}" if action == "archive" else name, "restore")
    assert texts(tree)["MEMORY.md"] == index


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize("action", ["retire", "archive"])
def test_a_note_that_had_no_entry_comes_back_without_one(tree, action, at_once):
    before = contents(write(tree, {**NOTES, "MEMORY.md": INDEXES["plain"]}))
    if at_once:
        many = ManyNotes(workspace := workspace_of(tree), ["c.md"])
        apply(workspace.host, many.archive() if action == "archive" else many.retire("Sold"))
    else:
        act(tree, "c.md", action)
    act(tree, "archive/c.md" if action == "archive" else "c.md", "restore")
    assert contents(tree) == before
