"""An entry goes where it belongs, and every answer says if it will not load."""

import pytest

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_add import add_entry
from notedesk.core.store.apply import apply
from support import contents, findings, run, texts, workbench, workspace_of, write


def note(kind, body="Words."):
    return f"---\nname: n\ndescription: About it\ntype: {kind}\n---\n\n{body}\n"


def entry(name):
    return f"- [{name}]({name}.md) — about it\n"


def laid_out(tree, *parts):
    """A word such as `user-1` is a note of that kind, and anything else a line."""
    names = [part for part in parts if " " not in part]
    index = "".join(entry(part) if part in names else f"{part}\n" for part in parts)
    return write(tree, {f"{n}.md": note(n.partition("-")[0]) for n in names} | {"MEMORY.md": index})


def line_of(tree, name):
    lines = texts(tree)["MEMORY.md"].split("\n")
    return next(n for n, line in enumerate(lines, 1) if f"({name}" in line)


def index_new(tree, kind):
    workspace = workspace_of(write(tree, {"new.md": note(kind)}))
    add_entry(editor := Editor.of(workspace), "new.md", "about it")
    apply(workspace.host, editor.plan("Indexed"))
    return line_of(tree, "new.md")


FACTS = ["- A fact."] * 210
GROUPS = "## How I work", "user-2", "user-1", "## Feedback", "project-9", "## Now", "project-1"


@pytest.mark.parametrize(
    ("parts", "kind", "line"),
    [
        (GROUPS, "user", 4),
        (GROUPS, "feedback", 6),
        ((*GROUPS, "## Completed", "project-2"), "project", 8),
        ((*GROUPS, "## Archive", "project-2"), "reference", 8),
        (("user-1", "user-2", "project-2", "project-1"), "user", 3),
        (("user-2", "project-2", "user-1", "project-1"), "user", 5),
        (("project-1", "user-1", "project-2", *FACTS, "## Feedback", "feedback-1"), "feedback", 3),
        (("# Memory", *FACTS, "feedback-1"), "feedback", 2),
        (("project-1", *FACTS, "project-2"), "project", 213),
        ((*FACTS[:198], "user-1", "project-1"), "user", 200),
    ],
)
def test_a_new_entry_goes_by_its_kind_and_a_rule_loads(tree, parts, kind, line):
    assert index_new(laid_out(tree, *parts), kind) == line


def test_an_extracted_section_is_listed_below_its_note(tree):
    laid_out(tree, "project-3", "project-1", "project-2")
    write(tree, {"project-3.md": note("project", "Start.\n\n## Ports\n\nUse 80.")})
    run("note", "extract", "project-3", "Ports", "ports.md")
    assert line_of(tree, "ports.md") == 2


def test_a_lesson_says_what_does_not_load(tree):
    laid_out(tree, "feedback-1", *FACTS[:198], "project-2", "project-1")
    late = run("note", "add", "The cache is slow.", "--kind", "gotcha", "--dry-run").out
    assert "the entry for the-cache-is-slow.md will not load" in late
    said = run("note", "add", "Ask before pushing.", "--kind", "correction", "--json").json[
        "remark"
    ]
    assert line_of(tree, "ask-before") == 2
    assert said == (
        "It is listed in MEMORY.md. "
        "MEMORY.md is cut at line 201, so the entry for project-2.md will no longer load. "
        "`notedesk fit MEMORY.md` makes room."
    )
    assert "load" not in run("undo").out
    assert "project-2.md will no longer load" in run("redo").out


@pytest.mark.parametrize("ending", [("archive",), ("retire", "--why", "Over")])
def test_a_restored_entry_goes_where_it_was(tree, ending):
    laid_out(tree, "project-3", "project-1", *FACTS[:197], "project-2", "project-4")
    before = contents(tree)["MEMORY.md"]
    assert "load" not in run("note", *ending, "project-1").out
    assert "project-4.md will no longer load" in run("note", "restore", "project-1").out
    assert contents(tree)["MEMORY.md"] == before


def test_a_pin_says_when_no_hook_would_give_it(tree):
    laid_out(tree, "project-1", "project-2")
    assert "`notedesk hook --install claude`" in run("note", "pin", "project-1").out
    run("hook", "--install", "claude")
    assert "hook" not in run("note", "pin", "project-2").out.partition("Tree:")[0]


async def test_the_workbench_says_it_too(tree):
    write(laid_out(tree, *FACTS, "project-1"), {"late.md": note("project")})
    async with workbench(tree) as desk:
        await desk.press("2", "N")
        await desk.type("Slow cache")
        await desk.press("enter")
        await desk.type("It is slow")
        await desk.sees("the entry for slow-cache.md will not load. Fit makes room")


def test_many_notes_are_archived_in_one_plan(tree):
    before = contents(laid_out(tree, "project-1", "project-2", "project-3"))
    assert not run("note", "archive", "project-1", "project-2", "--dry-run", "--json").json[
        "applied"
    ]
    assert contents(tree) == before
    assert (
        "Archived 2 notes" in run("note", "archive", "project-1", "project-2", "project-2.md").out
    )
    assert texts(tree)["MEMORY.md"] == entry("project-3")
    run("undo")
    assert contents(tree) == before


def test_a_deletion_says_which_links_it_ends(tree):
    laid_out(tree, "project-1", "project-2", "project-3")
    links = "See [the ports](project-1.md#ports).\n\nAnd [[project-2]]."
    before = contents(write(tree, {"project-3.md": note("project", links)}))
    said = run("note", "delete", "project-1", "project-2").out
    assert "project-3.md:7 to project-1.md, project-3.md:9 to project-2.md" in said
    assert '2 entries go too: "[' in said
    assert texts(tree) == {
        "MEMORY.md": entry("project-3"),
        "project-3.md": note("project", "See the ports.\n\nAnd project-2."),
    }
    assert findings("broken-link", "broken-index-link") == []
    run("undo")
    assert contents(tree) == before


@pytest.mark.parametrize("action", ["archive", "delete"])
def test_nothing_goes_for_a_wrong_path_or_an_agent(tree, monkeypatch, action):
    before = contents(laid_out(tree, "project-1"))
    for wrong in ("absent", "MEMORY.md", "../x.md"):
        run("note", action, "project-1", wrong, code=1)
    monkeypatch.setenv("NOTEDESK_AGENT", "codex")
    assert "Only a person" in run("note", action, "project-1", code=1).err
    assert contents(tree) == before


async def test_the_marked_notes_are_deleted_after_a_look_at_their_links(tree):
    laid_out(tree, "project-1", "project-2", "project-3")
    write(tree, {"project-3.md": note("project", "See [the ports](project-1.md).")})
    async with workbench(tree) as desk:
        await desk.press("2", "home", "space", "space", "space", "D")
        await desk.sees("Delete 2 marked notes?")
        await desk.sees("It ends 1 link, and leaves the words: project-3.md:7")
        await desk.press("y")
    assert sorted(texts(tree)) == ["MEMORY.md", "project-3.md"]
