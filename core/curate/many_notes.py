"""One action on many notes, as one plan."""

from collections.abc import Collection
from typing import Any

from notedesk.core.base.strings import count, one_line
from notedesk.core.curate import moves
from notedesk.core.curate.deleting import delete_all
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_leave import listing_fact
from notedesk.core.curate.statuses import retire, set_status, touch
from notedesk.core.store import events
from notedesk.core.store.plan import EventFields, Plan
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard.secrets import mask_secrets


class ManyNotes:
    """Each instance makes one plan."""

    def __init__(self, workspace: Workspace, paths: Collection[str], why: str = "") -> None:
        self._editor = Editor.of(workspace)
        self._paths = sorted(paths)
        self._notes = self._paths[0] if len(paths) == 1 else count(len(paths), "note")
        self._why = one_line(mask_secrets(why))

    def archive(self) -> Plan:
        moves.archive(self._editor, self._paths)
        endings = (self._ending(path, "archived", self._why) for path in self._paths)
        return self._editor.plan(f"Archived {self._notes}", *endings)

    def retire(self, why: str) -> Plan:
        why = one_line(mask_secrets(why))
        retirements = [
            self._ending(path, "retired", why, was=retire(self._editor, path, why))
            for path in self._paths
        ]
        return self._editor.plan(f"Retired {self._notes}", *retirements)

    def set_status(self, status: str) -> Plan:
        for path in self._paths:
            set_status(self._editor, self._editor.tree.require(path), status)
            touch(self._editor, path)
        return self._plan("status-set", f"Set {self._notes} to {one_line(status)}")

    def delete(self) -> Plan:
        return self._plan(
            "deleted", f"Deleted {self._notes}", delete_all(self._editor, self._paths)
        )

    def _ending(self, path: str, decision: str, why: str = "", **own: Any) -> EventFields:
        own |= listing_fact(self._editor.tree, path)
        return events.curation("note", path, decision, why, **own)

    def _plan(self, decision: str, title: str, remark: str = "") -> Plan:
        decided = (events.curation("note", path, decision, self._why) for path in self._paths)
        return self._editor.plan(title, *decided, remark=remark)
