"""Checking, backlinks and moves all see the same links."""

import pytest

from support import contents, findings, run, texts, workspace_of, write

# As written, and after old.md has become guides/new.md.
FORMS = [
    ("[a](old.md#top)", "[a](guides/new.md#top)"),
    ("[old.md](<old.md>)", "[guides/new.md](<guides/new.md>)"),
    ("[a]\n\n[a]: old.md", "[a]\n\n[a]: guides/new.md"),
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


@pytest.mark.parametrize("new", ["b.md", "../out.md", ".hidden/a.md", "/etc/a.md"])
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
