"""Several machines, each with a home of its own, around one real bare repository."""

import os
import subprocess
from contextlib import contextmanager
from unittest.mock import patch

from notedesk.core.notes.settings.host import open_host
from support import git, run, texts, write

LOGS = "# Logs\n\nKeep logs for 7 days.\n\n- Rotate nightly\n- Compress the old ones\n"
DISKS = "# Disks\n\nThe data disk is mounted by label, never by its device.\n"
MANY = {f"many/{n}.md": f"# Note {n}\n" for n in range(12)}


class Machine:
    def __init__(self, folder, remote, key=None, tree="notes"):
        self.name, self.home, self.remote, self.key = folder.name, folder, remote, key
        self.tree = write(folder / tree, {})
        # Its own way to the remote, which a test can cut.
        self.url = folder / "link.git"
        self.go_online()

    @contextmanager
    def at_home(self):
        own = {"HOME": self.home, "NOTEDESK_TREE": self.tree, "NOTEDESK_MACHINE_NAME": self.name}
        with patch.dict(os.environ, {name: str(value) for name, value in own.items()}):
            yield

    @property
    def host(self):
        with self.at_home():
            return open_host(self.tree, dict(os.environ), self.home)

    def run(self, *arguments, **options):
        with self.at_home():
            return run(*arguments, **options)

    def join(self, *arguments, **options):
        key = ("--key", self.key) if self.key else ()
        return self.run("mirror", "add", self.url, *key, *arguments, **options)

    def sync(self, **options):
        return self.run("sync", "--json", **options).json

    def write(self, files):
        write(self.tree, files)
        return self

    @property
    def notes(self):
        return texts(self.tree)

    @property
    def status(self):
        return self.run("status", "--json").json

    @property
    def inbox(self):
        return {item["path"]: item for item in self.status["items"]}

    def go_offline(self):
        self.url.unlink(missing_ok=True)

    def go_online(self):
        self.go_offline()
        self.url.symlink_to(self.remote)


def bare_repository(folder):
    subprocess.run(["git", "init", "-q", "--bare", folder], check=True)
    return folder


def joined(folder, *names, key=None, notes=None):
    """Machines that are level with each other, and have reviewed what they hold."""
    remote = bare_repository(folder / "remote.git")
    machines = [Machine(folder / name, remote, key) for name in names]
    machines[0].write(notes or {})
    for machine in machines:
        machine.join()
        machine.run("accept", "--all", code=None)
    return machines


def sync_all(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.sync()


def everything_in(remote):
    """Every object and every ref's name."""
    command = ["git", "-C", remote, "cat-file", "--batch-all-objects", "--batch"]
    objects = subprocess.run(command, check=True, capture_output=True).stdout
    return objects + git(remote, "for-each-ref").encode()


def checkout(remote, folder):
    """The remote's only branch, for changing it by hand."""
    [branch] = git(remote, "for-each-ref", "--format=%(refname:short)").split()
    git(remote, "clone", "-q", "--branch", branch, remote, folder)
    return folder
