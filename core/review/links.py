"""Where a symlink would turn a revert against a file that is not the note."""

import os
from functools import cache, cached_property
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import link_at, located
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.watched import Watched
from notedesk.core.store import journal
from notedesk.core.store.accepted import Accepted


class Links:
    def __init__(self, host: Host, watched: Watched, accepted: Accepted) -> None:
        self._host, self._watched, self._accepted = host, watched, accepted

    def on_the_way(self, key: str) -> list[Path]:
        """The symlinks between the file and the tree's, or the skills', own folder."""
        file = self._watched.file(key)
        roots = (root for root in (self._host.tree, self._host.skills) if file.is_relative_to(root))
        depth = len(file.relative_to(next(roots, file.parent)).parts)
        return [path for path in (file, *file.parents)[:depth] if path.is_symlink()]

    def require_writable(self, key: str) -> None:
        """Only a link that stood there when the text was accepted is known to lead to the note."""
        accepted = clock.parse_timestamp(self._accepted.mark(key).timestamp)
        for link in self.on_the_way(key):
            is_new = accepted is None or link.lstat().st_ctime > accepted.timestamp()
            if is_new and not self._is_restored(link):
                raise NotedeskError(
                    f"{link.name} is now a symlink, so a revert would write to {self._real(key)}.",
                    "Remove the link, and then restore the note.",
                )

    def require_removable(self, key: str) -> None:
        name, real = self._watched.name(key), self._real(key)
        if (links := self.on_the_way(key)) and not self._is_admitted(key):
            raise NotedeskError(
                f"{name} is reached through a symlink, so removing it would delete {real}.",
                f"Remove the link {links[-1]} by hand, or accept the file.",
            )
        if other := self._accepted_through_links.get(real):
            raise NotedeskError(
                f"{self._watched.name(other)} is now a symlink's way to {name}, "
                "so removing it would delete the only copy.",
                "Replace the link with the file, or accept it.",
            )

    def _is_restored(self, link: Path) -> bool:
        """By a revert, which makes the link a moment after it accepts the text."""
        own = str(located(link)), link_at(link)
        entries = journal.entries(self._host)
        return any((step.file, step.link_after) == own for entry in entries for step in entry.steps)

    def _is_admitted(self, key: str) -> bool:
        """In one of `linked_folders`, which a person has said are part of the tree."""
        file = self._watched.file(key)
        is_outside = not Path(self._real(key)).is_relative_to(self._host.tree.resolve())
        return is_outside and self._host.contains(file) and not file.is_symlink()

    def _real(self, key: str) -> str:
        return os.path.realpath(self._watched.file(key))

    @cached_property
    def _accepted_through_links(self) -> dict[str, str]:
        """Their keys, by the real file."""
        is_linked = cache(lambda folder: self.on_the_way(folder) if folder else [])
        return {
            self._real(key): key
            for key in self._accepted.hashes()
            if os.path.islink(self._watched.file(key)) or is_linked(key.rpartition("/")[0])
        }
