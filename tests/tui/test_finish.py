from notedesk.core.store.apply import apply
from notedesk.core.store.plan import Acceptance, Plan
from support import commit, git, host_of, run, texts, workbench, write

STALE = {f"{name}.md": f"# {name}\n\nStatus: draft\nDate: 2020-01-01\n" for name in "ab"}


async def settle(desk):
    await desk.press("=")
    await desk.type("done")


def hook(tree, script):
    (write(tree / ".git/hooks", {"pre-commit": f"#!/bin/sh\n{script}\n"}) / "pre-commit").chmod(
        0o755
    )


async def test_a_pass_is_shown_net_of_undos_without_git(tree):
    write(tree, STALE)
    async with workbench(tree) as desk:
        await settle(desk)
        await settle(desk)
        assert "C shows what this pass changed" in desk.words
        await desk.press("u", "C")
        assert "1 decision, 1 file changed" in desk.words and "b.md" not in desk.words
        await desk.press("j")
        assert "draft done" in desk.words
        await desk.press("c")
        assert "not in a git repository" in desk.words


async def test_one_key_commits_the_pass_with_its_monthly_entry(tree):
    commit(tree, STALE | {"ledger/README.md": "# Ledger\n"})
    async with workbench(tree) as desk:
        await settle(desk)
        await desk.press("C", "e", "ctrl+u")
        await desk.type("Close a")
        await desk.press("c")
        assert "Committed 2 files to main" in desk.words
    assert git(tree, "log", "-1", "--format=%B") == "Close a"
    assert git(tree, "status", "--short") == ""
    assert "".join(texts(tree / "ledger").values()).count("Notedesk review") == 1


async def test_accepted_notes_and_decisions_go_in_when_asked(tree):
    commit(tree, STALE)
    write(tree, {"new.md": "# New\n"})
    apply(host_of(tree), Plan("Accepted new.md", accepts=(Acceptance("new.md", b"# New\n"),)))
    async with workbench(tree) as desk:
        await desk.press("a", "C")
        assert "new.md accepted, not included" in desk.words
        await desk.press("i", "M", "y", "c", "q", "a", "C", "c")
    assert git(tree, "status", "--short") == ""
    assert git(tree, "show", "HEAD:.decisions.jsonl").count('"confirmed"') == 2


async def test_what_changed_after_it_was_shown_is_not_committed(tree):
    first = commit(tree, STALE)
    async with workbench(tree) as desk:
        await settle(desk)
        await desk.press("C")
        write(tree, {"a.md": (tree / "a.md").read_text() + "\nForeign.\n"})
        await desk.press("c")
        assert git(tree, "rev-parse", "HEAD") == first and "a.md to commit in part" in desk.words
        hook(tree, "echo Too loud; exit 1")
        await desk.press("c")
        assert "Not committed" in desk.words and "Too loud" in desk.words


def test_a_hook_can_ask_on_the_terminal(tree, terminal):
    commit(tree, STALE)
    hook(tree, 'echo "Sure?" > /dev/tty; read answer < /dev/tty; test "$answer" = yes')
    screen = terminal(tree)
    screen.sees("[1 Inbox 2]")
    screen.press("=", "done", "Enter", "C")
    screen.sees("commits 1 file to main")
    screen.press("c")
    screen.sees("Sure?")
    screen.press("yes", "Enter")
    screen.sees("Committed 1 file to main")
    assert git(tree, "status", "--short") == ""


async def test_a_move_is_one_row(tree):
    commit(tree, STALE)
    run("move", "a.md", "old/a.md")
    async with workbench(tree) as desk:
        await desk.press("C")
        assert "move a.md -> old/a.md to commit" in desk.words and "delete" not in desk.words
