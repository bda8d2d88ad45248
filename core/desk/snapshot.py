"""An immutable reading of a tree, its shared sources and its ledger."""

from dataclasses import dataclass
from functools import cached_property

from notedesk.core.conflicts.git_conflict import with_next_step
from notedesk.core.conflicts.inbox import conflict_items, conflicts_first
from notedesk.core.curate.causes import finding_items
from notedesk.core.curate.check import IN_INBOX, Report, examine
from notedesk.core.curate.finding import Finding
from notedesk.core.curate.references.survey import ReferenceSurvey
from notedesk.core.curate.rules.debris import CONFLICT_MARKERS
from notedesk.core.curate.workspace import Workspace
from notedesk.core.desk.concerns import Concern, concerns
from notedesk.core.desk.half_done import with_progress
from notedesk.core.desk.inventory import Inventory
from notedesk.core.desk.ledger_item import ledger_items
from notedesk.core.desk.values_item import values_items
from notedesk.core.errors import NotedeskError
from notedesk.core.fixes.membership import Membership
from notedesk.core.index.opening import LARGE, read_tree
from notedesk.core.items import Group, Item
from notedesk.core.mirror.inbox import MirrorInbox
from notedesk.core.progress import Progress
from notedesk.core.proposals.inbox import proposal_items
from notedesk.core.proposals.sent import sent_items
from notedesk.core.recall.approval import pending_items
from notedesk.core.reconcile.arrivals import with_index_entries
from notedesk.core.reconcile.inbox import reconciliation_items
from notedesk.core.reconcile.preflight import damage_notices
from notedesk.core.reconcile.remotes import deepen, fetch
from notedesk.core.reconcile.survey import Survey, require_tree, survey
from notedesk.core.review.decide import with_merges_accepted
from notedesk.core.review.inbox import change_item
from notedesk.core.review.review import Review
from notedesk.core.review.watched import merge_path_of
from notedesk.core.settings.host import Host
from notedesk.core.store.accepted import GUIDANCE
from notedesk.core.store.apply import keep_late_writes, recover
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.plan import Plan

_ORDER = {group: position for position, group in enumerate(Group)}


@dataclass(frozen=True)
class Snapshot(Workspace):
    survey: Survey
    notices: tuple[str, ...]
    is_sketch: bool = False  # only the rules that need no note's text have been run

    @cached_property
    def report(self) -> Report:
        return Report([], []) if self.is_sketch else examine(self)

    @property
    def findings(self) -> list[Finding]:
        return self.report.findings

    @cached_property
    def finding_items(self) -> list[Item]:
        return finding_items(self, self.findings)

    @cached_property
    def conflicts(self) -> list[Item]:
        marked = (
            finding.path for finding in self.findings if finding.rule == CONFLICT_MARKERS.name
        )
        return conflict_items(self.host, self.tree, marked, self.mirror.conflicts())

    @cached_property
    def mirror(self) -> MirrorInbox:
        return MirrorInbox(self.host)

    @cached_property
    def items(self) -> list[Item]:
        """The inbox, in the order that it is shown."""
        found = [
            *ledger_items(self.host, self.ledger),
            *reconciliation_items(self.host, self.survey.divergences),
            *self.mirror.items(),
            *values_items(self.host, self.ledger),
            *pending_items(self),
            *proposal_items(self.host),
            *self._fix_items(),
            *sent_items(self.host, self.survey),
            *(item for item in self.finding_items if item.kind in IN_INBOX),
        ]
        found = conflicts_first(self.conflicts, found)
        # A merge that offers no choice must not hide the change that can be reverted.
        found += self._change_items({item.path for item in found if item.merge and item.choices})
        return sorted(with_progress(self.host, found), key=lambda item: _ORDER[item.group])

    @cached_property
    def review(self) -> Review:
        return Review(self)

    @cached_property
    def review_failure(self) -> str:
        """Why changes cannot be listed, if they cannot. The rest of the inbox goes on."""
        try:
            _ = self.is_sketch or self.review.differing
        except (NotedeskError, OSError) as error:
            return str(error)
        return ""

    @cached_property
    def concerns(self) -> list[Concern]:
        unlisted = [finding for finding in self.findings if finding.rule != CONFLICT_MARKERS.name]
        found = list(concerns(self.host, self.tree, self.survey, unlisted))
        found += map(Concern._make, self.mirror.concerns())
        found += [Concern("not all checked", notice) for notice in self.report.notices]
        if failure := self.review_failure:
            found.append(Concern("changes unknown", f"What changed cannot be told: {failure}"))
        return found

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self.host, self.tree, self.survey)

    def completed(self, plan: Plan, *, was_shown: bool = True) -> Plan:
        """The plan, with whatever must go with it, such as an entry for each note that it brings."""
        plan = with_next_step(with_index_entries(plan, self.tree, self.survey.divergences))
        return with_merges_accepted(self.review, plan, was_shown) if self._can_review else plan

    def prepare(self) -> None:
        """Do the slow work now, on the thread that can afford it."""
        _ = self.items, self.concerns

    @property
    def _can_review(self) -> bool:
        return not (self.is_sketch or self.review_failure)

    def _fix_items(self) -> list[Item]:
        if self.is_sketch or not Membership(self.host.environment).is_on:
            return []
        from notedesk.core.fixes.inbox import fix_items  # slow to import, and few have a pool

        return fix_items(self.host, self.tree, self.ledger)

    def _change_items(self, merging: set[str]) -> list[Item]:
        divergences = self.survey.divergences
        moved = {d.moved_to for d in divergences if d.moved_to and d.local_path in merging}
        if any(item.file == self.host.agents_file.resolve() for item in self.conflicts):
            merging = merging | {merge_path_of(GUIDANCE)}
        changes = self.review.changes(merging | moved) if self._can_review else []
        return [self.mirror.with_standing(change_item(self.review, c), c) for c in changes]


def read_snapshot(
    host: Host, progress: Progress | None = None, *, hurried: bool = False
) -> Snapshot:
    """Offline. It changes a file only to settle a plan that a crash or another writer interrupted.

    When `hurried`, a large tree or a long unread history gives only a sketch, which is shown sooner.
    """
    require_tree(host)
    recovered = [recover(host), *keep_late_writes(host)]
    tree, ledger = read_tree(host, progress, hurried=hurried), read_ledger(host)
    found = survey(host, tree, ledger)
    notices = (*filter(None, recovered), *found.notices, *damage_notices(ledger))
    is_sketch = hurried and (
        tree.index.count() > LARGE or ReferenceSurvey(host, tree).has_much_to_read()
    )
    return Snapshot(host, tree, ledger, found, notices, is_sketch)


def fetch_snapshot(host: Host, update: bool) -> tuple[Snapshot, list[str]]:
    """Clone what is missing, deepen if a base needs it, and with `update` fetch what is new.

    A source that cannot be reached is one of the notices returned, and never an error.
    """
    fetched = fetch(host, missing_only=not update)
    failures: list[NotedeskError] = fetched.failures
    snapshot = read_snapshot(host)
    notices = [*fetched.notices, *snapshot.notices]
    if snapshot.survey.wants_history and not failures:
        failures = deepen(host)
        snapshot = read_snapshot(host)
    return snapshot, [*map(str, failures), *notices]
