"""Real repositories in which git has stopped."""

import subprocess

from support import commit, git, run

NOTES = "docs/agent-memory"
NOTE = "# Logs\n\nKeep logs for 7 days.\n\nOne.\n\nTwo.\n\nThree.\n\nEnd.\n"
INDEX = "# Index\n\n- [Logs](logs.md): how long to keep them\n"


def days(number, text=NOTE):
    return text.replace("7", str(number))


def stopped(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True)
    assert git(folder, "ls-files", "-u"), done.stdout + done.stderr


def continued(folder, operation):
    git(folder, "-c", "core.editor=true", operation, "--continue")


def forked(root, base, main, feature):
    """Each side's files are named within the notes. `main` is checked out."""

    def change(files, subject):
        commit(root, {f"{NOTES}/{name}": text for name, text in files.items()}, subject)

    change(base, "Start")
    git(root, "checkout", "-qb", "feature")
    change(feature, "Keep less")
    git(root, "checkout", "-q", "main")
    change(main, "Keep more")
    return root / NOTES


def inbox(subject="git"):
    items = run("status", "--json").json["items"]
    return {item["path"]: item for item in items if item.get("subject") == subject}
