import pytest
from conflicted import inbox

from support import run, texts, write

MARKED = "# A\n\n<<<<<<< HEAD\nKeep 30 days.\n=======\nKeep 14 days.\n>>>>>>> feature\n\nEnd.\n"


def test_one_item_named_by_its_labels_and_withheld_until_it_is_settled(tree):
    write(tree, {"a.md": MARKED})
    (item,) = run("status", "--json").json["items"]
    assert (item["sides"]["local"], item["sides"]["shared"], item["base"]) == (
        "HEAD",
        "feature",
        None,
    )
    told = run("brief", "--json").json
    assert (told["paths"], told["withheld"]) == ([], 1)
    run("resolve", "a.md", "--take-shared")
    assert texts(tree) == {"a.md": "# A\n\nKeep 14 days.\n\nEnd.\n"}
    assert run("brief", "--json").json["paths"] == ["a.md"]
    assert run("status", "--json").json["items"] == []


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_markers_that_show_the_base_are_merged_by_our_rules(tree, ending):
    text = "# A\n\n- a\n<<<<<<< HEAD\n- m\n||||||| base\n=======\n- f\n>>>>>>> feature\n"
    write(tree, {"a.md": text.replace("\n", ending)})
    run("resolve", "a.md", "--merge")
    assert texts(tree) == {"a.md": "# A\n\n- a\n- m\n- f\n".replace("\n", ending)}


def test_an_underlined_heading_is_no_divider(tree):
    write(tree, {"a.md": MARKED.replace("Keep 30", "Cleanup\n=======\n\nKeep 30")})
    run("resolve", "a.md", "--keep-local")
    assert texts(tree) == {"a.md": "# A\n\nCleanup\n=======\n\nKeep 30 days.\n\nEnd.\n"}


def test_an_example_is_left_alone(tree):
    example = "\n```\n<<<<<<< one\na\n=======\nb\n>>>>>>> other\n```\n"
    write(tree, {"a.md": MARKED + example, "b.md": "# B\n" + example})
    assert list(inbox()) == ["a.md"]
    run("resolve", "a.md", "--keep-local")
    assert texts(tree)["a.md"] == "# A\n\nKeep 30 days.\n\nEnd.\n" + example


def test_a_difference_from_shared_waits_behind_the_markers(site):
    base = "# A\n\nKeep 7 days.\n\nEnd.\n"
    assert site.diverge("a.md", base, MARKED, base + "\nMore.\n")["subject"] == "git"
    run("resolve", "a.md", "--keep-local")
    assert site.inbox()["a.md"]["kind"] == "mergeable"
