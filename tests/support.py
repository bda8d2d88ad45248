"""Real hosts for tests: real files, real git repositories, a temporary home."""

import asyncio
import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from datetime import date, timedelta
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from textual.events import Key

from notedesk.cli.main import run_command
from notedesk.core.notes.settings.host import open_host
from notedesk.core.notes.settings.places import Fallback
from notedesk.core.notes.settings.project import open_project
from notedesk.core.store.workspace import Workspace

BEGIN, END = "<!-- BEGIN SHARED_AGENT_GUIDANCE -->", "<!-- END SHARED_AGENT_GUIDANCE -->"
PREFIX = "CODEX_MIND_MAINTAINER_"
NOTEDESK = [sys.executable, "-m", "notedesk.cli"]
# Joined here, so that no scanner takes the source for a leak.
TOKEN = "ghp" + "_" + "a1B2c3D4e5" * 4
_CHARACTERS = {"slash": "/", "colon": ":", "question_mark": "?", "space": " "}


def block(text):
    return f"{BEGIN}\n{text}\n{END}"


def days_ago(days):
    return (date.today() - timedelta(days)).isoformat()


def write(root, files):
    """A value of None deletes the file."""
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        file = root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            file.unlink()
        else:
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def contents(root):
    files = (file for file in root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {str(file.relative_to(root)): file.read_bytes() for file in files}


def git(folder, *arguments):
    command = ["git", "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files, subject="Change"):
    write(folder, files)
    if not (folder / ".git").exists():
        git(folder, "init", "-qb", "main")
    git(folder, "add", "-Af")
    git(folder, "commit", "-qm", subject, "--allow-empty")
    return git(folder, "rev-parse", "HEAD")


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(*arguments, code=0, stdin=""):
    """Run a command in this process, and check its exit code."""
    out, err = StringIO(), StringIO()
    argv = ["notedesk", *map(str, arguments)]
    streams = {"stdin": TextIOWrapper(BytesIO(stdin.encode())), "stdout": out, "stderr": err}
    with patch.multiple("sys", argv=argv, **streams):
        try:
            run_command()
            status = 0
        except SystemExit as exit_:
            status = exit_.code or 0
    assert code is None or status == code, out.getvalue() + err.getvalue()
    return Result(status, out.getvalue(), err.getvalue())


def host_of(tree):
    return open_host(tree, os.environ, Path.cwd())


def findings(*rules):
    found = run("check", "--json", code=None).json["findings"]
    return [finding for finding in found if not rules or finding["rule"] in rules]


def workspace_of(tree):
    return Workspace.read(host_of(tree))


def texts(root):
    return {path: content.decode() for path, content in contents(root).items()}


class Site:
    """A Codex host with a Mind Maintainer's settings file and a shared repository."""

    def __init__(self, home):
        self.home = home
        self.tree = home / "codex-notes"
        self.shared = home.parent / "shared"
        self.skills = home.parent / "skills"
        self.state = home / ".local/state/codex-agent-mind-maintainer"
        self.ledger = self.state / "reconciliation-ledger.jsonl"
        self.clone = self.state / "cache/shared-durable-notes"
        self.tree.mkdir(parents=True)
        self.setting("SHARED_NOTES_REPO_URL", self.shared.as_uri())

    @property
    def host(self):
        return host_of(self.tree)

    def setting(self, name, value):
        file = self.home / ".config/codex-agent-mind-maintainer/env"
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as opened:
            opened.write(f'{PREFIX}{name}="{value}"\n')

    def share(self, files, subject="Change"):
        return commit(self.shared, files, subject)

    def share_skills(self, files):
        self.setting("SKILLS_REPO_URL", self.skills.as_uri())
        return commit(self.skills, files)

    def diverge(self, path, base, local, shared):
        """The sides were seen equal, and then each changed."""
        self.share({path: base})
        write(self.tree, {path: base})
        self.inbox()
        write(self.tree, {path: local})
        self.share({path: shared})
        return self.inbox().get(path)

    def inbox(self, fetch=True):
        items = run("status", "--json", *["--fetch"] * fetch).json["items"]
        # The sample skills have no header, which Codex asks for.
        return {item["path"]: item for item in items if item["kind"] != "refused-skill"}

    def read(self, path):
        return (self.tree / path).read_bytes().decode()

    def events(self):
        return [json.loads(line) for line in self.ledger.read_text().splitlines()]

    def record(self, **fields):
        """Append a decision as the maintainer's model would."""
        event = {
            "timestamp": "2026-01-01T00:00:00.000Z",
            "policyVersion": "2026-07-05-preflight-v1",
            "eventType": "reconciliation-decision",
            "target": "durable-note-conflict",
        }
        self.state.mkdir(parents=True, exist_ok=True)
        with self.ledger.open("a") as opened:
            opened.write(json.dumps(event | fields) + "\n")


class Desk:
    """Drives the workbench with keys, and reads it as plain text."""

    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def text(self):
        return "\n".join(s.text.rstrip() for s in self.app.screen._compositor.render_strips())

    @property
    def words(self):
        return " ".join(self.text.split())

    @property
    def cursor(self):
        return next(line for line in self.text.split("\n") if line.startswith(">"))

    async def press(self, *keys):
        """Slowly: each key waits for all that the one before has caused."""
        for key in keys:
            self.burst(key)
            await self.rests()

    def burst(self, *keys):
        """All at once, as over a slow link. Pilot's own keys each wait for an idle processor."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else _CHARACTERS.get(key)))

    async def type(self, text):
        self.burst(*text)
        await self.press("enter")

    async def pick(self, text):
        """Put the cursor on the first row that matches."""
        await self.press("slash", "ctrl+u")
        await self.type(text)

    async def sees(self, text):
        await self.until(lambda: text in self.words)

    async def until(self, condition):
        deadline = time.monotonic() + 30
        delivered = asyncio.Event()
        self.app.call_later(delivered.set)  # after the keys that were posted
        while not (delivered.is_set() and condition()):
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.002)
        await self.pilot.pause(0)  # for the layout that it asked for

    async def ends(self):
        deadline = time.monotonic() + 30
        while self.app.is_running and not self.app._exit:
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.01)

    async def rests(self):
        """A new layout can ask for more work, so this looks again after one."""
        await self.until(lambda: not self.app.session.busy)
        while self.app.session.busy:
            await self.until(lambda: not self.app.session.busy)


@asynccontextmanager
async def workbench(tree, size=(80, 24)):
    from notedesk.tui.app import Workbench

    app = Workbench(open_project(tree, os.environ, Path.cwd(), Fallback.PICKER))
    # A test reads the screen before it presses a key, and does so in no time.
    with (
        patch("notedesk.tui.screens.main.REACTION_TIME", 0),
        patch("notedesk.tui.views.notes.AT_REST", 0),
        # The workbench's own reading takes the lock too, for as long as a busy disk needs.
        patch("notedesk.tui.session._LOCK_PATIENCE", 20),
    ):
        async with app.run_test(size=size) as pilot:
            desk = Desk(pilot)
            await desk.until(lambda: app.session.is_watching and app.session.reading)
            await desk.rests()
            yield desk
        app.session.close()


def memory_of(home, name="app"):
    """Claude Code's, of a project that is there."""
    from notedesk.core.notes.agents.claude import project_name

    (home / name).mkdir(exist_ok=True)
    return home / ".claude/projects" / project_name(str(home / name)) / "memory"


class Terminal:
    """The installed command in a tmux server of its own."""

    def __init__(self, socket, arguments, size, program=NOTEDESK):
        self._tmux = ["tmux", "-u", "-f", os.devnull, "-S", str(socket)]
        command = "exec " + shlex.join([*program, *map(str, arguments)])
        self.tmux("new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), command)
        self.pid = int(self.tmux("display", "-p", "#{pane_pid}"))

    def tmux(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], capture_output=True, text=True).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def sees(self, text):
        until(lambda: text in " ".join(self.tmux("capture-pane", "-p").split()), self)

    def has_ended(self):
        stat = Path(f"/proc/{self.pid}/stat")
        try:
            return stat.read_text().rpartition(")")[2].split()[0] == "Z"
        except OSError:
            return True

    def close(self):
        self.tmux("kill-server")

    def __str__(self):
        return self.tmux("capture-pane", "-p")


def until(condition, otherwise=""):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, str(otherwise)
        time.sleep(0.05)


def loaded(agent, folder):
    """Each file's row in `loads`, by its path from home."""
    [found] = run("loads", folder, "--agent", agent, "--json").json["agents"]
    return {str(Path(row["file"]).relative_to(Path.home())): row for row in found["files"]}


def fates(agent, folder):
    return [(name, row["fate"]) for name, row in loaded(agent, folder).items()]
