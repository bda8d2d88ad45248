"""What a release stored must open in every later one. The fixtures are never regenerated."""

import json
from pathlib import Path

import pytest

from machines import Machine
from support import contents, git, run, workbench, write

FIXTURES = Path(__file__).with_name("fixtures")


async def test_format_1(site):
    def stored(folder):
        return {
            p: c.replace(b"@HOME@", bytes(site.home))
            for p, c in contents(FIXTURES / "format-1" / folder).items()
        }

    write(site.tree, stored("tree"))
    write(site.host.state, stored("state"))
    write(site.state, {site.ledger.name: stored(".")["ledger.jsonl"]})
    write(site.home, {".codex/skills/ship/SKILL.md": "Use this when shipping, here.\n"})
    # With no history in shared, every base must come from what was stored.
    site.share({"a.md": "Keep 14 days.\n", "b.md": "two\n"})
    site.share_skills({"ship/SKILL.md": "Use this when releasing.\n"})
    assert {path: item["base"]["source"] for path, item in site.inbox().items()} == {
        "ship": "reviewed",
        "a.md": "reviewed",
    }
    assert [entry["title"] for entry in run("log", "--json").json["entries"]] == [
        "Took shared b.md",
        "Sync: 3 copied",
    ]
    run("undo")
    assert site.read("b.md") == "one\n"
    assert (
        "no rule"
        in run("hook", stdin=json.dumps({"hook_event_name": "Stop", "session_id": "s"})).out
    )
    write(site.tree, {"values.md": "Changed.\n"})
    assert "Ask first." in run("diff", "values.md").out
    async with workbench(site.tree) as desk:
        await desk.pick("a.md")
        await desk.press("enter", "w")
    assert site.read("a.md") == "Keep 21 days.\n"


@pytest.mark.parametrize("kind", ["plain", "encrypted"])
def test_mirror_1(tmp_path, kind):
    fixture = FIXTURES / "mirror-1" / kind
    git(tmp_path, "clone", "-q", "--mirror", fixture / "remote.bundle", "remote.git")
    server = Machine(tmp_path / "server", tmp_path / "remote.git").write(contents(fixture / "tree"))
    state = server.host.state
    stored = {
        path: content.replace(b"@ROOT@", bytes(tmp_path)).replace(b"@STATE@", bytes(state))
        for path, content in contents(fixture).items()
    }
    write(state, {p.removeprefix("state/"): c for p, c in stored.items() if p.startswith("state/")})
    write(server.home, {f".config/notedesk/mirrors/{state.name}.toml": stored["mirror.toml"]})
    write(tmp_path, {"key.txt": stored.get("key.txt", b"")})
    result = server.sync()["mirror"]
    # The deletion rests on the stored base, and the decision on the journal.
    assert (result["received"], result["sent"]) == (["old.md"], ["dumps.md"])
    assert server.inbox["logs.md"]["machine"] == "laptop"
    [change] = server.run("diff", "logs.md", "--json").json["changes"]
    assert (change["base"], change["shared"]) == (
        "Keep logs for 7 days.\n",
        "Keep logs for 14 days.\n",
    )


@pytest.mark.parametrize("kind", ["plain", "encrypted"])
def test_mirror_2(tmp_path, kind):
    git(
        tmp_path, "clone", "-q", "--mirror", FIXTURES / "mirror-2" / kind / "remote.bundle", "r.git"
    )
    key = FIXTURES / "mirror-1/encrypted/key.txt" if kind == "encrypted" else None
    desk = Machine(tmp_path / "desk", tmp_path / "r.git", key)
    desk.join()
    assert "[purged]" in desk.notes["disks.md"]
    assert (desk.tree / "diary.md").stat().st_mode & 0o777 == 0o600
    assert desk.inbox["diary.md"]["group"] == "accepted-elsewhere"
    [change] = desk.run("diff", "logs.md", "--json").json["changes"]
    assert [change[side].split()[-2] for side in ("base", "local", "shared")] == ["7", "14", "30"]
