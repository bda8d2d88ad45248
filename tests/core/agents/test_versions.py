"""`loads` says when the agent that is installed is not the one that was verified."""

import os

import pytest

from notedesk.core.notes.agents import AGENTS
from support import run, workbench, write

VERIFIED = AGENTS["claude"].verified


@pytest.fixture
def install(home, monkeypatch):
    """A program that leaves a trace if it is run."""

    def at(path):
        write(home, {path: f"#!/bin/sh\ntouch {home}/ran\n", "CLAUDE.md": "Use tabs.\n"})
        (home / path).chmod(0o755)
        (home / "bin").mkdir()
        (home / "bin/claude").symlink_to(home / path)
        monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")

    return at


@pytest.mark.parametrize(
    ("path", "version", "said"),
    [
        (".local/share/claude/versions/9.0.1", "9.0.1", "9.0.1 is installed"),
        ("brew/Caskroom/claude-code/9.0.2/claude", "9.0.2", "9.0.2 is installed"),
        ("node/20.1.0/lib/node_modules/cc/bin/claude.exe", "9.0.3", "9.0.3 is installed"),
        ("node/20.1.0/shims/claude", None, "does not show its version"),
        (f".local/share/claude/versions/{VERIFIED}", VERIFIED, None),
    ],
)
def test_the_version_is_read_from_where_the_program_lies(home, install, path, version, said):
    manifest = '{"version": "9.0.3", "bin": {"claude": "bin/claude.exe"}}'
    write(home, {"node/20.1.0/lib/node_modules/cc/package.json": manifest})
    install(path)
    [found] = run("loads", "--agent", "claude", "--json").json["agents"]
    assert (found["installedVersion"], found["verifiedVersion"]) == (version, VERIFIED)
    out = run("loads", "--agent", "claude").out
    assert said in out if said else "checked against" not in out
    assert not (home / "ran").exists()


async def test_the_tab_says_so_too(tree, install):
    install(".local/share/claude/versions/9.0.1")
    write(tree, {"a.md": "# A\n"})
    async with workbench(tree) as desk:
        await desk.press("3", "/", *"version", "enter")
        assert f"checked against Claude Code {VERIFIED}" in desk.text
