"""Tidying a note makes it no newer."""

import os
import time

import pytest

from notedesk.core.curate.actions import NoteActions
from notedesk.core.store.apply import apply
from support import commit, days_ago, findings, run, texts, workspace_of, write

NOTES = {"a.md": "# A\n\nStatus: pending\n\nSee [b](b.md).\n</content>\n", "b.md": "# B\n\nText.\n"}


def act(tree, path, action, *arguments):
    workspace = workspace_of(tree)
    apply(workspace.host, getattr(NoteActions(workspace, path), action)(*arguments))


@pytest.fixture(params=["git", "file time"])
def old_tree(request, tree, monkeypatch):
    write(tree, NOTES)
    if request.param == "git":
        with monkeypatch.context() as earlier:
            earlier.setenv("GIT_AUTHOR_DATE", f"{days_ago(90)}T12:00:00")
            commit(tree, {})
    else:
        os.utime(tree / "a.md", (0, time.time() - 90 * 86400))
    return tree


def ages():
    return [finding["message"][:31] for finding in findings("stale-status")]


@pytest.mark.parametrize(
    "tidy",
    [
        lambda tree: run("check", "--fix"),
        lambda tree: act(tree, "a.md", "pin"),
        lambda tree: act(tree, "a.md", "move", "deep/z.md"),
        lambda tree: act(tree, "b.md", "move", "c.md"),
    ],
    ids=["fix", "pin", "move", "relink"],
)
def test_a_stale_note_stays_stale(old_tree, tidy):
    stale = ["It has been pending for 90 days"]
    for step in (tidy, lambda _: run("undo")):
        before = texts(old_tree)
        step(old_tree)
        assert texts(old_tree) != before and ages() == stale
        if (old_tree / ".git").exists():
            commit(old_tree, {})
            assert ages() == stale


def test_a_confirmation_follows_a_move(old_tree):
    act(old_tree, "a.md", "set_status", "blocked")
    os.utime(old_tree / "a.md", (0, 0))
    act(old_tree, "a.md", "move", "z.md")
    assert ages() == []
