"""The files that `init` starts each layout with.

These texts are recognised later as not yet written by anyone, so a released one must never change.
"""

STARTERS: dict[str, dict[str, str]] = {
    "codex": {
        "INDEX.md": (
            "# Notes index\n\nRead this first, and open only what the task needs.\n\n"
            "- `state/` - this host, and what is going on now.\n"
            "- `tasks/` - what is still to do.\n"
            "- `ledger/` - what was done, month by month.\n"
            "- `credentials/` - where each credential is kept, and never its value.\n"
        ),
        "state/HOST.md": "# Host\n\nThis machine and its services.\n",
        "state/CURRENT.md": "# Current state\n\nWhat is running, and what is half done.\n",
        "tasks/TODO.md": "# To do\n\nNothing yet.\n",
        "credentials/NOTES.md": "# Credentials\n\nWhere each one is kept. Never write a value here.\n",
    },
    "dated": {
        "index.md": "# Agent memory\n\nRead this first, and open only what the task needs.\n"
    },
    "brain": {},
}
FOLDERS: dict[str, tuple[str, ...]] = {
    "codex": ("ledger", "projects", "runbooks", "decisions", "preferences", "archive"),
    "dated": (),
    "brain": ("global", "projects"),
}


def has_starter(path: str) -> bool:
    return any(path in files for files in STARTERS.values())


def is_starter(path: str, content: bytes | None) -> bool:
    return any(path in files and files[path].encode() == content for files in STARTERS.values())
