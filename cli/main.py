"""The entry point."""

import gc
import sys
from itertools import pairwise
from pathlib import Path


def main() -> None:
    # A tree is many small objects and few cycles, and the default spends a fifth of a run on them.
    gc.set_threshold(50_000, 20, 50)
    name, *arguments = sys.argv[1:] or [""]
    # Agents run a hook many times a session, and click alone takes longer to import than one to
    # answer. Besides, click exits 2 on a wrong flag, and from a hook that would block the agent.
    if name == "hook" and not any(
        a.startswith(("--print", "--install", "--help", "-h")) for a in arguments
    ):
        from notedesk.cli.hook import run_hook

        words = [
            word
            for argument in arguments
            for word in argument.split("=", argument.startswith("--"))
        ]
        options = dict(pairwise(words))
        tree = options.get("--tree")
        sys.exit(run_hook(Path(tree) if tree else None, options.get("--agent")))
    from notedesk.cli.commands import run_command

    run_command()
