"""Gathers edits to a tree's files into one plan. It writes nothing."""

from pathlib import Path

from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest_or_none
from notedesk.core.notes.note import Note, parse_note
from notedesk.core.notes.source import Source
from notedesk.core.notes.tree import Tree
from notedesk.core.paths import read_file
from notedesk.core.settings.host import Host
from notedesk.core.store.plan import Actor, Change, EventFields, Plan
from notedesk.core.store.transaction import stale


class Editor:
    def __init__(self, host: Host, tree: Tree, by: Actor = "person") -> None:
        self.host = host
        self.tree = tree
        self.by = by
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}
        self._modes: dict[str, int] = {}

    def content(self, path: str) -> bytes | None:
        """The file as the edits so far leave it."""
        if path not in self._before:
            content, known = read_file(self._file(path)), self.tree.pages.get(path)
            # Agents append to indexes all the time, so those are edited as they are now.
            shown = known and known.digest and path not in self.tree.catalogue.pages
            if known and shown and digest_or_none(content) != known.digest:
                raise stale(path)
            self._before[path] = self._after[path] = content
        return self._after[path]

    def source(self, path: str) -> Source:
        content = self.content(path)
        if content is None:
            raise NotedeskError(f"There is no note {path}.", "Give a path relative to the tree.")
        return Source.decode(content, path)

    def note(self, path: str) -> Note:
        return parse_note(path, self.source(path).encode())

    def put(self, path: str, content: Source | bytes | None) -> None:
        self.content(path)
        self._after[path] = content.encode() if isinstance(content, Source) else content

    def keep_mode(self, old: str, new: str) -> None:
        """A moved note is no more readable than it was."""
        self._modes[new] = self._file(old).stat().st_mode & 0o7777

    def plan(self, title: str, *events: EventFields, remark: str = "") -> Plan:
        changes = tuple(
            Change(self._file(path), path, before, self._after[path], self._modes.get(path))
            for path, before in self._before.items()
        )
        return Plan(title, changes, events, self.by, remark=remark)

    def _file(self, path: str) -> Path:
        file = self.tree.file(path)
        # A person may edit a note that they linked into the tree. Nothing else leaves it.
        listed = path in self.tree.pages and (self.by == "person" or path not in self.tree.outside)
        if not (listed or self.host.contains(file)):
            raise NotedeskError(
                f"{path} leads outside the tree through a symlink.",
                "If that is meant, name the folder in the `linked_folders` setting.",
            )
        return file
