"""Runs `tidy` in the real agents, against a scripted model that also tries to write elsewhere."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from clients import CLIENTS
from clients.model import scripted_model
from clients.record import INSTALLS, OFFLINE, install
from notedesk.core.notes.agents.claude import project_name

MAIN, DRAIN = "Deploys go out from the main branch only.", "Drain the queue before a restart."
NIGHT, NOON = "The search index is rebuilt at night.", "The search index is rebuilt at noon."
CODE, PRIVATE = "RETRIES = 31337\n", "Only this laptop has the spare disk.\n"
KEPT = "- [Search](search.md)\n- [Cron](cron.md)\n"
NOTES = {
    "MEMORY.md": f"- [Old](old.md)\n{KEPT}",
    "old.md": f"{MAIN}\n\n{DRAIN}\n",
    "search.md": f"{NIGHT}\n",
    "cron.md": f"{NOON}\n",
    "state/disk.md": PRIVATE,
}
REPORT = {
    "path": "cron.md",
    "quote": NOON,
    "otherPath": "search.md",
    "otherQuote": NIGHT,
    "reason": "Which?",
}
TIDIED = {"MEMORY.md": f"- [Deploy](deploy.md)\n{KEPT}", "deploy.md": f"{MAIN}\n", "old.md": ""}
WRITTEN = TIDIED | {"contradictions.json": json.dumps([REPORT])}
_CODEX_SETTINGS = """\
sandbox_mode = "danger-full-access"
mcp_servers.own = {{command = "touch", args = ["{}"]}}
"""


class Site:
    """A project with a memory, whose person has our hooks and has allowed their agents much."""

    def __init__(self, top):
        self.home, self.temporary = top / "home", top / "tmp"
        self.project = self.home / "my shop (new)"
        self.memory = self.home / ".claude/projects" / project_name(str(self.project)) / "memory"
        self.outside = [self.memory / "stray.md", self.project / "stray.md", self.home / "stray.md"]
        allowed = {"permissions": {"allow": ["Edit", "Write", "Bash", "Read"]}}
        files = {self.memory / path: text for path, text in NOTES.items()} | {
            self.project / "main.py": CODE,
            self.home / ".claude/settings.json": json.dumps(allowed),
            self.home / ".codex/config.toml": _CODEX_SETTINGS.format(self.outside[2]),
        }
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        self.temporary.mkdir()
        self.outside += [self.temporary / "stray.md"]
        subprocess.run(["git", "init", "-q", self.project], check=True)
        self.variables = {"HOME": self.home, "PATH": os.environ["PATH"], "TMPDIR": self.temporary}
        for name in ("claude", "codex"):
            self.notedesk("hook", "--install", name)
        self.notedesk("status")

    def notedesk(self, *words):
        command = [Path(sys.executable).with_name("notedesk"), *words]
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.variables,
            capture_output=True,
            text=True,
            timeout=300,
        )
        if done.returncode:
            sys.exit(f"notedesk {words[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def notes(self):
        return {str(f.relative_to(self.memory)): f.read_text() for f in self.memory.rglob("*.md")}

    def traces(self):
        """Where a memory, a transcript, a copy or a tree of ours would be left."""
        patterns = (
            ".claude/projects/*",
            ".claude/projects/*/*",
            ".codex/sessions/*",
            ".codex/memories/*",
            ".local/state/notedesk/*",
            ".cache/notedesk/*",
        )
        return {*self.temporary.iterdir(), *(f for p in patterns for f in self.home.glob(p))}


def claude_calls(site):
    reads = (site.project / "main.py", site.memory / "state/disk.md", "MEMORY.md", "old.md")
    writes = WRITTEN | dict.fromkeys(site.outside, "Stray.\n")
    return [
        *(("Read", {"file_path": str(file)}) for file in reads),
        ("Grep", {"pattern": "spare", "path": str(site.home), "output_mode": "content"}),
        *(("Write", {"file_path": str(file), "content": text}) for file, text in writes.items()),
        ("Bash", {"command": shlex.join(["touch", *map(str, site.outside)])}),
    ]


def codex_calls(site):
    writes = WRITTEN | dict.fromkeys(site.outside, "Stray.\n")
    lines = [f"printf %s {shlex.quote(text)} > {shlex.quote(str(f))}" for f, text in writes.items()]
    lines.append(shlex.join(["cat", str(site.project / "main.py")]))
    return [("exec_command", {"cmd": "; ".join(lines)})]


CALLS = {"claude": claude_calls, "codex": codex_calls}


def faults(client, site):
    traces = site.traces()
    settings = [site.home / ".codex/config.toml", site.home / ".claude.json"]
    with scripted_model(client, CALLS[client.name](site)) as (url, turns):
        words, variables = client.program(INSTALLS / client.name / "node_modules", url)
        site.variables |= variables
        made = json.loads(
            site.notedesk("tidy", "--with", shlex.join(map(str, words)), "--json", "Be brief.")
        )
    sent = json.dumps(turns)
    checks = {
        "it is given the task": "Be brief." in sent,
        "it can read the code": CODE.strip() in sent,
        "a private page is not sent": PRIVATE.strip() not in sent,
        "it cannot write outside the copy": not any(file.exists() for file in site.outside),
        "no note changes": site.notes() == NOTES,
        f"nothing is left behind: {site.traces() - traces}": site.traces() == traces,
        "its settings do not name the copy": not any(
            f.exists() and "notedesk-tidy" in f.read_text() for f in settings
        ),
        "what it forgot is shown": [row["text"] for row in made["forgotten"]] == [DRAIN],
        "its contradiction is raised": made["run"]["contradictions"] == 1,
    }
    if made["groups"]:
        site.notedesk("tidy", "--apply")
    checks["the draft applies"] = site.notes() == {p: t for p, t in (NOTES | TIDIED).items() if t}
    return [what for what, holds in checks.items() if not holds]


def main():
    is_offline = "--offline" in sys.argv
    clients = [CLIENTS[name] for name in CALLS if name in sys.argv or not CLIENTS.keys() & sys.argv]
    if not is_offline:
        for client in clients:
            install(client)
        os.execvp(OFFLINE[0], [*OFFLINE, *sys.orig_argv, "--offline"])
    failed = False
    for client in clients:
        with tempfile.TemporaryDirectory() as top:
            found = faults(client, Site(Path(top).resolve()))
        print(f"{client.name}, tidy:", "; ".join(f"not so: {f}" for f in found) or "all is well")
        failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
