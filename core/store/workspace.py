"""A host with one reading of its tree and its ledger: all that a rule or an action works from."""

import posixpath
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.notes.tree import Tree
from notedesk.core.store.apply import recover
from notedesk.core.store.ledger import Ledger, read_ledger
from notedesk.core.store.transcript_access import has_transcripts

if TYPE_CHECKING:
    from notedesk.core.store.usage import Usage


@dataclass(frozen=True)
class Workspace:
    host: Host
    tree: Tree
    ledger: Ledger

    @staticmethod
    def read(host: Host) -> "Workspace":
        recover(host)
        return Workspace(host, read_tree(host), read_ledger(host))

    @cached_property
    def usage(self) -> "Usage | None":
        """Of a memory, where there are transcripts. The first time, it may take a second."""
        is_counted = not self.host.holds_instructions and has_transcripts(self.host)
        return self.count_uses() if is_counted else None

    def count_uses(self) -> "Usage":
        from notedesk.core.store.usage import Usage

        return Usage(self.host, self.tree, self.ledger, self.always_loads)

    def always_loads(self, path: str) -> bool:
        """Whether an agent is given the page in every session."""
        if known := (self.host.instructions or {}).get(path):
            return known.is_always_loaded
        is_beside = self.host.holds_instructions or leaves_tree(path)
        if (posixpath.basename(path) if is_beside else path) in ("AGENTS.md", "CLAUDE.md"):
            return True
        card, dialect = self.tree.index.card(path), self.tree.dialect
        index = dialect.indexes[0] if dialect.index_limits else None  # it may have been deleted
        is_index = path == (self.tree.main_index or index) and self.host.is_loaded
        return is_index or bool(card and card.has(Trait.PINNED))
