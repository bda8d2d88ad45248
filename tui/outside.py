"""The programs outside the workbench: the person's editor, and the clipboard."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from notedesk.core.errors import NotedeskError, from_os_error
from notedesk.core.settings.host import Host
from notedesk.core.store.files import write_atomic
from notedesk.core.store.state import prepare


def edit_outside(
    app: App[Any], host: Host, name: str, content: bytes, edited: Callable[[bytes], None]
) -> None:
    """Edit a private copy, and pass it on if it changed. If that fails, the copy is kept."""
    command = _editor(host)
    file = prepare(host) / "drafts" / f"{os.urandom(3).hex()}-{os.path.basename(name)}"
    write_atomic(file, content)
    try:
        # Nothing may be raised inside suspend(): the screen would never come back.
        with app.suspend():
            failure = _run_editor(command, file, content, edited)
    except SuspendNotSupported:
        failure = _run_editor(command, file, content, edited)
    if failure and file.exists() and file.read_bytes() != content:
        raise type(failure)(failure.message, f"Your text is kept in {file}.")
    file.unlink(missing_ok=True)
    if failure:
        raise failure


def _editor(host: Host) -> list[str]:
    setting = host.environment.get("EDITOR") or host.environment.get("VISUAL") or "vi"
    try:
        command = shlex.split(setting)
    except ValueError:
        command = []
    if not command or not shutil.which(command[0]):
        raise NotedeskError(f"The editor `{setting}` was not found.", "Set $EDITOR to one that is.")
    return command


def _run_editor(
    command: list[str], file: Path, content: bytes, edited: Callable[[bytes], None]
) -> NotedeskError | None:
    # Ctrl+C belongs to the editor. A handler, unlike SIG_IGN, is not inherited by it.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        if status := subprocess.call([*command, str(file)]):
            return NotedeskError(f"The editor ended with status {status}.", "Nothing was taken.")
        if (result := file.read_bytes()) != content:
            edited(result)
    except NotedeskError as error:
        return error
    except OSError as error:
        return from_os_error(error, "edit")
    finally:
        signal.signal(signal.SIGINT, previous)
    return None


def copy(app: App[Any], host: Host, text: str) -> None:
    app.copy_to_clipboard(text)
    if host.environment.get("TMUX") and shutil.which("tmux"):  # by default tmux drops the above
        content = text.encode(errors="replace")
        subprocess.run(["tmux", "load-buffer", "-w", "-"], input=content, capture_output=True)
