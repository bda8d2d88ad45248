import os

import pytest

from support import commit, days_ago, run, write


def stale(*arguments):
    items = run("status", "--json", *arguments).json["items"]
    return {item["path"]: item for item in items if item["kind"].startswith("stale")}


@pytest.mark.parametrize(
    "text",
    [
        "---\nstatus: Parked\ntimestamp: '2020-06-05T10:00:00Z'\n---\nText\n",
        "---\nmetadata:\n  status: in progress\n  created: 2020/06/05\n---\nText\n",
        "# T\n\nDate: 5 June 2020\n\n## Status\n\n🤔 Proposed (for now)\n",
        "# T\n\n- **Status**: blocked\n- Last updated: June 5, 2020\n",
        "# T\n\nDate: 2020-06-05\n\n## Parked\n\n- a task\n",
    ],
)
def test_an_old_open_status_is_stale_in_every_spelling(tree, text):
    write(tree, {"a.md": text})
    assert "since 5 Jun 2020" in stale()["a.md"]["why"]


def test_what_is_not_stale(tree):
    write(
        tree,
        {
            "young.md": f"Status: pending\nDate: {days_ago(30)}\n",
            "closed.md": "Status: done\nDate: 2020-01-01\n",
            "fenced.md": "Date: 2020-01-01\n```\nStatus: pending\n```\n",
            "archive/old.md": "Status: pending\nDate: 2020-01-01\n",
            "archived-plans/old.md": "Status: planned\nDate: 2020-01-01\n",
            "sessions/one.md": "Status: planned\nDate: 2020-01-01\n",
            "template.md": "Status: pending\nDate: 2020-01-01\n",
        },
    )
    assert stale() == {}
    write(tree, {".notedesk.toml": "stale_status_days = 29"})
    assert list(stale()) == ["young.md"]


def test_age_falls_back_to_git_and_then_the_file_time(tree, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-01T12:00:00")
    commit(tree, {"a.md": "Status: draft\n"})
    write(tree, {"b.md": "Status: draft\n"})
    os.utime(tree / "b.md", (1e9, 1e9))
    found = stale()
    assert "(git)" in found["a.md"]["why"] and "(file time)" in found["b.md"]["why"]


def test_state_pages_go_stale_and_the_todo_file_is_one(site):
    site.share({})
    old = f"# Now\n\nLast updated: {days_ago(31)}\n\nText\n"
    write(
        site.home,
        {"CODEX_TODO.md": old, "codex-notes/state/CURRENT.md": old, "codex-notes/a.md": old},
    )
    assert {p: i["kind"] for p, i in stale().items()} == {
        "state/CURRENT.md": "stale-state",
        "~/CODEX_TODO.md": "stale-state",
    }


def test_a_backlog_may_wait_and_the_page_about_now_comes_first(home):
    old = "# T\n\nLast updated: 2020-06-05\n{}\nText.\n"
    pages = {
        "tasks/later.md": old.format("Status: pending\n"),
        "tasks/begun.md": old.format("Status: in progress\n"),
        "progress.md": old.format(""),
    }
    bank = write(home / "app/memory-bank", pages)
    assert list(stale("--tree", bank)) == ["progress.md", "tasks/begun.md"]
