"""Removes copies of text from our own folders, for good. Plans that need them can no longer be undone."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from notedesk.core.decoding import text_of
from notedesk.core.guard.secrets import find_secrets, secret_values
from notedesk.core.settings.host import Host
from notedesk.core.settings.moves import discard_spare
from notedesk.core.store.first_sight import FirstSight
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Plan
from notedesk.core.store.replaced import kept_files


def removes_secret(plan: Plan) -> bool:
    return bool(_secrets(c.before for c in plan.writes) - _secrets(c.after for c in plan.writes))


def _secrets(contents: Iterable[bytes | None]) -> set[str]:
    return {value for content in contents for value in secret_values(text_of(content))}


class Copies(NamedTuple):
    files: list[Path]
    first_seen: list[str]  # the hashes of texts in the first sight

    @property
    def number(self) -> int:
        return len(self.files) + len(self.first_seen)


def copies_with_secrets(host: Host) -> Copies:
    files = [*host.state.glob("kept/*"), *host.state.glob("drafts/*"), *kept_files(host)]
    return Copies(
        # In a saved draft, line ends are spelled out.
        [file for file in files if find_secrets(text_of(file.read_bytes()).replace("\\n", "\n"))],
        [key for key, content in FirstSight(host).texts() if find_secrets(text_of(content))],
    )


def purge(host: Host, find: Callable[[Host], Copies] = copies_with_secrets) -> int:
    """Returns how many copies went. The index holds notes' text, so the cache goes too."""
    with own_lock(host):
        copies = find(host)
        for file in copies.files:
            file.unlink(missing_ok=True)
        FirstSight(host).forget(copies.first_seen)
        host.cache.clear()
        discard_spare(host.state)
    return copies.number
