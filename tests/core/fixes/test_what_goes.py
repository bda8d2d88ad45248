import re
import shutil

import pytest
from pool_hosts import Person, pool_branches, pool_fixes, pool_history

from notedesk.core.notes.agents import BY_NAME
from notedesk.core.notes.settings.host import open_host
from notedesk.core.store.apply import apply
from notedesk.core.store.events import curation
from notedesk.core.store.plan import Actor, Change, Plan
from support import commit, git, write

ERROR, FIX = "sqlite3.OperationalError: database is locked", "Set a busy timeout."


def sent(person, pool):
    person.confirm()
    assert person.sync() == []
    return pool_fixes(pool)


@pytest.mark.parametrize("layout", [name for name in BY_NAME if not BY_NAME[name].loads_only])
def test_the_fix_alone_goes_in_any_layout(pool, alice, layout):
    write(alice.tree, {".notedesk.toml": f'dialect = "{layout}"\n'})
    path = alice.learn(ERROR, FIX, "--global")
    alice.run("note", "pin", path)
    assert sent(alice, pool) == [FIX]


def test_only_lessons_saved_here_with_an_error_go(tmp_path, pool, alice):
    lookalike = f"# Locked\n\nKind: gotcha\n\nError: {ERROR}\n\n%s\n"
    commit(tmp_path / "shared", {"shared.md": lookalike % "From the library."})
    alice.run("init", "--shared", tmp_path / "shared")
    write(alice.tree, {"by-hand.md": lookalike % "Written by hand."})
    alice.run("note", "add", "--kind", "decision", "We keep the database in one file.")
    alice.run("note", "add", "--kind", "gotcha", f"Error: {ERROR} means a second writer.")
    assert sent(alice, pool) == []
    assert (alice.tree / "shared.md").exists()


def test_earlier_lessons_go_only_when_asked_for(tmp_path, pool):
    bruno = Person(tmp_path, "bruno")
    bruno.learn(ERROR, FIX)
    assert "Not sent: 1 earlier lesson" in bruno.run("fixes", "on", pool).out
    assert sent(bruno, pool) == []
    assert FIX in bruno.run("fixes", "on", pool, "--earlier", "--dry-run").out
    assert sent(bruno, pool) == []
    bruno.run("fixes", "on", pool, "--earlier")
    bruno.run("fixes", "on", pool)
    assert sent(bruno, pool) == [FIX]
    bruno.run("fixes", "off")
    bruno.run("fixes", "on", pool)
    assert sent(bruno, pool) == []


def test_with_approval_on_only_approved_lessons_go(pool, alice):
    write(alice.tree, {".notedesk.toml": "approval = true\n"})
    good, bad, moved = (
        alice.learn(ERROR, fix, "--agent", "codex") for fix in (FIX, "Delete it.", "Reboot twice.")
    )
    assert sent(alice, pool) == []
    write(alice.tree, {good: (alice.tree / good).read_text().replace("busy", "longer")})
    alice.run("note", "approve", good)
    alice.run("note", "reject", bad)
    (alice.tree / moved).rename(alice.tree / "unapproved.md")
    assert sent(alice, pool) == ["Set a longer timeout."]


@pytest.mark.parametrize(
    "fix", ["Error: 5 is harmless, so retry.", "Kind: restart it.", "# is it."]
)
def test_a_fix_may_begin_like_a_label(pool, alice, fix):
    alice.learn(ERROR, fix)
    assert sent(alice, pool) == [fix]


def test_a_checkout_is_not_named_where_its_folder_differs_from_its_remote(pool, alice):
    alice.project = alice.project.rename(alice.project.with_name("umbrella-audit"))
    alice.learn(ERROR, "Stop the umbrella-audit worker.")
    assert sent(alice, pool) == ["Stop the <name> worker."]


def test_no_host_in_the_domain_of_a_private_remote_is_named(pool, alice):
    git(alice.project, "remote", "set-url", "origin", "git@git.initech.com:platform/billing.git")
    alice.learn("ssh: connect to host buildbox port 22", "Join vpn.initech.com, and wake buildbox.")
    assert sent(alice, pool) == ["Join <name>, and wake <name>."]
    assert not re.search("initech|buildbox", pool_history(pool))


def test_a_lesson_approved_on_another_machine_goes_from_where_it_was_saved(tmp_path, pool, alice):
    server = Person(tmp_path / "server", "alice")
    server.run("fixes", "on", pool)
    for person in (alice, server):
        write(person.tree, {".notedesk.toml": "approval = true\n"})
    waiting = server.learn(ERROR, FIX, "--agent", "codex")
    content = (server.tree / waiting).read_bytes()
    write(alice.tree, {waiting: content})
    path = alice.run("note", "approve", waiting, "--json").json["events"][0]["path"]
    assert sent(alice, pool) == sent(server, pool) == []
    carried = (
        Change(server.tree / waiting, waiting, content, None),
        Change(server.tree / path, path, None, content),
    )
    host = open_host(server.tree, server.environment, server.home)
    apply(host, Plan("Carried over", carried, by=Actor.POLICY))
    assert sent(server, pool) == sent(alice, pool) == [FIX]


WITHDRAWALS = {
    "retired": lambda who, path: who.run("note", "retire", path, "--why", "It was wrong."),
    "forgotten": lambda who, path: who.run("note", "forget", "--yes"),
    "undone": lambda who, path: (who.run("undo"), who.run("undo")),
    "kept": lambda who, path: who.run("fixes", "keep", path),
    "deleted": lambda who, path: (who.tree / path).unlink(),
    "rewritten": lambda who, path: write(
        who.tree, {path: (who.tree / path).read_text() + "\nOur customer is Umbrella.\n"}
    ),
}


@pytest.mark.parametrize("how", WITHDRAWALS)
def test_a_lesson_that_ends_is_withdrawn_without_a_trace(pool, alice, how):
    alice.learn(ERROR, "Close the other connection.", "--global")
    path = alice.learn(ERROR, FIX)
    assert len(sent(alice, pool)) == 2
    WITHDRAWALS[how](alice, path)
    assert alice.run("fixes", "status", "--json").json["withdrawing"][0]["fix"] == FIX
    alice.sync()
    assert pool_fixes(pool) == ["Close the other connection."]
    assert "busy" not in pool_history(pool)
    kept = (alice.home / ".local/state/notedesk/fixes").rglob("*")
    assert not any(b"busy" in file.read_bytes() for file in kept)


def test_a_lesson_stays_through_a_move_another_editor_and_pruning(pool, alice):
    path = alice.learn(ERROR, "Set a busy timeout for ledgerly.")
    alice.sync()
    text = (alice.tree / path).read_text().replace("busy timeout for", "busy\ntimeout for")
    write(alice.tree, {path: None, "moved.md": text.replace("\n", "\r\n")})
    for kept in alice.home.glob(".local/state/notedesk/*/kept"):
        shutil.rmtree(kept)
    assert sent(alice, pool) == ["Set a busy timeout for <name>."]


def test_a_tree_that_is_gone_or_unreadable_reports_nothing(pool, alice):
    second = write(alice.home / "second", {})
    alice.learn(ERROR, FIX, "--tree", second)
    assert sent(alice, pool) == [FIX]
    write(second, {".notedesk.toml": "not toml"})
    assert f"No fixes are shared from {second}" in alice.sync()[0]
    assert pool_branches(pool) == []
    shutil.rmtree(second)
    assert sent(alice, pool) == []


@pytest.mark.parametrize("place", ["projects", "global", "in the repository", "claude"])
def test_the_repository_is_not_named_wherever_its_lesson_is_kept(pool, alice, place):
    git(alice.project, "config", "user.name", "Alice Okonkwo")
    write(alice.home, {".gitconfig": "[user]\nname = Alice Okonkwo\n"})
    encoded = "".join(c if c.isalnum() else "-" for c in str(alice.project))
    flags = {
        "projects": (),
        "global": ("--global",),
        "in the repository": ("--tree", write(alice.project / "docs/agent-memory", {})),
        "claude": ("--tree", write(alice.home / ".claude/projects" / encoded / "memory", {})),
    }
    fix = "Okonkwo says: install @initech/ledgerly, and set LEDGERLY_HOME."
    alice.learn("ImportError: cannot import name 'Books' from 'ledgerly'", fix, *flags[place])
    assert sent(alice, pool) == ["<name> says: install @<name>/<name>, and set <name>_HOME."]
    if place != "in the repository":
        shutil.rmtree(alice.project / ".git")
        write(alice.home, {".gitconfig": None})
        alice.sync()
    assert not re.search("ledgerly|initech|okonkwo", pool_history(pool).lower())


def test_a_project_that_is_gone_before_the_first_sync_is_not_named(pool, alice):
    memory = write(alice.home / ".claude/projects/-srv-umbrella-payroll/memory", {})
    alice.learn(ERROR, "Stop the Umbrella payroll worker.", "--tree", memory)
    assert sent(alice, pool) == ["Stop the <name> <name> worker."]


def test_a_repository_that_the_journal_names_is_the_only_one_removed(pool, alice):
    host = open_host(alice.tree, alice.environment, alice.home)
    text = f"# Stop it\n\nError: {ERROR}\n\nStop payroll, and then ledgerly.\n"
    event = curation("note", "a.md", "saved", repository="github.com/umbrella/payroll")
    apply(
        host, Plan("Saved", (Change(alice.tree / "a.md", "a.md", None, text.encode()),), (event,))
    )
    assert sent(alice, pool) == ["Stop <name>, and then ledgerly."]


def test_a_lesson_that_stays_says_why(pool, alice):
    alice.learn("Error: command failed", FIX)
    assert sent(alice, pool) == []
    assert "too general" in alice.run("fixes", "status").out
