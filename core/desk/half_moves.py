"""What a revert of only some files would take out of every file, since it had moved to them."""

import os
from collections.abc import Sequence
from dataclasses import replace

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import count, listing
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.review.cleanup.clean_up import FORGOTTEN, CleanUp
from notedesk.core.review.cleanup.comparison import Destiny
from notedesk.core.store.items import Item
from notedesk.core.store.plan import Plan


def require_no_half_move(project: ProjectSnapshot, reverted: Sequence[Item], plan: Plan) -> None:
    """The other changes are compared again, with the files as the plan would leave them."""
    paths = {item.path for item in reverted}
    if not any(item.facts["removed"] for item in project.changes if item.path not in paths):
        return
    written = {os.path.realpath(change.file): change.after for change in plan.changes}
    changes = [
        _reverted(item, written.get(os.path.realpath(str(item.facts["file"]))))
        if item.path in paths
        else item
        for item in project.clean_up.items
    ]
    lost = _losses(project.compared(changes)) - _losses(project.clean_up)
    if stranded := {(path, key) for path, key, _ in lost if path not in paths}:
        sources = listing(sorted({path for path, _ in stranded}))
        raise NotedeskError(
            f"That would leave {count(len(stranded), 'passage')} in no file, "
            f"which had moved there from {sources}. Nothing was written.",
            "Name both ends of the move. To let that text go, first accept where it came from.",
        )


def _reverted(item: Item, text: bytes | None) -> Item:
    """Where the plan writes no text there, the accepted one is back, if under another name."""
    if item.revision is None:
        return item
    before = item.revision.texts()[0]
    return replace(item, revision=item.revision._replace(texts=lambda: (before, text or before)))


def _losses(clean_up: CleanUp) -> set[tuple[str, str, Destiny]]:
    return {(t.path, t.statement.key, t.destiny) for t in clean_up.traced if t.destiny in FORGOTTEN}
