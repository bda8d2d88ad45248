"""Gives a project the notes of a memory that nothing loads."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from itertools import count as numbers
from itertools import pairwise
from pathlib import Path

from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.paths import identity, read_file, tilde
from notedesk.core.base.strings import count, listing
from notedesk.core.curate.relink import relinked
from notedesk.core.notes.agents import claude
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.strays import project_at
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.targets import markdown_link, stem
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.across import host_at
from notedesk.core.store.mirror_settings import is_mirrored
from notedesk.core.store.pending import FOLDER as PENDING
from notedesk.core.store.plan import Actor, Change, Plan, of_parts, require_person

INDEX = "MEMORY.md"


def memory_of(host: Host, project: Path) -> Path:
    if not project.is_absolute() or not os.path.isdir(project):
        raise UsageError(f"There is no folder {project}.", "Give the project's whole path.")
    return claude.auto_memory(host.account, project_at(project))


def adoption(host: Host, folder: Path, project: Path, by: Actor) -> Plan:
    """Moves the notes in `folder` to the project's memory. `host` is the tree that applies it."""
    require_person(by, "give a memory to a project")
    goal = memory_of(host, project)
    if goal.resolve().is_relative_to(folder.resolve()):
        raise NotedeskError(f"That is already the memory of {project}.", "Name another project.")
    return _Adoption(host, host_at(host, folder), host_at(host, goal)).plan(
        tilde(project, host.home)
    )


class _Adoption:
    def __init__(self, host: Host, source: Host, goal: Host) -> None:
        if is_mirrored(source):
            raise NotedeskError(
                f"{source.tree} is mirrored, so its other machines would lose these notes.",
                "Take it out of the mirror first, with `notedesk mirror remove`.",
            )
        self._host, self._ends = host, (goal, source)
        self._folder, self._goal = source.tree, goal.tree
        self._tree, self._accepted = read_tree(source), Accepted(source)
        every = sorted(_paths(self._folder))
        self._staying = [path for path in every if not _can_move(self._folder, path)]
        self._texts = {
            path: read_file(self._folder / path) or b""
            for path in every
            if path not in self._staying
        }
        self._renames: dict[str, str] = {}
        self._linking: set[str] = set()
        # A note whose links must change is no longer the same as its namesake.
        while clashes := [path for path in self._texts if self._clashes(path)]:
            for path in clashes:
                self._renames[path] = self._free_name(path)
                self._linking |= {INDEX, *self._tree.linking_to(path)}

    def plan(self, project: str) -> Plan:
        if not self._texts:
            raise NotedeskError(f"{self._folder} holds no notes.", "Name a memory's folder.")
        index = self._index()
        arriving = [self._arrival(path) for path in self._texts if path != INDEX]
        leaving = [Change(self._folder / p, p, text, None) for p, text in self._texts.items()]
        # The workbench cannot go on in a tree whose folder is gone.
        is_open = identity(self._folder) == identity(self._host.tree)
        folders = {(self._folder / p).parent for path in self._texts for p in _upwards(path)}
        notes = count(self._tree.note_count, "note")
        title = f"Moved {notes} to the memory of {project}"
        parts = (
            Plan(title, (*arriving, index), remark=" ".join(self._remarks())),
            Plan(
                title, tuple(leaving), prune=tuple(folders - {self._folder} if is_open else folders)
            ),
        )
        hosts = (None if end.state == self._host.state else end for end in self._ends)
        return of_parts(title, list(zip(hosts, parts, strict=True)))

    def _clashes(self, path: str) -> bool:
        if path == INDEX or path in self._renames or not os.path.lexists(self._goal / path):
            return False
        is_same = os.path.isfile(self._goal / path) and not (self._goal / path).is_symlink()
        return not is_same or read_file(self._goal / path) != self._moved(path, self._texts[path])

    def _free_name(self, path: str) -> str:
        base, suffix = posixpath.splitext(path)
        taken = {*self._texts, *self._renames.values()}
        names = (f"{base}-{number}{suffix}" for number in numbers(2))
        return next(n for n in names if n not in taken and not os.path.lexists(self._goal / n))

    def _moved(self, path: str, content: bytes) -> bytes:
        if path not in self._linking or not content:
            return content
        source, home = EditableText.decode(content, path), self._renames.get(path, path)
        return relinked(self._tree, source, path, home, self._renames).encode()

    def _read(self, path: str) -> bytes:
        """As a person last accepted it. Of a memory that was never opened, nothing is."""
        return self._moved(path, self._accepted.text_of(path) or b"")

    def _arrival(self, path: str) -> Change:
        file, text = self._goal / self._renames.get(path, path), self._texts[path]
        change = self._change(file, read_file(file), self._moved(path, text), self._read(path))
        return _like(change, self._folder / path)

    def _index(self) -> Change:
        """The agent finds a note only by way of this page, so a memory with none gets one."""
        file = self._goal / INDEX
        before = read_file(file)
        if INDEX in self._texts:
            text, read = self._moved(INDEX, self._texts[INDEX]), self._read(INDEX)
        else:
            paths = (self._renames.get(path, path) for path in self._tree.note_paths())
            entries = (f"- {markdown_link(INDEX, path, stem(path))}\n" for path in paths)
            text, read = os.fsencode("".join(entries)), b""
        change = self._change(file, before, _joined(before, text), _joined(before, read))
        return _like(change, self._folder / INDEX) if INDEX in self._texts else change

    def _change(self, file: Path, before: bytes | None, after: bytes, read: bytes) -> Change:
        name = os.path.relpath(file, self._goal)
        return Change(file, name, before, after, read=None if read == after else read)

    def _remarks(self) -> Iterator[str]:
        if self._renames:
            names = [f"{old} is now {new}" for old, new in self._renames.items()]
            yield f"Both notes of one name are kept: {listing(names)}."
        if self._staying:
            yield f"Links and hidden files stay where they are: {listing(self._staying)}."


def _paths(folder: Path) -> Iterator[str]:
    for place, folders, names in os.walk(folder):
        closed = [
            f for f in folders if (f != PENDING and f[0] == ".") or Path(place, f).is_symlink()
        ]
        folders[:] = set(folders).difference(closed)
        yield from (os.path.relpath(Path(place, name), folder) for name in (*names, *closed))


def _can_move(folder: Path, path: str) -> bool:
    """Our settings file stays too, since it could take notes out of the other tree's review."""
    file = folder / path
    return file.is_file() and not file.is_symlink() and not file.name.startswith(".")


def _upwards(path: str) -> list[Path]:
    return [Path(path), *Path(path).parents[:-1]]


def _like(change: Change, original: Path) -> Change:
    """A moved note is no more readable than it was, and no newer."""
    if change.before is not None:
        return change
    status = original.stat()
    return replace(change, mode=status.st_mode & 0o7777, modified=status.st_mtime_ns)


def _joined(index: bytes | None, other: bytes) -> bytes:
    """The index, and then the other, less the title and the entries that both have."""
    if not (index and index.strip()):
        return other
    own, theirs = (EditableText.decode(text, INDEX) for text in (index, other))
    known = {line for line in own.lines if line.startswith(("# ", "- [", "* ["))}
    lines = list(theirs.lines)
    # An entry with lines of its own below it stays with them.
    rest = [x for x, then in pairwise([*lines, ""]) if x not in known or then[:1] in (" ", "\t")]
    if not (added := "\n".join(rest).strip("\n")):
        return index
    return own.appended(added.split("\n")).encode()
