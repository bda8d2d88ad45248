"""What one agent, working in one place, may be given."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import read_file
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.note_index import Card, Trait
from notedesk.core.notes.repositories import is_in_scope, repository_at
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.store.mirror_contact import disputed
from notedesk.core.store.pending import PendingNote, pending_notes
from notedesk.core.text.guard.verdict import screen

if TYPE_CHECKING:
    from notedesk.core.store.ledger import Ledger

DISPUTED = "in conflict with another machine's version"
_NEVER_BRIEFED = Trait.UNREADABLE | Trait.TEMPLATE
_DOUBTFUL = Trait.LINKED_IN | Trait.MARKERS | Trait.FLAGGED


@dataclass(frozen=True)
class AgentView:
    """An agent on this machine may ask for any page. `serve` narrows that for one elsewhere."""

    host: Host
    tree: Tree
    folder: Path | None  # None for an agent that is not on this machine
    agent: str = ""
    client: str = ""  # the program that it runs in, where its name does not say

    @classmethod
    def at(
        cls, host: Host, folder: Path, agent: str | None = None, client: str = ""
    ) -> "AgentView":
        name = agent or host.environment.get("NOTEDESK_AGENT", "")
        return cls(host, read_tree(host), folder, name, client)

    @property
    def loads_index(self) -> bool:
        """Whether the main index page is in its prompt without our help."""
        program = AGENTS.get(self.client or self.agent)
        if not (program and self.folder):
            return False
        return program.loads_index(self.host.account, self.folder, self.host.tree)

    @cached_property
    def repository(self) -> str | None:
        return repository_at(self.folder) if self.folder else None

    @property
    def has_own_tree(self) -> bool:
        """A tree inside the repository, like Claude Code's memory, is about that one alone."""
        root = self.folder and repository_root(self.folder)
        return self.tree.dialect.is_one_project or repository_root(self.tree.root) == root

    @property
    def visible(self) -> Collection[str] | None:
        """The pages that it may search, or None for all of them."""
        return None

    def may_see(self, path: str) -> bool:
        """Whether it may learn that this page exists."""
        return self.tree.has(path)

    def may_change(self, path: str | None) -> bool:
        """Whether it may save, retire or supersede a note there. None is any place at all."""
        return True

    def require_place_for_lesson(self, is_global: bool) -> None:
        """On this machine, its folder and its choice of tree always give one."""

    def is_in_scope(self, path: str) -> bool:
        """Whether a path is global or this repository's."""
        return is_in_scope(self.tree, path, self.repository)

    def briefable(self) -> Iterator[Card]:
        """The current notes that are global or this repository's, withheld or not."""
        return filter(self._is_briefable, self.tree.note_cards())

    def may_have(self, path: str) -> bool:
        card = self.tree.card(path)
        return self._is_briefable(card) and not self.withheld(card)

    def may_quote(self, page: str) -> bool:
        """As `may_have`, for an index page."""
        card = self.tree.card(page)
        return self.is_in_scope(page) and not card.has(Trait.UNREADABLE) and not self.withheld(card)

    @cached_property
    def own_pending(self) -> list[PendingNote]:
        """An agent with no name cannot be told from another, so it has none."""
        waiting = pending_notes(self.host) if self.agent else []
        return [
            note
            for note in waiting
            if note.is_by(self.agent)
            and self.is_in_scope(note.destination)
            and not screen(note.text).reasons
        ]

    @property
    def known_pending(self) -> list[PendingNote]:
        """Those that it may be told of, so that it does not save one again."""
        return pending_notes(self.host)

    @cached_property
    def disputed(self) -> list[str]:
        return disputed(self.host)

    def withheld(self, card: Card) -> str:
        """Why a note is kept from agents, if it is."""
        if not card.has(_DOUBTFUL) and card.digest != self._values_digest:
            return ""
        if card.has(Trait.LINKED_IN) and not self.host.contains(self.tree.file(card.path)):
            return "it lies outside the tree"
        if card.digest == self._values_digest and self._is_unapproved(card):
            return "it changed without a person's approval"
        if card.has(Trait.MARKERS) and card.path in self._in_conflict:
            return "it has conflict markers"
        is_flagged = card.has(Trait.FLAGGED) and not self._is_a_false_alarm(card.path)
        return "the guard flagged it" if is_flagged else ""

    def _is_briefable(self, card: Card) -> bool:
        if card.has(_NEVER_BRIEFED) or card.path in self._indexes:
            return False
        return self.tree.is_current(card.path) and self.is_in_scope(card.path)

    @cached_property
    def _indexes(self) -> set[str]:
        return set(self.tree.catalogue.pages)

    @cached_property
    def _values_digest(self) -> str | None:
        try:
            return digest_or_none(read_file(self.host.values_file))
        except NotedeskError:
            return None  # nor can any path to it be read

    def _is_unapproved(self, card: Card) -> bool:
        if not self.host.is_values_file(self.tree.file(card.path)):
            return False
        # Slow to import for a hook, and most trees have no values file.
        from notedesk.core.store.values import approved_hash

        return card.digest != approved_hash(self.host)

    def _is_a_false_alarm(self, path: str) -> bool:
        """Only a person can say so, and so the rules run only for a note that one decided on."""
        return bool(self._ledger.curation_of(path)) and path not in self._flagged

    @cached_property
    def _ledger(self) -> "Ledger":
        from notedesk.core.store.ledger import read_ledger  # few trees have a doubtful note

        return read_ledger(self.host)

    @cached_property
    def _flagged(self) -> set[str]:
        # Rare, and slow to import.
        from notedesk.core.curate.finding import Finding
        from notedesk.core.curate.inbox import is_dismissed
        from notedesk.core.curate.rules.dangers import INJECTION, SECRET
        from notedesk.core.store.workspace import Workspace

        workspace = Workspace(self.host, self.tree, self._ledger)
        found = (*SECRET.check(workspace), *INJECTION.check(workspace))
        return {f.path for f in found if isinstance(f, Finding) and not is_dismissed(workspace, f)}

    @cached_property
    def _in_conflict(self) -> set[str]:
        """Markers in a block of code are an example, unless git has the note unmerged."""
        # Likewise rare, and slow to import.
        from notedesk.core.curate.inbox import is_dismissed
        from notedesk.core.curate.rules.debris import CONFLICT_MARKERS, left_markers
        from notedesk.core.review.conflicts.git_conflict import unmerged_files
        from notedesk.core.store.workspace import Workspace

        workspace = Workspace(self.host, self.tree, self._ledger)
        is_checked = CONFLICT_MARKERS.name not in self.host.settings.disabled_rules
        marked = (
            f for f in left_markers(workspace) if is_checked and not is_dismissed(workspace, f)
        )
        return {f.path for f in marked} | {f.path for f in unmerged_files(self.host, self.tree)}
