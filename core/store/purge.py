"""Removes copies of text from our own folders, for good. Plans that need them can no longer be undone."""

from collections.abc import Callable, Iterable
from pathlib import Path

from notedesk.core.guard.secrets import find_secrets, secret_values
from notedesk.core.notes.source import text_of
from notedesk.core.settings.host import Host
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Plan


def removes_secret(plan: Plan) -> bool:
    return bool(_secrets(c.before for c in plan.writes) - _secrets(c.after for c in plan.writes))


def _secrets(contents: Iterable[bytes | None]) -> set[str]:
    return {value for content in contents for value in secret_values(text_of(content))}


def copies_with_secrets(host: Host) -> list[Path]:
    files = [*host.state.glob("kept/*"), *host.state.glob("drafts/*")]
    # In a saved draft, line ends are spelled out.
    return [file for file in files if find_secrets(text_of(file.read_bytes()).replace("\\n", "\n"))]


def purge(host: Host, copies: Callable[[Host], list[Path]] = copies_with_secrets) -> int:
    """Returns how many copies went. The cache holds notes' first sentences, so it goes too."""
    with own_lock(host):
        files = copies(host)
        for file in files:
            file.unlink(missing_ok=True)
        host.cache.clear()
    return len(files)
