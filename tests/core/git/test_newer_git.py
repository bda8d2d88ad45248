"""With the defaults that git 3.0 is to have."""

import subprocess

import pytest
from conflicted import NOTE, days, forked, inbox, stopped
from pool_hosts import Person

from machines import Machine, sync_all
from notedesk.core.base.git.store import Store
from support import commit, git, run, texts, write


def needs_git(*least):
    words = subprocess.run(["git", "version"], capture_output=True, text=True).stdout.split()
    is_older = tuple(map(int, words[2].split(".")[:2])) < least
    return pytest.mark.skipif(is_older, reason=f"needs git {least[0]}.{least[1]}")


@pytest.fixture(autouse=True)
def defaults(home, monkeypatch):
    write(home, {".gitconfig": "[safe]\nbareRepository = explicit\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / ".gitconfig"))  # for the other homes too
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


@pytest.fixture(params=["sha1", "sha256"])
def remote(request, tmp_path):
    git(tmp_path, "init", "-q", "--bare", f"--object-format={request.param}", "remote.git")
    return tmp_path / "remote.git"


def test_fixes_go_to_an_empty_pool_and_come_back(tmp_path, remote):
    error, people = "OperationalError: database is locked", []
    for name in ("alice", "bruno", "carol"):
        people.append(person := Person(tmp_path, name))
        person.run("fixes", "on", remote.as_uri())
        if name != "carol":
            person.learn(error, "Set a busy timeout.")
        assert person.sync() == []
    assert "busy timeout" in people[-1].is_told(error)
    for person in people:
        person.run("fixes", "off")
    assert git(remote, "--git-dir=.", "for-each-ref") == ""


@pytest.mark.parametrize("key", [None, "key.txt"])
def test_a_mirror_starts_on_an_empty_remote(tmp_path, remote, key):
    laptop, server = (Machine(tmp_path / name, remote, key and tmp_path / key) for name in "ab")
    laptop.write({"a.md": NOTE}).join()
    laptop.sync()
    server.join()
    server.write({"b.md": "# B\n"})
    sync_all(server, laptop)
    assert laptop.notes == server.notes == {"a.md": NOTE, "b.md": "# B\n"}


def test_a_proposal_is_pushed_as_a_branch(tmp_path, tree, remote):
    algorithm = git(remote, "--git-dir=.", "rev-parse", "--show-object-format")
    git(tmp_path, "init", "-qb", "main", f"--object-format={algorithm}", "author")
    commit(tmp_path / "author", {"a.md": NOTE})
    git(tmp_path / "author", "push", "-q", remote, "main")
    git(remote, "--git-dir=.", "symbolic-ref", "HEAD", "refs/heads/main")
    write(tree, {".notedesk.toml": f'shared = "{remote}"', "b.md": "# B\n\nNew.\n"})
    run("sync")
    draft = run("propose", "b.md", "--json").json
    run("propose", draft["draft"], "--send", "branch", "--confirm", draft["code"])
    assert "hive-mind/" in git(remote, "--git-dir=.", "for-each-ref")


def test_a_store_pushes_to_an_empty_remote(home, remote):
    store = Store(home / "store.git", remote.as_uri(), 20)
    store.fetch([])
    commit = store.commit(store.write_tree(None, {"a.md": b"A\n"}), None, "Start")
    store.push(commit, "notes")
    assert store.remote_tips() == {"notes": commit}
