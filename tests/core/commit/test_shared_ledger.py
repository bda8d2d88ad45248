from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from support import commit, git, host_of, run

STALE = {
    name: f"# {name}\n\nStatus: pending\nDate: 2020-01-01\n" for name in ("a.md", "b.md", "c.md")
}


def confirm(host, path, why=""):
    item = next(item for item in take_snapshot(host).items if item.path == path)
    apply(host, item.choice("apply").plan(Answer(why=why)))


def stale(tree):
    items = run("status", "--json", "--tree", tree).json["items"]
    return [item["path"] for item in items if item["kind"] == "stale-status"]


def test_a_confirmed_status_stays_confirmed_in_a_fresh_clone(tree, home, monkeypatch):
    commit(tree, STALE | {".notedesk.toml": "snooze_days = 3\n", ".gitattributes": "*.png binary"})
    host = host_of(tree)  # as a workbench that stays open has it
    confirm(host, "a.md", f"See {home}/plans.txt")
    assert "--keep-decisions" in run("commit").out
    git(home, "clone", "-q", tree, home.parent / "early")
    assert "a.md" in stale(home.parent / "early")
    run("commit", "--keep-decisions", "--dry-run")
    assert git(tree, "status", "--short") == ""
    run("commit", "--keep-decisions")
    confirm(host, "b.md", f"See {tree}/a.md")
    assert run("commit", "--json").json["message"] == "Notes: Confirmed: b.md (stale-status)"
    assert git(tree, "status", "--short") == ""
    assert str(home) not in (tree / ".decisions.jsonl").read_text()
    git(home, "clone", "-q", tree, home.parent / "clone")
    monkeypatch.setenv("HOME", str(home.parent / "teammate"))
    assert stale(home.parent / "clone") == ["c.md"]


def test_two_branches_decisions_merge(tree):
    commit(tree, STALE)
    run("commit", "--keep-decisions")
    git(tree, "branch", "other")
    for branch, path in (("other", "a.md"), ("main", "b.md")):
        git(tree, "checkout", "-q", branch)
        confirm(host_of(tree), path)
        run("commit")
    git(tree, "merge", "-q", "--no-edit", "other")
    assert stale(tree) == ["c.md"]


def test_it_is_refused_where_it_would_not_work(site):
    commit(site.tree, STALE)
    assert "Mind Maintainer" in run("commit", "--keep-decisions", code=1).err
    other = site.home / "other"
    commit(other, STALE | {".gitignore": "*.jsonl\n"})
    assert "git ignores" in run("commit", "--keep-decisions", "--tree", other, code=1).err
