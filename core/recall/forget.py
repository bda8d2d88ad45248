"""Removes everything that is remembered about one repository."""

from contextlib import suppress
from dataclasses import replace

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_leave import take_out
from notedesk.core.curate.moves import delete
from notedesk.core.git.run import GitError
from notedesk.core.markdown.links import is_markdown
from notedesk.core.notes.targets import ARCHIVE, leaves_tree
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.pending import FOLDER, emptied_by, pending_notes
from notedesk.core.recall.repository import is_in_scope, owner_of, repository_at
from notedesk.core.recall.retiring import RETIREMENT, pending_retirements
from notedesk.core.settings.host import Host
from notedesk.core.settings.places import project_of
from notedesk.core.store import journal
from notedesk.core.store.events import Event
from notedesk.core.store.first_sight import FirstSight
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.plan import Actor, Plan, require_person
from notedesk.core.store.purge import Copies, purge
from notedesk.core.store.versions import VersionStore
from notedesk.core.text import count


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

    def has_copies(self) -> bool:
        versions, first_seen = self._kept(self._host)
        return bool(versions or first_seen)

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
        versions, first_seen = self._kept(host)
        return Copies([*versions, *host.state.glob("failures/*")], first_seen)

    def _kept(self, host: Host) -> Copies:
        """Its notes' versions, and the index versions that summarise them."""
        versions, first, entries = VersionStore(host), FirstSight(host), journal.entries(host)
        known = [
            *((s.name, key) for e in entries for s in e.steps for key in (s.before, s.after)),
            *(accepted for entry in entries for accepted in entry.accepts.items()),
            *first.hashes().items(),
        ]
        paths = set(filter(self._belongs, {path for path, _ in known}))
        keys = {key for path, key in known if path in paths}
        names = [path.encode(errors="replace") for path in paths]

        def is_copy(key: str, content: bytes | None) -> bool:
            return key in keys or any(_names(content or b"", name) for name in names)

        kept = [versions.file(key) for key in versions if is_copy(key, versions.get(key))]
        return Copies(kept, [key for key, content in first.texts() if is_copy(key, content)])


def _names(content: bytes, name: bytes) -> bool:
    """Only where it stands whole: `a.md` is also the end of `data.md`."""
    before = (part[-1:] for part in content.split(name)[:-1])
    return any(not last.isalnum() and last not in (b"-", b"_") for last in before)
