import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import time

import pyromark
import pytest

from notedesk.core.base.hashing import digest
from notedesk.core.notes.index import seal
from notedesk.core.notes.index.opening import LARGE, read_tree
from notedesk.core.notes.index.search_text import SEARCH_TEXT
from notedesk.core.notes.index.topics import TOPIC
from support import NOTEDESK, TOKEN, commit, contents, host_of, run, write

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


@pytest.fixture
def parsed(monkeypatch):
    """The title of each note that Markdown's parser is given. A brief also quotes the index."""
    titles, parse = [], pyromark.events_with_range

    def counting(text, **options):
        titles.append(text.strip().partition("\n")[0])
        return parse(text, **options)

    monkeypatch.setattr(pyromark, "events_with_range", counting)
    return lambda: sorted(title for title in titles if title[:2] == "# " and title != "# Index")


@pytest.mark.parametrize("command", [("check",), ("search", "port"), ("brief",), ("status",)])
def test_a_command_parses_each_note_once_and_then_only_those_that_changed(tree, parsed, command):
    more = "Never put logs in /var.\n\nSee [b](b.md#ports), `~/bin/x` and ADR-7. Due 2020-01-01.\n"
    write(tree, NOTES | {f"n{n}.md": f"---\nname: n\n---\n# N{n}\n\n{more}" for n in range(9)})
    commit(tree, {})
    run(*command, code=None)
    first = parsed()
    assert len(first) == len(set(first)) == 11
    os.utime(tree / "a.md")
    write(tree, {"b.md": "# Sockets\n\nNone.\n"})
    run(*command, code=None)
    assert parsed() == sorted([*first, "# Sockets"])


def test_a_disabled_rule_costs_no_fact(tree):
    write(tree, NOTES | {".notedesk.toml": 'disabled_rules = ["duplicate", "one-topic"]'})
    run("check", code=None)
    index = read_tree(host_of(tree)).index
    assert index.knows() and not index.knows([TOPIC]) and not index.knows([SEARCH_TEXT])


def test_a_note_that_changes_before_it_is_parsed_leaves_nothing_false_behind(tree):
    shown = read_tree(host_of(write(tree, {"a.md": "# First\n"})))
    write(tree, {"a.md": "# Second\n"})
    assert shown.page("a.md").digest == digest(b"# First\n")
    assert read_tree(host_of(write(tree, {"a.md": "# First\n"}))).page("a.md").title == "First"


def test_a_reading_that_was_overtaken_still_computes_what_it_lacks(tree):
    shown = read_tree(host_of(write(tree, NOTES)))
    assert hits(write(tree, {"z.md": "More backups.\n"}), "backups") == ["a.md", "z.md"]
    assert shown.index.search("backups", 9, ()).hits == ["a.md"] and not shown.has("z.md")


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


def zero(file, at, length):
    """As a disk would, which leaves the time of writing alone."""
    before = file.stat()
    with file.open("r+b") as opened:
        opened.seek(at)
        opened.write(bytes(length))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def spoil(tree, word):
    """Zero the word wherever it is stored, which leaves every page well formed."""
    files = database(tree), seal.log_of(database(tree))
    places = [(f, hit.start()) for f in files for hit in re.finditer(word, f.read_bytes())]
    assert places
    for file, at in places:
        zero(file, at, len(word))


def hits(tree, word):
    return read_tree(host_of(tree)).index.search(word, 99, ()).hits


@pytest.mark.parametrize("quickly_read", [0, 2**30], ids=["large", "small"])
def test_no_damaged_page_changes_an_answer(tree, monkeypatch, quickly_read):
    monkeypatch.setattr(seal, "_QUICKLY_READ", quickly_read)
    write(tree, {f"n{n}.md": f"# Note {n}\n\n{'Backups run. ' * 30}\n" for n in range(10)})
    expected, rng = hits(tree, "backups"), random.Random(0)
    for page in range(database(tree).stat().st_size // 4096):
        zero(database(tree), page * 4096 + rng.choice([0, 2048, 3584]), 512)
        assert hits(tree, "backups") == expected and len(expected) == 10


def test_damage_is_noticed_in_the_log_and_by_a_reading_that_is_open(tree):
    earlier = read_tree(host_of(write(tree, NOTES)))  # it keeps what follows in the log
    shown = read_tree(host_of(write(tree, {"z.md": "Zebras graze.\n"})))
    shown.index.need([SEARCH_TEXT])
    spoil(tree, b"zebra")
    assert shown.index.search("zebras", 9, ()).hits == hits(tree, "zebras") == ["z.md"]
    assert earlier.has("a.md")


def test_neither_edits_nor_a_killed_writer_make_it_start_again(tree):
    write(tree, NOTES)
    subprocess.run([*NOTEDESK, "check"], capture_output=True)
    write(tree, {"z.md": "Zebras.\n"})
    script = (
        "import os, notedesk.core.notes.index.seal as seal, notedesk.cli.main as cli;"
        "seal.Seal.renew = lambda _: os._exit(9); cli.main()"
    )
    with database(tree).open() as first:
        assert subprocess.run([sys.executable, "-c", script, "search", "x"]).returncode == 9
        for word in ("zebras", "okapis"):
            write(tree, {"y.md": "Okapis.\n"})
            assert subprocess.check_output([*NOTEDESK, "search", word])[1:4] == b".md"
        assert os.path.samestat(os.fstat(first.fileno()), database(tree).stat())


WITHOUT_FTS5 = """
class Connection(sqlite3.Connection):
    def execute(self, statement, *rest):
        return super().execute(statement.replace("fts5", "absent"), *rest)
sqlite3.connect = functools.partial(sqlite3.connect, factory=Connection)
"""


@pytest.mark.parametrize(
    ("setup", "lack"),
    [("sqlite3.sqlite_version_info = (3, 34, 1)", "too old"), (WITHOUT_FTS5, "without FTS5")],
    ids=["old", "no FTS5"],
)
def test_a_sqlite_that_will_not_do_is_refused_in_a_sentence(tree, setup, lack):
    script = f"import functools, sqlite3\n{setup}\nfrom notedesk.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "check"], capture_output=True, text=True)
    assert done.returncode == 1 and lack in done.stderr and "Traceback" not in done.stderr


def test_changes_parses_only_what_changed(tree, parsed):
    write(tree, NOTES)
    run("changes")
    write(tree, {"b.md": "# Sockets\n\nNone.\n"})
    assert "b.md" in run("changes").out and set(parsed()) <= {"# Ports", "# Sockets"}


def test_counting_notes_parses_none_for_a_readme_that_is_no_index(tree, parsed):
    notes = {f"n{n}.md": f"# N{n}\n" for n in range(9)}
    write(tree, notes | {"README.md": "# About\n\n- [Tools](tools) are elsewhere.\n"})
    assert read_tree(host_of(tree)).note_count == 10 and parsed() == ["# About"]
