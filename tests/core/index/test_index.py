import os
import random
import shutil
import sqlite3
import subprocess
import time

import pytest

from notedesk.core.index import refresh
from notedesk.core.index.opening import LARGE, read_tree
from support import NOTEDESK, TOKEN, contents, host_of, run, write

NOTES = {
    "INDEX.md": "# Index\n\n- [a](a.md) - first\n- [gone](gone.md) - lost\n",
    "a.md": "# Backups\n\nStatus: pending\nDate: 2020-01-01\n\nBackups run nightly. See [[b]].\n",
    "b.md": "# Ports\n\nThe dashboard listens on port 80. [c](c.md)\n</invoke>\n",
}


def results():
    commands = [("check",), ("search", "backups"), ("search", "which port"), ("brief",)]
    return [run(*command, "--json", code=None).json for command in commands]


def database(tree):
    return host_of(tree).cache.folder / "index.sqlite"


def test_only_what_changed_is_read_again(tree, monkeypatch):
    write(tree, NOTES)
    results()
    read, rows_of = [], refresh.rows_of
    monkeypatch.setattr(refresh, "rows_of", lambda f, c: read.append(f.path) or rows_of(f, c))
    os.utime(tree / "a.md")
    write(tree, {"b.md": "# Ports\n\nNone.\n", "c.md": "# New\n"})
    results()
    assert read == ["b.md", "c.md"]


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(tree):
    write(tree, {"a.md": "alpha\n"})
    time.sleep(0.06)
    assert run("search", "alpha", "--json").json["hits"]
    before = (tree / "a.md").stat()
    write(tree, {"a.md": "omega\n"})
    os.utime(tree / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run("search", "omega", "--json").json["hits"]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_it_answers_as_a_new_one_would(tree, home, seed):
    rng = random.Random(seed)
    write(tree, NOTES)
    for _ in range(8):
        name, lines = rng.choice([*NOTES, "c.md", "d/b.md"]), "".join(NOTES.values()).split("\n")
        deletes = rng.random() < 0.3 and (tree / name).exists()
        write(tree, {name: None if deletes else "\n".join(rng.sample(lines, 6))})
        updated = results()
    shutil.rmtree(home / ".cache")
    assert results() == updated


def scrambled(content):
    return content[:4096] + random.Random(0).randbytes(len(content) - 4096)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda _: b"not a database" * 99, lambda c: c[:9000], scrambled]
)
def test_a_damaged_index_is_rebuilt(tree, damage):
    write(tree, NOTES)
    subprocess.run([*NOTEDESK, "check"], capture_output=True)
    database(tree).write_bytes(damage(database(tree).read_bytes()))
    answers = results()
    shutil.rmtree(database(tree).parent)
    assert results() == answers and answers[1]["hits"][0]["path"] == "a.md"


def test_an_index_that_other_code_wrote_is_rebuilt(tree):
    write(tree, NOTES)
    write(database(tree).parent, {"notes": b"a pickle of the first release"})
    with sqlite3.connect(database(tree)) as old:
        old.executescript("CREATE TABLE pages (other); PRAGMA user_version = 1")
    assert results()[1]["hits"] and not (database(tree).parent / "notes").exists()


def test_it_works_where_nothing_can_be_written(tree, home):
    write(tree, NOTES)
    answers = results()
    shutil.rmtree(home / ".cache")
    write(home, {".cache": "a file, which even root cannot write into"})
    assert results() == answers


def test_processes_share_it_and_each_keeps_its_own_reading(tree):
    write(tree, {f"n{n}.md": f"# Note {n}\n\nword{n}\n" for n in range(60)})
    searches = [
        subprocess.Popen([*NOTEDESK, "search", f"word{50 + n}"], stdout=subprocess.PIPE, text=True)
        for n in range(6)
    ]
    assert [s.communicate()[0][:6] for s in searches] == [f"n{50 + n}.md" for n in range(6)]
    shown = read_tree(host_of(tree))
    write(tree, {"n1.md": None})
    assert not read_tree(host_of(tree)).has("n1.md")
    assert shown.page("n1.md").title == "Note 1"


def test_it_holds_no_secret(tree, home):
    text = f"---\ndescription: use {TOKEN}\n---\n# {TOKEN}\n\n[a](a.md?{TOKEN}) `a/{TOKEN}`\n"
    write(tree, {"a.md": text, "INDEX.md": f"- [a](a.md) - {TOKEN}\n"})
    results()
    stored = b"".join(contents(home / ".cache").values()).lower()
    assert b"redacted" in stored and TOKEN[4:].lower().encode() not in stored


def test_a_hurried_reading_of_a_large_tree_says_that_it_is_not_fresh(tree):
    write(tree, {f"n{n}.md": "Text.\n" for n in range(LARGE + 1)})
    assert read_tree(host_of(tree), hurried=True).is_fresh
    write(tree, {"new.md": "Text.\n"})
    hurried = read_tree(host_of(tree), hurried=True)
    assert not hurried.is_fresh and not hurried.has("new.md")
