"""Notes as people really save them read the same as clean ones."""

import unicodedata

import pytest

from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from support import findings, host_of, run, texts, write

NOTE = "---\nstatus: pending\ndate: 2020-06-05\n---\n# Café\n\nSee [it](gone.md).\n"


def reading():
    found = [(f["rule"], f["line"], f["message"]) for f in findings() if f["rule"] != "encoding"]
    return found, run("brief", "--json").json["text"].partition("- Café")[2].partition(")")[2]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", NOTE.replace("\n", "\r\n").encode()),
        ("a.md", NOTE.encode("utf-8-sig")),
        ("a.md", NOTE.replace("\n", "\r\n").encode("utf-16")),
        ("a.md", NOTE.rstrip().encode()),
        *((name, NOTE.encode()) for name in ("A.MD", "réseau local.md", "笔记.md", "\udcff.md")),
        *(
            ("a.md", NOTE.replace("2020-06-05", day).encode())
            for day in ("5 June 2020", "2020/06/05", "Jun 5, 2020", "2020年6月5日")
        ),
    ],
    ids=range(12),
)
def test_it_reads_the_same(tree, name, content):
    write(tree, {"clean.md": NOTE})
    clean = reading()
    write(tree, {"clean.md": None, name: content})
    assert reading() == clean and len(clean[0]) == 2


@pytest.mark.parametrize(
    "content",
    [
        NOTE.encode("latin-1"),
        NOTE.encode("utf-16"),
        NOTE.encode("utf-16-le"),
        NOTE.encode() + b"\0" * 9,
        NOTE.replace("\n", "\r").encode(),
    ],
    ids=range(5),
)
def test_one_key_converts_it(tree, content):
    write(tree, {"a.md": content})
    items = take_snapshot(host_of(tree)).rule_items
    [item] = [item for item in items if item.kind in ("encoding", "unreadable")]
    apply(host_of(tree), item.choice("apply").plan(Answer()))
    assert texts(tree) == {"a.md": NOTE}


def test_a_stray_byte_spoils_only_itself_and_is_never_guessed_at_unattended(tree):
    content = NOTE.encode() + b"Gr\xfcn.\n"
    write(tree, {"a.md": content})
    run("check", "--fix", code=None)
    run("note", "pin", "a.md")
    assert (tree / "a.md").read_bytes() == content.replace(b"\n---", b"\npinned: true\n---")
    assert "Café" in run("brief").out and "Gr\\xfcn." in run("brief").out


def test_an_index_finds_a_name_whose_accents_were_saved_apart(tree):
    write(
        tree,
        {"INDEX.md": "- [r](réseau.md)\n", unicodedata.normalize("NFD", "réseau.md"): "Text.\n"},
    )
    assert findings() == []


def test_symlinked_folders_are_read_once(tree, home):
    write(home, {"elsewhere/a.md": NOTE, "notes/sub/b.md": "Text.\n"})
    for name, target in (("linked", home / "elsewhere"), ("again", tree / "sub"), ("up", home)):
        (tree / name).symlink_to(target)
    assert {finding["path"] for finding in findings()} == {"linked/a.md"}
    assert run("brief", "--json").json["paths"] == ["sub/b.md"]
    write(home, {".config/notedesk/config.toml": 'linked_folders = ["~/elsewhere"]'})
    assert "linked/a.md" in run("brief").out


def test_what_cannot_be_read_gets_its_cause(tree):
    write(tree, {"cr.md": NOTE.replace("\n", "\r"), "wide.md": NOTE.encode("utf-16-le")})
    assert [f["message"].split(".")[0][-15:] for f in findings("unreadable")] == [
        "carriage return",
        "byte order mark",
    ]
