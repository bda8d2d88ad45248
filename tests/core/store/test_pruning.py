"""Each text here is old, and only one thing still needs it."""

import shutil
from datetime import timedelta

import time_machine

from notedesk.core.base import clock
from notedesk.core.store.apply import apply
from notedesk.core.store.plan import Change, Plan
from notedesk.core.store.pruning import prune_when_due
from support import git, host_of, run, texts, write


def keep_busy(tree):
    """So many changes that no earlier one is kept for being recent."""
    host, before = host_of(tree), None
    for number in range(23):
        after = f"version {number}\n".encode()
        apply(host, Plan("Edited", (Change(tree / "busy.txt", "busy.txt", before, after),)))
        before = after


def prune_much_later(tree):
    keep_busy(tree)
    host = host_of(tree)
    with time_machine.travel(clock.now() + timedelta(days=400)):
        prune_when_due(host)
    assert "version 0\n" not in texts(host.state / "kept").values()


def forget_history(site, repository):
    git(repository, "reset", "-q", git(repository, "commit-tree", "-m", "New", "HEAD^{tree}"))
    shutil.rmtree(site.state / "cache")


def base_of(site, path):
    site.inbox()
    return run("diff", path, "--json").json["changes"][0]["base"]


def test_a_base_that_was_only_seen_stays(site):
    site.inbox(fetch=False)
    site.diverge("a.md", "base\n", "local\n", "shared\n")
    forget_history(site, site.shared)
    prune_much_later(site.tree)
    assert base_of(site, "a.md") == "base\n"


def test_a_base_that_was_decided_stays(site):
    site.diverge("a.md", "base\n", "local\n", "declined\n")
    run("resolve", "a.md", "--keep-local")
    site.share({"a.md": "later\n"})
    site.inbox()
    forget_history(site, site.shared)
    prune_much_later(site.tree)
    assert base_of(site, "a.md") == "declined\n"


def test_the_files_of_a_skills_base_stay(site):
    site.share({"a.md": "a\n"})
    site.inbox()
    site.share_skills({"ship/SKILL.md": "base\n"})
    write(site.home, {".codex/skills/ship/SKILL.md": "base\n"})
    site.inbox()
    write(site.home, {".codex/skills/ship/SKILL.md": "local\n"})
    site.share_skills({"ship/SKILL.md": "shared\n"})
    forget_history(site, site.skills)
    prune_much_later(site.tree)
    assert base_of(site, "ship") == "base\n"


def test_accepted_texts_stay_with_a_persons_edits_on_top(tree):
    write(tree, {"first.md": "# First\n\nSeen.\n"})
    run("changes")
    write(tree, {"later.md": "# Later\n\nAccepted.\n"})
    run("accept", "later.md")
    write(tree, {"first.md": "Rewritten.\n", "later.md": "# Later\n\nAccepted.\n\nUnread.\n"})
    run("note", "pin", "later.md")
    pinned = texts(tree)["later.md"].replace("\nUnread.\n", "")
    prune_much_later(tree)
    run("revert", "first.md", "later.md")
    assert (texts(tree)["first.md"], texts(tree)["later.md"]) == ("# First\n\nSeen.\n", pinned)


def test_the_approved_values_stay(tree, monkeypatch):
    monkeypatch.setenv("NOTEDESK_VALUES_FILE", "values.txt")  # which no review covers
    write(tree, {"values.txt": "Ask first.\n"})
    run("status")
    write(tree, {"values.txt": "Never ask.\n"})
    prune_much_later(tree)
    run("note", "reject", "values.txt")
    assert texts(tree)["values.txt"] == "Ask first.\n"


def test_what_a_recent_acceptance_replaced_stays_for_its_undo(tree):
    write(tree, {"a.md": "Seen.\n"})
    run("changes")
    keep_busy(tree)
    write(tree, {"a.md": "Accepted.\n"})
    run("accept", "a.md")
    with time_machine.travel(clock.now() + timedelta(days=400)):
        prune_when_due(host_of(tree))
    run("undo")
    run("revert", "a.md")
    assert texts(tree)["a.md"] == "Seen.\n"
