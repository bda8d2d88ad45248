import json
import shutil
import subprocess
from pathlib import Path

import pytest
from served import APP, VAULT, new_token

from notedesk.core.recall.serve.tokens import token_for
from notedesk.core.store.pending import author_folder
from notedesk.core.store.state import prepare
from support import NOTEDESK, contents, host_of, run, write

FIXTURE = Path(__file__).parent.parent / "fixtures/tokens-1/tokens.json"


def listed():
    return {t["name"]: t["repositories"] for t in run("token", "list", "--json").json["tokens"]}


def test_a_token_is_shown_once_and_stored_as_a_private_hash(tree, home):
    secret = new_token("ann", "https://user:hunter2@GitHub.com/acme/app.git", APP)
    other = run("token", "add", "bob", "--json").json["token"]
    host = host_of(tree)
    assert [token_for(host, each).name for each in (secret, other)] == ["ann", "bob"]
    assert listed() == {"ann": [APP], "bob": None}
    everything = b"".join(contents(home).values()).decode("latin-1") + run("token", "list").out
    assert not any(word in everything for word in (secret, other, "hunter2"))
    assert (host.state / "tokens.json").stat().st_mode & 0o777 == 0o600
    assert "already has" in run("token", "add", "ann", code=1).err
    run("token", "remove", "ann")
    assert token_for(host, secret) is None and listed() == {"bob": None}
    run("token", "remove", "ann", code=1)


def test_a_token_is_for_one_tree(tree, home):
    secret = new_token("ann")
    (home / "other").mkdir()
    assert token_for(host_of(home / "other"), secret) is None


def test_a_token_cannot_be_saved_in_a_lesson(tree):
    lesson = f"Call the server with {new_token('ann')} always."
    assert "a Notedesk token" in run("note", "add", "--kind", "gotcha", lesson, code=1).err


def test_a_revoked_token_does_not_return_with_a_trees_old_state(tree, home):
    write(tree, {"a.md": "# A\n"})
    secret, far = new_token("ann"), home / ".hidden/notes"
    far.parent.mkdir()
    tree.rename(far)
    write(tree, {"b.md": "# B\n"})
    run("token", "remove", "ann")
    assert token_for(host_of(far), secret) is None


def test_a_dry_run_writes_nothing(tree):
    assert run("token", "add", "ann", "--dry-run", "--json").json["token"] is None
    assert not host_of(tree).state.exists()
    new_token("ann")
    run("token", "add", "ann", "--dry-run", code=1)
    run("token", "remove", "ann", "--dry-run")
    assert listed() == {"ann": None}


def test_an_agent_can_neither_add_nor_remove_one(tree, monkeypatch):
    new_token("ann")
    monkeypatch.setenv("NOTEDESK_AGENT", "ann")
    assert "Only a person" in run("token", "add", "bob", code=1).err
    run("token", "remove", "ann", code=1)
    assert listed() == {"ann": None}


def test_no_name_shares_anothers_pending_folder(tree):
    for name in ("", "Ann", "ann.b", "ann b", "ann-", "_unnamed", "...", "ann\n", "a" * 61, "änn"):
        run("token", "add", name, code=2)
    for name in ("a", "ann-b", "ann--b", "ann_b", "a" * 40):
        assert not run("token", "add", name).err.count("warning") and author_folder(name) == name
    assert "shares pending lessons" in run("token", "add", "claude").err


def test_an_empty_repository_is_not_all_of_them(tree):
    run("token", "add", "ann", "--repo", "", code=2)
    assert listed() == {}


def test_tokens_added_at_once_are_all_kept(tree):
    names = ["ann", "ann", "bob", "cy", "di"]
    adding = [
        subprocess.Popen([*NOTEDESK, "token", "add", name], stdout=subprocess.PIPE, text=True)
        for name in names
    ]
    secrets = filter(None, (process.communicate()[0].strip() for process in adding))
    assert sorted(token_for(host_of(tree), secret).name for secret in secrets) == names[1:]


def test_format_1_is_read(tree):
    host = host_of(tree)
    shutil.copy(FIXTURE, prepare(host))
    assert listed() == {"laptop": None, "ci": [APP, VAULT]}
    assert token_for(host, "notedesk_" + "1" * 64).name == "ci"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda stored: stored.update(format=2), "format 2"),
        (lambda stored: stored.pop("tokens"), "damaged"),
        (lambda stored: stored["tokens"].append(None), "token 3"),
        (lambda stored: stored["tokens"][1].pop("repositories"), "`repositories`"),
        (lambda stored: stored["tokens"][1].update(repositories=APP), "`repositories`"),
        (lambda stored: stored["tokens"][1].update(repositories=["../.."]), "`repositories`"),
        (lambda stored: stored["tokens"][1].update(name="Laptop"), "`name`"),
        (lambda stored: stored["tokens"][1].update(hash="é"), "`hash`"),
    ],
)
def test_a_file_that_is_not_understood_is_refused_and_kept(tree, spoil, cause):
    stored, file = json.loads(FIXTURE.read_text()), prepare(host_of(tree)) / "tokens.json"
    spoil(stored)
    file.write_text(json.dumps(stored))
    for command in (("token", "list"), ("token", "add", "bob"), ("serve", "--dry-run")):
        assert cause in run(*command, code=1).err
    assert json.loads(file.read_text()) == stored


def test_an_owner_is_not_a_repository(tree):
    assert "is an owner" in run("token", "add", "ann", "--repo", "github.com/acme", code=2).err
    assert listed() == {}
    # A host of one's own may have repositories with no owner.
    assert "as one repository" in run("token", "add", "ann", "--repo", "git.acme.com/app").err
