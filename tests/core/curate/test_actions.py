import pytest

from notedesk.core.base.errors import NotedeskError, StaleError
from notedesk.core.curate.actions import NoteActions
from notedesk.core.store.apply import apply
from support import contents, findings, run, texts, workspace_of, write

NOTES = {
    "INDEX.md": "- `a.md` - first.\n- `sub/b.md` - second.\n",
    "a.md": "# A\n\nSee [b](sub/b.md#part).\n",
    "sub/b.md": "---\nstatus: draft\nsupersedes: ../c.md\n---\n[a.md](../a.md), [[a]], `a.md`\n```\n[a](../a.md)\n```\n",
    "c.md": "# C\n\nSuperseded by sub/b.md\n",
}


def act(tree, path, action, *arguments, why=""):
    workspace = workspace_of(tree)
    apply(workspace.host, getattr(NoteActions(workspace, path, why=why), action)(*arguments))


@pytest.mark.parametrize(
    "action",
    [
        ("n.md", "create", "New", "Summary."),
        ("a.md", "rewrite", NOTES["a.md"].encode(), b"other"),
        ("a.md", "set_status", "done"),
        ("a.md", "pin"),
        ("a.md", "retire"),
        ("a.md", "move", "deep/z.md"),
        ("a.md", "archive"),
        ("a.md", "promote", "runbooks/a.md"),
        ("a.md", "delete"),
    ],
    ids=lambda action: action[1],
)
def test_every_action_can_be_undone(tree, action):
    before = contents(write(tree, NOTES))
    act(tree, *action, why="Because")
    assert contents(tree) != before
    run("undo")
    assert contents(tree) == before


@pytest.mark.parametrize("path", ["a.md", "sub/b.md"])
@pytest.mark.parametrize(
    ("there", "back"), [("pin", "unpin"), ("retire", "restore"), ("archive", "restore")]
)
def test_an_action_and_its_opposite_leave_the_bytes(tree, path, there, back):
    before = contents(write(tree, NOTES))
    act(tree, path, there, why="Because")
    act(tree, f"archive/{path}" if there == "archive" else path, back)
    assert contents(tree) == before


def test_a_move_updates_every_link_to_and_from_the_note(tree):
    write(tree, NOTES)
    act(tree, "a.md", "move", "deep/z z.md")
    act(tree, "sub/b.md", "move", "b2.md")
    assert texts(tree) == {
        "INDEX.md": "- `deep/z z.md` - first.\n- `b2.md` - second.\n",
        "deep/z z.md": "# A\n\nSee [b](../b2.md#part).\n",
        "b2.md": "---\nstatus: draft\nsupersedes: c.md\n---\n[z z.md](deep/z%20z.md), [[z z|a]], `deep/z z.md`\n```\n[a](../a.md)\n```\n",
        "c.md": "# C\n\nSuperseded by b2.md\n",
    }
    assert findings("broken-link", "broken-index-link") == []


@pytest.mark.parametrize("target", ["c.md", "../out.md", ".git/x.md", "/etc/x.md"])
def test_a_move_overwrites_nothing_and_stays_in_the_tree(tree, target):
    before = contents(write(tree, NOTES))
    with pytest.raises(NotedeskError):
        act(tree, "a.md", "move", target)
    assert contents(tree) == before


@pytest.mark.parametrize(
    ("index", "added"),
    [
        ("* [A](a.md) — one\n\nEnd.\n", "* [A](a.md) — one\n* [New](n.md) — Summary.\n\nEnd.\n"),
        ("- [a.md](a.md)\n  — one\n", "- [a.md](a.md)\n  — one\n- [n.md](n.md)\n  — Summary.\n"),
        ("| [[a]] | one |\n", "| [[a]] | one |\n| [[n]] | Summary. |\n"),
        ("- `a`\n- `b.md`\n- `z.md`\n", "- `a`\n- `b.md`\n- `n.md` - Summary.\n- `z.md`\n"),
        ("# Index\n", "# Index\n\n- [New](n.md) - Summary.\n"),
    ],
)
def test_a_new_entry_looks_like_its_neighbours(tree, index, added):
    write(tree, {"INDEX.md": index, "a.md": "a"})
    act(tree, "n.md", "create", "New", "Summary.")
    assert texts(tree)["INDEX.md"] == added


def test_an_agents_index_line_survives_and_its_edit_to_a_note_stops_the_plan(tree):
    workspace = workspace_of(write(tree, NOTES))
    write(tree, {"INDEX.md": "- `agent.md` - new.\n" + NOTES["INDEX.md"], "c.md": "changed"})
    apply(workspace.host, NoteActions(workspace, "a.md").delete())
    assert texts(tree)["INDEX.md"] == "- `agent.md` - new.\n- `sub/b.md` - second.\n"
    with pytest.raises(StaleError):
        NoteActions(workspace, "c.md").delete()
