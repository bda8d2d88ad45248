"""What a person or an agent can do to one note, each as a plan."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import tilde
from notedesk.core.base.strings import one_line
from notedesk.core.curate import moves, new_note, promotion, sections
from notedesk.core.curate.combine import combination_plan, combine_notes
from notedesk.core.curate.deleting import delete_all
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_add import add_entry
from notedesk.core.curate.index_edit import mark_entry, own_entry
from notedesk.core.curate.index_leave import listing_fact, put_back, unmark_ended
from notedesk.core.curate.instruction_page import InstructionPage
from notedesk.core.curate.statuses import retire, set_status, touch, unretire
from notedesk.core.curate.supersede import supersede
from notedesk.core.notes.document import document_of
from notedesk.core.notes.labels import with_label, without_label
from notedesk.core.notes.status import ENDED
from notedesk.core.notes.targets import ARCHIVE, is_archived
from notedesk.core.store import events
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard.secrets import mask_secrets


class NoteActions:
    """Each instance makes one plan."""

    def __init__(
        self, workspace: Workspace, path: str, by: Actor = Actor.PERSON, why: str = ""
    ) -> None:
        self._workspace = workspace
        self._tree = workspace.tree
        self._editor = Editor.of(workspace, by)
        self._path = path
        self._why = one_line(mask_secrets(why))

    def create(self, title: str, summary: str) -> Plan:
        self._path = new_note.create(self._editor, self._path, title, summary)
        return self._plan("created", f"Created {self._path}")

    def rewrite(self, shown: bytes, content: bytes) -> Plan:
        self._editor.overwrite(self._path, shown, content)
        return self._plan("edited", f"Edited {self._path}")

    def set_status(self, status: str) -> Plan:
        set_status(self._editor, self._existing, status)
        touch(self._editor, self._path)
        return self._plan("status-set", f"Set {self._path} to {one_line(status)}")

    def pin(self) -> Plan:
        if not self._tree.page(self._existing).pinned:
            self._editor.put(
                self._path, with_label(self._editor.source(self._path), "pinned", "true")
            )
        return self._plan("pinned", f"Pinned {self._path}")

    def unpin(self) -> Plan:
        self._editor.put(self._existing, without_label(self._editor.source(self._path), "pinned"))
        return self._plan("unpinned", f"Unpinned {self._path}")

    def retire(self) -> Plan:
        was = retire(self._editor, self._path, self._why)
        return self._plan("retired", f"Retired {self._path}", was=was, **self._listing)

    def restore(self) -> Plan:
        """Bring back a note that was retired or archived."""
        editor, path = self._editor, self._existing
        if path.startswith(ARCHIVE):
            self._unarchive(path.removeprefix(ARCHIVE))
        elif (shown := self._tree.status(path)) and shown.word in ENDED - {"superseded"}:
            was = self._status_before()
            unretire(editor, path, was)
            if not is_archived(path):
                self._list_again(path, was)
        else:
            raise NotedeskError(f"{path} is neither retired nor archived.", "Nothing to restore.")
        return self._plan("restored", f"Restored {path}")

    def move(self, new: str) -> Plan:
        new = moves.destination_of(self._editor, self._existing, new)
        moves.move(self._editor, self._path, new)
        return self._plan("moved", f"Moved {self._path} to {new}")

    def archive(self) -> Plan:
        moves.archive(self._editor, [self._path])
        return self._plan("archived", f"Archived {self._path}", **self._listing)

    def promote(self, runbook: str) -> Plan:
        promotion.to_runbook(self._editor, self._path, runbook)
        return self._plan("promoted", f"Promoted {self._path} to {runbook}")

    def promote_to(self, page: InstructionPage, heading: str) -> Plan:
        promotion.to_instructions(self._editor, self._path, page, heading)
        return self._plan("promoted", f"Promoted {self._path} to {page.name}", **self._listing)

    def move_to_tree(self, folder: Path) -> Plan:
        promotion.to_tree(self._editor, self._path, folder)
        title = f"Moved {self._path} to {tilde(folder, self._workspace.host.account.home)}"
        return self._plan("promoted", title, **self._listing)

    def delete(self) -> Plan:
        remark = delete_all(self._editor, [self._existing])
        return self._plan("deleted", f"Deleted {self._path}", remark)

    def extract(self, heading: str | int, new: str = "") -> Plan:
        """By its words, or by its line, from 0."""
        document = document_of(self._editor.source(self._path).text)
        section = sections.section_named(document, self._path, heading)
        [home] = sections.extract(self._editor, self._path, [section], new)
        return self._plan("extracted", f"Moved a section of {self._path} to {home}", to=[home])

    def split(self) -> Plan:
        homes = sections.split(self._editor, self._path)
        return self._plan("split", f"Split {self._path} into {len(homes)} notes", to=homes)

    def supersede(self, new: str) -> Plan:
        supersede(self._editor, self._path, new, self._why)
        return self._plan("superseded", f"Superseded {self._path} by {new}", successor=new)

    def fold(self, keeper: str, also: Sequence[str] = ()) -> Plan:
        """Combine this note, and those too, into `keeper`."""
        combine_notes(self._editor, paths := [self._path, *also], keeper)
        return combination_plan(self._editor, paths, keeper, self._why)

    @property
    def _existing(self) -> str:
        return self._tree.require(self._path)

    @property
    def _listing(self) -> dict[str, Any]:
        return listing_fact(self._tree, self._path)

    def _unarchive(self, home: str) -> None:
        editor, path, status = self._editor, self._path, self._tree.page(self._path).standing
        if not (status and status.word in ENDED):
            self._list_again(home, status.word if status else "")
        # It had ended before it was archived, so an entry that was taken out stays out.
        elif own_entry(editor, path) and not put_back(editor, path, home):
            mark_entry(editor, path, status.word)
        moves.move(editor, path, home)

    def _status_before(self) -> str:
        decided = self._workspace.ledger.curation_of(self._path)
        retirements = [event for event in decided if event.decision == "retired"]
        return str(retirements[-1].own.get("was", "")) if retirements else "active"

    def _list_again(self, home: str, status: str) -> None:
        editor, path = self._editor, self._path
        if not put_back(editor, path, home):
            unmark_ended(editor, path, status)
            is_missing = self._tree.dialect.index_limits and not self._tree.catalogue.is_covered(
                path
            )
            if is_missing and self._was_listed(home):
                add_entry(editor, path, editor.note(path).summary)

    def _was_listed(self, home: str) -> bool:
        """It is taken to have been, if somebody else or an older release ended it."""
        decided = self._workspace.ledger.curation_of(home)
        endings = [event for event in decided if event.decision in ("retired", "archived")]
        return not (endings and endings[-1].own.get("unlisted"))

    def _plan(self, decision: str, title: str, remark: str = "", **own: object) -> Plan:
        event = events.curation("note", self._path, decision, self._why, **own)
        return self._editor.plan(title, event, remark=remark)
