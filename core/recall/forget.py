"""Removes everything that is remembered about one repository."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from notedesk.core.base.git.run import GitError
from notedesk.core.base.state_folder import Stored
from notedesk.core.base.strings import count
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_leave import take_out
from notedesk.core.curate.moves import delete
from notedesk.core.notes.repositories import is_in_scope, owner_of, repository_at
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import project_of
from notedesk.core.notes.targets import ARCHIVE, leaves_tree
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.retiring import RETIREMENT, pending_retirements
from notedesk.core.store.events import Event
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.pending import FOLDER, emptied_by, pending_notes
from notedesk.core.store.plan import Actor, Plan, require_person
from notedesk.core.store.purge import Copies, copies_of, purge
from notedesk.core.text.markdown.links import is_markdown


class Forgetting:
    """A repository's notes are those in its folder, those saved for it, and Claude Code's on it."""

    def __init__(self, host: Host, tree: Tree, repository: str) -> None:
        self._host, self._tree, self._repository = host, tree, repository
        self._ledger = read_ledger(host)
        project = project_of(tree.root)
        self._is_its_memory = bool(project and repository_at(project) == repository)
        self._is_its_own = self._is_its_memory or self._lies_in_it()
        self._waiting = [note.path for note in pending_notes(host)]
        self._waiting += [asked.path for asked in pending_retirements(host)]
        self.paths = list(filter(self._belongs, (*tree.note_paths(), *self._waiting)))

    def plan(self, by: Actor) -> Plan:
        require_person(by, "forget a repository", "Retire a note, with a reason.")
        editor = Editor(self._host, self._tree, by)
        # Sub-indexes last, so that the entries in them can still be taken out.
        for path in sorted(self.paths, key=self._tree.catalogue.pages.__contains__):
            if path in self._waiting:
                editor.put(path, None)
                continue
            if not self._tree.page(path).problem:
                take_out(editor, path)  # with its sub-items
            delete(editor, path)
        prune = tuple({folder for path in self.paths for folder in emptied_by(self._host, path)})
        plan = editor.plan(f"Forgot {self._repository}", remark=self._what_stays(editor))
        # It cannot be undone, so a bare undo passes over it.
        return replace(plan, prune=prune, bookkeeping=True)

    def ever_held(self, paths: Iterable[str]) -> list[str]:
        """Those of these notes, present or past, that are the repository's."""
        return list(filter(self._belongs, dict.fromkeys((*self.paths, *paths))))

    def has_copies(self) -> bool:
        return bool(copies_of(self._host, self._belongs).number)

    def purge_copies(self) -> int:
        return purge(self._host, self._copies)

    def _lies_in_it(self) -> bool:
        with suppress(GitError):
            return repository_at(self._tree.root) == self._repository
        return False

    def _belongs(self, path: str) -> bool:
        is_waiting = path.startswith(f"{FOLDER}/")
        own = path.split("/", 2)[-1] if is_waiting else path.removeprefix(ARCHIVE)
        if owner_of(self._tree, own) is not None:
            return is_in_scope(self._tree, own, self._repository)
        if own.endswith(RETIREMENT):
            return self._belongs(own.removesuffix(RETIREMENT))
        if (saved := self._saving(path)) is None:
            is_a_note = path != self._tree.main_index and not leaves_tree(path)
            return self._is_its_memory and is_a_note and is_markdown(path)
        # A ledger from before `isGlobal` tells only where the lesson was learned.
        is_global = saved.own.get("isGlobal", not self._is_its_own)
        is_its = saved.own.get("repository") == self._repository or self._is_its_memory
        return is_its and not is_global

    def _saving(self, path: str) -> Event | None:
        """The event that saved this note as a lesson, if one did."""
        origins = ("saved", "approved", "created")
        made = [event for event in self._ledger.curation_of(path) if event.decision in origins]
        if made and isinstance(saved_as := made[-1].own.get("savedAs"), str):
            earlier = self._ledger.curation.get(saved_as, ())
            made = [e for e in earlier if e.decision == "saved" and e.line < made[-1].line]
        return made[-1] if made and made[-1].decision == "saved" else None

    def _what_stays(self, editor: Editor) -> str:
        """In a tree that its agent is given whole, the rest may be about it too."""
        tree, left = self._tree, []
        if self._is_its_own and (notes := len(set(tree.note_paths()).difference(self.paths))):
            left.append(count(notes, "other note"))
        if self._is_its_own and tree.main_index and not tree.page(tree.main_index).problem:
            lines = (line.strip() for line in editor.source(tree.main_index).lines)
            if said := sum(not line.startswith("#") for line in lines if line):
                left.append(f"{count(said, 'line')} of {tree.main_index}")
        return f"Its agents are still given {' and '.join(left)} here." if left else ""

    def _copies(self, host: Host) -> Copies:
        """Remembered failures go too."""
        copies = copies_of(host, self._belongs)
        return copies._replace(files=[*copies.files, *host.state.glob(f"{Stored.FAILURES}/*")])
