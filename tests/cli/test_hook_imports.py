import json
import subprocess
import sys

import pytest

from machines import LOGS, joined
from support import NOTEDESK

FAILURE = {"tool_input": {"command": "make"}, "error": "ld: cannot find -lssl in the path"}


@pytest.mark.parametrize(
    "event", ["SessionStart", "UserPromptSubmit", "PostToolUseFailure", "Stop"]
)
def test_a_hook_reads_stored_state_without_the_slow_libraries(tmp_path, event):
    notes = {"logs.md": LOGS, "values.md": "# Values\n\nAsk before deleting logs.\n"}
    [laptop] = joined(tmp_path, "laptop", notes=notes)
    laptop.run("note", "pin", "logs.md")
    payload = json.dumps({"hook_event_name": event, "prompt": "Rotate the logs", **FAILURE})
    command = [sys.executable, "-X", "importtime", *NOTEDESK[1:], "hook"]
    with laptop.at_home():
        for _ in range(2):  # the first fills the caches
            done = subprocess.run(
                command, input=payload, capture_output=True, text=True, check=True
            )
    assert "notedesk.core.records" in done.stderr
    assert "msgspec" not in done.stderr and "tomlkit" not in done.stderr
