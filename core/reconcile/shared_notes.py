"""The notes of the shared repository, beside the tree's own."""

from collections.abc import Iterable
from pathlib import Path

from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest_or_none
from notedesk.core.notes.tree import Tree
from notedesk.core.paths import inside, is_plain, read_file
from notedesk.core.reconcile.area import WHOLE, Area, Pair, Version, single
from notedesk.core.reconcile.clone import Clone
from notedesk.core.reconcile.guidance import SHARED_FILE
from notedesk.core.settings.host import Host
from notedesk.core.store.plan import Change


class NotesArea(Area):
    name = "note"
    target = "durable-note-conflict"

    def __init__(self, host: Host, clone: Clone, tree: Tree) -> None:
        super().__init__(host, clone)
        self._tree = tree

    def pairs(self) -> list[Pair]:
        return [
            self._pair(path, self.clone.hash_of(blob))
            for path, blob in self.clone.files.items()
            if _travels(path) and blob.is_regular
        ]

    def passed_over(self) -> list[str]:
        """Symlinks, submodules, and names that would climb out of the tree."""
        return [p for p, blob in self.clone.files.items() if not (blob.is_regular and is_plain(p))]

    def departed(self, known: Iterable[str]) -> list[Pair]:
        gone = {*self.clone.touches, *known} - self.clone.files.keys()
        pairs = (self._pair(path, None) for path in sorted(gone) if _travels(path))
        return [pair for pair in pairs if pair.local_hash]

    def moved_to(self, path: str) -> str | None:
        """Where a note that shared renamed, perhaps more than once, is now."""
        visited = set()
        while path not in self.clone.files and path not in visited:
            visited.add(path)
            touches = self.clone.touches.get(path)
            path = (touches[0].moved_to if touches else None) or path
        return path if visited and path in self.clone.files and _travels(path) else None

    def local(self, path: str) -> Version | None:
        content = read_file(self._file(path))
        return None if content is None else single(content)

    def changes(self, path: str, old: Version | None, new: Version | None) -> list[Change]:
        before, after = (side.files[WHOLE] if side else None for side in (old, new))
        return [Change(self._file(path), path, before, after)]

    def _file(self, path: str) -> Path:
        file = inside(self.host.tree, path)
        # A note that the person made a symlink is theirs; a folder would take any name from shared.
        if not self.host.contains(file.parent if file.exists() else file):
            raise NotedeskError(
                f"{path} leads outside the tree through a symlink.",
                "If that is meant, name the folder in the `linked_folders` setting.",
            )
        return file

    def _pair(self, path: str, shared_hash: str | None) -> Pair:
        known = self._tree.pages.get(path)
        if known and known.digest:
            return Pair(path, known.digest, shared_hash)
        try:
            return Pair(path, digest_or_none(read_file(self._file(path))), shared_hash)
        except NotedeskError as error:
            return Pair(path, None, shared_hash, str(error))


def _travels(path: str) -> bool:
    return path != SHARED_FILE and not path.startswith(".github/") and is_plain(path)
