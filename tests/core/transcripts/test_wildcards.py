import os
import time

import pytest
from transcripts import Claude, Codex

from support import run


def prompts(path):
    return [each["prompt"] for each in run("why", path, "--json").json["writes"]]


def told(path):
    return " ".join(run("changes", path).out.split())


def reads():
    return {n["path"]: n["reads"] for n in run("usage", "--json").json["notes"] if n["reads"]}


def by_hand(file, line):
    file.write_text(f"{file.read_text()}\n{line}\n")
    os.utime(file, (time.time() + 600,) * 2)  # not while a command ran


@pytest.fixture
def seen(memory):
    run("changes")
    return memory


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/about p/concerning p/' *.md",
        "perl -pi -e 's/about p/of p/;s/of ports\\./of them!/' *.md",
        "for f in *.md; do sed -i 's/about p/concerning p/' \"$f\"; done",
    ],
)
def test_a_substitution_is_named_for_the_notes_that_it_changed(shop, seen, agent, command):
    by_hand(seen / "backups.md", "By hand.")
    agent(shop, "Reword").runs(f"cd {seen} && {command}")
    assert (prompts("ports.md"), prompts("backups.md")) == (["Reword"], [])
    assert "No transcript accounts for this change" in told("backups.md")
    groups = run("changes", "--json").json["groups"]
    assert ["ports.md", "printer.md"] in [sorted(group["paths"]) for group in groups]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_persons_line_with_the_new_words_is_not_put_down_to_it(shop, seen, is_first):
    steps = [
        lambda: by_hand(seen / "backups.md", "I use the harbours now."),
        lambda: Claude(shop, "Reword").runs(f"sed -i s/ports/harbours/ {seen}/*.md"),
    ]
    for step in steps if is_first else steps[::-1]:
        step()
    assert (prompts("ports.md"), prompts("backups.md")) == (["Reword"], [])


@pytest.mark.parametrize("name", ["ports.md", "*.md"])
def test_a_persons_line_beside_a_substitution_is_not_accounted_for(shop, seen, name):
    by_hand(seen / "ports.md", "Ask Robin first.")
    Claude(shop, "Reword").runs(f"sed -i s/All/Little/ {seen}/{name}")
    assert '"Reword"' in told("ports.md")
    assert "No transcript accounts for 1 new line" in told("ports.md")


def test_a_substitution_that_found_its_work_done_is_not_named(shop, seen):
    session = Claude(shop, "By edit").edits(seen / "ports.md", "All", "Little")
    session.asked("By name").runs(f"sed -i s/All/Little/ {seen}/backups.md")
    for prompt in ("Everywhere", "Once more"):
        session.asked(prompt).runs(f"sed -i s/All/Little/ {seen}/*.md")
    named = [prompts(f"{name}.md") for name in ("ports", "backups", "printer")]
    assert named == [["By edit"], ["By name"], ["Everywhere"]]


def test_substitutions_on_one_line_are_all_named_and_stay_so_once_accepted(shop, seen):
    session = Claude(shop, "One").runs(f"sed -i s/All/Much/ {seen}/*.md")
    session.asked("Two").runs(f"sed -i s/Much/Little/ {seen}/*.md")
    assert prompts("ports.md") == ["Two", "One"]
    run("accept", "--all")
    by_hand(seen / "ports.md", "Little else.")
    assert prompts("ports.md") == ["Two", "One"]
    assert "No transcript accounts for this change" in told("ports.md")


def test_a_substitution_in_a_note_that_was_never_accepted_is_named(shop, seen):
    session = Claude(shop, "Note it").writes(seen / "tax.md", "# Tax\n\nAll pay it.\n")
    session.asked("Reword").runs(f"sed -i s/All/Few/ {seen}/*.md")
    assert prompts("tax.md") == ["Reword", "Note it"]
    assert "No transcript" not in told("tax.md")


@pytest.mark.parametrize("script", ["'/nothing/s/All/Few/'", "--nonsense s/All/Few/"])
def test_a_substitution_that_has_a_condition_or_failed_proves_nothing(shop, seen, script):
    Claude(shop, "Reword").runs(f"sed -i {script} {seen}/*.md; ls")
    (seen / "ports.md").write_text((seen / "ports.md").read_text().replace("All", "Few"))
    assert prompts("ports.md") == []


def test_a_note_that_cannot_be_decoded_stops_nothing(shop, seen):
    (seen / "printer.md").write_bytes("# Printer\n".encode("utf-16") + b"odd")
    Claude(shop, "Reword").runs(f"sed -i s/All/Few/ {seen}/*.md")
    assert (prompts("ports.md"), prompts("printer.md")) == (["Reword"], [])


def test_a_removal_is_named_for_no_note(shop, seen):
    (seen / "ports.md").unlink()
    Claude(shop, "Drop them").runs(f"rm {seen}/p*.md")
    assert "No transcript accounts for this change" in told("ports.md")


def test_a_move_is_named_where_it_arrived_and_the_counts_follow_it(shop, seen):
    session = Claude(shop, "Look").reads(seen / "ports.md")
    session.asked("In vain").runs(f"cd {seen}; mv p*.md old/ 2>/dev/null; ls")
    assert prompts("ports.md") == []
    session.asked("Shelve them").runs(f"cd {seen} && mkdir old && mv p*.md old/")
    assert prompts("old/ports.md") == ["Shelve them"]
    said = 'Renamed since your last review. Claude Code moved it just now, when asked "Shelve them"'
    assert said in told("old/printer.md")
    assert reads() == {"old/ports.md": 1}


def test_substitutions_that_multiply_a_text_end(shop, seen):
    script = f"s/a/{'a' * 1000}/g;" * 9
    Claude(shop, "Grow").calls("Bash", "", command=f"sed -i '{script}' {seen}/*.md")
    assert prompts("ports.md") == []
