import json
import os
import re
import shlex
import subprocess
import time
import tracemalloc

import pytest
from transcripts import Claude, Codex

from notedesk.core.notes.transcripts.lines import Transcript
from notedesk.core.store import sessions
from support import NOTEDESK, commit, git, run, workbench, write


def usage(*arguments):
    return run("usage", "--json", *arguments).json


def reads(*arguments):
    return {note["path"]: note["reads"] for note in usage(*arguments)["notes"] if note["reads"]}


def never_read():
    return {note["path"]: note["neverReadIn"] for note in usage()["notes"] if note["neverReadIn"]}


def aged(folder):
    for file in folder.iterdir():
        os.utime(file, (time.time() - 20 * 86400,) * 2)


def test_a_session_counts_once_and_a_listing_not_at_all(shop, memory):
    parent = Claude(shop, "One", days_ago=2).reads(memory / "ports.md").reads(memory / "ports.md")
    Claude(shop, "Its task", parent=parent).reads(memory / "ports.md")
    Claude(shop, "Two").runs(f"cd {memory} && ls *.md && cat backups.md").reads(memory / "ports.md")
    found = usage()
    assert reads() == {"ports.md": 2, "backups.md": 1} and found["sessions"] == 2
    assert found["since"] < found["notes"][0]["lastRead"] and found["notes"][2]["lastRead"] is None


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_reading_in_order_to_edit_is_no_use(shop, memory, agent):
    session = agent(shop, "Which port?").runs(f"cat {memory}/ports.md")
    session.asked("Mend the backups").runs(f"cat {memory}/backups.md")
    session.runs(f"echo Two >> {memory}/backups.md; echo 80 >> {memory}/ports.md")
    session.runs(f"tail {memory}/backups.md")
    assert reads() == {"ports.md": 1}


def test_our_brief_search_and_tools_count_but_not_the_briefs_list(shop, memory):
    run("note", "pin", "printer.md")
    Claude(shop, "One").is_briefed(run("brief").out)
    assert reads() == {"printer.md": 1}
    for form in ([], ["--json"]):
        output = run("search", "backups", *form).out
        Claude(shop, "Two").calls("Bash", output, command="notedesk search backups")
    Codex(shop, "Three").calls("notedesk", "read", "All about ports.", path="ports.md")
    assert reads() == {"printer.md": 1, "backups.md": 2, "ports.md": 1}


def test_counts_outlive_the_transcripts_and_follow_a_note_that_moves(shop, memory):
    session = (
        Claude(shop, "One", days_ago=1).reads(memory / "ports.md").reads(memory / "printer.md")
    )
    session.asked("Rename").runs(f"mv {memory}/printer.md {memory}/paper.md")
    run("usage")
    session.file.unlink()
    run("move", "ports.md", "network.md")
    assert reads() == {"network.md": 1, "paper.md": 1} and usage()["sessions"] == 1
    assert [w["prompt"] for w in run("why", "paper.md", "--json").json["writes"]] == [None]


def test_counts_follow_moves_that_no_transcript_names(shop, memory):
    run("changes")
    Claude(shop, "One").reads(memory / "ports.md")
    (memory / "ports.md").rename(memory / "harbours.md")
    assert reads() == {"harbours.md": 1}
    run("accept", "--all")
    assert reads() == {"harbours.md": 1}
    rename = 'for f in h*.md; do mv "$f" "${f/h/project_h}"; done'
    Claude(shop, "Two").reads(memory / "harbours.md").runs(f"cd {memory}; {rename}")
    assert reads() == {"project_harbours.md": 2}


def test_the_counts_of_a_deleted_note_go_to_no_other(shop, memory):
    write(memory, {"twin.md": (memory / "ports.md").read_text()})
    run("changes")
    Claude(shop, "One").reads(memory / "ports.md")
    (memory / "ports.md").unlink()
    write(memory, {"tax.md": "# Tax\n\nEveryone pays it.\n"})
    assert reads() == {}


def test_a_wildcard_in_the_memorys_own_path_is_followed(shop, memory):
    Claude(shop, "One").runs(f"cat {memory.parents[1]}/*/memory/ports.md")
    Claude(shop, "Two").runs(f"cat {memory.parents[1]}/other*/memory/backups.md; ls")
    assert reads() == {"ports.md": 1}


def test_a_fork_does_not_count_again_what_it_copied(shop, memory):
    session = Claude(shop, "One").reads(memory / "ports.md").writes(memory / "a.md", "A\n")
    records = map(json.loads, session.file.read_text().splitlines())
    copied = (record | {"sessionId": "fork", "requestSessionId": session.id} for record in records)
    session.file.with_name("fork.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in copied))
    assert reads() == {"ports.md": 1} and len(run("why", "a.md", "--json").json["writes"]) == 1


def test_never_read_has_its_ground_and_is_not_said_of_a_rule_or_too_soon(shop, memory):
    rule = "---\nname: Brief\ndescription: Be brief\ntype: feedback\n---\n\nBe brief.\n"
    index = (memory / "MEMORY.md").read_text() + "- [Brief](rule.md) - Be brief\n"
    aged(write(memory, {"rule.md": rule, "MEMORY.md": index}))
    for days_ago in (30, 9, 8):
        Claude(shop, "One", days_ago).reads(memory / "ports.md")
    Claude(shop, "Two").writes(memory / "new.md", "New.\n")
    assert {path: said[:16] for path, said in never_read().items()} == {
        "backups.md": "3 sessions since",
        "printer.md": "3 sessions since",
    }
    assert "printer.md  never read in 3 sessions since" in run("usage").out


def test_only_the_projects_sessions_are_read_its_worktrees_among_them(home, shop):
    notes = shop / "docs/agent-memory"
    commit(shop, {"docs/agent-memory/a.md": "# A\n", "docs/agent-memory/b.md": "# B\n"})
    git(shop, "worktree", "add", "-q", str(home / "branch"))
    (home / "shop-two").mkdir()
    for agent in (Claude, Codex):
        agent(home / "shop-two", "Another project").runs(f"cat {notes}/b.md")
        agent(home / "branch", "A worktree").runs("cat docs/agent-memory/a.md")
        agent(shop / "docs", "A subfolder").runs("cat agent-memory/a.md")
    assert reads() == {"a.md": 4} and usage()["sessions"] == 4


def test_a_subagents_memory_is_counted_by_itself(shop, memory):
    own = write(shop / ".claude/agent-memory/critic", {"MEMORY.md": "- [A](a.md)\n", "a.md": "A\n"})
    Claude(shop, "Its task", parent=Claude(shop, "Review it")).reads(own / "a.md")
    assert reads() == {".claude/agent-memory/critic/a.md": 1}


@pytest.mark.parametrize(
    "name",
    ["team notes", "it's (ours)", "mémoire", "開発\u3000メモ", "my\xa0notes", "می\u200cشود", "🧠"],
)
def test_a_folders_name_is_known_however_it_is_spelled(shop, monkeypatch, name):
    notes = write(shop / name, {f"{each}.md": "# Note\n" for each in "abcd"})
    monkeypatch.setenv("NOTEDESK_TREE", str(notes))
    Claude(shop, "By tool").reads(notes / "a.md")
    Claude(shop, "Quoted").runs(f"cat {shlex.quote(name)}/b.md")
    Claude(shop, "Escaped").runs("cat " + re.sub(r"[\s'()]", r"\\\g<0>", name) + "/c.md")
    Codex(notes, "Within it").runs("cat d.md")
    assert reads() == {f"{each}.md": 1 for each in "abcd"}


@pytest.mark.parametrize("gap", ["\n", "\t", " "])
def test_a_script_that_ends_like_a_notes_name_is_not_kept_as_one(home, shop, memory, gap):
    Claude(shop, "One").runs(f"cd {memory} && awk '1{gap}# private words.md' ports.md")
    assert reads() == {"ports.md": 1}
    assert not any(b"private words" in file.read_bytes() for file in home.rglob("sessions.sqlite"))


def test_a_session_that_began_in_the_memory_itself_counts(memory):
    Claude(memory, "Tidy up").runs("cat ports.md")
    assert reads() == {"ports.md": 1}


def test_an_answer_needs_to_say_no_more_than_which_call_it_answers(shop, memory):
    session = Claude(shop, "One").begins("Read", {"file_path": str(memory / "ports.md")})
    answer = {"type": "tool_result", "tool_use_id": session.call, "content": "Text"}
    session.add({"type": "user", "cwd": None, "message": {"content": [answer]}})
    assert reads() == {"ports.md": 1}


def test_calls_that_were_made_together_each_get_their_own_answer(shop, memory):
    session, calls = Claude(shop, "One"), {}
    for name in ("ports", "backups", "printer"):
        calls[name] = session.begins("Read", {"file_path": f"{memory}/{name}.md"}).call
    for name, session.call in reversed(calls.items()):
        session.gets("word " * 9000, is_error=name == "backups")
    assert reads() == {"ports.md": 1, "printer.md": 1}


def test_what_is_torn_unknown_or_huge_is_passed_over_in_little_memory(shop, memory):
    session = (
        Claude(shop, "One").add({"type": "tool_use", "new": "memory"}).add(["tool_use", "memory"])
    )
    session.line("assistant", message={"content": [{"type": "tool_use", "input": "memory"}, 7]})
    with session.file.open("ab") as file:
        file.write(b'\xff"tool_use" memory\n{"tool_use":"memory')
        file.seek(0, os.SEEK_END)
        file.truncate(file.tell() + 100 * 2**20)
        file.write(b'"}\n')
    session.reads(memory / "ports.md").reads(memory / "backups.md")
    with session.file.open("rb+") as file:
        file.seek(-20, os.SEEK_END)
        rest = file.read()
        file.truncate(file.tell() - 20)
    os.mkfifo(session.file.with_name("pipe.jsonl"))
    assert reads()["ports.md"] == 1
    with session.file.open("ab") as file:
        file.write(rest)
    assert reads() == {"ports.md": 1, "backups.md": 1}
    tracemalloc.start()
    with Transcript(str(session.file)) as transcript:
        assert len(list(transcript.lines((b"ports.md",)))) == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 2**20


@pytest.mark.parametrize("is_refused", [True, False])
def test_a_call_that_waited_for_permission_counts_as_its_answer_says(shop, memory, is_refused):
    session = Claude(shop, "One").begins("Read", {"file_path": str(memory / "ports.md")})
    assert reads() == {}
    session.gets("An answer", is_error=is_refused).reads(memory / "backups.md")
    session.begins("Write", {"file_path": str(memory / "backups.md"), "content": "New.\n"})
    session_so_far = reads()
    session.gets("An answer", is_error=is_refused)
    assert ("ports.md" in session_so_far) is not is_refused
    assert reads() == ({"backups.md": 1} if is_refused else {"ports.md": 1})


def test_a_later_reading_begins_where_the_last_one_ended(shop, memory):
    session = Claude(shop, "One").reads(memory / "ports.md")
    run("usage")
    with session.file.open("r+") as file:
        earlier = file.read()
        file.seek(0)
        file.write(earlier.replace("ports.md", "paper.md"))
    write(memory, {"paper.md": "# Paper\n"})
    session.reads(memory / "backups.md")
    assert reads() == {"ports.md": 1, "backups.md": 1}


def test_a_first_reading_that_is_cut_short_keeps_what_it_had_read(shop, memory, monkeypatch):
    for _ in range(3):
        Claude(shop, "One").reads(memory / "ports.md")
    scanned, scan = [], sessions.scan

    def scan_two(concerning, bookmark):
        scanned.append(bookmark)
        if len(scanned) == 3:
            raise OSError("cut short")
        return scan(concerning, bookmark)

    monkeypatch.setattr(sessions, "_STORED_TOGETHER", 1)
    monkeypatch.setattr(sessions, "scan", scan_two)
    assert "cut short" in run("usage").err
    assert reads() == {"ports.md": 3}
    assert scanned[3:] == scanned[2:3]


def test_an_unknown_format_is_said_and_nothing_is_called_never_read(shop, memory):
    aged(memory)
    session = Claude(shop, "One", days_ago=2).reads(memory / "ports.md")
    write(session.file.parent, {"idle.jsonl": '{"type":"summary"}\n', "empty.jsonl": ""})
    assert never_read() and not usage()["notices"]
    write(session.file.parent, {"new.jsonl": '{"v":3,"turns":[]}\n'})
    assert "1 transcript of Claude Code is in a format" in run("usage").err
    assert "is in a format" in run("why", "printer.md").err
    assert not never_read() and "never read" not in run("usage").out


def test_an_older_codex_is_an_unknown_format(shop, codex_notes):
    Codex(shop, "").item("Plan").line("response_item", {"type": "message", "role": "assistant"})
    assert "of Codex is in a format" in usage()["notices"][0] and not never_read()


def test_damaged_counts_stop_nothing(home, shop, memory):
    run("changes")
    Claude(shop, "One").writes(memory / "a.md", "A\n")
    run("usage")
    next(home.rglob("sessions.sqlite")).write_bytes(b"damaged" * 99)
    assert "sessions.sqlite is damaged" in run("usage").err
    assert "Where it came from cannot be told" in run("changes", "a.md").out


async def test_notes_shows_and_filters_by_use(shop, memory):
    aged(memory)
    Claude(shop, "One", days_ago=2).reads(memory / "ports.md")
    async with workbench(None) as desk:
        await desk.press("2")
        await desk.pick("is:read")
        assert "read 1" in desk.cursor and "read in 1 of 1 session since" in desk.words
        assert "printer.md" not in desk.words
        await desk.pick("is:never-read")
        assert "never read in 1 session since" in desk.words and "ports.md" not in desk.words


def test_fit_keeps_what_is_read_and_says_so(shop, memory):
    names = [f"2026-01-{number // 24 + 1:02}-task-{number}.md" for number in range(240)]
    notes = {name: f"# Task\n\nAbout {name}.\n" for name in names}
    write(memory, notes | {"MEMORY.md": "".join(f"- [Task {n}]({n})\n" for n in names)})
    moved = [row["line"] for row in run("fit", "--dry-run", "--json").json["fit"]["rows"]]
    wanted = names[moved[0] - 1]
    Claude(shop, "One").reads(memory / wanted)
    assert "Of 1 entry that agents read, 1 " in run("fit").out
    assert wanted in (memory / "MEMORY.md").read_text()


def test_tidy_is_given_the_counts_and_nothing_else(home, shop, memory):
    Claude(shop, "A private matter").reads(memory / "ports.md")
    run("tidy", "--with", f"sh -c 'cat > {home}/task'")
    task = (home / "task").read_text()
    assert "- ports.md: read in 1 of 1 session" in task and "private" not in task


def test_a_search_of_one_note_reads_it_and_a_session_with_no_prompt_is_none(shop, memory):
    session = Claude(shop, "Which port?")
    for place, mode in (("ports.md", "content"), ("backups.md", "count"), ("", "content")):
        session.calls("Grep", "All", pattern="All", path=str(memory / place), output_mode=mode)
    Claude(shop, "<command-name>/exit</command-name>\n<command-args></command-args>")
    assert (reads(), usage()["sessions"], usage()["notices"]) == ({"ports.md": 1}, 1, [])


def test_a_fix_that_a_hook_gave_counts(shop, memory):
    run("note", "add", "--kind", "gotcha", "--error", "no such table: orders", "Migrate first.")
    failure = {"tool_input": {"command": "make"}, "error": "no such table: orders"}
    event = json.dumps({"hook_event_name": "PostToolUseFailure", "cwd": str(shop)} | failure)
    done = subprocess.run([*NOTEDESK, "hook"], input=event, capture_output=True, text=True)
    given = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    Claude(shop, "One").is_briefed(given)
    assert ["migrate" in path for path in reads()] == [True]
