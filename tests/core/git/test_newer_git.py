"""With the defaults that git 3.0 is to have."""

import subprocess

import pytest
from conflicted import NOTE, days, forked, inbox, stopped

from notedesk.core.git.store import Store
from support import git, run, texts, write


def needs_git(*least):
    words = subprocess.run(["git", "version"], capture_output=True, text=True).stdout.split()
    is_older = tuple(map(int, words[2].split(".")[:2])) < least
    return pytest.mark.skipif(is_older, reason=f"needs git {least[0]}.{least[1]}")


@pytest.fixture(autouse=True)
def defaults(home, monkeypatch):
    write(home, {".gitconfig": "[safe]\nbareRepository = explicit\n"})
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")


@pytest.fixture
def notes(home, monkeypatch):
    base = {"a.md": NOTE, "b.md": "# B\n"}
    notes = forked(home / "project", base, {"a.md": days(30)}, {"a.md": days(14)})
    monkeypatch.chdir(home / "project")
    return notes


@needs_git(2, 45)
@pytest.mark.parametrize(
    ("command", "other"),
    [
        ("merge feature", "feature"),
        ("cherry-pick feature", "feature"),
        ("revert feature", "revert"),
        ("rebase feature", "main"),
    ],
)
def test_a_stop_is_named_and_nothing_is_committed_until_it_ends(notes, command, other):
    assert git(notes, "rev-parse", "--show-ref-format") == "reftable"
    operation = command.split()[0]
    stopped(notes, *command.split())
    item, head = inbox()["a.md"], git(notes, "rev-parse", "HEAD")
    assert (item["operation"], item["sides"]["shared"]) == (operation, other)
    run("resolve", "a.md", "--take-shared")
    run("move", "b.md", "c.md")
    assert f"middle of a {operation}" in run("commit", code=1).err
    assert git(notes, "rev-parse", "HEAD") == head


def test_a_pass_is_committed(notes):
    run("move", "b.md", "c.md")
    run("commit")
    assert "c.md" in git(notes, "ls-tree", "HEAD") and not git(notes, "status", "--short")


def test_shared_notes_are_fetched_and_merged(site):
    assert site.diverge("a.md", NOTE, days(30), NOTE + "\nMore.\n")["kind"] == "mergeable"
    run("resolve", "a.md", "--merge")
    assert texts(site.tree)["a.md"] == days(30) + "\nMore.\n"


@pytest.mark.parametrize("algorithm", ["sha1", pytest.param("sha256", marks=needs_git(2, 41))])
def test_a_store_pushes_to_an_empty_remote(home, algorithm):
    git(home, "init", "-q", "--bare", f"--object-format={algorithm}", "remote.git")
    store = Store(home / "store.git", (home / "remote.git").as_uri(), 20)
    store.fetch([])
    commit = store.commit(store.write_tree(None, {"a.md": b"A\n"}), None, "Start")
    store.push(commit, "notes")
    assert store.remote_tips() == {"notes": commit}
