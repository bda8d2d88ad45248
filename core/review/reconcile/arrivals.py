"""An index that stays local still learns of the notes that arrive from shared."""

from dataclasses import replace

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.transplant import repointed, transplant
from notedesk.core.notes.tree import Tree
from notedesk.core.review.reconcile.divergence import Divergence, DivergenceKind
from notedesk.core.store import events
from notedesk.core.store.obstacles import first_obstacle
from notedesk.core.store.plan import Change, Plan, combine
from notedesk.core.text.guard.verdict import screen
from notedesk.core.text.merge.files import WHOLE


def with_index_entries(plan: Plan, tree: Tree, divergences: list[Divergence]) -> Plan:
    """The plan, with shared's index entries for the notes that it copies or moves here."""
    merged = [e for e in plan.events if e.get("eventType") == events.RECONCILIATION]
    merged = [event for event in merged if event["decision"] == events.MERGED]
    created = {change.name for change in plan.writes if change.before is None}
    arrivals = [e["path"] for e in merged if e["path"] in created]
    arrivals = [path for path in arrivals if not tree.catalogue.is_covered(path)]
    if not arrivals:
        return plan  # and no note was parsed
    index = next((d for d in divergences if d.path == tree.catalogue.main and d.area.in_tree), None)
    if not (index and index.shared) or index.hold or index.kind is DivergenceKind.UPDATE:
        return plan  # an index that only shared changed gets them when it is taken
    file = tree.file(index.path)
    renames = {
        e["path"]: e["notedesk"]["renamedTo"] for e in merged if "renamedTo" in e["notedesk"]
    }
    try:
        planned = next((change.after for change in plan.changes if change.file == file), None)
        before = planned or read_file(file) or b""
        source = repointed(EditableText.decode(before, index.path), renames)
        grown = transplant(text_of(index.shared.files[WHOLE]), source, arrivals, _is_harmless)
        change = Change(file, index.path, before, grown.encode())
    except NotedeskError:  # `check` reports an index that cannot be read
        return plan
    if not index.area.host.contains(file) or index.is_values_file or first_obstacle([change]):
        return plan
    return replace(plan, changes=combine("", [plan, Plan("", (change,))]).changes)


def _is_harmless(entry: str) -> bool:
    return not screen(entry).reasons
