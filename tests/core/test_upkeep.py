"""A snapshot only reads. What must be written is a step of its own."""

import os
from contextlib import contextmanager

import pytest

from notedesk.cli.demo.build import demo_host
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.desk.sources import SOURCES
from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Source
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.plan import Change, Plan
from notedesk.core.store.transaction import Transaction
from support import contents, host_of, write


@contextmanager
def only_caches_change(home):
    def files():
        return {
            path: text for path, text in contents(home).items() if not path.startswith(".cache/")
        }

    before = files()
    yield
    assert files() == before


def read_snapshot(host):
    """With none of the upkeep that `take_snapshot` does first."""
    return Snapshot(host, read_tree(host), read_ledger(host))


def read_all_of(host):
    snapshot = read_snapshot(host)
    _ = snapshot.concerns, snapshot.notices, [item.evidence() for item in snapshot.items]
    return snapshot


def test_reading_every_source_of_the_demo_writes_only_caches(home):
    host = demo_host(home, os.environ)
    with only_caches_change(home):
        assert len(read_all_of(host).items) > 10


def test_a_first_sight_is_taken_by_the_step_and_not_by_the_reading(site):
    host = host_of(write(site.tree, {"a.md": "# A\n\nKeep 7 days.\n"}))
    with only_caches_change(site.home):
        assert list(read_all_of(host).review.differing) == ["a.md"]
    assert take_snapshot(host).review.differing == {}


def test_sides_are_seen_equal_by_the_step_and_not_by_the_reading(site):
    site.share({"a.md": "one\n"})
    site.inbox()
    host = host_of(write(site.tree, {"a.md": "one\n"}))
    with only_caches_change(site.home):
        read_all_of(host)
    take_snapshot(host)
    write(site.tree, {"a.md": "two\n"})
    assert read_snapshot(host).survey.divergence("a.md").base.source == "reviewed"


def test_an_interrupted_plan_is_settled_by_the_step_and_not_by_the_reading(site, monkeypatch):
    host = host_of(write(site.tree, {"a.md": "one\n"}))
    take_snapshot(host)
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        for method in ("_write_files", "roll_back"):
            killed.setattr(Transaction, method, lambda *_, **__: exit())
        apply(host, Plan("Edited a.md", (Change(site.tree / "a.md", "a.md", b"one\n", b"two\n"),)))
    with only_caches_change(site.home):
        read_all_of(host)
    assert take_snapshot(host).notices[0].startswith("An interrupted change was")


def test_a_late_write_is_brought_in_by_the_step_and_not_by_the_reading(site):
    host, file = host_of(write(site.tree, {"a.md": "one\n"})), site.tree / "a.md"
    take_snapshot(host)
    with open(file, "a") as agent:
        apply(host, Plan("Edited a.md", (Change(file, "a.md", b"one\n", b"two\n"),)))
        agent.write("late\n")
    with only_caches_change(site.home):
        read_all_of(host)
    take_snapshot(host)
    assert file.read_text() == "two\nlate\n"


def test_every_listed_source_is_one(tree):
    snapshot = take_snapshot(host_of(write(tree, {"a.md": "# A\n"})))
    assert all(isinstance(listed.opened(snapshot), Source) for listed in SOURCES)
