"""The entry point.

Agents run `hook` after every command, and click exits 2 on a wrong flag, which would block them.
So `hook` is read here, and each branch imports only what it needs.
"""

import atexit
import gc
import os
import sys
from itertools import pairwise
from pathlib import Path

from notedesk.core.base.errors import NotedeskError, UsageError, from_os_error

_HOOK_SET_UP = ("--print", "--install", "--uninstall", "--help", "-h")


def main() -> None:
    try:
        run_command()
    except SystemExit as ending:
        # Python's shutdown would close a database under a reader that is still at work, and crash.
        threading = sys.modules.get("threading")
        if threading and threading.active_count() > 1 and isinstance(ending.code, int | None):
            sys.stdout.flush()
            os._exit(ending.code or 0)
        raise


def run_command() -> None:
    # A tree is many small objects and few cycles, and the default spends a fifth of a run on them.
    gc.set_threshold(200_000, 20, 50)
    atexit.register(gc.freeze)  # or the last collections take another tenth
    try:
        _dispatch(*sys.argv[1:])
    except (NotedeskError, OSError) as raised:
        from notedesk.cli.output import warn

        error = from_os_error(raised, "go on") if isinstance(raised, OSError) else raised
        warn(f"error: {error.message}\nhint: {error.hint}")
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _dispatch(name: str = "", *arguments: str) -> None:
    words = [
        w for given in arguments for w in (given.split("=", 1) if given[:2] == "--" else [given])
    ]
    options = dict(pairwise(words))
    tree, agent = Path(options["--tree"]) if "--tree" in options else None, options.get("--agent")
    if name == "hook" and not set(_HOOK_SET_UP).intersection(words):
        from notedesk.cli.hook import run_hook

        sys.exit(run_hook(tree, agent, options.get("--client")))
    else:
        from notedesk.cli.commands import commands

        commands(prog_name="notedesk")
