"""Runs a hook. Whatever goes wrong, it never exits 2, which is how a hook blocks an agent."""

import json
import os
import sys
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.host import open_host
from notedesk.core.notes.settings.places import NoTreeError
from notedesk.core.recall.hooks import Caller, answer, parse_payload, session_folder
from notedesk.core.text.guard import safe


def run_hook(tree: Path | None, agent: str | None, client: str | None) -> int:
    try:
        payload = parse_payload(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
        caller = Caller(agent or os.environ.get("NOTEDESK_AGENT", ""), client or "")
        folder = session_folder(payload, caller, os.environ)
        host = open_host(tree, os.environ, folder)
        if reply := answer(host, payload, folder, caller):
            print(json.dumps(reply))
    except NoTreeError:
        pass  # the hook is installed for every project, and this one keeps no notes
    except Exception as error:
        cause = str(error) if isinstance(error, NotedeskError) else repr(error)
        print(safe(f"notedesk hook: {cause}"), file=sys.stderr)
        return 1
    return 0
