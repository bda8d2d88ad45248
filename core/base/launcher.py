"""The command line that other programs use to start this same Notedesk."""

import sys
from pathlib import Path


def notedesk_command(*arguments: str) -> list[str]:
    """By its full path, because timers and agents do not have the person's PATH."""
    script = Path(sys.executable).with_name("notedesk")
    return [
        *([str(script)] if script.is_file() else [sys.executable, "-m", "notedesk.cli"]),
        *arguments,
    ]
