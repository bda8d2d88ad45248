"""The findings that need a judgement. The rest wait in Checks."""

from collections.abc import Iterator

from notedesk.core.base.strings import count
from notedesk.core.curate.check import IN_INBOX
from notedesk.core.curate.rules.debris import CONFLICT_MARKERS
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.notes.note_index import Trait
from notedesk.core.store.items import Concern, Item, Source

_HAVE_ITEMS = {*IN_INBOX, CONFLICT_MARKERS.name}


class FindingSource(Source[Snapshot]):
    def items(self) -> list[Item]:
        return [item for item in self.reading.finding_items if item.kind in IN_INBOX]

    def concerns(self) -> Iterator[Concern]:
        snapshot, tree = self.reading, self.reading.tree
        unlisted = (f for f in snapshot.findings if f.rule not in _HAVE_ITEMS)
        if errors := [finding for finding in unlisted if finding.severity == "error"]:
            number, first = count(len(errors), "error"), errors[0]
            yield Concern(number, f"Checks has {number}, such as {first.rule} in {first.path}.")
        is_empty = tree.index.count() == len(tree.pages_with(Trait.UNREADABLE))
        if is_empty and not snapshot.host.project and not snapshot.survey.divergences:
            yield Concern("no notes", f"No note could be read in {snapshot.host.tree}.")
        for notice in snapshot.report().notices:
            yield Concern("not all checked", notice)
