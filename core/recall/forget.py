"""Removes everything that is remembered about one repository."""

from dataclasses import replace
from functools import partial

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.moves import ARCHIVE, delete
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.pending import FOLDER, emptied_by, pending_notes
from notedesk.core.recall.repository import is_in_scope, owner_of
from notedesk.core.recall.retiring import pending_retirements
from notedesk.core.settings.host import Host
from notedesk.core.store import journal
from notedesk.core.store.first_sight import FirstSight
from notedesk.core.store.plan import Actor, Plan, require_person
from notedesk.core.store.purge import Copies, purge
from notedesk.core.store.versions import VersionStore


def _belongs(tree: Tree, repository: str, path: str) -> bool:
    own = path.split("/", 2)[2] if path.startswith(f"{FOLDER}/") else path.removeprefix(ARCHIVE)
    return owner_of(tree, own) is not None and is_in_scope(tree, own, repository)


def forget_plan(host: Host, tree: Tree, repository: str, by: Actor) -> Plan:
    require_person(by, "forget a repository", "Retire a note, with a reason.")
    editor = Editor(host, tree, by)
    waiting = [note.path for note in pending_notes(host)]
    waiting += [asked.path for asked in pending_retirements(host)]
    paths = [path for path in (*tree.note_paths(), *waiting) if _belongs(tree, repository, path)]
    for path in paths:
        if path in waiting:
            editor.put(path, None)
        else:
            delete(editor, path)
    prune = tuple({folder for path in paths for folder in emptied_by(host, path)})
    # It cannot be undone, so a bare undo passes over it.
    return replace(editor.plan(f"Forgot {repository}"), prune=prune, bookkeeping=True)


def purge_copies(host: Host, tree: Tree, repository: str) -> int:
    return purge(host, partial(_copies, tree, repository))


def _copies(tree: Tree, repository: str, host: Host) -> Copies:
    """Its notes' versions, the index versions that summarise them, and remembered failures."""
    versions, first, entries = VersionStore(host), FirstSight(host), journal.entries(host)
    known = [
        *((s.name, key) for entry in entries for s in entry.steps for key in (s.before, s.after)),
        *(accepted for entry in entries for accepted in entry.accepts.items()),
        *first.hashes().items(),
    ]
    own = [(path, key) for path, key in known if _belongs(tree, repository, path)]
    keys, names = {key for _, key in own}, {path.encode(errors="replace") for path, _ in own}

    def is_copy(key: str, content: bytes | None) -> bool:
        return key in keys or any(name in (content or b"") for name in names)

    kept = [versions.file(key) for key in versions if is_copy(key, versions.get(key))]
    first_seen = [key for key, content in first.texts() if is_copy(key, content)]
    return Copies([*kept, *host.state.glob("failures/*")], first_seen)
