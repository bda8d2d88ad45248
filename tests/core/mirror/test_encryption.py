import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from machines import Machine, bare_repository, checkout, everything_in, joined, sync_all
from support import commit, git, texts

NOTES = {
    "payroll/salaries.md": "# Salaries\n\nPaid on Fridays.\n",
    "é zebra.md": "No final newline",
}
GUIDE = Path(__file__).parents[3] / "docs/mirror.md"


@pytest.fixture
def key(tmp_path):
    return tmp_path / "keys/mirror.txt"


@pytest.fixture
def pair(tmp_path, key):
    return joined(tmp_path, "laptop", "server", key=key, notes=NOTES)


def test_the_key_is_made_once_and_is_private(pair, key):
    assert key.stat().st_mode & 0o777 == 0o600
    secret = key.read_bytes().split()[-1]
    kept = [file for m in pair for file in m.home.rglob("*") if file.is_file()]
    assert secret.startswith(b"AGE-SECRET-KEY-1")
    assert not any(secret in file.read_bytes() for file in kept)


def test_the_remote_shows_no_text_and_no_name(tmp_path, key):
    laptop = Machine(tmp_path / "laptop", bare_repository(tmp_path / "remote.git"), key)
    laptop.write(NOTES).join("--name", "example.com/acme/billing")
    laptop.sync()
    laptop.write({"é zebra.md": None}).sync()
    stored = everything_in(laptop.remote)
    for word in ("payroll", "alaries", "Fridays", "zebra", "billing", "laptop", "Test <"):
        assert word.encode() not in stored


def test_an_unchanged_note_keeps_its_file(pair):
    laptop, server = pair
    server.write({"new.md": "New"})
    sync_all(server, laptop)
    written = git(laptop.remote, "log", "--all", "--format=", "--name-only").split()
    assert len(written) == len(set(written))


def test_a_wrong_or_missing_key_is_refused_and_nothing_is_made(pair, tmp_path):
    other, _ = joined(tmp_path / "other", "a", "b", key=tmp_path / "wrong.txt")
    before, garbage = everything_in(pair[0].remote), tmp_path / "garbage.txt"
    garbage.write_text("ssh-ed25519 AAAA\n")
    keys = {
        other.key: "wrong key",
        tmp_path / "none": "is missing",
        garbage: "not an age",
        None: "no key",
    }
    for number, (key, said) in enumerate(keys.items()):
        desk = Machine(tmp_path / f"desk{number}", pair[0].remote, key).write({"a.md": "A"})
        assert said in desk.join(code=1).err
        assert desk.run("mirror", "status", "--json").json["url"] is None
    assert not (tmp_path / "none").exists() and everything_in(pair[0].remote) == before


def test_a_key_that_was_replaced_changes_nothing(pair, key, tmp_path):
    joined(tmp_path / "other", "a", key=tmp_path / "wrong.txt")
    shutil.copy(tmp_path / "wrong.txt", key)
    laptop, before = pair[0].write({"a.md": "A"}), everything_in(pair[0].remote)
    assert "wrong key" in laptop.run("sync", code=1).err
    assert laptop.notes == NOTES | {"a.md": "A"} and everything_in(laptop.remote) == before


def test_a_plain_remote_takes_no_key(tmp_path, key):
    [laptop] = joined(tmp_path, "laptop", notes=NOTES)
    assert "not encrypted" in Machine(tmp_path / "desk", laptop.remote, key).join(code=1).err
    assert not key.exists()


def flipped(one, _):
    content = one.read_bytes()
    one.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


TAMPERINGS = {
    "changed": flipped,
    "removed": lambda one, _: one.unlink(),
    "swapped": lambda one, other: shutil.copy(other, one),
    "put back": lambda one, _: git(one.parents[1], "checkout", "HEAD~", "--", "."),
}


@pytest.mark.parametrize("how", TAMPERINGS)
@pytest.mark.parametrize("reuses_the_seal", [False, True])
def test_tampering_changes_nothing_and_names_the_way_back(pair, tmp_path, how, reuses_the_seal):
    laptop, server = pair
    laptop.write({"é zebra.md": "Newer"}).sync()
    copy = checkout(laptop.remote, tmp_path / "copy")
    good = git(copy, "rev-parse", "HEAD")
    TAMPERINGS[how](*copy.glob("*/*.age"))
    commit(copy, {}, git(copy, "log", "-1", "--format=%B") if reuses_the_seal else "Change")
    git(copy, "push", "-q")
    before = everything_in(laptop.remote)
    said = server.write({"a.md": "A"}).run("sync", code=1).err
    assert "tampered" in said and good[:12] in said
    assert server.notes == NOTES | {"a.md": "A"} and everything_in(laptop.remote) == before
    git(copy, "push", "-qf", "origin", f"{good}:{git(copy, 'branch', '--show-current')}")
    server.sync()
    assert server.notes["é zebra.md"] == "Newer"


needs_age = pytest.mark.skipif(not shutil.which("age"), reason="age is not installed")


@needs_age
def test_the_guides_recovery_needs_only_git_and_age(pair, key, tmp_path):
    [script] = re.findall(r"```sh\n(git clone.*?)```", GUIDE.read_text(), re.S)
    folder = tmp_path / "rescue"
    folder.mkdir()
    given = {"URL": str(pair[0].remote), "KEY": str(key)}
    subprocess.run(["sh", "-ec", script], cwd=folder, env=os.environ | given, check=True)
    assert texts(folder / "recovered/notes") == NOTES


@needs_age
def test_a_key_from_age_keygen_serves(tmp_path):
    subprocess.run(["age-keygen", "-o", tmp_path / "key.txt"], check=True, capture_output=True)
    assert joined(tmp_path, "a", "b", key=tmp_path / "key.txt", notes=NOTES)[1].notes == NOTES
