import pytest
from conflicted import NOTE, days, inbox

from notedesk.core.notes.copy_names import conflict_copy
from support import contents, findings, run, texts, write

COPY = "a.sync-conflict-20260102-030405-ABCDEF7.md"


@pytest.mark.parametrize(
    "ending",
    [
        ".sync-conflict-20260102-030405-ABCDEF7",
        ".sync-conflict-20260102-030405",
        ".sync-conflict-20250102-030405-ABCDEF7.sync-conflict-20260102-030405-ABCDEF7",
        " (Jo Smith's conflicted copy 2026-01-02)",
        " (Laptop (2)'s conflicted copy 2026-01-02 (1))",
        " (copia en conflicto de PC2 2026-01-02)",
        " (conflicted copy 2026-01-02 030405)",
        " (Conflicted copy Phone 202601020304)",
        " (SFConflict jo@example.com 2026-01-02-03-04-05)",
        "_conflict-20260102-030405",
    ],
)
def test_a_copy_is_known_by_its_name(ending):
    copy = conflict_copy(f"runbooks/v1.2 (old){ending}.md")
    assert (copy.note, copy.day) == ("runbooks/v1.2 (old).md", "20260102")


@pytest.mark.parametrize(
    "name", ["sync-conflict-notes.md", "Dropbox (conflicted copy).md", "a (1).md", f"{COPY}/a.md"]
)
def test_a_note_about_conflicts_is_no_copy(name):
    assert conflict_copy(name) is None


def reviewed(tree, text):
    write(tree, {"a.md": text})
    run("status")


def test_a_copy_is_not_briefed_searched_or_checked(tree):
    write(tree, {"INDEX.md": "# Index\n\n- [A](a.md)\n", "a.md": NOTE, COPY: NOTE + "Zebra.\n"})
    assert run("brief", "--json").json["paths"] == ["a.md"]
    assert run("search", "zebra", "--json", code=None).json["hits"] == []
    assert not findings("unindexed", "duplicate")
    assert [(i["path"], i["copy"]) for i in run("status", "--json").json["items"]] == [
        ("a.md", COPY)
    ]


def test_it_merges_from_the_last_review_and_undo_brings_the_copy_back(tree):
    reviewed(tree, NOTE)
    write(tree, {"a.md": days(30), COPY: NOTE + "\nMore.\n"})
    before = contents(tree)
    run("resolve", COPY, "--merge")
    assert texts(tree) == {"a.md": days(30) + "\nMore.\n"}
    assert [item["kind"] for item in run("status", "--json").json["items"]] == ["edited"]
    run("undo")
    assert contents(tree) == before


@pytest.mark.parametrize("seen", [days(30), days(14)])
def test_a_review_after_the_fork_is_no_base(tree, seen):
    reviewed(tree, seen)
    write(tree, {"a.md": days(30), COPY: days(14)})
    assert inbox("copy")["a.md"]["base"] is None
    run("resolve", "a.md", "--merge", code=1)


def test_copies_come_one_at_a_time_oldest_first(tree):
    later = "a (conflicted copy 2026-03-04 050607).md"
    write(tree, {"a.md": NOTE, COPY: NOTE, later: days(14)})
    first = inbox("copy")["a.md"]
    assert (first["copy"], first["group"]) == (COPY, "clean")
    run("resolve", "a.md", "--merge")
    run("resolve", "a.md", "--take-shared")
    assert texts(tree) == {"a.md": days(14)}


@pytest.mark.parametrize(("how", "left"), [("--take-shared", {"a.md": NOTE}), ("--keep-local", {})])
def test_a_copy_whose_note_is_gone(tree, how, left):
    write(tree, {COPY: NOTE})
    run("resolve", "a.md", how)
    assert texts(tree) == left


def test_a_copy_that_cannot_be_read_waits_alone(tree):
    write(tree, {"a.md": NOTE, "b.md": NOTE, COPY.replace("a", "b", 1): days(14)})
    (tree / COPY).symlink_to("nowhere")
    assert set(inbox("copy")) == {"a.md", "b.md"}
    run("resolve", "a.md", "--keep-local", code=1)
    run("resolve", "b.md", "--keep-local")


def test_a_copy_that_shared_has_too_is_not_taken_for_a_missing_note(site):
    files = {"a.md": NOTE, COPY: days(14)}
    site.share(files)
    write(site.tree, files)
    assert {path: item["subject"] for path, item in site.inbox().items()} == {"a.md": "copy"}


@pytest.mark.parametrize(
    "name",
    [
        "a 2.md",
        "a (1).md",
        "a(1).md",
        "a-LAPTOP.md",
        "a-DESKTOP-4F7K2Q9.md",
        "a-Jos-MacBook-Pro.md",
    ],
)
def test_a_numbered_name_that_repeats_its_note_is_a_copy(tree, name):
    reviewed(tree, NOTE)
    write(tree, {"a.md": days(30), name: NOTE + "\nMore.\n"})
    assert run("brief", "--json").json["paths"] == ["a.md"]
    run("resolve", name, "--merge")
    assert texts(tree) == {"a.md": days(30) + "\nMore.\n"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a 2.md", "# Logs\n\nA second chapter, which has a text of its own.\n"),
        ("a 2.md", NOTE.replace("# Logs", "# Logs, part 2")),
        ("a 2026.md", NOTE),
        ("a-PROD.md", NOTE),
        ("b 2.md", NOTE),
    ],
)
def test_a_numbered_note_stays_a_note(tree, name, text):
    write(tree, {"a.md": NOTE, name: text})
    assert not inbox("copy") and name in run("brief", "--json").json["paths"]


def test_a_line_reviewed_after_the_fork_is_no_line_that_the_copy_deleted(tree):
    fork = "# A\n\n- one\n\n## B\n\n- two\n\n## C\n\n- three\n"
    for text in (fork, fork.replace("- one\n", "- one\n- mine\n")):
        write(tree, {"a.md": text})
        run("accept", "--all")
    later = text.replace("- two\n", "- two\n- later\n")
    write(tree, {"a.md": later, "a.sync-conflict-20260102-030405-ABCDEF7.md": fork + "- theirs\n"})
    run("resolve", "a.md", "--merge")
    assert (tree / "a.md").read_text() == later + "- theirs\n"
