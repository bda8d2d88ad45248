import pytest
from transcripts import Claude, Codex

from support import run, workbench, write


def texts(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.md")}


def since(moment):
    found = run("changes", "--since", moment, "--json").json["changes"]
    return {change["path"]: change["kind"] for change in found}


async def test_the_first_opening_offers_it_and_reverting_gives_the_earlier_bytes(shop, memory):
    write(memory, {"dos.md": b"\xef\xbb\xbf# Dos\r\n\r\nPort 80.\r\n"})
    before = texts(memory)
    session = Claude(shop, "Note it all", days_ago=3).writes(memory / "new.md", "New.\n")
    session.edits(memory / "ports.md", "All about", "Much on").edits(memory / "dos.md", "80", "90")
    session.edits(memory / "ports.md", "Much", "More").writes(memory / "printer.md", "Gone.\n")
    session.runs(f"echo 'At two.' >> {memory}/backups.md")
    assert "Your agents wrote to 5 notes since" in run("changes").out
    async with workbench(memory) as desk:
        assert "b reviews" in desk.words
        await desk.press("b", "enter")
        assert "5 files to review" in desk.words
    run("revert", memory)
    assert texts(memory) == before
    assert "Your agents wrote" not in run("changes").out


async def test_patches_are_taken_back_with_their_moves_and_deletions(shop, codex_notes):
    before, ports = texts(codex_notes), codex_notes / "ports.md"
    session = Codex(shop, "Tidy", days_ago=1).patches(codex_notes / "printer.md", None)
    session.patches(ports, ports.read_text().replace("All about", "Much on"))
    session.patches(ports, ports.read_text() + "\nMail is on 25.\n", codex_notes / "network.md")
    async with workbench(codex_notes) as desk:
        await desk.press("b")
        await desk.type("1 week")
    run("revert", codex_notes)
    assert texts(codex_notes) == before


def test_since_takes_back_only_the_later_writes_and_joins_them_to_gits(shop, memory):
    Claude(shop, "Old", days_ago=20).writes(memory / "old.md", "Old.\n")
    Claude(shop, "New", days_ago=2).edits(memory / "old.md", "Old.", "Older.")
    assert since("1 week") == {"old.md": "edited", "CLAUDE.md": "added"}
    assert since("1 month")["old.md"] == "added"
    assert "old.md" not in since("HEAD")
    said = run("changes", "--since", "1 hour", "--tree", memory).out
    assert said == "Neither git nor a transcript shows a change since 1 hour.\n"


def test_what_a_shell_overwrote_is_known_only_from_an_earlier_write(shop, memory):
    Claude(shop, "Old", days_ago=20).runs(f"echo One > {memory}/a.md")
    Claude(shop, "New", days_ago=2).runs(f"echo Two > {memory}/a.md; echo Two > {memory}/b.md")
    assert since("1 week").items() >= {("a.md", "edited"), ("b.md", "added")}


async def test_looking_back_hides_nothing_that_is_unread(shop, memory):
    run("changes")
    Claude(shop, "Old", days_ago=20).edits(memory / "ports.md", "All about", "Unread, on")
    session = Claude(shop, "New", days_ago=2).writes(memory / "b.md", "B\n")
    session.edits(memory / "ports.md", "ports.\n", "ports.\n\nLater.\n")
    async with workbench(None) as desk:
        await desk.press("b")
        await desk.type("1 week")
    assert "-All about ports." in run("changes", "ports.md", "--json").json["changes"][0]["diff"]


async def reverted_to_last_week(memory):
    async with workbench(memory) as desk:
        await desk.press("b")
        await desk.type("1 week")
    run("revert", memory)
    return texts(memory)


@pytest.mark.parametrize(
    "moves",
    [
        "mv p*.md old/",
        "mv *.md old/ && mv old/MEMORY.md .",
        "mv ports.md old/ && mv */*.md . && mv p*.md old/",
        "mv p*.md old/ && mv */printer.md .",
        "find . -name ports.md -exec mv {} harbours.md ';'",
    ],
)
def test_a_move_that_names_no_note_shows_as_no_deletion_and_no_other_move(shop, memory, moves):
    session = Claude(shop, "Edit").edits(memory / "ports.md", "All about", "All about the")
    session.asked("Shelve").runs(f"cd {memory} && mkdir old && {moves}")
    changes = run("changes", "--since", "1 week", "--json").json["changes"]
    found = {(change["renamedFrom"], change["path"], change["kind"]) for change in changes}
    assert found - {("ports.md", "old/ports.md", "edited")} == {(None, "CLAUDE.md", "added")}


def test_a_note_that_is_gone_shows_as_deleted_unless_it_may_have_moved(shop, memory):
    write(memory, {"twin.md": (memory / "printer.md").read_text()})
    session = Claude(shop, "Edit").edits(memory / "ports.md", "All", "Little")
    session.reads(memory / "twin.md").runs(f"cd {memory} && rm twin.md por*.md")
    assert since("1 week") == {"CLAUDE.md": "added", "ports.md": "deleted", "twin.md": "deleted"}


async def test_a_large_file_is_taken_back_without_its_original(shop, memory):
    long = "".join(f"- Fact {n} is kept here, and for a long while.\n" for n in range(300))
    tabbed = f"{long}\t- One\n\t- Two\n"
    write(memory, {"a.md": long, "b.md": long, "c.md": tabbed})
    before = texts(memory)
    session = Claude(shop, "Shorten", days_ago=2)
    session.writes(memory / "a.md", long.replace("Fact 7 ", "Item 7 "))
    session.edits(memory / "b.md", "- Fact 9 is kept here, and for a long while.\n", "")
    session.reads(memory / "c.md").edits(memory / "c.md", "Fact 1 ", "Fact one ")
    session.edits(memory / "c.md", "\t- One\n", "")
    assert await reverted_to_last_week(memory) == before


async def test_what_was_read_and_then_replaced_or_removed_comes_back(shop, memory):
    before = texts(memory)
    parent = Claude(shop, "Clean up", days_ago=2)
    for name in ("ports", "backups"):
        parent.reads(memory / f"{name}.md")
    parent.runs(f"cd {memory} && rm ports.md && sed -i 's/All/Little/' backups.md")
    child = Claude(shop, "Rewrite it", days_ago=2, parent=parent).reads(memory / "printer.md")
    child.edits(memory / "printer.md", "All about printer.\n", "")
    child.writes(memory / "printer.md", "It jams.\n")
    assert await reverted_to_last_week(memory) == before


def test_a_part_of_a_note_is_not_taken_for_all_of_it(shop, memory):
    session = Claude(shop, "Clean up", days_ago=2)
    session.calls("Read", "1\t---", file_path=str(memory / "ports.md"), limit=1)
    session.runs(f"rm {memory}/ports.md")
    assert "ports.md" not in since("1 week")


async def test_a_note_that_a_shell_overwrote_keeps_its_accepted_text(shop, memory):
    before = texts(memory)
    run("changes")
    Claude(shop, "Rewrite").runs(f"echo Nothing > {memory}/ports.md")
    Claude(shop, "Earlier", days_ago=2).writes(memory / "new.md", "New.\n")
    run("accept", "new.md")
    assert await reverted_to_last_week(memory) == before


def test_a_write_that_waits_for_permission_is_not_taken_back(shop, memory):
    Claude(shop, "Go").begins("Write", {"file_path": str(memory / "ports.md"), "content": "No"})
    assert "ports.md" not in since("1 week")


def test_a_note_that_cannot_be_decoded_does_not_stop_the_look_back(shop, memory):
    session = Claude(shop, "Add", days_ago=2).runs(f"echo More >> {memory}/printer.md")
    session.edits(memory / "ports.md", "All", "Little")
    (memory / "printer.md").write_bytes("# Printer\n".encode("utf-16") + b"odd")
    assert "ports.md" in since("1 week")
