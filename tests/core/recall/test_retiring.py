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


def test_two_agents_lessons_for_one_path_are_told_apart(tree):
    first, second = ".pending/ann/seed.md", ".pending/bob/seed.md"
    write(tree, {first: "# Seed\n\nSeed first.\n", second: "# Seed\n\nSeed last.\n"})
    assert f"Give one of: {first}, {second}" in run("note", "approve", "seed.md", code=1).err
    run("note", "retire", second, "--agent", "ann", "--why", "Wrong", code=1)
    assert "Withdrew" in run("note", "retire", second, "--agent", "bob", "--why", "Wrong").out
    run("note", "approve", "seed.md")
    assert "Seed first." in (tree / "seed.md").read_text()
