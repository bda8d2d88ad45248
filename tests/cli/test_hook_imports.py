import json
import subprocess
import sys

import pytest

from machines import LOGS, joined
from support import NOTEDESK


@pytest.mark.parametrize("event", ["PostToolUse", "Stop"])
def test_a_hook_that_reads_no_note_needs_no_slow_library(tmp_path, event):
    notes = {"logs.md": LOGS}
    [laptop] = joined(tmp_path, "laptop", notes=notes)
    laptop.run("note", "pin", "logs.md")
    payload = json.dumps({"hook_event_name": event, "tool_input": {"command": "make"}})
    command = [sys.executable, "-X", "importtime", *NOTEDESK[1:], "hook"]
    with laptop.at_home():
        done = subprocess.run(command, input=payload, capture_output=True, text=True, check=True)
    assert "notedesk.core.base.records" in done.stderr
    assert "msgspec" not in done.stderr and "tomlkit" not in done.stderr
