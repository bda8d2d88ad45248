"""People who share fixes: each has a home, a tree and a project, and all have one bare pool."""

import json
import os
from contextlib import chdir
from unittest.mock import patch

from support import commit, git, run


def make_pool(folder):
    git(folder.parent, "init", "-q", "--bare", folder.name)
    return folder


def pool_branches(pool):
    return git(pool, "for-each-ref", "--format=%(refname:short)", "refs/heads/fixes").split()


def pool_fixes(pool):
    files = (git(pool, "show", f"{branch}:fixes.json") for branch in pool_branches(pool))
    return sorted(entry["fix"] for file in files for entry in json.loads(file)["fixes"])


def pool_history(pool):
    """All that a clone would get."""
    return git(pool, "log", "--all", "--patch", "--format=raw")


def push_branch(pool, reporter, files):
    """As anyone who can push might."""
    folder = pool.parent / f"by-hand-{reporter}"
    commit(folder, files)
    git(folder, "push", "-qf", pool, f"HEAD:refs/heads/fixes/{reporter}")


def pool_file(*entries):
    fixes = [{"signature": e[0], "fix": e[1]} if isinstance(e, tuple) else e for e in entries]
    return {"fixes.json": json.dumps({"format": 1, "fixes": fixes})}


class Person:
    def __init__(self, root, name, repository="initech/ledgerly"):
        self.home = root / name
        self.tree = self.home / "notes"
        self.project = self.home / "work" / repository.partition("/")[2]
        self.tree.mkdir(parents=True)
        commit(self.project, {"README.md": "# A project\n"})
        git(self.project, "remote", "add", "origin", f"git@github.com:{repository}.git")
        self.environment = {"HOME": str(self.home), "USER": name, "NOTEDESK_TREE": str(self.tree)}

    def run(self, *arguments, **options):
        with patch.dict(os.environ, self.environment), chdir(self.project):
            return run(*arguments, **options)

    def learn(self, error, fix, *flags):
        """Saves it, and confirms all that waits. Returns the note's path."""
        path = self.save(error, fix, *flags)
        self.confirm()
        return path

    def waiting(self):
        return self.run("fixes", "status", "--json").json["waiting"]

    def confirm(self):
        for fix in self.waiting():
            self.run("fixes", "send", fix["file"], "--confirm", fix["code"])

    def save(self, error, fix, *flags):
        saved = self.run("note", "add", "--kind", "gotcha", "--json", "--error", error, *flags, fix)
        return saved.json["events"][0]["path"]

    def sync(self, *flags):
        return self.run("sync", "--json", *flags).json["notices"]

    def hook(self, event, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": "one"} | fields)
        result = self.run("hook", stdin=payload)
        return result.json if result.out else None

    def is_told(self, error):
        reply = self.hook("PostToolUseFailure", tool_input={"command": "make"}, error=error)
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""
