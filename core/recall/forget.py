"""Removes everything that is remembered about one repository."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.moves import ARCHIVE, delete
from notedesk.core.errors import NotedeskError
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.pending import FOLDER, emptied_by, pending_notes
from notedesk.core.recall.repository import is_in_scope, owner_of
from notedesk.core.settings.host import Host
from notedesk.core.store import journal
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.store.purge import purge
from notedesk.core.store.versions import VersionStore


def _belongs(tree: Tree, repository: str, path: str) -> bool:
    own = path.split("/", 2)[2] if path.startswith(f"{FOLDER}/") else path.removeprefix(ARCHIVE)
    return owner_of(tree, own) is not None and is_in_scope(tree, own, repository)


def forget_plan(host: Host, tree: Tree, repository: str, by: Actor) -> Plan:
    if by is not Actor.PERSON:
        raise NotedeskError(
            "Only a person can forget a repository.", "Retire a note, with a reason."
        )
    editor = Editor(host, tree, by)
    waiting = [note.path for note in pending_notes(host)]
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


def _copies(tree: Tree, repository: str, host: Host) -> list[Path]:
    """Its notes' versions, the index versions that summarise them, and remembered failures."""
    versions = VersionStore(host)
    steps = [
        s
        for entry in journal.entries(host)
        for s in entry.steps
        if _belongs(tree, repository, s.name)
    ]
    keys = {key for step in steps for key in (step.before, step.after) if key}
    names = {step.name.encode(errors="replace") for step in steps}
    keys |= {key for key in versions if any(name in (versions.get(key) or b"") for name in names)}
    return [*filter(Path.exists, map(versions.file, keys)), *host.state.glob("failures/*")]
