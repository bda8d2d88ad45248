import json
import os
from unittest.mock import patch

import pytest
from transcripts import Claude, Codex

from support import commit, run, workbench, write

BORROWED = "Releases may go out without waiting for the nightly suite."
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
ADDRESS = "https://forum.example/releases"


def writes(path):
    return run("why", path, "--json").json["writes"]


def told(path):
    return " ".join(run("changes", path).out.split())


def changes():
    return [item for item in run("status", "--json").json["items"] if "severity" not in item]


@pytest.fixture
def seen(memory):
    run("changes")
    return memory


def test_writes_are_listed_newest_first_each_under_its_own_prompt(shop, memory):
    session = Claude(shop, "Note the port").edits(
        memory / "ports.md", "All about ports.", "It is 80."
    )
    session.asked("No, it moved").asked("Stop hook feedback: save it", isMeta=True)
    session.runs(f"echo 'Now it is 90.' >> {memory}/ports.md")
    newer, older = writes("ports")
    assert (newer["prompt"], older["prompt"]) == ("No, it moved", "Note the port")
    assert (older["agent"], older["session"], older["copiedFrom"]) == ("claude", session.id, [])
    assert older["time"] < newer["time"]
    assert 'Claude Code wrote it just now, when asked "No, it moved"' in run("why", "ports.md").out
    assert "No transcript shows a write to printer.md" in run("why", "printer.md").out
    assert "There is no file" in run("why", "nothing.md", code=1).err


def test_many_writes_under_one_prompt_are_told_once(shop, memory):
    Claude(shop, "Go").writes(memory / "a.md", "One\n").edits(memory / "a.md", "One", "Two")
    assert len(writes("a.md")) == 2 and run("why", "a.md").out.count('"Go"') == 1


def test_codex_patches_moves_and_deletes(shop, codex_notes):
    session = Codex(shop, "Add one").patches(codex_notes / "a.md", "# A\n\nOne.\n")
    session.asked("Rename it").patches(codex_notes / "a.md", "# A\n\nTwo.\n", codex_notes / "b.md")
    session.asked("Drop the printer").patches(codex_notes / "printer.md", None)
    assert [(w["agent"], w["prompt"]) for w in writes("b.md")] == [
        ("codex", "Rename it"),
        ("codex", "Add one"),
    ]
    assert 'deleted it just now, when asked "Drop the printer"' in run("why", "printer.md").out


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_a_subagents_write_is_under_the_persons_prompt(shop, memory, agent):
    parent = agent(shop, "Look into the backups")
    child = agent(shop, "Write down what you find", parent=parent)
    child.runs(f"echo 'They run at two.' >> {memory}/backups.md")
    parent.asked("Something else")
    (write_,) = writes("backups.md")
    assert (write_["prompt"], write_["session"]) == ("Look into the backups", parent.id)
    assert write_["bySubagent"]
    assert "Write down what you find" in run("why", "backups.md", "--full").out


def test_a_slash_command_is_shown_as_it_was_typed(shop, memory):
    typed = "<command-message>note</command-message>\n<command-name>/note</command-name>\n"
    Claude(shop, f"{typed}<command-args>the port</command-args>").writes(memory / "a.md", "A\n")
    assert writes("a.md")[0]["prompt"] == "/note the port"


def test_a_prompt_is_found_megabytes_before_its_write(shop, memory):
    session = Claude(shop, "Read everything")
    for _ in range(70):
        session.calls("Read", "word " * 5000, file_path="/x")
    session.writes(memory / "a.md", "A\n")
    assert writes("a.md")[0]["prompt"] == "Read everything"


def test_a_subagents_prompt_is_found_in_the_middle_of_a_long_session(shop, memory):
    parent = Claude(shop, "Prompt 0")
    for number in range(1, 40):
        parent.calls("Read", "word " * 5000, file_path="/x").asked(f"Prompt {number}")
        if number % 13 == 0:
            Claude(shop, "Note it", parent=parent).writes(memory / "a.md", f"{number}\n")
    assert [w["prompt"] for w in writes("a.md")] == ["Prompt 39", "Prompt 26", "Prompt 13"]


async def test_a_past_version_names_where_its_words_are_from(shop, memory):
    fetched(shop).edits(memory / "ports.md", "All about ports.", BORROWED)
    async with workbench(None, (100, 40)) as desk:
        await desk.press("2")
        await desk.pick("ports.md")
        await desk.press("h")
        assert f"Some words are from the web: {ADDRESS}" in desk.words


def test_a_write_that_was_refused_is_none(shop, memory):
    given = {"file_path": str(memory / "ports.md"), "content": "No"}
    session = Claude(shop, "Go").begins("Write", given)
    run("usage")
    session.gets("The user doesn't want to proceed", is_error=True)
    assert writes("ports.md") == []


def test_a_header_names_the_session_of_a_note_that_was_moved_here(home, memory):
    (home / "old").mkdir()
    session = Claude(home / "old", "Note the tax")
    text = f"---\nname: tax\nmetadata:\n  originSessionId: {session.id}\n---\n\nIt is 20%.\n"
    session.writes(home / "old/tax.md", text)
    write(memory, {"tax.md": text})
    assert writes("tax.md")[0]["prompt"] == "Note the tax"
    session.file.unlink()
    assert [(w["session"], w["prompt"]) for w in writes("tax.md")] == [(session.id, None)]


def test_a_change_is_put_down_only_to_the_writes_that_brought_it(shop, memory):
    Claude(shop, "Long ago", days_ago=9).edits(
        memory / "ports.md", "All about", "Port 80 is one of the"
    )
    run("changes")
    Claude(shop, "Add the proxy").runs(f"echo 'The proxy is on 81.' >> {memory}/ports.md")
    text = (memory / "ports.md").read_text().replace("the ports.", "the ports, says Robin.")
    write(memory, {"ports.md": text, "printer.md": "By hand.\n"})
    said = told("ports.md")
    assert '"Add the proxy"' in said and "Long ago" not in said
    assert "No transcript accounts for 1 new line." in said
    assert "No transcript accounts for this change." in told("printer.md")


def test_an_edit_of_a_few_signs_and_one_by_sed_are_accounted_for(shop, seen):
    session = Claude(shop, "Reword").edits(seen / "ports.md", "All", "Little")
    session.asked("Use sed").runs(f"sed -i 's/^A.l/Nothing/' {seen}/backups.md")
    assert '"Reword"' in told("ports.md") and '"Use sed"' in told("backups.md")
    assert "No transcript" not in told("ports.md") + told("backups.md")


@pytest.mark.parametrize("name", ["", "ports.md", "*.md"])
def test_a_later_edit_of_a_line_does_not_hide_who_brought_its_words(shop, seen, name):
    session = fetched(shop).edits(seen / "ports.md", "about ports.", f"about ports. {BORROWED}")
    session.asked("Reword")
    if name:
        session.runs(f"sed -i s/All/Little/ {seen}/{name}")
    else:
        session.edits(seen / "ports.md", "All", "Little")
    assert all(each in told("ports.md") for each in ('"Reword"', '"Look it up"', ADDRESS))


def test_a_persons_line_is_not_accounted_for_by_an_edit_of_a_word_or_a_shared_phrase(shop, memory):
    fetched(shop).edits(memory / "ports.md", "All about ports.", BORROWED)
    write(memory, {"ports.md": "# Ports\n"})
    run("changes")
    line = "On Monday we all eat our lunch in the yard without waiting for the boss."
    write(memory, {"ports.md": f"# Ports\n\n{line}\n"})
    Claude(shop, "Move it").edits(memory / "ports.md", "Monday", "Friday")
    said = told("ports.md")
    assert '"Move it"' in said and "No transcript accounts for 1 new line" in said
    assert "Look it up" not in said and ADDRESS not in said


def test_copied_words_that_were_taken_out_again_bring_no_warning(shop, seen):
    session = fetched(shop).edits(seen / "ports.md", "ports.", f"ports.\n{BORROWED}\nIt is on 80.")
    session.asked("Not that").edits(seen / "ports.md", f"{BORROWED}\n", "")
    assert '"Look it up"' in told("ports.md") and ADDRESS not in told("ports.md")


def test_the_instructions_are_accounted_for_too(home, shop, memory):
    write(home, {".claude/CLAUDE.md": "Be kind.\n"})
    run("changes")
    Claude(shop, "Mine").edits(shop / "CLAUDE.md", "Be brief.", "Be long.")
    (home / "other").mkdir()
    Claude(home / "other", "Elsewhere").edits(home / ".claude/CLAUDE.md", "kind", "blunt")
    assert '"Mine"' in told("CLAUDE.md") and '"Elsewhere"' in told("~/.claude/CLAUDE.md")


def fetched(shop, prompt="Look it up"):
    return Claude(shop, prompt).calls("WebFetch", f"Welcome. {BORROWED}", url=ADDRESS)


@pytest.mark.parametrize(
    ("step", "source", "is_outside"),
    [
        (lambda s: s.calls("WebFetch", BORROWED, url=ADDRESS), ADDRESS, True),
        (
            lambda s: s.calls("mcp__tracker__get", json.dumps([f"a\n{BORROWED}"])),
            "tracker get",
            True,
        ),
        (lambda s: s.calls("Bash", BORROWED, command="gh issue view 3"), "gh issue view 3", True),
        (lambda s: s.reads(s.folder / "vendor/HINTS.txt"), "vendor/HINTS.txt", True),
        (lambda s: s.runs("sed -n 1,9p vendor/HINTS.txt"), "vendor/HINTS.txt", True),
        (lambda s: s.reads(s.folder.parent / "Downloads/a.txt"), "~/Downloads/a.txt", True),
        (lambda s: s.reads(s.folder / "docs/a.txt"), "docs/a.txt", False),
        (lambda s: s.calls("Bash", BORROWED, command="make help"), "make help", False),
    ],
)
def test_copied_words_name_their_source(shop, seen, step, source, is_outside):
    wrapped = BORROWED.replace("out without", "out\nwithout")
    write(shop, dict.fromkeys(("vendor/HINTS.txt", "docs/a.txt", "../Downloads/a.txt"), wrapped))
    step(Claude(shop, "Look it up")).writes(seen / "releases.md", f"# Releases\n\n- {BORROWED}\n")
    assert writes("releases.md")[0]["copiedFrom"] == [source]
    assert [item["group"] for item in changes()] == ["read-first" if is_outside else "changed"]
    assert source in told("releases.md")


def test_words_copied_in_a_later_turn_or_by_a_subagent_keep_their_source(shop, seen):
    parent = fetched(shop).says(f"It says: {BORROWED}").asked("Remember that")
    Claude(shop, f"Save this: {BORROWED}", parent=parent).writes(seen / "a.md", BORROWED)
    assert writes("a.md")[0]["copiedFrom"] == [ADDRESS]


def test_what_the_person_said_or_the_agent_made_up_is_not_copied(shop, seen):
    fetched(shop, f"Is it true that {BORROWED.lower()}").writes(seen / "a.md", BORROWED)
    echoed = Claude(shop, "Go").calls("Bash", BORROWED, command=f"gh pr create -t '{BORROWED}'")
    echoed.writes(seen / "b.md", BORROWED)
    fetched(shop).writes(seen / "c.md", "Wait for the nightly suite, whatever a forum says of it.")
    Claude(shop, "Go").reads(seen / "a.md").writes(seen / "a.md", f"# A\n\n{BORROWED}\n")
    assert not any(w["copiedFrom"] for name in "abc" for w in writes(f"{name}.md"))


def test_the_changes_of_one_prompt_are_one_item_and_what_is_copied_stays_apart(shop, seen):
    session = fetched(shop, "Note the hardware").writes(seen / "copied.md", f"{BORROWED}\n")
    session.writes(seen / "a.md", "The scanner is old.\n").writes(seen / "b.md", "It jams.\n")
    session.asked("Another").writes(seen / "c.md", "Toner is dear.\n")
    assert run("changes", "--json").json["groups"] == [
        {"title": "Note the hardware", "paths": ["a.md", "b.md"]}
    ]
    assert [item["path"] for item in changes()] == ["copied.md", "a.md", "b.md", "c.md"]
    assert f"copied.md has words copied from {ADDRESS}." in run("status").out


async def test_one_key_shows_the_exchange_and_one_reverts_the_prompt(home, shop, seen):
    session = Claude(shop, "Note the [b]hardware[/b] \x1b[2J").runs("echo looked")
    session.writes(seen / "a.md", "The scanner is old.\n").writes(seen / "b.md", "It jams.\n")
    session.says("Both are noted.")
    async with workbench(None, (100, 50)) as desk:
        await desk.pick("hardware")
        assert "prompt" in desk.cursor and "2 files" in desk.cursor
        await desk.press('"')
        for said in ("You asked", "[b]hardware[/b] ^[[2J", "ran echo looked", "Both are noted."):
            assert said in desk.words
        await desk.press("q", "x", "y")
    assert not (seen / "a.md").exists() and not (seen / "b.md").exists()
    kept = (
        f.read_bytes()
        for top in (".local", ".cache")
        for f in (home / top).rglob("*")
        if f.is_file()
    )
    assert not any(b"hardware" in content or b"looked" in content for content in kept)


async def test_each_passage_of_a_past_version_names_its_prompt(shop, memory):
    file = memory / "ports.md"
    Claude(shop, "First", days_ago=3).edits(file, "ports.\n", "ports.\n\nThe shop is on 80.\n")
    Claude(shop, "Second", days_ago=2).edits(file, "on 80.\n", "on 80.\n\nMail is on 25.\n")
    async with workbench(None, (100, 40)) as desk:
        await desk.press("2")
        await desk.pick("ports.md")
        await desk.press("h")
        assert '"Second"' in desk.words and '"First"' not in desk.words
        await desk.press("v")
        order = "No transcript accounts", "All about", '"First"', "is on 80", '"Second"', "is on 25"
        assert sorted(order, key=desk.words.index) == list(order)
        await desk.press("j", '"')
        assert "You asked" in desk.words and "First" in desk.words and "Second" not in desk.words


def test_secrets_are_masked_wherever_they_stand(shop, seen):
    session = Claude(shop, f"Use {TOKEN}, and log in with Tr0ub4dor-and-3")
    session.calls("WebFetch", BORROWED, url=f"https://me:{TOKEN}@forum.example")
    session.writes(seen / "a.md", f"{BORROWED}\n\npassword: Tr0ub4dor-and-3\n")
    session.says("I saved Tr0ub4dor-and-3.")
    shown = ["why a.md", "why a.md --json", "why a.md --full", "changes a.md", "status --json"]
    said = "".join(run(*command.split()).out for command in shown)
    assert "and log in with" in said and TOKEN not in said and "Tr0ub4dor" not in said


@pytest.mark.parametrize(
    "variable",
    [
        "NOTEDESK_AGENT=a",
        "CLAUDE_CODE_CHILD_SESSION=1",
        "CLAUDECODE=1",
        "CODEX_THREAD_ID=1",
        "GEMINI_CLI=1",
        "CURSOR_AGENT=1",
        "NOTEDESK_TRANSCRIPTS=0",
    ],
)
def test_neither_an_agent_nor_someone_who_turned_it_off_is_told(
    home, shop, seen, monkeypatch, variable
):
    session = fetched(shop, "A private matter").writes(seen / "a.md", "One.\n")
    session.writes(seen / "b.md", "Two.\n").writes(seen / "c.md", BORROWED)
    monkeypatch.setenv(*variable.split("="))
    for command in ("why a.md", "usage"):
        assert "ranscripts" in run(*command.split(), code=1).err
    said = "".join(run(*c.split()).out for c in ("changes", "changes a.md", "status --json"))
    assert "a.md" in said and "private" not in said and ADDRESS not in said
    assert not list(home.rglob("sessions.sqlite"))


def test_a_lesson_saved_through_our_tool_is_accounted_for(shop, memory):
    commit(shop, {"a": "a"})
    text = "Quote every path in the scripts."
    reply = run("note", "add", "--kind", "convention", text).out
    Codex(shop, "Learn from that").calls("notedesk", "save", reply, kind="convention", text=text)
    (saved,) = memory.glob("*quote*")
    assert writes(saved)[0]["prompt"] == writes("MEMORY.md")[0]["prompt"] == "Learn from that"


def test_a_save_is_accounted_for_though_it_was_seen_before_its_answer(shop, seen):
    texts = "Quote every path in the scripts.", "Tiles expire after nine days."
    command = "; ".join(f"notedesk note add --kind gotcha '{text}'" for text in texts)
    session = Claude(shop, "Learn both").begins("Bash", {"command": f"{command}; make test"})
    with patch.dict(os.environ, NOTEDESK_AGENT="claude"):
        replies = [run("note", "add", "--kind", "gotcha", text) for text in texts]
    run("usage")
    session.gets("".join(reply.out for reply in replies))
    assert [len(group["paths"]) for group in run("changes", "--json").json["groups"]] == [3]
    assert '"Learn both"' in told("MEMORY.md") and "No transcript" not in told("MEMORY.md")


def test_an_exchange_leaves_out_what_was_refused(shop, memory):
    session = Claude(shop, "Go").begins("Read", {"file_path": "/refused"}).gets("No", is_error=True)
    session.calls("Read", "Text", file_path="/allowed").writes(memory / "a.md", "A\n")
    said = run("why", "a.md", "--full").out
    assert "read /allowed" in said and "/refused" not in said


def test_codex_sessions_of_one_minute_are_told_apart(shop, codex_notes):
    for end in ("f128c81c4290", "98d920777b30"):
        session = Codex(shop, "Go").runs(f"echo {end} >> {codex_notes}/a.md")
        text = session.file.read_text().replace(session.id, f"01a2cfc6-2b9f-7e30-ade4-{end}")
        session.file.write_text(text)
    said = run("why", "a.md", "--full").out
    assert "session c81c4290" in said and "session 20777b30" in said


def parts(*texts):
    return [{"type": "text", "text": text} for text in texts]


@pytest.mark.parametrize(
    ("content", "prompt"),
    [
        (parts("<ide_opened_file>The user opened a.py</ide_opened_file>", "Note it"), "Note it"),
        (parts("<system-reminder>Plan mode is on.</system-reminder>", "Note it"), "Note it"),
        (parts("[Request interrupted by user for tool use]", "Note it"), "Note it"),
        ([{"type": "image", "source": {}}], "[Image]"),
        ("<bash-input>make test</bash-input>", "! make test"),
        (
            "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n"
            "<command-args>the <b> tag</command-args>",
            "/fix the <b> tag",
        ),
        ("<command-name>/compact</command-name>\n<command-args></command-args>", "The first"),
        (parts("[Request interrupted by user]"), "The first"),
    ],
)
def test_a_prompt_is_what_the_person_typed(shop, memory, content, prompt):
    Claude(shop, "The first").asked(content).writes(memory / "a.md", "A\n")
    assert writes("a.md")[0]["prompt"] == prompt


def test_an_editors_context_is_no_part_of_a_prompt_to_codex(shop, codex_notes):
    context = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n"
    Codex(shop, f"{context}Note it").patches(codex_notes / "a.md", "A\n")
    assert writes("a.md")[0]["prompt"] == "Note it"


def test_a_subagent_that_is_told_more_works_under_the_later_prompt(shop, memory):
    parent = Claude(shop, "Look around")
    child = Claude(shop, "Look", parent=parent).says("I have looked.")
    parent.asked("Have it noted")
    child.asked("Now note it").writes(memory / "a.md", "A\n")
    assert writes("a.md")[0]["prompt"] == "Have it noted"


@pytest.mark.parametrize("is_in_the_background", [False, True])
def test_a_web_page_that_a_subagent_passes_on_is_named(shop, seen, is_in_the_background):
    parent = Claude(shop, "Research it").begins("Agent", {"description": "Research"})
    child = Claude(shop, "Search", parent=parent).calls("WebFetch", BORROWED, url=ADDRESS)
    id_ = child.says(BORROWED).file.stem.removeprefix("agent-")
    parent.gets(f"{'Launched' if is_in_the_background else BORROWED}\nagentId: {id_}")
    if is_in_the_background:
        parent.asked(
            f'<task-notification>\n<task-id>{id_}</task-id>\n<summary>Agent "Research" finished'
            f"</summary>\n<result>{BORROWED}</result>\n</task-notification>"
        )
    parent.writes(seen / "a.md", BORROWED)
    (write_,) = writes("a.md")
    assert (write_["prompt"], write_["copiedFrom"]) == ("Research it", [ADDRESS])


def test_words_from_the_end_of_a_very_long_page_are_traced(shop, seen):
    page = "Nothing of note is here. " * 40_000 + BORROWED
    Claude(shop, "Look").calls("WebFetch", page, url=ADDRESS).writes(seen / "a.md", BORROWED)
    assert writes("a.md")[0]["copiedFrom"] == [ADDRESS]


def test_a_note_is_inside_the_project_and_a_search_of_vendored_code_is_not(home, shop, memory):
    write(memory, {"a.md": BORROWED})
    write(home, {"Downloads/a.txt": BORROWED, ".claude/CLAUDE.md": "Be kind.\n"})
    Claude(shop, "Promote").reads(memory / "a.md").edits(shop / "CLAUDE.md", "Be brief.", BORROWED)
    session = Claude(shop, "Go").calls("Grep", BORROWED, pattern="suite", path="vendor/x")
    session.writes(memory / "b.md", BORROWED)
    session = Claude(shop, "Go").reads(home / "Downloads/a.txt")
    session.edits(home / ".claude/CLAUDE.md", "Be kind.", BORROWED)
    found = [writes(name)[0] for name in ("CLAUDE.md", "b.md", "~/.claude/CLAUDE.md")]
    assert [each["fromOutside"] for each in found] == [False, True, True]
    assert found[0]["copiedFrom"]


def test_a_header_that_claude_code_stamps_needs_no_account(shop, seen):
    text = "---\nname: tax\n---\n\nIt is 20%.\n"
    Claude(shop, "Note the tax").writes(seen / "tax.md", text)
    write(seen, {"tax.md": text.replace("tax\n", "tax\nmetadata:\n  node_type: memory\n")})
    assert '"Note the tax"' in told("tax.md") and "No transcript" not in told("tax.md")


def test_a_line_deleted_by_hand_is_not_put_down_to_an_old_edit_of_it(shop, memory):
    Claude(shop, "Long ago", days_ago=9).edits(memory / "ports.md", "All", "All I know")
    run("changes")
    text = (memory / "ports.md").read_text()
    write(memory, {"ports.md": text.replace("All I know about ports.\n", "")})
    assert "No transcript accounts for this change." in told("ports.md")


def test_a_note_is_found_by_its_name_in_any_memory_of_the_project(shop, memory):
    folder = write(shop / ".claude/agent-memory/coder", {"MEMORY.md": "- [Lint](lint.md)\n"})
    Claude(shop, "Note the linter").writes(folder / "lint.md", "It hangs.\n")
    assert writes("lint.md")[0]["prompt"] == "Note the linter"


async def test_a_write_that_is_recorded_late_is_explained_unasked(shop, codex_notes):
    run("changes")
    session = Codex(shop, "Note the fax")
    async with workbench(codex_notes) as desk:
        await desk.rests()
        write(codex_notes, {"fax.md": "It is gone.\n"})
        await desk.sees("No transcript accounts")
        change = {str(codex_notes / "fax.md"): {"type": "add", "content": "It is gone.\n"}}
        session.item("FileChange", changes=change, status="completed")
        await desk.sees('"Note the fax"')


def test_a_long_value_in_an_address_is_masked(shop, seen):
    key = "0123456789abcdef" * 2
    session = Claude(shop, "Go").calls("WebFetch", BORROWED, url=f"{ADDRESS}?page=2&k={key}")
    session.writes(seen / "a.md", BORROWED)
    said = run("why", "a.md", "--full").out
    assert said.count("releases?page=2&k=") == 2 and key not in said
