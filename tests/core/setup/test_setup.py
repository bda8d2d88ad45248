import os
import shutil
import subprocess

import pytest

from support import block, commit, contents, run, texts, write


def user_files(home):
    return {
        path: text
        for path, text in contents(home).items()
        if not path.startswith((".local", ".cache"))
    }


@pytest.mark.parametrize(
    ("layout", "place"),
    [("codex", "codex-notes"), ("dated", "docs/agent-memory"), ("brain", ".hoshi/brain")],
)
@pytest.mark.parametrize("elsewhere", [False, True])
def test_each_layout_is_healthy_follows_shared_and_is_made_once(
    home, tmp_path, layout, place, elsewhere
):
    shared = {
        "global/a.md": "# A\n\nText.\n",
        "INDEX.md": "- `global/a.md`\n- `state/`\n",
        "state/HOST.md": "# H\n\nx\n",
    }
    commit(tmp_path / "shared", shared | {"AGENTS.shared.md": block("rule")})
    write(home, {"AGENTS.md": "# Mine\r\n"})
    tree = home / ("other" if elsewhere else place)
    arguments = ["init", *[tree] * elsewhere, "--layout", layout, "--shared", tmp_path / "shared"]
    run(*arguments)
    first = user_files(home)
    assert "Nothing changed" in run(*arguments).out and user_files(home) == first
    assert first["AGENTS.md"].startswith(b"# Mine\r\n\r\n<!-- BEGIN NOTEDESK")
    report = run("check", tree, "--json").json
    assert (report["dialect"], report["findings"]) == (layout, [])
    run("sync", "--tree", tree)
    assert (
        texts(tree).items() >= shared.items() and block("rule") in (home / "AGENTS.md").read_text()
    )


def test_adopting_adds_and_never_overwrites(tree):
    write(tree, {"MEMORY.md": "mine", ".notedesk.toml": "# mine\n"})
    run("init", "--shared", "git@example.com:a/b.git")
    assert texts(tree) == {
        "MEMORY.md": "mine",
        ".notedesk.toml": 'shared = "git@example.com:a/b.git"\n# mine\n',
    }
    assert "already sets" in run("init", "--shared", "git@example.com:c/d.git", code=1).err
    assert "credential" in run("init", "--skills", "https://me:pw@example.com/x", code=2).err
    assert "already holds notes" in run("init", "--layout", "codex", code=1).err


@pytest.fixture
def awkward_tree(home, monkeypatch):
    folder = write(home / 'my 100% "$notes"', {".notedesk.toml": 'shared = "elsewhere"'})
    monkeypatch.setenv("NOTEDESK_TREE", str(folder))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "my state"))


def test_the_timer_is_installed_verified_and_removed(home, awkward_tree, monkeypatch):
    write(home, {"bin/systemctl": '#!/bin/sh\necho "$@" >> ~/calls\n'}).joinpath(
        "bin/systemctl"
    ).chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    assert "enable-linger" in run("schedule", "install").out
    service, timer = sorted((home / ".config/systemd/user").iterdir())
    assert (
        "OnUnitInactiveSec=6h" in timer.read_text()
        and f"enable --now {timer.name}" in (home / "calls").read_text()
    )
    assert 'my 100%% \\"$$notes\\"' in service.read_text()
    if shutil.which("systemd-analyze"):
        verified = subprocess.run(
            ["systemd-analyze", "verify", service, timer], capture_output=True, text=True
        )
        assert verified.returncode == 0 and "notedesk" not in verified.stderr
    assert run("schedule", "status", "--json").json["active"]
    run("schedule", "remove")
    assert not timer.exists() and not service.exists()


def test_without_systemd_a_cron_line_is_printed(home, awkward_tree, monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    line = run("schedule", "install", "--every", "2").out.splitlines()[-1]
    assert line.startswith("17 */2 * * * env ") and line.endswith("""my 100\\% "$notes"'""")


def test_the_short_status_is_one_line(site):
    site.share({"a.md": "a\n"})
    assert run("status", "--short").out == "notes: not fetched, no notes\n"
    site.inbox()
    assert run("status", "--short").out == "notes: 1 clean\n"
    run("sync")
    assert run("status", "--short").out == "notes: clear\n"
