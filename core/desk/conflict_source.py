"""What git, a sync tool or a careless merge left unsettled."""

from notedesk.core.curate.inbox import is_silenced
from notedesk.core.curate.rules.debris import CONFLICT_MARKERS, left_markers
from notedesk.core.review.conflicts.git_conflict import with_next_step
from notedesk.core.review.conflicts.inbox import conflict_items
from notedesk.core.store.items import Item, Source
from notedesk.core.store.plan import Plan
from notedesk.core.store.workspace import Workspace


class ConflictSource(Source[Workspace]):
    def conflicts(self) -> list[Item]:
        return conflict_items(self.reading.host, self.reading.tree, self._marked())

    def completed(self, plan: Plan) -> Plan:
        return with_next_step(plan)

    def _marked(self) -> list[str]:
        """Less the markers that a person has said to leave alone."""
        workspace = self.reading
        if CONFLICT_MARKERS.name in workspace.host.settings.disabled_rules:
            return []
        return sorted(f.path for f in left_markers(workspace) if not is_silenced(workspace, f))
