import subprocess

import pytest

from notedesk.core.base.git.run import GitError
from notedesk.core.base.git.store import OfflineError, Store
from notedesk.core.base.git.urls import is_same_repository


@pytest.fixture
def stores(tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote.git"], check=True)
    made = [Store(tmp_path / name, str(tmp_path / "remote.git"), 20) for name in ("one", "two")]
    for store in made:
        store.fetch([])
    return made


def send(store, parent, changes):
    commit = store.commit(store.write_tree(parent, changes), parent, "Subject\n\nBody\n")
    store.push(commit, "topic")
    return commit


def test_files_go_and_come_byte_for_byte(stores):
    one, two = stores
    first = send(one, None, {"a b/é.md": b"one\r\n", "gone.md": b"", "never.md": None})
    second = send(one, first, {"gone.md": None})
    assert two.remote_tips() == two.fetch(["topic"]) == {"topic": second}
    [(path, blob)] = two.files(second).items()
    assert (path, two.read([blob])[blob]) == ("a b/é.md", b"one\r\n")
    assert [(c.parents, c.message, list(c.changed)) for c in two.log(second)] == [
        (first, "Subject\n\nBody\n", ["gone.md"]),
        ("", "Subject\n\nBody\n", ["a b/é.md", "gone.md"]),
    ]
    assert two.has_in_history(first, second) and not two.has_in_history(second, first)


def test_a_push_is_not_forced(stores):
    first = send(stores[0], None, {"a.md": b"one"})
    with pytest.raises(GitError):
        send(stores[1], None, {"a.md": b"two"})
    assert stores[1].remote_tips() == {"topic": first}


def test_a_damaged_store_is_made_afresh_and_a_missing_remote_leaves_it(stores, tmp_path):
    first = send(stores[0], None, {"a.md": b"one"})
    (stores[1].folder / "HEAD").write_text("")
    assert stores[1].fetch(["topic"]) == {"topic": first}
    (tmp_path / "remote.git").rename(tmp_path / "away")
    with pytest.raises(OfflineError):
        stores[1].fetch(["topic"])
    assert list(stores[1].files(first)) == ["a.md"]


def test_one_repository_under_several_urls(tmp_path):
    assert is_same_repository("git@example.com:Team/notes.git", "https://u@example.com/team/notes/")
    assert not is_same_repository("git@example.com:team/notes", "git@example.com:me/notes")
    (tmp_path / "link").symlink_to(tmp_path / "real.git")
    assert is_same_repository(f"file://{tmp_path}/link", f"{tmp_path}/real.git/")
