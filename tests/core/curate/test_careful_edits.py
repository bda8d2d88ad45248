"""An edit changes what it is about, and neither the words nor the structure around it."""

import pytest

from notedesk.core.curate.actions import NoteActions
from notedesk.core.store.apply import apply
from notedesk.core.text.markdown.cells import cells_of
from support import commit, contents, findings, git, run, texts, workspace_of, write


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> other\n"


def test_a_fold_makes_no_note_link_to_itself(tree):
    write(
        tree,
        {
            "old.md": "# Old\n\nMoor first, as [the guide](new.md#ropes), [[New]] and [[old]] say.\n",
            "new.md": "# New\n\n## Ropes\n\nSee [the past](old.md), [[Old]] and [above](#ropes).\n",
        },
    )
    run("supersede", "old.md", "new.md", "--fold")
    new = texts(tree)["new.md"]
    assert "See [the past](archive/old.md), [[Old]] and [above](#ropes)." in new
    assert "Moor first, as the guide, New and old say." in new
    assert findings("broken-link") == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("The [[Boat]] leaks.", "The [[ship|Boat]] leaks."),
        ("The [[Boat|old tub]] leaks.", "The [[ship|old tub]] leaks."),
        ("The [[Boat|ship]] leaks.", "The [[ship]] leaks."),
        ("See [[Boat#Hull]].", "See [[ship#Hull|Boat > Hull]]."),
        (
            "| A |\n| - |\n| [[Boat]] [[boat\\|tub]] |",
            "| A |\n| - |\n| [[ship\\|Boat]] [[ship\\|tub]] |",
        ),
        ("A | B\n--- | ---\nx | [[Boat]]", "A | B\n--- | ---\nx | [[ship\\|Boat]]"),
        ("![[Boat]]", "![[ship]]"),
    ],
)
@pytest.mark.parametrize("how", ["move", "fold", "fix"])
def test_a_repointed_wikilink_shows_the_same_words(tree, before, after, how):
    commit(tree, {"boat.md": "# Boat\n\n## Hull\n\nOak.\n", "a.md": f"# A\n\n{before}\n"})
    if how == "move":
        run("move", "boat.md", "ship.md")
    elif how == "fold":
        write(tree, {"ship.md": "# Ship\n"})
        run("supersede", "boat.md", "ship.md", "--fold")
    else:
        git(tree, "mv", "boat.md", "ship.md")
        commit(tree, {"a.md": f"# A\n\n{before.replace('[[Boat', '[[boat')}\n"})
        commit(tree, {"ship.md": "# Ship\n\n## Hull\n\nOak.\n"})  # or the title would still resolve
        run("check", "--fix")
        after = after.replace("Boat", "boat")
    assert texts(tree)["a.md"] == f"# A\n\n{after}\n"


def test_a_description_is_a_sentence_too(tree):
    header = '---\ndescription: The [[%s]] leaks\nrelated: "[[%s]]"\n---\n'
    write(tree, {"boat.md": "# Boat\n", "a.md": header % ("Boat", "Boat")})
    run("move", "boat.md", "ship.md")
    assert texts(tree)["a.md"] == header % ("ship|Boat", "ship")


def test_a_wikilink_that_still_leads_there_is_left_as_typed(tree):
    write(tree, {"old-boat.md": "# Boat\n", "a.md": "The [[Old Boat]] leaks.\n"})
    run("move", "old-boat.md", "sea/")
    assert texts(tree)["a.md"] == "The [[Old Boat]] leaks.\n"


def test_a_move_rewrites_cursors_mentions_of_a_rule(home, monkeypatch):
    rule = "---\nalwaysApply: true\n---\n"
    commit(home / "app", {})
    files = {"a.mdc": f"{rule}See @b.mdc and @.cursor/rules/b.mdc.\n", "b.mdc": f"{rule}B\n"}
    rules = write(home / "app/.cursor/rules", files)
    monkeypatch.setenv("NOTEDESK_TREE", str(rules))
    run("move", "b.mdc", "c.mdc")
    assert texts(rules)["a.mdc"] == f"{rule}See @c.mdc and @.cursor/rules/c.mdc.\n"
    assert findings("broken-link") == []


def test_a_symlinks_target_is_not_moved_from_under_it(tree):
    write(tree, {"a.md": "# A\n"})
    (tree / "b.md").symlink_to("a.md")
    assert "b.md is a symlink" in run("move", "a.md", "c.md", code=1).err
    assert (tree / "b.md").read_text() == "# A\n"


@pytest.mark.parametrize("command", ["move ext/o.md o.md", "note delete ext/o.md"])
def test_nothing_is_taken_from_a_folder_that_is_linked_in(home, tree, command):
    outside = write(home / "out", {"o.md": "# O\n"})
    (write(tree, {"a.md": "# A\n"}) / "ext").symlink_to(outside)
    assert "linked_folders" in run(*command.split(), code=1).err
    assert (outside / "o.md").exists()
    write(home, {".config/notedesk/config.toml": 'linked_folders = ["~/out"]\n'})
    run(*command.split())
    assert not (outside / "o.md").exists()


def test_a_link_through_a_folders_other_name_follows_a_move(tree):
    write(tree, {"a.md": "See [B](alias/b.md).\n", "sub/b.md": "# B\n"})
    (tree / "alias").symlink_to("sub")
    run("move", "sub/b.md", "deep/bee.md")
    assert (tree / "a.md").read_text() == "See [B](deep/bee.md).\n"


@pytest.mark.parametrize(
    "row",
    [
        "| [A](a.md) | one \\| two, and more | x |",
        "| [[a\\|A]] | the longest cell | x |",
        "| [A](a.md) | the longest cell | x \\||",
        "| [A](a.md) | the longest \\| deprecated \\| cell ||",
    ],
)
def test_an_escaped_bar_parts_no_cells(tree, row):
    head = "| Note | About | Tag |\n| --- | --- | --- |\n"
    write(tree, {"INDEX.md": f"{head}{row}\n", "a.md": "# A\n"})
    assert "a.md" in run("brief").out
    run("note", "add", "--kind", "gotcha", "Use a | b, or grep 'c\\|d' instead.")
    workspace = workspace_of(tree)
    apply(workspace.host, NoteActions(workspace, "a.md").set_status("obsolete | gone"))
    old, new = map(cells_of, texts(tree)["INDEX.md"].splitlines()[2:])
    assert len(old) == len(new) == 3 and old[1] == cells_of(row)[1]
    assert new[1] == "Use a \\| b, or grep 'c\\|d' instead."


def test_fixes_leave_a_page_with_an_open_conflict_alone(tree):
    files = {
        "INDEX.md": "- [B](sub/b.md)\n" + conflict("- [A](a.md)", "- [a](a.md)"),
        "a.md": "# A\n\n" + conflict("[b](b.md)</content>", "Other."),
        "sub/b.md": "# B\n\nText.</content>\n",
        "c.md": "# C\n\nText.\n",
    }
    write(tree, files)
    run("check", "--fix", code=1)
    assert texts(tree) == files | {"sub/b.md": "# B\n\nText.\n"}
    assert not any(finding["fixable"] for finding in findings())


@pytest.mark.parametrize(
    "command",
    [
        ("move", "b.md", "c.md"),
        ("move", "a.md", "sub/"),
        ("note", "retire", "a.md", "--why", "Old"),
        ("supersede", "a.md", "b.md", "--fold"),
    ],
)
def test_no_action_writes_between_markers(tree, command):
    note = "# A\n\n" + conflict("Status: draft\n[b](b.md)", "Status: done")
    before = contents(write(tree, {"a.md": note, "b.md": "# B\n\nText.\n"}))
    assert "conflict markers" in run(*command, code=1).err
    assert contents(tree) == before


@pytest.mark.parametrize(("theirs", "fence", "code"), [("```", "", 1), ("Other.", "~~~\n", 0)])
def test_only_a_conflict_wholly_in_code_is_an_example(tree, theirs, fence, code):
    note = f"[b](b.md)\n\n{fence}{conflict('[b](b.md)', theirs)}{fence}"
    write(tree, {"a.md": note, "b.md": "# B\n"})
    run("move", "b.md", "c.md", code=code)
    assert conflict("[b](b.md)", theirs) in texts(tree)["a.md"]


def test_a_lesson_is_listed_outside_a_conflict_in_the_index(tree):
    marked = conflict("- [A](a.md) - one", "- [A](a.md) - two")
    write(tree, {"INDEX.md": marked, "a.md": "# A\n"})
    run("note", "add", "--kind", "gotcha", "Migrate first.")
    assert texts(tree)["INDEX.md"].startswith(f"{marked}\n- [Migrate first]")


@pytest.mark.parametrize(
    "rest", ["\n## User Profile\n\nTerse.\n", "\n# Summary\n\nTerse.\n", "Terse.\n"]
)
@pytest.mark.parametrize(
    "command",
    [("note", "pin"), ("note", "retire", "--why", "Old"), ("supersede", "MEMORY.md")],
    ids=["pin", "retire", "supersede"],
)
def test_codexs_summary_keeps_its_first_line(tree, rest, command):
    write(tree, {"memory_summary.md": f"v1\n{rest}", "MEMORY.md": "# Tasks\n"})
    run(*command, "memory_summary.md")
    summary = texts(tree)["memory_summary.md"]
    assert summary.startswith("v1\n") and summary != f"v1\n{rest}"
