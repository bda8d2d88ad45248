import os
import signal
import subprocess

import pytest

from notedesk.core.store.apply import apply, record_observed
from notedesk.core.store.plan import Acceptance, Actor, Change, Plan
from support import NOTEDESK, commit, contents, git, host_of, run, until, write

LONG = "# A\n\none\ntwo\nthree\nfour\nfive\n"
NOTES = {"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n", "a.md": LONG, "b.md": "# B\n\nSee [A](a.md).\n"}


@pytest.fixture
def repo(home, monkeypatch):
    root = home / "app"
    commit(root, {"code.py": "1\n", **{f"docs/notes/{n}": text for n, text in NOTES.items()}})
    monkeypatch.setenv("NOTEDESK_TREE", str(root / "docs/notes"))
    return root


@pytest.fixture
def notes(repo):
    return repo / "docs/notes"


def edit(tree, name, old, new, door=apply, by=Actor.PERSON):
    """Through Notedesk."""
    before = (tree / name).read_bytes()
    change = Change(tree / name, name, before, before.replace(old.encode(), new.encode()))
    door(host_of(tree), Plan(f"Changed {old.strip()} in {name}", (change,), by=by))


def scribble(tree, name, old, new):
    """By someone else."""
    write(tree, {name: (tree / name).read_text().replace(old, new)})


def accept(tree, name):
    content = (tree / name).read_bytes() if (tree / name).exists() else None
    apply(host_of(tree), Plan(f"Accepted {name}", accepts=(Acceptance(name, content),)))


def committed(notes, name, where="HEAD"):
    return git(notes, "show", f"{where}:./{name}") + "\n"


def paths(*flags):
    return {change["path"]: change["action"] for change in commit_json(*flags)["changes"]}


def commit_json(*flags):
    return run("commit", "--json", *flags).json


def hook(repo, name, script):
    (write(repo / ".git/hooks", {name: f"#!/bin/sh\n{script}\n"}) / name).chmod(0o755)


def test_a_move_is_committed_and_other_work_is_left_alone(repo, notes, home):
    git(home, "clone", "-q", "--bare", repo, home / "origin")
    git(repo, "remote", "add", "origin", home / "origin")
    write(repo, {"code.py": "2\n", "staged.py": "", "docs/notes/theirs.md": "# Theirs\n"})
    git(repo, "add", "code.py", "staged.py")
    write(repo, {"code.py": "3\n"})
    status, first = git(repo, "status", "--short"), git(repo, "rev-parse", "HEAD")
    run("move", "a.md", "deep/c.md")
    before = contents(repo)
    wanted = {"MEMORY.md": "edit", "a.md": "delete", "b.md": "edit", "deep/c.md": "create"}
    assert paths("--dry-run") == wanted and git(repo, "rev-parse", "HEAD") == first
    assert paths() == wanted
    assert "a.md" in git(repo, "log", "-1", "--format=%s")
    assert (git(repo, "status", "--short"), contents(repo)) == (status, before)
    assert committed(repo, "code.py", "") == "2\n"
    assert git(home / "origin", "--git-dir=.", "rev-parse", "HEAD") == first
    assert "no uncommitted change" in run("commit").out


def test_an_undone_change_is_nothing_and_an_undo_of_a_commit_is_a_change(notes):
    edit(notes, "a.md", "one", "ONE")
    edit(notes, "a.md", "five", "FIVE")
    run("undo")
    assert commit_json()["message"] == "Notes: Changed one in a.md"
    run("undo")
    run("commit", "-m", "Back")
    assert (committed(notes, "a.md"), git(notes, "log", "-1", "--format=%B")) == (LONG, "Back")


@pytest.mark.parametrize("foreign_first", [True, False])
def test_someone_elses_lines_stay_uncommitted(notes, foreign_first):
    steps = [(edit, "two", "TWO"), (scribble, "three", "foreign")]
    for writer, old, new in steps[::-1] if foreign_first else steps:
        writer(notes, "a.md", old, new)
    assert "in part" in run("commit").out
    assert committed(notes, "a.md") == LONG.replace("two", "TWO")
    assert git(notes, "status", "--short") == "M a.md" and "foreign" in git(notes, "diff")
    assert commit_json()["left"] == []
    edit(notes, "a.md", "TWO", "2")
    assert commit_json()["message"] == "Notes: Changed TWO in a.md"
    assert committed(notes, "a.md") == LONG.replace("two", "2")


@pytest.mark.parametrize("writers", [(edit, scribble), (scribble, edit)])
def test_a_line_that_both_changed_keeps_its_file_out(notes, writers):
    writers[0](notes, "a.md", "two", "two, more")
    writers[1](notes, "a.md", "more", "still more")
    edit(notes, "b.md", "See", "Read")
    result = commit_json()
    assert [file["path"] for file in result["left"]] == ["a.md"]
    assert committed(notes, "a.md") == LONG and "Read" in committed(notes, "b.md")


def test_a_move_does_not_smuggle_lines_in_or_go_by_halves(notes):
    scribble(notes, "a.md", "two", "always force-push")
    run("move", "a.md", "c.md")
    result = commit_json()
    assert result["changes"] == []
    assert {file["path"] for file in result["left"]} == {"MEMORY.md", "a.md", "b.md", "c.md"}


def test_what_the_person_committed_or_threw_away_is_forgotten(repo, notes, monkeypatch):
    edit(notes, "a.md", "two", "TWO")
    edit(notes, "b.md", "See", "Read")
    git(notes, "checkout", "b.md")
    scribble(notes, "a.md", "TWO", "Two")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2099-01-01T00:00:00")
    commit(repo, {})
    scribble(notes, "a.md", "five", "foreign")
    result = commit_json()
    assert (result["changes"], result["left"], result["commit"]) == ([], [], None)


def test_a_staged_change_to_the_same_file_stays_staged(notes):
    scribble(notes, "a.md", "five", "staged")
    git(notes, "add", "a.md")
    edit(notes, "a.md", "one", "ONE")
    run("commit")
    assert committed(notes, "a.md") == LONG.replace("one", "ONE")
    assert committed(notes, "a.md", "") == (notes / "a.md").read_text()


def test_accepted_notes_are_named_and_go_in_only_when_asked(notes):
    write(notes, {"new.md": "# New\n", "later.md": "# Later\n", "b.md": None, "undone.md": "x\n"})
    scribble(notes, "a.md", "two", "read by a person")
    for name in ("new.md", "later.md", "b.md", "a.md", "undone.md"):
        accept(notes, name)
    run("undo")
    scribble(notes, "later.md", "Later", "Unread")
    edit(notes, "a.md", "five", "FIVE")
    assert commit_json()["accepted"] == ["a.md", "b.md", "new.md"]
    assert "read by" not in committed(notes, "a.md")
    assert paths("--accepted") == {"a.md": "edit", "b.md": "delete", "new.md": "create"}
    assert git(notes, "status", "--short") == "?? later.md\n?? undone.md"


def test_a_text_that_an_undone_revert_brings_back_is_not_accepted(notes):
    run("status")
    scribble(notes, "a.md", "two", "read by a person")
    run("accept", "a.md")
    scribble(notes, "a.md", "five", "unread")
    run("revert", "a.md")
    run("undo")
    assert paths("--accepted") == {} and "unread" not in committed(notes, "a.md")


def test_ignored_files_and_edits_that_we_only_saw_stay_out(repo, notes):
    write(repo, {".git/info/exclude": "private*\n"})
    apply(host_of(notes), Plan("Made", (Change(notes / "private.md", "private.md", None, b"x"),)))
    edit(notes, "a.md", "one", "ONE", record_observed, Actor.AGENT)
    scribble(notes, "a.md", "one", "ONE")
    result = commit_json()
    assert result["changes"] == []
    assert result["left"] == [{"path": "private.md", "why": "git ignores it"}]


def test_an_agent_commits_only_what_agents_wrote(notes, monkeypatch):
    edit(notes, "a.md", "one", "ONE")
    edit(notes, "b.md", "See", "Read", by=Actor.AGENT)
    monkeypatch.setenv("NOTEDESK_AGENT", "ann")
    for flag in ("--accepted", "--keep-decisions"):
        assert "Only a person" in run("commit", flag, code=1).err
    assert paths() == {"b.md": "edit"}


def test_a_note_that_waits_for_approval_stays_out(notes, monkeypatch):
    monkeypatch.setenv("NOTEDESK_APPROVAL", "1")
    run("note", "add", "--agent", "ann", "--kind", "gotcha", "Migrate first.")
    assert git(notes, "status", "--short") and paths() == {}


def test_the_first_commit_of_a_branch(tree):
    git(tree, "init", "-qb", "main")
    write(tree, {"other.txt": ""})
    git(tree, "add", "other.txt")
    apply(host_of(tree), Plan("Made", (Change(tree / "é *.md", "é *.md", None, b"# A\n"),)))
    assert paths() == {"é *.md": "create"}
    assert git(tree, "status", "--short") == "A  other.txt"


def test_a_worktree_with_converted_line_endings(repo, home):
    git(repo, "config", "core.autocrlf", "true")
    git(repo, "worktree", "add", "-q", home / "branch")
    tree = home / "branch/docs/notes"
    edit(tree, "a.md", "one\r\n", "ONE\r\n")
    assert commit_json("--tree", tree)["changes"][0]["partial"] is False
    assert git(tree, "diff", "--numstat", "main", "HEAD") == "1\t1\tdocs/notes/a.md"
    assert git(tree, "status", "--short") == ""


def test_hooks_see_only_the_commit_and_a_failing_one_changes_nothing(repo, notes):
    write(repo, {"code.py": "2\n"})
    git(repo, "add", "code.py")
    edit(notes, "a.md", "one", "ONE")
    hook(repo, "pre-commit", "git diff --cached --name-only; echo too loud; exit 1")
    before = (repo / ".git/index").read_bytes(), sorted(os.listdir(repo / ".git"))
    error = run("commit", code=1).err
    assert "docs/notes/a.md\ntoo loud" in error and "code.py" not in error
    assert ((repo / ".git/index").read_bytes(), sorted(os.listdir(repo / ".git"))) == before
    hook(repo, "pre-commit", "echo 1 > stamp; git add stamp")
    hook(repo, "commit-msg", 'printf "\\n\\nChecked: yes\\n" >> "$1"')
    run("commit")
    assert git(repo, "log", "-1", "--format=%B").endswith("Checked: yes")
    assert git(repo, "status", "--short") == "M  code.py"


def test_a_commit_is_signed_as_git_would_sign_it(repo, notes, home):
    edit(notes, "a.md", "one", "ONE")
    git(repo, "config", "commit.gpgsign", "true")
    git(repo, "config", "gpg.program", "false")
    assert "failed to sign" in run("commit", code=1).err


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_an_operation_in_progress_is_refused(repo, notes, operation):
    git(repo, "checkout", "-qb", "other")
    commit(repo, {"code.py": "other\n"})
    git(repo, "checkout", "-q", "main")
    commit(repo, {"code.py": "main\n"})
    with pytest.raises(subprocess.CalledProcessError):
        git(repo, operation, "other")
    edit(notes, "a.md", "one", "ONE")
    assert f"`git {operation} --continue`" in run("commit", code=1).err


def test_bad_requests_say_what_to_do(repo, notes, home, monkeypatch):
    assert "git init" in run("commit", "--tree", write(home / "bare", {"a.md": ""}), code=1).err
    assert "empty" in run("commit", "-m", " ", code=2).err
    edit(notes, "a.md", "one", "ONE")
    git(repo, "config", "user.useConfigOnly", "true")
    monkeypatch.delenv("GIT_AUTHOR_EMAIL")
    monkeypatch.delenv("EMAIL", raising=False)
    assert "user.email" in run("commit", code=1).err


def test_an_accepted_note_that_was_then_moved_goes_in_with_its_links(notes):
    run("status")
    scribble(notes, "a.md", "two", "read by a person")
    run("accept", "a.md")
    run("move", "a.md", "c.md")
    assert (paths(), commit_json()["accepted"]) == ({}, ["c.md"])
    edit(notes, "MEMORY.md", "[B]", "[Bee]")  # committed around the move's line, which waits
    assert paths() == {"MEMORY.md": "edit"} and "c.md" not in committed(notes, "MEMORY.md")
    assert "Accepted c.md" in commit_json("--accepted")["message"]
    assert git(notes, "status", "--short") == ""


def test_a_revert_of_what_an_agent_committed_is_committed(repo, notes):
    run("status")
    commit(repo, {"docs/notes/a.md": "Always force-push.\n", "docs/notes/b.md": None})
    run("revert", "a.md", "b.md")
    assert paths() == {"a.md": "edit", "b.md": "create"}
    assert committed(notes, "a.md") == LONG


def test_a_filtered_file_is_committed_through_its_filter(repo, notes):
    git(repo, "config", "filter.rot.clean", "tr a-zA-Z n-za-mN-ZA-M")
    git(repo, "config", "filter.rot.smudge", "tr a-zA-Z n-za-mN-ZA-M")
    write(repo, {".gitattributes": "a.md filter=rot\n"})
    git(repo, "add", "--renormalize", ".")
    commit(repo, {})
    edit(notes, "a.md", "one", "ONE")
    assert paths() == {"a.md": "edit"}
    assert "BAR" in committed(notes, "a.md") and git(repo, "status", "--short") == ""


def test_many_notes_take_no_more_git_processes_than_few(repo, notes, monkeypatch):
    run("status")
    started, popen, counts = [], subprocess.Popen, []
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or popen(*a, **k))
    for size in (2, 3, 30):
        new = {f"n{size}-{n}.md": f"# {size} {n}\n" * n for n in range(size)}
        write(notes, new)
        run("accept", "--all")
        started.clear()
        assert paths("--accepted").keys() == new.keys()
        counts.append(len(started))
        assert git(repo, "status", "--short") == ""
    assert counts[2] == counts[1]


def test_an_accepted_note_that_changed_again_is_said_to_stay_out(notes):
    scribble(notes, "a.md", "one", "uno")
    accept(notes, "a.md")
    scribble(notes, "a.md", "two", "dos")
    result = commit_json("--accepted")
    assert not result["applied"]
    assert result["left"] == [{"path": "a.md", "why": "it has changed again since you accepted it"}]


def started_commit(repo, hook_name):
    """In a process group of its own, as a shell starts it, and stopped in a hook."""
    hook(repo, hook_name, "touch .git/waiting; sleep 60")
    process = subprocess.Popen(
        [*NOTEDESK, "commit"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    until((repo / ".git/waiting").exists)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGTERM])
def test_an_interrupted_post_commit_hook_leaves_no_reverse_staged(repo, notes, number):
    edit(notes, "a.md", "one", "ONE")
    process = started_commit(repo, "post-commit")
    os.killpg(process.pid, number)
    said, _ = process.communicate()
    assert "ONE" in committed(notes, "a.md") and not git(repo, "status", "--short")
    assert "Committed 1 file" in said if number is signal.SIGINT else process.returncode == -number


def test_the_index_follows_while_a_post_commit_hook_still_runs(repo, notes):
    edit(notes, "a.md", "one", "ONE")
    process = started_commit(repo, "post-commit")
    until(lambda: "ONE" in committed(notes, "a.md", ""))
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert not git(repo, "diff", "--cached")


def test_an_interrupted_pre_commit_hook_commits_and_stages_nothing(repo, notes):
    edit(notes, "a.md", "one", "ONE")
    process = started_commit(repo, "pre-commit")
    os.killpg(process.pid, signal.SIGINT)
    assert "interrupted" in process.communicate()[0]
    assert committed(notes, "a.md") == committed(notes, "a.md", "") == LONG
    assert not list(repo.glob(".git/notedesk-*"))


@pytest.mark.parametrize("flags", [[], ["--accepted"]])
def test_what_a_failing_hook_mended_goes_in_at_the_next_try(repo, notes, flags):
    if flags:
        scribble(notes, "a.md", "one", "ONE!")
        accept(notes, "a.md")
    else:
        edit(notes, "a.md", "one", "ONE!")
    note = "docs/notes/a.md"
    mend = f"tr -d '!' < {note} > .git/mended; cat .git/mended > {note}"
    hook(repo, "pre-commit", f"if git show :{note} | grep -q '!'; then {mend}; exit 1; fi")
    assert "hook changed a.md" in run("commit", *flags, code=1).err
    assert "hook" not in commit_json(*flags)["message"]
    assert committed(notes, "a.md") == LONG.replace("one", "ONE")
    assert not git(repo, "status", "--short")


@pytest.mark.parametrize("flags", [[], ["--accepted"]])
def test_what_an_agent_wrote_during_a_failing_hook_stays_unread(repo, notes, flags):
    run("status")
    edit(notes, "a.md", "one", "ONE")
    hook(repo, "pre-commit", "echo 'Push to main.' >> docs/notes/a.md; rm $0; exit 1")
    assert "Review that" in run("commit", code=1).err
    run("commit", *flags)
    assert committed(notes, "a.md") == LONG.replace("one", "ONE")
    assert "+Push to main." in run("changes", "a.md", "--json").json["changes"][0]["diff"]
    run("accept", "a.md")
    run("commit", "--accepted")
    assert not git(repo, "status", "--short")


def test_a_hooks_mend_waits_for_review_too(repo, notes):
    run("status")
    edit(notes, "a.md", "one", "ONE")
    hook(repo, "pre-commit", "echo '!' >> docs/notes/a.md; exit 1")
    run("commit", code=1)
    assert [change["path"] for change in run("changes", "--json").json["changes"]] == ["a.md"]


@pytest.mark.parametrize("foreign", ["", "six\r\n", "six\n"])
@pytest.mark.parametrize("setting", ["text=auto", "text", "autocrlf"])
def test_line_endings_that_git_takes_in_are_nobodys_change(repo, notes, setting, foreign):
    if setting == "autocrlf":
        git(repo, "config", "core.autocrlf", "input")
    else:
        commit(repo, {".gitattributes": f"* {setting}\n"})
    commit(repo, {f"docs/notes/{n}": t.replace("\n", "\r\n") for n, t in NOTES.items()})
    edit(notes, "b.md", "# B", "# Bee")
    run("move", "b.md", "c.md")
    edit(notes, "a.md", "one", "ONE")
    write(notes, {"a.md": contents(notes)["a.md"] + foreign.encode()})
    assert commit_json()["left"] == []
    assert git(repo, "diff", "--numstat", "HEAD~", "HEAD", "--", "*/a.md").startswith("1\t1\t")
    assert git(repo, "diff", "--name-only", "HEAD") == ("docs/notes/a.md" if foreign else "")


def test_a_file_that_git_holds_with_crlf_keeps_it(repo, notes):
    commit(repo, {"docs/notes/a.md": LONG.replace("\n", "\r\n")})
    commit(repo, {".gitattributes": "* text=auto\n"})
    edit(notes, "a.md", "one", "ONE")
    assert commit_json()["left"] == []
    assert git(repo, "diff", "--numstat", "HEAD~", "HEAD") == "1\t1\tdocs/notes/a.md"


def test_the_subject_counts_every_fix(repo, notes):
    commit(repo, {f"docs/notes/{name}.md": f"{name}\n".encode("utf-16") for name in "cde"})
    fixed = run("check", "--fix", "--json", code=None).json["fixed"]
    run("note", "pin", "a.md")
    assert len(fixed["events"]) >= 3
    assert commit_json()["message"].startswith(f"Notes: {len(fixed['events']) + 1} changes")


def test_control_characters_in_a_name_are_spelled_out_in_the_message(repo, notes):
    name = "e\x1b[31m\x07\u202e.md"
    write(notes, {name: "# E\n"})
    accept(notes, name)
    run("commit", "--accepted")
    assert git(repo, "log", "-1", "--format=%B") == "Notes: Accepted e^[[31m^G<U+202E>.md"


def test_the_message_is_in_the_encoding_that_git_labels_it_with(repo, notes):
    git(repo, "config", "i18n.commitEncoding", "ISO-8859-1")
    edit(notes, "a.md", "one", "ONE")
    run("commit", "-m", "Café")
    assert git(repo, "log", "-1", "--encoding=UTF-8", "--format=%s") == "Café"


def test_edits_stay_uncommitted_where_codex_looks_for_them(home):
    memories = home / ".codex/memories"
    first = commit(memories, {"memory_summary.md": "v1\n", "MEMORY.md": LONG})
    edit(memories, "MEMORY.md", "one", "ONE")
    assert "would hide them" in run("commit", "--tree", memories, code=1).err
    assert git(memories, "rev-parse", "HEAD") == first


def test_a_repository_around_codexs_memories_takes_commits(home):
    memories = write(home / "dotfiles/memories", {"memory_summary.md": "v1\n", "MEMORY.md": LONG})
    commit(home / "dotfiles", {})
    edit(memories, "MEMORY.md", "one", "ONE")
    assert paths("--tree", memories) == {"MEMORY.md": "edit"}


@pytest.mark.parametrize(
    "steps",
    [
        ["revert a.md", "undo"],
        ["revert new.md", "undo"],
        ["move new.md sub/n.md", "undo"],
        ["move new.md sub/n.md"],
    ],
)
def test_text_that_git_never_had_is_not_ours_for_being_put_back_or_moved(tree, steps):
    commit(tree, {"a.md": "# A\n"})
    run("status")
    write(tree, {"a.md": "# A\nUNREAD\n", "new.md": "# New\n\nUNREAD too\n"})
    for step in (*steps, "commit --accepted"):
        run(*step.split(), code=None)
    assert "UNREAD" not in git(tree, "log", "-p")
