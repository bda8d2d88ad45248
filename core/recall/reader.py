"""What one agent, working in one place, may be given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from notedesk.core.curate.screening import screened
from notedesk.core.errors import NotedeskError
from notedesk.core.guard.verdict import screen
from notedesk.core.hashing import digest_or_none
from notedesk.core.notes.note import Note
from notedesk.core.notes.tree import Tree
from notedesk.core.paths import read_file
from notedesk.core.recall.pending import Pending, pending_notes
from notedesk.core.recall.repository import is_in_scope, repository_at
from notedesk.core.settings.host import Host


@dataclass(frozen=True)
class Reader:
    host: Host
    tree: Tree
    folder: Path
    agent: str = ""

    @classmethod
    def at(cls, host: Host, folder: Path, agent: str | None = None) -> "Reader":
        return cls(
            host, host.read_tree(), folder, agent or host.environment.get("NOTEDESK_AGENT", "")
        )

    @cached_property
    def repository(self) -> str | None:
        return repository_at(self.folder)

    @cached_property
    def in_scope(self) -> dict[str, Note]:
        """Global notes and this repository's, current or not."""
        tree, indexes = self.tree, set(self.tree.catalogue.pages)
        return {
            path: note
            for path, note in tree.notes.items()
            if not note.problem and path not in indexes and is_in_scope(tree, path, self.repository)
        }

    @cached_property
    def current(self) -> dict[str, Note]:
        return {
            path: note
            for path, note in self.in_scope.items()
            if self.tree.is_current(path) and not self.withheld(path)
        }

    @cached_property
    def own_pending(self) -> list[Pending]:
        """An agent with no name cannot be told from another, so it has none."""
        waiting = pending_notes(self.host) if self.agent else []
        return [
            note
            for note in waiting
            if note.is_by(self.agent)
            and is_in_scope(self.tree, note.destination, self.repository)
            and not screen(note.text).reasons
        ]

    def withheld(self, path: str) -> str:
        """Why a note is kept from agents, if it is."""
        if path in self.tree.outside and not self.host.contains(self.tree.file(path)):
            return "it lies outside the tree"
        if path in self._unapproved:
            return "it changed without a person's approval"
        return "the guard flagged it" if path in self._flagged else ""

    @cached_property
    def _unapproved(self) -> set[str]:
        """Every path to the values file, while its text is not the approved one."""
        try:
            now = digest_or_none(read_file(self.host.values_file))
        except NotedeskError:
            return set()  # nor can any path to it be read
        alike = (path for path, note in self.tree.pages.items() if note.digest == now)
        paths = {path for path in alike if self.host.is_values_file(self.tree.file(path))}
        if not paths:
            return paths
        from notedesk.core.store.ledger import read_ledger
        from notedesk.core.store.values import approved_hash

        return set() if now == approved_hash(self.host, read_ledger(self.host)) else paths

    @cached_property
    def withheld_paths(self) -> list[str]:
        """Notes that would be briefed if a person had looked at them."""
        return [p for p in self.in_scope if p not in self.current and self.tree.is_current(p)]

    @cached_property
    def _flagged(self) -> set[str]:
        verdicts = screened(self.tree)
        if not any(secrets or injections for secrets, injections in verdicts.values()):
            return set()
        # Rare, and slow to import: a person may have dismissed a finding as a false alarm.
        from notedesk.core.curate.finding import Subject
        from notedesk.core.curate.inbox import is_dismissed
        from notedesk.core.curate.rules.dangers import dangers
        from notedesk.core.store.ledger import read_ledger

        subject = Subject(self.host, self.tree, read_ledger(self.host))
        return {finding.path for finding in dangers(subject) if not is_dismissed(subject, finding)}
