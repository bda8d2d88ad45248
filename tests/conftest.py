import os
import shutil
import tempfile
import time
from datetime import datetime
from pathlib import Path

import pytest

from support import NOTEDESK, Site, Terminal

FOREIGN = (
    "CODEX_",
    "XDG_",
    "NOTEDESK_",
    "CLAUDE",
    "GEMINI_",
    "COPILOT_",
    "CLINE_",
    "CURSOR_",
    "HERMES_",
    "OPENCLAW_",
    "SERENA_",
    "LINEAR_",
    "GIT_",
    "TMUX",
    "VISUAL",
    "NO_COLOR",
    "COLORFGBG",
)


@pytest.fixture(autouse=True)
def within_one_day():
    """Many tests ask what day it is more than once, so none starts just before midnight."""
    while (now := datetime.now()).hour == 23 and now.minute == 59:
        time.sleep(1)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(FOREIGN)]:
        monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def site(home):
    return Site(home)


@pytest.fixture
def tree(home, monkeypatch):
    """An empty folder that every command takes as its tree."""
    folder = home / "notes"
    folder.mkdir()
    monkeypatch.setenv("NOTEDESK_TREE", str(folder))
    return folder


@pytest.fixture
def terminal():
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    opened = []
    # Not under tmp_path: a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:

        def start(*arguments, size=(80, 24), program=NOTEDESK):
            opened.append(Terminal(Path(folder, str(len(opened))), arguments, size, program))
            return opened[-1]

        yield start
        for each in opened:
            each.close()


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="every fault step, and longer fuzzing")
    parser.addoption("--update-snapshots", action="store_true", help="rewrite the pinned screens")


@pytest.fixture
def thorough(request):
    return request.config.getoption("--thorough")
