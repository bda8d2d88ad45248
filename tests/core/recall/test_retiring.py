import pytest

from support import TOKEN, contents, run, workbench, write


@pytest.fixture
def notes(tree):
    files = {"INDEX.md": "- [A](a.md)\n", "a.md": "# A\n\nText.\n"}
    return write(tree, files | {".notedesk.toml": "approval = true"})


def ask(why="The port moved.", code=0):
    return run("note", "retire", "a.md", "--why", why, "--agent", "ann", code=code)


def test_with_approval_on_only_a_person_ends_a_note(notes, monkeypatch):
    assert "waits for a person" in ask().out and "(a.md)" in run("brief").out
    assert "already waits" in ask(code=1).err
    with monkeypatch.context() as as_agent:
        as_agent.setenv("NOTEDESK_AGENT", "ann")
        assert "Only a person" in run("note", "approve", "a.md", code=1).err
    run("note", "approve", "a.md")
    assert "(a.md)" not in run("brief").out and "The port moved." in (notes / "a.md").read_text()
    assert not (notes / ".pending").exists()


def test_a_refused_or_rejected_request_leaves_nothing(notes):
    before = contents(notes)
    ask(TOKEN, code=1)
    ask("", code=2)
    ask()
    run("note", "reject", "a.md")
    assert contents(notes) == before


def test_a_request_for_a_note_that_has_gone_can_still_be_cleared(notes):
    ask()
    (notes / "a.md").unlink()
    run("note", "approve", "a.md")
    assert not (notes / ".pending").exists()


async def test_it_is_decided_in_the_inbox(notes):
    ask()
    async with workbench(notes) as desk:
        await desk.sees("ann asks to retire this note")
        await desk.press("a")
    assert "retired" in (notes / "a.md").read_text()
