"""Kill the process, or fill the disk, at each step of each kind of plan."""

import errno
import json
import os
import random
import shutil
import signal
from itertools import count

import pytest

from notedesk.core.base.errors import NotedeskError
from notedesk.core.curate.actions import NoteActions
from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.lessons import Lesson, save_plan
from notedesk.core.review.reconcile import decide
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.items import Answer
from notedesk.core.store.plan import Actor, Change, Plan
from notedesk.core.store.repair import repair_plan
from notedesk.core.store.undo import History
from notedesk.core.sync.run import sync
from support import block, contents, run, write

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

STEPS = ("write", "fsync", "replace", "unlink", "mkdir", "rmdir")
BASE = "# A\n\none\n\ntwo\n"


def undo_of_a_move(site, snapshot):
    entry = apply(site.host, NoteActions(snapshot, "own.md").move("deep/own.md"))
    return History(site.host).inverse(entry)


def repair(site, _):
    site.ledger.write_bytes(site.ledger.read_bytes() + b'{"torn')
    return repair_plan(site.host)


def link(site, _):
    own = site.tree / "own.md"
    replaced = Change(own, "own.md", own.read_bytes(), None, link_after="a.md")
    missing = Change(site.tree / "b.md", "b.md", None, None, link_after="a.md")
    return Plan("Linked", (replaced, missing))


PLANS = {
    "merge": lambda site, snapshot: decide.merge(snapshot.survey.divergence("a.md"), Answer()),
    "keep local": lambda site, snapshot: decide.keep_local(
        snapshot.survey.divergence("a.md"), Answer()
    ),
    "guidance": lambda site, snapshot: decide.merge(
        snapshot.survey.divergence("AGENTS.md"), Answer()
    ),
    "skill": lambda site, snapshot: decide.merge(snapshot.survey.divergence("ship"), Answer()),
    "supersede": lambda site, snapshot: NoteActions(snapshot, "own.md").supersede("a.md"),
    "move": lambda site, snapshot: NoteActions(snapshot, "own.md").move("deep/own.md"),
    "delete": lambda site, snapshot: NoteActions(snapshot, "own.md").delete(),
    "lesson": lambda site, _: save_plan(
        AgentView.at(site.host, site.home), Lesson("gotcha", "Wait."), Actor.AGENT
    ),
    "sync": lambda site, _: sync(site.host, dry_run=True).plan,
    "undo": undo_of_a_move,
    "repair": repair,
    "link": link,
    "undo of a link": lambda site, _: History(site.host).inverse(apply(site.host, link(site, _))),
}


@pytest.fixture
def busy_site(site):
    site.share({"a.md": BASE})
    site.share_skills({"ship/SKILL.md": "one\n", "ship/old.md": "old\n"})
    run("sync")
    write(
        site.tree,
        {
            "a.md": BASE.replace("one", "mine"),
            "own.md": "# Own\n\nText.\n",
            "INDEX.md": "- `a.md`\n- `own.md`\n",
        },
    )
    site.share({"a.md": BASE + "\nthree\n", "new/b.md": "b\n", "AGENTS.shared.md": block("rule")})
    site.share_skills({"ship/SKILL.md": "two\n", "ship/old.md": None})
    site.inbox()
    return site


def apply_with_fault(host, plan, fault, at):
    """In a child process. Its exit status: 0 applied, 1 refused, 2 applied and never reached `at`."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    calls, status = count(), 3

    def faulty(name, real):
        def call(*arguments, **keywords):
            step = next(calls)
            # A full disk stays full, and still lets files be renamed and removed.
            if step == at or (fault == "full" and step > at and name in ("write", "mkdir")):
                if name == "write" and step == at:
                    real(arguments[0], arguments[1][: len(arguments[1]) // 2])
                if fault == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                if name not in ("unlink", "rmdir"):
                    raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **keywords)

        return call

    try:
        for name in STEPS:
            setattr(os, name, faulty(name, getattr(os, name)))
        apply(host, plan)
        status = 2 if next(calls) <= at else 0
    except NotedeskError:
        status = 1
    finally:
        os._exit(status)


def state_of(site):
    """The person's files, and the decisions in the ledger."""
    files = {
        p: c
        for p, c in contents(site.home).items()
        if p.startswith(("codex-notes", ".codex", "AGENTS", ".notedesk"))
    }
    lines = site.ledger.read_bytes().split(b"\n")
    return files, [json.loads(line)["decision"] for line in lines[:-1]], lines[-1]


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("kind", PLANS)
def test_a_plan_is_whole_or_absent(busy_site, tmp_path, kind, fault, thorough):
    site = busy_site
    plan = PLANS[kind](site, take_snapshot(site.host))
    shutil.rmtree(site.state / "cache")
    shutil.copytree(site.home, tmp_path / "saved", symlinks=True)
    absent, entries = state_of(site), len(History(site.host).entries)
    apply(site.host, plan)
    whole, rng, at = state_of(site), random.Random(f"{kind} {fault}"), 0
    assert whole != absent
    while True:
        for entry in site.home.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(tmp_path / "saved", site.home, symlinks=True, dirs_exist_ok=True)
        status = apply_with_fault(site.host, plan, fault, at)
        recover(site.host)
        allowed = {0: [whole], 2: [whole], 1: [absent], -signal.SIGKILL: [whole, absent]}[status]
        assert state_of(site) in allowed, f"at step {at}"
        assert len(History(site.host).entries) == entries + (state_of(site) == whole), (
            f"at step {at}"
        )
        if status == 2:
            break
        at += 1 if thorough else rng.randint(1, 7)
    assert at > 3


def test_recovery_never_writes_over_a_later_edit(busy_site, tmp_path):
    site = busy_site
    plan = PLANS["supersede"](site, take_snapshot(site.host))
    before = contents(site.tree)
    for at in count():
        assert apply_with_fault(site.host, plan, "kill", at) < 0
        if site.read("own.md").encode() != before["own.md"]:
            break
        for staged in site.tree.glob(".notedesk-*"):
            staged.unlink()
        for intent in ("undecided.json", "committed.json"):
            (site.host.state / intent).unlink(missing_ok=True)
    write(site.tree, {"a.md": "An agent rewrote this.\n"})
    assert "rolled back" in run("status").err
    assert contents(site.tree) == before | {"a.md": b"An agent rewrote this.\n"}
