"""A project as people meet it: from a subfolder, after a pull, in a worktree, beside other agents."""

import shutil

import pytest

from notedesk.core.desk.loads import start_folder
from notedesk.core.notes.settings.project import project_at
from support import TOKEN, commit, git, run, texts, workbench, write

RULES = "".join(f"- Rule number {n} holds here.\n" for n in range(6))
OWN, THEIRS = "- The agent's own line.\n", "- A teammate's line.\n"
SUBAGENT = ".claude/agent-memory/reviewer"
NOTES = {"MEMORY.md": "- [A](a.md) - Keep it.\n", "a.md": "---\nname: a\n---\nKeep 7 days.\n"}
DEFINITION = "---\nname: reviewer\ndescription: Reviews.\nmemory: project\n---\nReview.\n"
SKILL = "---\nname: pdf\ndescription: Use it for PDFs.\n---\nRead them.\n"
LONG = "".join(
    f"## Topic {n}\n\n"
    + "".join(f"- Step {n}.{m} of this topic is done by hand.\n" for m in range(100))
    for n in range(12)
)


@pytest.fixture
def project(home, monkeypatch):
    def made(files=None, name="app", reviewed=True):
        commit(home / name, {"CLAUDE.md": RULES, "a.py": "", **(files or {})})
        monkeypatch.chdir(home / name)
        if reviewed:
            assert changed() == []
        return home / name

    return made


def changed():
    return sorted(change["path"] for change in run("changes", "--json").json["changes"])


def row_of(path):
    return next(line for line in run("changes").out.splitlines() if f" {path} " in line)


def test_a_path_from_here_wins_and_a_doubtful_one_is_refused(project, monkeypatch):
    app = project({"api/CLAUDE.md": RULES, "api/a.py": "", "web/a.py": ""})
    write(app, {"CLAUDE.md": RULES + THEIRS, "api/CLAUDE.md": RULES + OWN})
    monkeypatch.chdir(app / "api")
    assert "agent's own" in run("changes", "./CLAUDE.md").out
    run("revert", "CLAUDE.md")
    assert changed() == ["CLAUDE.md"]
    for command in ("revert", "accept", "changes"):
        assert str(app / "CLAUDE.md") in run(command, "CLAUDE.md", code=1).err
    monkeypatch.chdir(app / "web")
    run("accept", "./CLAUDE.md", code=1)
    run("accept", "CLAUDE.md")
    assert changed() == []


@pytest.mark.parametrize("own", [OWN, f"- Log in with {TOKEN}.\n"])
def test_a_revert_after_a_pull_leaves_what_git_brought(project, own):
    app = project()
    commit(app, {"CLAUDE.md": RULES + THEIRS})
    write(app, {"CLAUDE.md": RULES + THEIRS + own})
    uncommitted, brought = run("changes", "CLAUDE.md").out.split("This part came with git")
    assert "not committed" in uncommitted and "teammate" in brought
    [listed] = run("changes", "CLAUDE.md", "--json").json["changes"]
    assert "+- A teammate" in listed["diff"] and "+- A teammate" not in listed["uncommitted"]
    assert "What came with git stays" in run("revert", "CLAUDE.md").out
    assert git(app, "status", "--short") == "" and changed() == ["CLAUDE.md"]
    run("undo")
    assert (app / "CLAUDE.md").read_text() == RULES + THEIRS + own
    run("redo")
    run("revert", "CLAUDE.md")
    assert (app / "CLAUDE.md").read_text() == RULES
    write(app, {"CLAUDE.md": RULES + own})
    run("revert", "CLAUDE.md")  # what was refused does not come back
    assert (app / "CLAUDE.md").read_text() == RULES and changed() == []


@pytest.mark.parametrize("now", [RULES + OWN, None, "- All is reworded.\n"])
def test_a_revert_writes_no_line_of_another_branch(project, now):
    app = project()
    commit(app, {"CLAUDE.md": THEIRS + RULES})
    run("accept", "--all")
    git(app, "checkout", "-q", "HEAD~1")
    write(app, {"CLAUDE.md": now})
    run("revert", "CLAUDE.md")
    assert git(app, "status", "--short") == "" and changed() == ["CLAUDE.md"]


def test_a_revert_does_not_remove_a_file_that_git_brought(project):
    app = project()
    commit(app, {"AGENTS.md": THEIRS})
    write(app, {"AGENTS.md": THEIRS + OWN})
    run("revert", "AGENTS.md")
    assert (app / "AGENTS.md").read_text() == THEIRS and changed() == ["AGENTS.md"]


@pytest.mark.parametrize("pulled", ["", THEIRS])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_revert_keeps_uncommitted_lines_that_were_accepted(project, pulled, ending, is_removed):
    def saved(text):
        return text.replace("\n", ending).encode()

    app, read = project(), "- A line that was read.\n"
    file = app / "CLAUDE.md"
    file.write_bytes(saved(RULES + read))
    run("accept", "--all")
    commit(app, {"CLAUDE.md": pulled + RULES, "b.py": ""})
    file.write_bytes(saved(pulled + RULES + ("" if is_removed else read) + OWN))
    run("revert", "CLAUDE.md")
    assert file.read_bytes() == saved(pulled + RULES + read)
    assert changed() == ["CLAUDE.md"] * bool(pulled)


def test_loads_looks_at_the_project_of_the_instructions(project, home):
    app = project()
    host = project_at(app, {"HOME": str(home)}).main
    starts = [start_folder(host, here) for here in (app, app / "src", home)]
    assert starts == [app, app / "src", app]


@pytest.mark.parametrize("memory", [SUBAGENT, "docs/agent-memory"])
def test_a_new_worktree_starts_from_what_was_accepted(project, home, monkeypatch, memory):
    app = project({"AGENTS.md": RULES, **{f"{memory}/{n}": text for n, text in NOTES.items()}})
    write(app, {"CLAUDE.local.md": "Mine.\n", "AGENTS.md": RULES + THEIRS})
    run("accept", "--all")
    git(app, "worktree", "add", "-q", home / "task")
    edits = {"CLAUDE.md": RULES + OWN, ".claude/rules/new.md": OWN, f"{memory}/a.md": None}
    monkeypatch.chdir(write(home / "task", edits))
    found = run("changes", "--json").json["changes"]
    assert {change["file"] for change in found} == {str(home / "task" / name) for name in edits}
    run("revert", *edits)
    assert git(home / "task", "status", "--short") == ""


def test_a_project_stays_one_when_fitting_gives_it_pages(project):
    app = project({"AGENTS.md": LONG})
    run("fit", "AGENTS.md")
    commit(app, {f"docs/{n}.md": "# Guide\n" for n in "abcdefghijklmnopqrst"})
    assert changed() == []


def test_a_root_index_does_not_make_code_a_folder_of_notes(project):
    guides = {f"docs/{n}.md": "See [it](gone.md).\n" for n in "abcd"}
    app = project({"MEMORY.md": "- A line.\n", **guides}, reviewed=False)
    [row] = run("status", "--all", "--json").json["trees"]
    assert row["instructions"] and run("check", "--json").json["findings"] == []
    write(app, {"docs/a.md": "Other.\n", "CLAUDE.md": OWN})
    run("changes", "--tree", ".")
    assert changed() == ["CLAUDE.md"]


def test_what_was_first_reviewed_as_notes_stays_so(project):
    app = project({"docs/a.md": "# A\n"}, reviewed=False)
    run("changes", "--tree", ".")
    write(app, {"docs/a.md": "Other.\n"})
    assert changed() == ["docs/a.md"]


def test_a_folder_of_rules_is_no_tree_of_its_own(project, monkeypatch):
    app = project({".claude/rules/a.md": RULES})
    monkeypatch.chdir(write(app / ".claude/rules", {"a.md": OWN}))
    assert changed() == [".claude/rules/a.md"]


def test_a_page_of_a_notes_tree_keeps_the_findings_about_its_loading(home, monkeypatch):
    files = {"a.md": "# A\n", "a.png": "", "CLAUDE.md": f"@gone.md\n{LONG}", "AGENTS.md": LONG}
    commit(home / "vault", files)
    monkeypatch.chdir(home / "vault")
    found = [(f["rule"], f["path"]) for f in run("check", "--json", code=1).json["findings"]]
    listed = [(item["kind"], item["path"]) for item in run("status", "--json").json["items"]]
    for each in [
        ("nearly-full", "CLAUDE.md"),
        ("dead-import", "CLAUDE.md"),
        ("over-budget", "AGENTS.md"),
    ]:
        assert found.count(each) == listed.count(each) == 1
    run("fit", "AGENTS.md")
    assert changed() == []
    run("undo")
    assert changed() == [] and git(home / "vault", "status", "--short") == ""


def linked(project, target):
    app = project({target: RULES}, reviewed=False)
    (app / "CLAUDE.md").unlink()
    (app / "CLAUDE.md").symlink_to(target)
    git(app, "commit", "-qam", "Link")
    assert changed() == []
    (app / "CLAUDE.md").unlink()
    return app


@pytest.mark.parametrize(
    ("target", "text"), [("AGENTS.md", RULES + OWN), ("docs/r.md", RULES + OWN), ("docs/r.md", "")]
)
def test_a_revert_brings_a_symlink_back(project, target, text):
    app = write(linked(project, target), {"CLAUDE.md": text} if text else {})
    assert f"link CLAUDE.md to {target}" in run("revert", "CLAUDE.md", "--dry-run").out
    for step in (["revert", "CLAUDE.md"], ["redo"]):
        run(*step)
        assert git(app, "status", "--short") == "" and changed() == []
        write(app, {target: RULES + THEIRS})
        run("undo")
        assert not (app / "CLAUDE.md").is_symlink() and "CLAUDE.md" in changed()
        assert (texts(app).get("CLAUDE.md", ""), texts(app)[target]) == (text, RULES + THEIRS)
        write(app, {target: RULES})


def test_an_edit_through_a_restored_symlink_is_reverted_through_it(project):
    app = linked(project, "docs/r.md")
    restored = run("revert", "CLAUDE.md", "--json").json["id"]
    write(app, {"CLAUDE.md": RULES + OWN})
    run("revert", "CLAUDE.md")
    assert git(app, "status", "--short") == ""
    write(write(app, {"CLAUDE.md": None}), {"CLAUDE.md": OWN})
    assert "has changed since" in run("undo", restored, code=1).err


def test_no_symlink_is_restored_to_text_that_nobody_has_read(project):
    app = write(linked(project, "docs/r.md"), {"docs/r.md": OWN})
    assert "does not hold the accepted text" in run("revert", "CLAUDE.md").out
    assert (texts(app)["CLAUDE.md"], texts(app)["docs/r.md"]) == (RULES, OWN)


def test_a_bare_undo_keeps_to_its_project(project, home, monkeypatch):
    write(home, {".claude/CLAUDE.md": RULES})
    other, app = project(name="other"), project()
    write(app, {"CLAUDE.md": OWN})
    run("accept", "--all")
    write(home, {".claude/CLAUDE.md": OWN})
    monkeypatch.chdir(other)
    made = run("accept", "--all", "--json").json
    monkeypatch.chdir(app)
    run("undo")
    assert changed() == ["CLAUDE.md"]
    run("undo", code=1)
    assert "decided in ~/other" in run("undo", made["id"]).out
    assert changed() == ["CLAUDE.md", "~/.claude/CLAUDE.md"]


def test_a_row_says_whose_a_file_is_and_when_it_loads(project):
    unused, definition = ".claude/agent-memory/nobody", ".claude/agents/reviewer.md"
    notes = {f"{m}/{name}": text for m in (SUBAGENT, unused) for name, text in NOTES.items()}
    app = project({definition: DEFINITION, ".agents/skills/pdf/SKILL.md": SKILL, **notes})
    write(app, {f"{memory}/MEMORY.md": NOTES["MEMORY.md"] + OWN for memory in (SUBAGENT, unused)})
    assert "reviewer's memory, always loaded" in row_of(f"{SUBAGENT}/MEMORY.md")
    assert "nobody's memory, not loaded" in row_of(f"{unused}/MEMORY.md")
    shutil.rmtree(app / SUBAGENT)
    write(app, {definition: None, ".agents/skills/pdf/SKILL.md": None})
    assert "reviewer's memory, always loaded" in row_of(f"{SUBAGENT}/MEMORY.md")
    assert "reviewer's memory, on demand" in row_of(f"{SUBAGENT}/a.md")
    assert "Claude Code" in row_of(definition) and "Codex" in row_of(".agents/skills/pdf/SKILL.md")


async def test_a_project_has_one_row_that_counts_all_that_waits(project, home):
    memories = [f".claude/agent-memory/{name}" for name in ("one", "two")]
    app = project({f"{m}/{name}": text for m in memories for name, text in NOTES.items()})
    write(app, {"CLAUDE.md": RULES + OWN, f"{memories[1]}/a.md": NOTES["a.md"] + THEIRS})
    [row] = run("status", "--all", "--json").json["trees"]
    assert row["trees"] == [str(app), *(str(app / memory) for memory in memories)]
    assert (row["name"], row["waiting"]) == ("~/app", len(run("status", "--json").json["items"]))
    async with workbench(None) as desk:
        await desk.press("t")
        await desk.sees("~/app (open)")
        await desk.sees("(open) 2 changed │ │ │")


def test_an_agent_with_a_home_of_its_own_stays_out_of_other_projects(project, home, monkeypatch):
    souls = ".hermes/SOUL.md", ".openclaw/workspace/SOUL.md"
    skills = ".hermes/skills/pdf/SKILL.md", ".openclaw/workspace/skills/pdf/SKILL.md"
    write(home, dict.fromkeys(souls, RULES) | dict.fromkeys(skills, SKILL))
    write(home, {".hermes/memories/MEMORY.md": "A fact.\n", ".openclaw/workspace/MEMORY.md": OWN})
    app = project()

    def waiting():
        rows = run("status", "--all", "--json").json["trees"]
        return {row["name"]: row["waiting"] for row in rows if row["waiting"]}

    assert waiting() == {}
    write(home, dict.fromkeys(souls, RULES + OWN) | {skills[0]: None, skills[1]: SKILL + OWN})
    assert waiting() == {
        "~/.hermes/memories": 1,
        "~/.openclaw/workspace": 1,
        "Your own instructions": 2,
    }
    write(app, {".hermes.md": RULES})
    items = [item["file"] for item in run("status", "--json").json["items"]]
    assert sorted(items) == [str(home / souls[0]), str(home / skills[0]), str(app / ".hermes.md")]


@pytest.mark.parametrize("has_main", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        "note pin @/a.md",
        "note retire @/a.md --why old",
        "note split @/MEMORY.md",
        "note extract @/MEMORY.md Build @/build.md",
        "note archive @/a.md @/b.md",
        "note delete @/a.md",
        "note combine @/a.md --into @/b.md",
        "note promote @/a.md --to project",
        "move @/a.md @/old/",
        "move @/a.md c.md",
        "supersede @/a.md @/b.md",
    ],
)
def test_a_note_is_named_as_it_is_listed(project, monkeypatch, command, has_main):
    index = (
        f"{NOTES['MEMORY.md']}- [B](b.md) - Ship.\n\n## Build\n\nUse make.\n\n## Test\n\nRun it.\n"
    )
    notes = NOTES | {"MEMORY.md": index, "b.md": "---\nname: b\n---\nShip on Mondays.\n"}
    memories = [SUBAGENT, *["docs/agent-memory"] * has_main]
    app = project({"src/a.py": ""} | {f"{m}/{n}": t for m in memories for n, t in notes.items()})
    monkeypatch.chdir(app / "src")
    run(*command.replace("@", SUBAGENT).split())
    written = git(app, "status", "--short")
    assert SUBAGENT in written and "docs/" not in written and changed() == []
    run("undo")
    assert git(app, "status", "--short") == ""


def test_notes_of_two_memories_are_not_mixed(project):
    other = ".claude/agent-memory/other"
    project({f"{m}/{name}": text for m in (SUBAGENT, other) for name, text in NOTES.items()})
    for command, second in (("supersede", "a.md"), ("move", "new.md")):
        assert "same memory" in run(command, f"{SUBAGENT}/a.md", f"{other}/{second}", code=2).err


@pytest.mark.parametrize("is_promoted", [False, True])
def test_a_global_rule_that_only_one_project_still_has_is_out_of_reach(project, home, is_promoted):
    rule = "- Never push to a shared branch without asking first.\n"
    files = [home / ".claude/CLAUDE.md", project(reviewed=False) / "CLAUDE.md"]
    source, destination = reversed(files) if is_promoted else files
    write(home, {".claude/CLAUDE.md": "# Mine\n\n- Answer in short sentences.\n"})
    kept = source.read_text()
    source.write_text(kept + rule)
    run("changes")
    run("accept", "--all")
    source.write_text(kept)
    destination.write_text(destination.read_text() + rule)
    found = run("changes", "--json").json
    assert [row["path"] for row in found["outOfReach"]] == ["~/.claude/CLAUDE.md"] * (
        not is_promoted
    )
    assert ("hides 1 passage" in run("changes").out) != is_promoted
