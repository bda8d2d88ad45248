import pytest
from transcripts import Claude, Codex

from support import run, write


def prompts(path):
    return [each["prompt"] for each in run("why", path, "--json").json["writes"]]


def told(path):
    return " ".join(run("changes", path).out.split())


def reads():
    return {n["path"]: n["reads"] for n in run("usage", "--json").json["notes"] if n["reads"]}


@pytest.fixture
def seen(memory):
    run("changes")
    return memory


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/about p/concerning p/' *.md",
        "sed -i 's/ab.ut \\(p\\)/concerning \\1/;s/ing p/ing the p/' *.md",
        "for f in *.md; do sed -i 's/about p/concerning p/' \"$f\"; done",
    ],
)
def test_a_substitution_is_named_for_the_notes_that_it_changed(shop, seen, agent, command):
    write(seen, {"backups.md": (seen / "backups.md").read_text() + "\nBy hand.\n"})
    agent(shop, "Reword").runs(f"cd {seen} && {command}")
    assert (prompts("ports.md"), prompts("backups.md")) == (["Reword"], [])
    assert "No transcript accounts for this change" in told("backups.md")
    groups = run("changes", "--json").json["groups"]
    assert ["ports.md", "printer.md"] in [sorted(group["paths"]) for group in groups]


def test_a_note_that_already_had_the_new_words_is_not_put_down_to_it(shop, seen):
    Claude(shop, "Reword").runs(f"sed -i s/ports/backups/ {seen}/*.md")
    assert (prompts("ports.md"), prompts("backups.md")) == (["Reword"], [])


def test_a_removal_is_named_for_the_notes_that_were_there(shop, seen):
    session = Claude(shop, "Drop one").runs(f"rm {seen}/printer.md")
    session.asked("Drop the rest").runs(f"rm {seen}/p*.md")
    write(seen, {"paper.md": "# Paper\n"})
    session.asked("Drop the paper").runs(f"rm {seen}/p*.md")
    write(seen, {"pens.md": "# Pens\n"})
    (seen / "backups.md").unlink()
    assert 'deleted it just now, when asked "Drop the rest"' in told("ports.md")
    assert (prompts("ports.md"), prompts("printer.md")) == (["Drop the rest"], ["Drop one"])
    assert prompts("pens.md") == []
    assert "No transcript accounts for this change" in told("backups.md")


def test_a_note_that_the_person_had_deleted_is_not_put_down_to_a_later_removal(shop, seen):
    Claude(shop, "Note it").runs(f"echo More >> {seen}/ports.md")
    run("note", "delete", "ports.md")
    Claude(shop, "Drop them").runs(f"rm {seen}/p*.md")
    assert prompts(str(seen / "ports.md")) == ["Note it"]


def test_a_move_is_named_and_the_counts_follow_it(shop, seen):
    session = Claude(shop, "Look").reads(seen / "ports.md")
    session.asked("Shelve them").runs(f"cd {seen} && mkdir old && mv p*.md old/")
    assert 'moved it just now, when asked "Shelve them"' in run("why", "old/ports.md").out
    assert '"Shelve them"' in told("old/printer.md")
    assert reads() == {"old/ports.md": 1}


def test_what_the_agent_had_read_is_evidence_before_the_first_opening(shop, memory):
    session = Claude(shop, "Reword").reads(memory / "ports.md")
    session.runs(f"sed -i s/All/Little/ {memory}/*.md")
    assert (prompts("ports.md"), prompts("backups.md")) == (["Reword"], [])
    assert "*" not in run("changes", "--since", "1 week").out


def test_a_reading_before_it_is_no_use_of_the_notes_that_it_fits(shop, memory):
    Claude(shop, "Reword").runs(f"cd {memory} && cat *.md").runs(f"sed -i s/a/b/ {memory}/p*.md")
    assert reads() == {"backups.md": 1}
