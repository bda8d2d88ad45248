import fcntl
import os

import pytest

from support import BEGIN, END, TOKEN, block, contents, git, run, write

BASE = "# A\n\none\n\ntwo\n"


@pytest.mark.parametrize(
    ("flag", "text", "decision"),
    [
        ("--keep-local", "# A\n\nmine\n\ntwo\n", "local-authoritative"),
        ("--take-shared", "# A\n\none\n\ntheirs\n", "merged"),
        ("--merge", "# A\n\nmine\n\ntheirs\n", "merged"),
    ],
)
def test_a_decision_quiets_the_preflight_and_undo_raises_it_again(site, flag, text, decision):
    site.diverge("a.md", BASE, BASE.replace("one", "mine"), BASE.replace("two", "theirs"))
    before = contents(site.tree)
    assert run("preflight", "--json").json["status"] == "preflight-worklist"
    run("resolve", "a.md", flag, "--why", f"leaked {TOKEN}")
    event = site.events()[-1]
    assert (site.read("a.md"), event["decision"], event["notedesk"]["by"]) == (
        text,
        decision,
        "person",
    )
    assert TOKEN not in site.ledger.read_text()
    assert run("preflight", "--json").json["status"] == "preflight-noop"
    run("undo")
    assert (contents(site.tree), site.events()[-1]["decision"]) == (before, "needs-human-review")
    assert list(site.inbox()) == ["a.md"]
    run("redo")
    assert (site.read("a.md"), site.inbox()) == (text, {})


def test_a_dry_run_and_a_refused_merge_write_nothing(site):
    site.diverge("a.md", BASE, BASE.replace("one", "mine"), BASE.replace("one", "theirs"))
    assert "+theirs" in run("resolve", "a.md", "--take-shared", "--dry-run").out
    assert "1 conflict" in run("resolve", "a.md", "--merge", code=1).err
    assert "mine" in site.read("a.md") and not site.ledger.exists()
    assert "[-one-]{+mine+}" in run("diff", "a.md").out


def test_a_merge_keeps_local_line_endings_and_mark(site):
    local = "\ufeff" + BASE.replace("one", "mine").replace("\n", "\r\n")
    site.diverge("a.md", BASE, local, BASE.replace("two", "theirs"))
    run("resolve", "a.md", "--merge")
    assert site.read("a.md") == local.replace("two", "theirs")


def test_a_deferral_holds_through_later_preflights(site):
    site.diverge("a.md", BASE, BASE, BASE + "more\n")
    assert "does not wait" in run("resolve", "a.md", "--defer").out
    run("preflight")
    assert site.inbox()["a.md"]["group"] == "deferred"


def test_a_recheck_rule_brings_a_kept_note_back(site):
    site.diverge("a.md", BASE, BASE + "mine\n", "# B\n" + BASE)
    assert (
        "not a recheck rule"
        in run("resolve", "a.md", "--keep-local", "--recheck", "30d", code=2).err
    )
    run("resolve", "a.md", "--keep-local", "--recheck", "local-hash-change")
    assert site.inbox() == {}
    write(site.tree, {"a.md": BASE + "mine again\n"})
    assert list(site.inbox()) == ["a.md"]


def test_a_note_deleted_in_shared_can_be_deleted_or_kept(site):
    site.share({"other.md": "x\n"})
    assert site.diverge("a.md", BASE, BASE, None)["kind"] == "removed"
    run("resolve", "a.md", "--take-shared")
    assert not (site.tree / "a.md").exists()
    run("undo")
    run("resolve", "a.md", "--keep-local")
    assert site.read("a.md") == BASE and "a.md" not in site.inbox()


def test_a_rename_carries_local_edits_to_the_new_name(site):
    site.diverge("a.md", BASE, BASE + "mine\n", BASE)
    site.share({"a.md": None, "b.md": BASE})
    assert site.inbox()["a.md"]["renamedTo"] == "b.md"
    run("resolve", "a.md", "--merge")
    assert (contents(site.tree), site.inbox()) == ({"b.md": (BASE + "mine\n").encode()}, {})


def test_only_the_managed_block_changes(site):
    site.share({"AGENTS.shared.md": "Preamble\n" + block("new") + "\n"})
    write(site.home, {"AGENTS.md": f"# Mine\r\n\r\n{block('old')}\r\nAlso mine"})
    run("resolve", "AGENTS.md", "--take-shared")
    assert (
        site.home / "AGENTS.md"
    ).read_bytes() == f"# Mine\r\n\r\n{block('new')}\r\nAlso mine".encode()


def test_a_file_with_no_block_gains_one(site):
    site.share({"AGENTS.shared.md": block("new")})
    write(site.home, {"AGENTS.md": "# Mine"})
    assert site.inbox()["AGENTS.md"]["kind"] == "new"
    run("resolve", "AGENTS.md", "--merge")
    assert (site.home / "AGENTS.md").read_text() == f"# Mine\n\n{block('new')}\n"


@pytest.mark.parametrize("text", [BEGIN, f"{END}\n{BEGIN}", block("a") + block("b")])
def test_broken_markers_are_refused(site, text):
    site.share({"AGENTS.shared.md": block("new")})
    write(site.home, {"AGENTS.md": text})
    assert "marker" in run("resolve", "AGENTS.md", "--take-shared", code=1).err
    assert (site.home / "AGENTS.md").read_text() == text


def test_a_skill_merges_file_by_file_and_is_backed_up(site):
    first = {"ship/SKILL.md": BASE, "ship/old.md": "old\n", "ship/logo.bin": b"\0\1"}
    skills = write(site.home / ".codex/skills", first)
    site.share({})
    site.share_skills(first)
    site.inbox()
    write(skills, {"ship/SKILL.md": BASE.replace("one", "mine"), "ship/own.md": "own\n"})
    write(site.skills, {"ship/bin/go.sh": "true\n"}).joinpath("ship/bin/go.sh").chmod(0o755)
    site.share_skills(
        {"ship/SKILL.md": BASE + "\nthree\n", "ship/old.md": None, "ship/logo.bin": b"\0\2"}
    )
    before = contents(skills)
    assert site.inbox()["ship"]["kind"] == "mergeable"
    run("resolve", "ship", "--merge")
    assert contents(skills / "ship") == {
        "SKILL.md": b"# A\n\nmine\n\ntwo\n\nthree\n",
        "own.md": b"own\n",
        "logo.bin": b"\0\2",
        "bin/go.sh": b"true\n",
    }
    assert os.access(skills / "ship/bin/go.sh", os.X_OK)
    assert contents(next((skills / ".install-backups").iterdir())) == before
    run("undo")
    assert contents(skills) == before and not (skills / "ship/bin").exists()


def test_a_file_that_is_not_utf8_is_decided_whole(site):
    site.diverge("a.md", BASE, b"caf\xe9\n", BASE + "more\n")
    assert "not UTF-8" in run("diff", "a.md").out
    run("resolve", "a.md", "--merge", code=1)
    run("resolve", "a.md", "--take-shared")
    run("undo")
    assert (site.tree / "a.md").read_bytes() == b"caf\xe9\n"


def test_nothing_from_shared_is_written_outside_the_tree(site, tmp_path):
    (tmp_path / "outside").mkdir()
    (site.tree / "away").symlink_to(tmp_path / "outside")
    site.shared.mkdir()
    (site.shared / "link.md").symlink_to("/etc/hostname")
    site.share({"away/a.md": BASE})
    assert "link.md" not in site.inbox()
    assert "outside the tree" in run("resolve", "away/a.md", "--take-shared", code=1).err
    assert contents(tmp_path / "outside") == {}


def test_a_held_run_lock_is_reported_and_a_retry_works(site):
    site.diverge("a.md", BASE, BASE, BASE + "more\n")
    with open(site.state / "run.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "holds the lock" in run("resolve", "a.md", "--merge", code=1).err
    assert site.read("a.md") == BASE
    run("resolve", "a.md", "--merge")
    assert site.read("a.md") == BASE + "more\n"


def test_a_clone_alone_says_where_shared_is(site):
    site.share({"a.md": BASE})
    git(site.home, "clone", "-q", "--depth=1", site.shared.as_uri(), site.clone)
    (site.home / ".config/codex-agent-mind-maintainer/env").unlink()
    site.share({"b.md": BASE + "b\n"})
    assert list(site.inbox()) == ["a.md", "b.md"]


def test_review_files_go_with_the_item_that_they_concern(site):
    site.share({"runbooks/a.md": BASE, "b.md": "b\n"})
    write(site.state / "review", {"runbooks-a.diff": "x", "summary.md": "See `b.md`, not ab.md."})
    files = {path: item["reviewFiles"] for path, item in site.inbox().items()}
    assert files == {"runbooks/a.md": ["review/runbooks-a.diff"], "b.md": ["review/summary.md"]}


def test_without_git_the_rest_still_loads(site, monkeypatch):
    site.diverge("a.md", BASE, BASE, BASE + "more\n")
    write(site.tree, {"p.md": "# P\n\nStatus: pending\nDate: 2020-01-01\n"})
    monkeypatch.setenv("PATH", "/nonexistent")
    result = run("status", "--json", "--fetch")
    assert [item["kind"] for item in result.json["items"]] == ["added", "stale-status"]
    assert "git is not installed" in result.err


@pytest.mark.parametrize("decision", ["--keep-local", "--take-shared", "--defer"])
@pytest.mark.parametrize("side", ["local", "shared"])
def test_a_reason_shows_no_password_of_either_side(site, decision, side):
    password = "Tr0ub4dor" + "&3x"
    sides = {"local": "Mine.\n", "shared": "Theirs.\n", side: f"Password: {password}\n"}
    site.diverge("a.md", "Base.\n", **sides)
    command = ("resolve", "a.md", decision, "--why", f"It is {password} now", "--json")
    for result in (run(*command, "--dry-run"), run(*command)):
        assert result.json["events"][0]["rationale"] == "It is ******** now"
