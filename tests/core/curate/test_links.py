"""Checking, backlinks and moves all see the same links."""

import subprocess

import pytest

from notedesk.core.curate.causes import finding_items
from notedesk.core.curate.check import check
from support import contents, findings, run, texts, workspace_of, write

# As written, and after old.md has become guides/new.md.
FORMS = [
    ("[a](old.md#top)", "[a](guides/new.md#top)"),
    ("[old.md](<old.md>)", "[guides/new.md](<guides/new.md>)"),
    ("[a]\n\n[a]: old.md", "[a]\n\n[a]: guides/new.md"),
    ("[a]\n\n[a]:\n  old.md", "[a]\n\n[a]:\n  guides/new.md"),
    ("[a](old.md?plain=1#L2)", "[a](guides/new.md?plain=1#L2)"),
    ("[[old|a]]", "[[new|a]]"),
    ("![[old#top]]", "![[new#top]]"),
    ('<a href="old.md">a</a>', '<a href="guides/new.md">a</a>'),
    ("[a](/old.md#top)", "[a](/guides/new.md#top)"),
    ("See @old.md.", "See @guides/new.md."),
    ("See `mem:old`.", "See `mem:guides/new`."),
    ("---\nrelated:\n  - old.md\n---\nText.", "---\nrelated:\n  - guides/new.md\n---\nText."),
    ('---\nup: "[[old]]"\n---\nText.', '---\nup: "[[new]]"\n---\nText.'),
    ("> ```\n> open\n\n[a](old.md)", "> ```\n> open\n\n[a](guides/new.md)"),
]


@pytest.mark.parametrize(("before", "after"), FORMS)
def test_each_form_of_link(tree, before, after):
    write(tree, {"a.md": before + "\n"})
    assert [f["target"] for f in findings("broken-link")] == ["old.md"]
    write(tree, {"old.md": "Text.\n"})
    assert workspace_of(tree).tree.backlinks("old.md") == ["a.md"]
    run("move", "old", "guides/new.md")
    assert texts(tree) == {"a.md": after + "\n", "guides/new.md": "Text.\n"}
    assert not findings("broken-link")


@pytest.mark.parametrize(
    "text",
    [
        "Run:\n\n    [a](old.md)",
        "- Run:\n\n  ```\n  [a](old.md)\n  ```",
        "`[a](old.md)` <!-- [[old]] -->",
        "Match [[:space:]], as in @.claude/agents/old.md.",
        "---\nrelated:\n  - docs/old.md\n---\nText.",
        "![[pic.png]] and ann@old.md",
        "---\nsource: docs/old.md\n---\nText.",
    ],
)
def test_what_is_no_link_to_a_note(tree, text):
    write(tree, {"a.md": text + "\n"})
    assert not findings("broken-link")
    write(tree, {"old.md": "Text.\n"})
    run("move", "old.md", "new.md")
    assert texts(tree)["a.md"] == text + "\n"


def test_a_moved_note_keeps_its_own_links_and_undo_brings_it_back(tree):
    own = "[b](b.md) ![p](p.png) <img src='p.png'> [[b]] @b.md [w](https://example.com/b.md)\r\n"
    write(tree, {"a.md": own, "b.md": "B\n", "p.png": b"", "deep/c.md": "C\n"})
    before = contents(tree)
    run("move", "a.md", "deep", "--dry-run")
    assert contents(tree) == before
    assert "Moved a.md to deep/a.md" in run("move", "a.md", "deep").out
    assert texts(tree)["deep/a.md"] == (
        "[b](../b.md) ![p](../p.png) <img src='../p.png'> [[b]] @../b.md [w](https://example.com/b.md)\r\n"
    )
    run("undo")
    assert contents(tree) == before


@pytest.mark.parametrize(
    "new", ["b.md", "../out.md", ".hidden/a.md", "node_modules/a.md", "/etc/a.md"]
)
def test_a_move_overwrites_nothing_and_stays_in_the_tree(tree, new):
    before = contents(write(tree, {"a.md": "A\n", "b.md": "B\n"}))
    assert "hint:" in run("move", "a.md", new, code=1).err
    assert contents(tree) == before


def test_many_fixes_to_one_index_keep_it_sorted(tree):
    names = [f"n{n:02}.md" for n in range(30)]
    entries = [f"- [{name}]({name})\n" for name in names]
    write(tree, dict.fromkeys(names, "Text.\n") | {"INDEX.md": "".join(entries[5::7])})
    run("check", "--fix")
    assert texts(tree)["INDEX.md"] == "".join(entries)


def test_a_fix_leaves_examples_and_a_projects_links_alone(tree):
    example = "---\nname: a\n---\nEnd with:\n\n    </invoke>\n\n<pre>\n</invoke>\n</pre>\n\n[x](design.md)\n"
    write(tree, {"MEMORY.md": "- [a](a.md) - a\n", "a.md": example, "x/design.md": "Other.\n"})
    run("check", "--fix", code=None)
    assert texts(tree)["a.md"] == example and not findings("leaked-markup")


def test_links_to_folders_and_out_of_the_tree_survive_a_move(tree):
    write(tree, {"a.md": "[s](../src/x.py) [up](..) [d](d/)\n", "d/b.md": "B\n"})
    run("move", "a.md", "x/a.md")
    assert texts(tree)["x/a.md"] == "[s](../../src/x.py) [up](../..) [d](../d/)\n"


def test_a_move_hands_no_link_to_a_namesake(tree):
    write(tree, {"a.md": "[[old]] [[new]]\n", "b.md": "[[new]]\n", "old.md": "O\n"})
    write(tree, {"y/new.md": "Y\n", "y/c.md": "[[old]] [[new]]\n"})
    run("move", "old.md", "k/new.md")
    assert [texts(tree)[path] for path in ("a.md", "b.md", "y/c.md")] == [
        "[[new|old]] [[y/new|new]]\n",
        "[[y/new|new]]\n",
        "[[k/new|old]] [[new]]\n",
    ]


def test_a_moved_notes_wikilinks_keep_their_meaning(tree):
    write(tree, {"x/a.md": "[[b]] [[C]]\n", "x/b.md": "Near.\n", "b.md": "Far.\n", "c.md": "C\n"})
    run("move", "x/a.md", "a.md")
    assert texts(tree)["a.md"] == "[[x/b|b]] [[C]]\n"


def test_a_move_leaves_a_longer_name_alone(tree):
    header = "---\nsupersedes: [{}, bold.md]\n---\nText.\n"
    write(tree, {"a.md": header.format("old.md"), "old.md": "O\n", "bold.md": "B\n"})
    run("move", "old.md", "x/new.md")
    assert texts(tree)["a.md"] == header.format("x/new.md")


@pytest.mark.parametrize(
    ("link", "new"),
    [("@old.md", "a b"), ("mem:old", "a b/c"), ("[[old]]", "c#"), ("---\nup: old.md\n---", "a b")],
)
def test_a_name_that_a_link_cannot_spell_is_refused(tree, link, new):
    before = contents(write(tree, {"a.md": link + "\n", "old.md": "O\n"}))
    assert "a.md:" in run("move", "old.md", new, code=1).err
    assert contents(tree) == before


def test_an_odd_name_is_encoded_where_it_must_be(tree):
    write(tree, {"a.md": "[a](old.md) [[old]] <a href='old.md'>\n", "old.md": "O\n"})
    run("move", "old.md", "l'été 2")
    assert texts(tree)["a.md"] == "[a](l'été%202.md) [[l'été 2|old]] <a href='l%27été%202.md'>\n"


def test_in_a_subfolder_a_name_means_the_note_there(tree, monkeypatch):
    write(tree, {"a.md": "Top.\n", "x/a.md": "Below.\n"})
    monkeypatch.chdir(tree / "x")
    run("move", "a.md", "b.md", "--tree", str(tree))
    assert texts(tree) == {"a.md": "Top.\n", "x/b.md": "Below.\n"}


def test_a_path_from_the_top_of_the_repository_is_a_link(tree):
    subprocess.run(["git", "init", "-q", tree], check=True)
    text = "---\nrelated:\n  - docs/notes/{0}\n---\nSee `docs/notes/{0}`.\n"
    notes = write(tree / "docs/notes", {"x/a.md": text.format("old.md"), "old.md": "O\n"})
    assert workspace_of(notes).tree.backlinks("old.md") == ["x/a.md"]
    run("move", "old.md", "y/new.md", "--tree", str(notes))
    run("move", "x/a.md", "a.md", "--tree", str(notes))
    assert texts(notes)["a.md"] == text.format("y/new.md")


def test_links_to_a_moved_note_are_one_item_that_says_where_it_is(tree):
    links = "See [a](old/a.md) and [b](old/b.md).\n"
    write(tree, {"a.md": "Ports.\n", "new/b.md": "Keys.\n", "x.md": links, "y.md": links})
    workspace = workspace_of(tree)
    labels = [item.label for item in finding_items(workspace, check(workspace))]
    assert labels == ["a.md, now at the top", "b.md, now in new/"]


def test_a_path_names_a_note_without_its_suffix_too(tree):
    write(tree, {"one/a.md": "Ports.\n", "two/a.md": "Keys.\n"})
    assert workspace_of(tree).tree.named("two/a", tree) == "two/a.md"
