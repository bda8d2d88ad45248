"""The entry point.

Agents run `hook` and `brief` many times a session, and click takes about as long to import as they
take to answer. So their everyday forms are read here, and every other form goes to click.
"""

import gc
import os
import sys
from itertools import pairwise
from pathlib import Path

from notedesk.core.errors import NotedeskError, UsageError, from_os_error

_HOOK_SET_UP = ("--print", "--install", "--help", "-h")


def main() -> None:
    # A tree is many small objects and few cycles, and the default spends a fifth of a run on them.
    gc.set_threshold(200_000, 20, 50)
    try:
        _dispatch(*sys.argv[1:])
    except (NotedeskError, OSError) as raised:
        from notedesk.cli.output import warn

        error = from_os_error(raised, "go on") if isinstance(raised, OSError) else raised
        warn(f"error: {error.message}\nhint: {error.hint}")
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _dispatch(name: str = "", *arguments: str) -> None:
    words = [
        word for argument in arguments for word in argument.split("=", argument.startswith("--"))
    ]
    options = dict(pairwise(words))
    tree, agent = Path(options["--tree"]) if "--tree" in options else None, options.get("--agent")
    # Whatever else a hook is given: click exits 2 on a wrong flag, and that would block the agent.
    if name == "hook" and not set(_HOOK_SET_UP).intersection(words):
        from notedesk.cli.hook import run_hook

        sys.exit(run_hook(tree, agent))
    elif name == "brief" and len(words) % 2 == 0 and {"--tree", "--agent"}.issuperset(words[::2]):
        from notedesk.cli.output import say
        from notedesk.core.recall.brief import brief
        from notedesk.core.recall.reader import Reader
        from notedesk.core.settings.host import open_host
        from notedesk.core.settings.places import Fallback

        host = open_host(tree, os.environ, Path.cwd(), fallback=Fallback.NOTES)
        say(brief(Reader.at(host, Path.cwd(), agent), host.settings.brief_budget).text.rstrip("\n"))
    else:
        from notedesk.cli.commands import commands

        commands(prog_name="notedesk")
