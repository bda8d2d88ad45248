"""An immutable reading of a tree, its shared sources and its ledger. It writes nothing but caches.

Each part is worked out, and imported, only when it is first asked for.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.progress import Progress
from notedesk.core.desk.flagged import with_dangers_joined
from notedesk.core.desk.sources import SOURCES
from notedesk.core.store.items import Concern, Item, Source, in_order
from notedesk.core.store.plan import Plan
from notedesk.core.store.workspace import Workspace

if TYPE_CHECKING:
    from notedesk.core.curate.check import Report
    from notedesk.core.curate.finding import Finding
    from notedesk.core.curate.rule import Facts
    from notedesk.core.desk.inventory import Inventory
    from notedesk.core.review.reconcile.survey import Survey
    from notedesk.core.review.review import Review


@dataclass(frozen=True)
class Snapshot(Workspace):
    mended: tuple[str, ...] = ()  # what was put right before the reading
    is_sketch: bool = False  # it was taken in a hurry, and cannot tell what has changed
    sight_failure: str = ""  # why the tree's first sight could not be taken
    _reports: list["Report"] = field(default_factory=list, init=False)  # one, once it is checked

    @cached_property
    def survey(self) -> "Survey":
        from notedesk.core.review.reconcile.survey import compare

        return compare(self.host, self.tree, self.ledger)

    @cached_property
    def inventory(self) -> "Inventory":
        from notedesk.core.desk.inventory import Inventory

        return Inventory(self, self.survey)

    def report(self, progress: Progress | None = None, also: "Facts" = ()) -> "Report":
        """The rules run once, for whoever first asks. Their parse gives the facts in `also` too."""
        from notedesk.core.curate.check import examine

        if not self._reports:
            self._reports.append(examine(self, progress, also))
        return self._reports[0]

    @property
    def findings(self) -> list["Finding"]:
        return self.report().findings

    @cached_property
    def conflicts(self) -> list[Item]:
        by_path: dict[str, Item] = {}
        for item in (item for source in self._sources for item in source.conflicts()):
            by_path.setdefault(item.path, item)
        return list(by_path.values())

    @cached_property
    def first_items(self) -> list[Item]:
        """The inbox less its findings, for which no rule is run."""
        found = [*self.conflicts, *self._items_of(self._sources)]
        # A merge that offers no choice must not hide the change that can be reverted.
        found += self._change_items({item.path for item in found if item.merge and item.choices})
        if any(item.merge for item in found):
            from notedesk.core.desk.half_done import with_progress

            found = with_progress(self.host, found)
        return in_order(found)

    @cached_property
    def items(self) -> list[Item]:
        """The whole inbox, in the order that it is shown."""
        findings = self.rule_items  # first, since their parse serves the rest
        return in_order(with_dangers_joined([*self.first_items, *findings]))

    @cached_property
    def proposed(self) -> list[Item]:
        return [item for source in self._sources for item in source.proposed()]

    @cached_property
    def rule_items(self) -> list[Item]:
        return self._items_of(self._rule_sources)

    @cached_property
    def concerns(self) -> list[Concern]:
        """Calm is claimed only when there is none. It runs the rules."""
        found = [c for source in (*self._sources, *self._rule_sources) for c in source.concerns()]
        if failure := self.review_failure:
            found.append(Concern("changes unknown", f"What changed cannot be told: {failure}"))
        return found

    @cached_property
    def notices(self) -> tuple[str, ...]:
        return *self.mended, *(notice for source in self._sources for notice in source.notices())

    @cached_property
    def review(self) -> "Review":
        from notedesk.core.review.review import Review

        return Review(self)

    @cached_property
    def review_failure(self) -> str:
        """Why changes cannot be listed, if they cannot. The rest of the inbox goes on."""
        try:
            _ = self.sight_failure or self.is_sketch or self.review.differing
        except (NotedeskError, OSError) as error:
            return str(error)
        return self.sight_failure

    def completed(self, plan: Plan, *, was_shown: bool = True) -> Plan:
        """The plan, with whatever must go with it, such as an entry for each note that it brings."""
        from notedesk.core.review.decide import with_merges_accepted

        for source in self._sources:
            plan = source.completed(plan)
        return with_merges_accepted(self.review, plan, was_shown) if self._can_review else plan

    @cached_property
    def _sources(self) -> list[Source[Any]]:
        return [each.opened(self) for each in SOURCES if not each.runs_rules and each.is_used(self)]

    @cached_property
    def _rule_sources(self) -> list[Source[Any]]:
        return [each.opened(self) for each in SOURCES if each.runs_rules and each.is_used(self)]

    @property
    def _can_review(self) -> bool:
        return not (self.is_sketch or self.review_failure)

    def _items_of(self, sources: list[Source[Any]]) -> list[Item]:
        """A note's other merges wait until it has one text again."""
        contested = {item.path for item in self.conflicts}
        return [
            item
            for source in sources
            for item in source.items()
            if not (item.path in contested and item.merge)
        ]

    def _change_items(self, merging: set[str]) -> list[Item]:
        if not (self._can_review and self.review.differing):
            return []
        from notedesk.core.review.inbox import change_item
        from notedesk.core.review.watched import merge_path_of
        from notedesk.core.store.accepted import GUIDANCE

        divergences = self.survey.divergences if merging else []
        moved = {d.moved_to for d in divergences if d.moved_to and d.local_path in merging}
        if any(item.file == self.host.agents_file.resolve() for item in self.conflicts):
            merging = merging | {merge_path_of(GUIDANCE)}
        items = []
        for change in self.review.changes(merging | moved):
            item = change_item(self.review, change)
            for source in self._sources:
                item = source.regarding_change(item, change.key, change.hash)
            items.append(item)
        return items
