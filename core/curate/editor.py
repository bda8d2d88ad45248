"""Gathers edits to a tree's files into one plan. It writes nothing."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest, digest_or_none
from notedesk.core.base.paths import read_file
from notedesk.core.curate.open_conflicts import conflict_text
from notedesk.core.notes.ages import Age
from notedesk.core.notes.note import Note
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.page import Page
from notedesk.core.notes.settings.host import Host, leads_outside
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.tree import Tree
from notedesk.core.store.events import curation
from notedesk.core.store.homebound import crossing
from notedesk.core.store.plan import Actor, Change, EventFields, Plan, combine
from notedesk.core.store.transaction import stale
from notedesk.core.store.workspace import Workspace

_LOST_BY_AN_EDIT = ("git", "file time", "file name")


class Batch(Protocol):
    """Many edits of one kind to one page, which is read once and written once for them all."""

    def __init__(self, tree: Tree, page: str, source: EditableText) -> None: ...
    def result(self) -> EditableText: ...


B = TypeVar("B", bound=Batch)


class Editor:
    """An edit leaves a note as old as it was, unless `renew` says that it is news."""

    def __init__(
        self,
        host: Host,
        tree: Tree,
        by: Actor = Actor.PERSON,
        earlier: Mapping[Path, bytes | None] = {},
    ) -> None:
        """`earlier` has the files that plans not yet applied will have written before this one."""
        self.host = host
        self.tree = tree
        self.by = by
        self._earlier = earlier
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}
        self._moved_from: dict[str, str] = {}
        self._renewed: set[str] = set()
        self._batches: dict[str, Batch] = {}
        self._overwritten: set[str] = set()
        self._admitted: dict[str, Path] = {}
        self._included: list[Plan] = []

    def include(self, plan: Plan) -> None:
        """For changes to files that are not this tree's alone."""
        self._included.append(plan)

    @classmethod
    def of(cls, workspace: Workspace, by: Actor = Actor.PERSON) -> "Editor":
        return cls(workspace.host, workspace.tree, by)

    def admit(self, name: str, file: Path) -> None:
        """Let a file outside the tree, such as the project's AGENTS.md, be edited by this name."""
        if self.by is not Actor.PERSON:
            raise NotedeskError(f"{name} is outside the tree.", "Leave this change to a person.")
        self._admitted[name] = file

    def content(self, path: str) -> bytes | None:
        """The file as the edits so far leave it."""
        if path not in self._before:
            file = self._file(path)
            now = self._earlier[file] if file in self._earlier else read_file(file)
            self._before[path] = self._after[path] = now
            # Agents append to indexes all the time, so entries are edited in the page as it is now.
            if path not in self.tree.catalogue.pages:
                self._require_as_shown(path)
        if batch := self._batches.pop(path, None):
            self._after[path] = batch.result().encode()
        return self._after[path]

    def batch(self, path: str, kind: type[B]) -> B:
        """It is open until the page is read or edited in any other way."""
        batch = self._batches.get(path)
        if not isinstance(batch, kind):
            batch = self._batches[path] = kind(self.tree, path, self.source(path))
        return batch

    def source(self, path: str) -> EditableText:
        content = self.content(path)
        if content is None:
            raise NotedeskError(f"There is no note {path}.", "Give a path relative to the tree.")
        return EditableText.decode(content, path)

    def note(self, path: str) -> Note:
        return Page.decoded(path, self.source(path).encode()).note

    def put(self, path: str, content: EditableText | bytes | None) -> None:
        """`content` must have been made from `self.content`; otherwise see `overwrite`."""
        self.content(path)
        if content is None:
            self._require_as_shown(path)
            self._require_in_our_folder(path)
        self._after[path] = content.encode() if isinstance(content, EditableText) else content

    def overwrite(self, path: str, shown: bytes, content: bytes) -> None:
        """Replace a whole text, which must still be the one that was shown."""
        self._before[path], self._after[path] = shown, content
        self._overwritten.add(path)
        self.renew(path)

    def renew(self, path: str) -> None:
        self._renewed.add(path)

    def keep_mode(self, old: str, new: str) -> None:
        """A moved note is no more readable than it was, and no newer."""
        self._moved_from[new] = old

    def plan(self, title: str, *events: EventFields, remark: str = "") -> Plan:
        changes = [
            Change(self._file(path), path, before, self.content(path))
            for path, before in self._before.items()
        ]
        for change in changes:
            self._require_conflicts_untouched(change)
        moves = (
            curation("note", old, "renamed", renamedTo=new) for new, old in self._moved_from.items()
        )
        own = Plan(
            title,
            tuple(map(self._with_attributes, changes)),
            (*moves, *events),
            self.by,
            ages=tuple(age for change in changes for age in self._ages(change)),
            remark=f"{crossing(self.host, changes, self._moved_from)} {remark}".strip(),
        )
        return combine(title, [*self._included, own], self.by) if self._included else own

    def _require_as_shown(self, path: str) -> None:
        known = None if self._file(path) in self._earlier else self.tree.index.card(path)
        if known and known.digest and digest_or_none(self._before[path]) != known.digest:
            raise stale(path)

    def _require_in_our_folder(self, path: str) -> None:
        """Whatever else uses a folder that is linked in would lose the file."""
        card = self.tree.index.card(path)
        if card and card.has(Trait.LINKED_IN) and not self.host.contains(self._file(path).parent):
            raise leads_outside(path)

    def _require_conflicts_untouched(self, change: Change) -> None:
        if change.after is None or not change.writes or change.name in self._overwritten:
            return
        original = self._moved_from.get(change.name, change.name)
        before, after = text_of(self._before[original]), text_of(change.after)
        if conflict_text(before) != conflict_text(after):
            raise NotedeskError(
                f"This would write between conflict markers in {original}, so nothing was changed.",
                "Settle the conflict from the inbox first.",
            )

    def _aged_like(self, change: Change) -> str | None:
        """The page whose age the changed file keeps."""
        original = self._moved_from.get(change.name, change.name)
        is_news = change.name in self._renewed or not self.tree.has(original)
        return None if is_news or not change.writes else original

    def _with_attributes(self, change: Change) -> Change:
        original = self._aged_like(change)
        if original is None or change.after is None:
            return change
        stat = self._file(original).stat()
        mode = stat.st_mode & 0o7777 if original != change.name else None
        return replace(change, mode=mode, modified=stat.st_mtime_ns)

    def _ages(self, change: Change) -> list[Age]:
        """For the text before too, in case the change is committed and then undone."""
        original = self._aged_like(change)
        if original is None:
            return []
        day, origin = self.tree.dated(original)
        if origin not in _LOST_BY_AN_EDIT:
            return []
        texts = filter(None, (change.before, change.after))
        return [Age(change.name, digest(text), day, origin) for text in texts]

    def _file(self, path: str) -> Path:
        if path in self._admitted:
            return self._admitted[path]
        file = self.tree.file(path)
        # A person may edit a note that they linked into the tree. Nothing else leaves it.
        card = self.tree.index.card(path)
        listed = card and (self.by is Actor.PERSON or not card.has(Trait.LINKED_IN))
        if not (listed or self.host.contains(file)):
            raise leads_outside(path)
        return file
