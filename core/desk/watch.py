"""Notices changes on disk. Events are only hints to read again, so none needs to be exact."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from notedesk.core.base.git.repository import git_folder, repository_root
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.remotes import remotes
from notedesk.core.store.mirror_contact import contact_file

_TICK_SECONDS = 0.4
_STEP_MILLISECONDS = 50  # how soon after it has begun a watch can say so

Hosts = Callable[[], list[Host]]  # a project's trees come and go


def watch(hosts: Hosts, changed: Callable[[], object], stop: threading.Event) -> None:
    """Call `changed` after each change, until `stop` is set."""
    while not stop.is_set():
        try:
            _follow_events(hosts, changed, stop)
        except (OSError, RuntimeError):  # no inotify watches left, or a name that is not UTF-8
            changed()
            _poll(hosts, changed, stop)


def _folders(hosts: list[Host]) -> list[Path]:
    """A project's root is too large to watch, and home larger still."""
    main, memories = hosts[0], (host.tree for host in hosts if not host.holds_instructions)
    return [*memories, main.skills, main.runs / "review"]


def _instruction_files(hosts: list[Host]) -> list[Path]:
    """With the folders in which a new one would appear, and each tree's journal."""
    files = [each.file for host in hosts for each in (host.instructions or {}).values()]
    roots = [host.tree for host in hosts if host.holds_instructions]
    folders = {f for file in files for f in file.parents[:3] if any(map(f.is_relative_to, roots))}
    own = (root / ".claude" for root in roots)
    git = (git_folder(host.tree) / "index" for host in hosts if host.tree == host.project)
    journals = (host.state / Stored.JOURNAL for host in hosts[1:])
    return [*files, *sorted(folders - {hosts[0].home}), *roots[:1], *own, *git, *journals]


def _single_files(host: Host) -> list[Path]:
    """Their folders are too busy to watch."""
    fetch_marks = [remote.folder / ".git/FETCH_HEAD" for remote in remotes(host)]
    own = [
        host.values_file,
        host.ledger,
        host.agents_file,
        host.home / "CODEX_TODO.md",
        host.state / Stored.JOURNAL,
        host.state / Stored.TIDY_DRAFT,
        contact_file(host),
    ]
    root = repository_root(host.tree.resolve())
    return [*own, *fetch_marks, *([git_folder(root) / "index"] if root else [])]


def _follow_events(hosts: Hosts, changed: Callable[[], object], stop: threading.Event) -> None:
    """Returns when a watched folder appears or is replaced, which silences a watcher."""
    from watchfiles import watch as events  # slow to import, so it waits for the first frame

    def roots() -> dict[Path, int]:
        return {
            folder.resolve(): folder.stat().st_ino
            for folder in _folders(hosts())
            if folder.is_dir()
        }

    watched, singles = roots(), _single_files(hosts()[0])
    if not watched:
        raise FileNotFoundError(hosts()[0].tree)
    known, instructions = None, list[Path]()
    seen = None  # so the first tick reads again, for what changed before the watch began
    due = 0.0
    for batch in events(
        *watched,
        watch_filter=lambda _, path: "/.git/" not in path and "/.notedesk-" not in path,
        debounce=250,
        stop_event=stop,
        step=_STEP_MILLISECONDS,
        rust_timeout=_STEP_MILLISECONDS,
        yield_on_timeout=True,
        raise_interrupt=False,
        ignore_permission_denied=True,
    ):
        if not batch and time.monotonic() < due:
            continue
        due = time.monotonic() + _TICK_SECONDS
        if hosts() is not known:
            instructions = _instruction_files(known := hosts())
        now = _signature([*singles, *instructions])
        if batch or now != seen:
            seen = now
            changed()
        if roots() != watched:
            return


def _poll(hosts: Hosts, changed: Callable[[], object], stop: threading.Event) -> None:
    seen, pause = None, _TICK_SECONDS
    while not stop.wait(pause):
        started = time.monotonic()
        walked = (entry for folder in _folders(hosts()) for entry in os.walk(folder))
        files = (
            os.path.join(top, n) for top, _, names in walked if "/.git" not in top for n in names
        )
        now = _signature([*_single_files(hosts()[0]), *_instruction_files(hosts()), *files])
        pause = max(_TICK_SECONDS, 100 * (time.monotonic() - started))  # under 1% of a core
        if now != seen:
            seen = now
            changed()


def _signature(files: Iterable[Path | str]) -> list[object]:
    marks: list[object] = []
    for file in files:
        try:
            stat = os.stat(file)
            marks.append((stat.st_ino, stat.st_size, stat.st_mtime_ns))
        except OSError:
            marks.append(None)
    return marks
