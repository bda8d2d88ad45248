"""Finds a tree's notes, and parses those that changed since they were last seen."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from notedesk.core.cache import Cache
from notedesk.core.guard.secrets import mask_secrets
from notedesk.core.notes.links import is_markdown
from notedesk.core.notes.note import Note, parse_note
from notedesk.core.notes.source import Source
from notedesk.core.parallel import spread
from notedesk.core.paths import MAX_FILE_BYTES, is_inside

Progress = Callable[[str], None]
Identity = tuple[int, int, int, int]

_SKIPPED_FOLDERS = ("node_modules", "__pycache__")
# File times move in ticks, so a file this fresh could change again without its time changing.
_SETTLING_NS = 50_000_000


class Found(NamedTuple):
    file: str
    stat: os.stat_result | OSError
    outside: bool  # reached through a symlink that leaves the tree


class Scan(NamedTuple):
    notes: dict[str, Note]
    modified: dict[str, float]
    outside: frozenset[str]


def scan(
    root: Path,
    cache: Cache,
    extras: dict[str, Path],
    ignore: tuple[str, ...] = (),
    progress: Progress | None = None,
) -> Scan:
    """`extras` are files beside the tree that belong with it, by the name to show for each."""
    started = time.time_ns()
    found = dict(_walk(str(root), "", False, root, {os.path.realpath(root)}))
    found |= {name: Found(str(f), _stat(str(f)), False) for name, f in extras.items() if f.exists()}
    paths = [path for path in sorted(found) if not (ignore and _is_ignored(path, ignore))]
    keys = {
        path: _identity(status)
        for path in paths
        if not isinstance(status := found[path].stat, OSError)
    }
    known: dict[str, tuple[Identity, Note]] = cache.get("notes") or {}
    notes = {
        path: known[path][1]
        for path, key in keys.items()
        if path in known and known[path][0] == key
    }
    unread = [path for path in paths if path not in notes]
    for done, note in enumerate(spread(lambda path: _read(path, found[path]), unread)):
        notes[note.path] = note
        if progress and done % 500 == 499:
            progress(f"reading notes {done * 100 // len(unread)}%")
    if unread or len(notes) != len(known):
        settled = (
            p for p, key in keys.items() if notes[p].digest and key[3] < started - _SETTLING_NS
        )
        cache.put("notes", {path: (keys[path], notes[path]) for path in settled})
    modified = {path: key[2] / 1e9 for path, key in keys.items()}
    return Scan(
        {p: notes[p] for p in paths}, modified, frozenset(p for p in paths if found[p].outside)
    )


def _is_ignored(path: str, ignore: tuple[str, ...]) -> bool:
    return any(fnmatch(path, glob) or path.startswith(glob.rstrip("/") + "/") for glob in ignore)


def _identity(status: os.stat_result) -> Identity:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _walk(
    folder: str, prefix: str, outside: bool, root: Path, visited: set[str]
) -> Iterator[tuple[str, Found]]:
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        if prefix:
            yield prefix, Found(folder, error, outside)
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _SKIPPED_FOLDERS:
            continue
        linked = entry.is_symlink()
        leaves = outside or (linked and not is_inside(Path(entry.path), root))
        if os.path.isdir(entry.path) if linked else entry.is_dir():
            if linked:
                # A link back into the tree, or above it, would list every note twice.
                real = os.path.realpath(entry.path)
                if not leaves or real in visited or is_inside(root, Path(real)):
                    continue
                visited.add(real)
            yield from _walk(entry.path, f"{prefix}{entry.name}/", leaves, root, visited)
        elif is_markdown(entry.name):
            yield prefix + entry.name, Found(entry.path, _stat(entry.path), leaves)


def _stat(file: str) -> os.stat_result | OSError:
    try:
        return os.stat(file)
    except OSError as error:
        return error


def _read(path: str, found: Found) -> Note:
    file, status, _ = found
    if isinstance(status, OSError):
        return _unreadable(path, status)
    if not stat.S_ISREG(status.st_mode):
        return Note(path, "", 0, "It is not a regular file. Move it out of the tree.")
    if status.st_size > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 2**20
        return Note(path, "", status.st_size, f"It is larger than {limit} MiB. Split it.")
    try:
        with open(file, "rb") as opened:
            return _facts(path, opened.read())
    except OSError as error:
        return _unreadable(path, error)


def _facts(path: str, content: bytes) -> Note:
    """They are cached and shown out of context, so they are read from the text less its secrets."""
    note = parse_note(path, content)
    if note.problem:
        return note
    text = Source.decode(content).text
    if (clean := mask_secrets(text, "REDACTED")) == text:
        return note
    return parse_note(path, clean.encode())._replace(
        digest=note.digest, size=note.size, encoding=note.encoding, holds_secret=True
    )


def _unreadable(path: str, error: OSError) -> Note:
    return Note(path, "", 0, f"It cannot be read: {error.strerror}. Check its permissions or link.")
