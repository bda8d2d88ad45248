"""A program that opened a note before we replaced it writes to the old file, however late."""

import fcntl

import pytest

from notedesk.core.store.apply import apply
from notedesk.core.store.plan import Change, Plan
from support import host_of, run, texts, write


@pytest.fixture(params=["leases", "none, as on macOS"])
def note(tree, request, monkeypatch):
    if request.param != "leases":
        monkeypatch.delattr(fcntl, "F_SETLEASE", raising=False)
    monkeypatch.setattr("notedesk.core.base.files._WRITER_PATIENCE", 0.01)
    write(tree, {"a.md": "old\n"})
    run("changes")
    return tree / "a.md"


def replace(note, content):
    apply(host_of(note.parent), Plan("Edit", (Change(note, "a.md", b"old\n", content),)))


def test_each_late_append_arrives_once_and_waits_for_review(note):
    with open(note, "ab", buffering=0) as agent:
        replace(note, b"new\n")
        for line in (b"late\n", b"later\n"):
            agent.write(line)
            assert "Kept a late write to a.md." in run("status", "--json").json["notices"]
    assert run("changes", "--json").json["changes"][0]["added"] == 2
    assert note.read_text() == "new\nlate\nlater\n"


def test_a_deleted_note_comes_back_with_it(note):
    with open(note, "a") as agent:
        replace(note, None)
        agent.write("late\n")
    assert "a.md" in run("changes").out and note.read_text() == "old\nlate\n"


def test_a_late_rewrite_waits_as_a_conflict(note):
    with open(note, "r+") as agent:
        replace(note, b"new\n")
        agent.write("the agent's\n")
    assert [item["subject"] for item in run("status", "--json").json["items"]] == ["copy"]
    assert set(texts(note.parent).values()) == {"new\n", "the agent's\n"}
