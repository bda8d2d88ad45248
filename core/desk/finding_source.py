"""Every finding, as the inbox lists it."""

from collections.abc import Iterator
from functools import cached_property

from notedesk.core.curate.causes import finding_items
from notedesk.core.curate.finding import Finding
from notedesk.core.curate.rules.debris import CONFLICT_MARKERS
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.notes.note_index import Trait
from notedesk.core.review.change import ChangeKind
from notedesk.core.store import journal
from notedesk.core.store.items import Concern, Item, Source


class FindingSource(Source[Snapshot]):
    def items(self) -> list[Item]:
        return self._items

    @cached_property
    def _items(self) -> list[Item]:
        """A note's lesser faults wait until it has one text again, and links to it while it may come back."""
        findings = self.reading.findings  # first, since their parse serves the rest
        contested = {item.path for item in self.reading.conflicts}
        deleted = {
            item.path for item in self.reading.first_items if item.kind == ChangeKind.DELETED
        }

        def waits(finding: Finding) -> bool:
            is_lesser = finding.severity != "error" or finding.rule == CONFLICT_MARKERS.name
            return (is_lesser and finding.path in contested) or finding.target in deleted

        return finding_items(self.reading, [f for f in findings if not waits(f)])

    def concerns(self) -> Iterator[Concern]:
        snapshot, tree = self.reading, self.reading.tree
        is_empty = tree.index.count() == len(tree.pages_with(Trait.UNREADABLE))
        is_alone = not snapshot.host.project
        if is_empty and is_alone and not (snapshot.survey.divergences or _gave_notes(snapshot)):
            yield Concern("no notes", f"No note could be read in {snapshot.host.tree}.")
        for notice in snapshot.report().notices:
            yield Concern("not all checked", notice)


def _gave_notes(snapshot: Snapshot) -> bool:
    """To another tree, in its last change."""
    return any(entry.trees for entry in journal.entries(snapshot.host)[-1:])
