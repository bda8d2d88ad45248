"""The programs outside the workbench: the person's editor, and the clipboard."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from textual.app import SuspendNotSupported

from notedesk.core.base.errors import NotedeskError, from_os_error
from notedesk.core.base.files import write_atomic
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.state import prepare
from notedesk.tui.editors import arguments_for
from notedesk.tui.session import Session

T = TypeVar("T")


async def edit_externally(
    session: Session, name: str, content: bytes, take: Callable[[bytes], T], line: int = 0
) -> T | None:
    """Edit a private copy, and `take` it if it changed. If that fails, the copy is kept."""
    command = await session.work(partial(_editor, session.host))
    file = await session.work(partial(_private_copy, session.host, name, content))
    command += await session.work(partial(arguments_for, command[0], file, line))
    with ExitStack() as suspended:
        with suppress(SuspendNotSupported):
            suspended.enter_context(session.app.suspend())
        # Nothing may be raised inside suspend(): the screen would never come back.
        try:
            return _edit_suspended(command, file, content, take)
        except NotedeskError as error:
            failure = error
        except OSError as error:
            failure = from_os_error(error, "edit")
    if await session.work(partial(_keep_if_changed, file, content)):
        raise type(failure)(failure.message, f"Your text is kept in {file}.")
    raise failure


def _editor(host: Host) -> list[str]:
    setting = host.environment.get("VISUAL") or host.environment.get("EDITOR") or "vi"
    try:
        command = shlex.split(setting)
    except ValueError:
        command = []
    if not command or not shutil.which(command[0]):
        variable = "VISUAL" if host.environment.get("VISUAL") else "EDITOR"
        raise NotedeskError(
            f"The editor `{setting}` was not found.", f"Set ${variable} to one that is."
        )
    return command


def _private_copy(host: Host, name: str, content: bytes) -> Path:
    file = prepare(host) / Stored.DRAFTS / f"{os.urandom(3).hex()}-{os.path.basename(name)}"
    write_atomic(file, content)
    return file


def _edit_suspended(
    command: list[str], file: Path, content: bytes, take: Callable[[bytes], T]
) -> T | None:
    """The one piece of file work on the UI thread, which has no screen to paint meanwhile."""
    # Ctrl+C belongs to the editor. A handler, unlike SIG_IGN, is not inherited by it.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        if status := subprocess.call(command):
            raise NotedeskError(f"The editor ended with status {status}.", "Nothing was taken.")
        edited = file.read_bytes()
        taken = take(edited) if edited != content else None
    finally:
        signal.signal(signal.SIGINT, previous)
    with suppress(OSError):  # the text is safe, so a leftover copy is no failure
        file.unlink()
    return taken


def _keep_if_changed(file: Path, content: bytes) -> bool:
    if file.exists() and file.read_bytes() != content:
        return True
    file.unlink(missing_ok=True)
    return False


def with_terminal(session: Session, notice: str, work: Callable[[], T]) -> T:
    """For work whose programs may ask for a passphrase. Ctrl+C stops them, and not us."""
    with session.app.suspend():
        print(notice, file=sys.__stdout__, flush=True)
        previous = signal.signal(signal.SIGINT, lambda *_: None)
        # Nothing may be raised inside suspend(): the screen would never come back.
        try:
            return work()
        except NotedeskError as error:
            failure = error
        except OSError as error:
            failure = from_os_error(error, "do that")
        finally:
            signal.signal(signal.SIGINT, previous)
    raise failure


async def copy(session: Session, text: str) -> None:
    session.app.copy_to_clipboard(text)
    if session.host.environment.get("TMUX"):  # by default tmux drops the above
        await session.work(partial(_copy_through_tmux, text))


def _copy_through_tmux(text: str) -> None:
    if shutil.which("tmux"):
        content = text.encode(errors="replace")
        subprocess.run(["tmux", "load-buffer", "-w", "-"], input=content, capture_output=True)
