"""A state folder is named after its tree's path, so it must follow when the tree moves."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.folder_lock import alone_in
from notedesk.core.base.hashing import short_id
from notedesk.core.base.records import write_json
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.marks import TreeMark, predates_its_mark, read_mark, update_mark


def state_name(tree: Path) -> str:
    real = Path(os.path.realpath(tree))
    return f"{real.name[:40]}-{short_id(real)}"


def follow_tree(states: Path, caches: Path, tree: Path) -> None:
    """Give the tree its own state folder, and take away one that is another tree's."""
    tree = Path(os.path.realpath(tree))
    state = states / state_name(tree)
    with suppress(OSError):  # with a state folder that cannot be written, reading still works
        mark = read_mark(state)
        if not (mark and mark.is_of(tree)) and (mark or not state.exists()):
            with alone_in(states):  # several hooks may be the first to see it here
                _settle(state, caches, tree)
        elif state.is_dir():
            update_mark(state, tree)


def trees_once_seen(states: Path) -> set[Path]:
    """Those that were ever reviewed or changed."""
    return {
        Path(mark.tree)
        for state, mark in _marks(states)
        if any((state / name).exists() for name in (Stored.JOURNAL, Stored.FIRST_SIGHT))
    }


def marked_trees(states: Path) -> list[Path]:
    """And that are still where they were."""
    return sorted(filter(os.path.isdir, trees_once_seen(states)))


def moved_folders(states: Path) -> Iterator[tuple[Path, Path]]:
    """Each tree that has moved, and each folder that took one along: its old path and its new."""
    for _, mark in _marks(states):
        is_there = os.path.isdir(mark.tree)
        if now := Path(mark.tree) if is_there else mark.find_nearby():
            for was in (*mark.formerly, *[mark.tree] * (not is_there)):
                yield from _carried_along(Path(was), now)


def discard_spare(state: Path) -> None:
    """The copy that waits for a folder which once stood at this tree's path."""
    _remove(_spare(state))


def _settle(state: Path, caches: Path, tree: Path) -> None:
    mark = read_mark(state)
    # An empty folder may be a mount point whose disk is missing.
    if (mark and mark.is_of(tree)) or not any(tree.iterdir()):
        return
    if mark and predates_its_mark(state, mark, tree):  # every note has been written since
        update_mark(state, tree)
        return
    origin = _origin(state, tree, by_files=mark is None)
    if mark and not origin and mark.has_notes_of(tree):  # restored, or checked out again
        update_mark(state, tree)
    elif mark:
        if origin or mark.find_nearby():
            state.rename(state.with_name(f"{state.name}.aside-{os.urandom(3).hex()}"))
            origin = origin or _origin(state, tree, by_files=True)
        else:
            # It may have been emptied and rewritten, which a review must show; or have gone far.
            _keep_spare(state)
            update_mark(state, tree, replaced=clock.timestamp())
    if origin:
        _adopt(*origin, state, tree)
        _remove(caches / origin[0].name)


def _keep_spare(state: Path) -> None:
    """The mark goes last, so that no tree claims half a copy."""
    import shutil  # see `_remove`

    discard_spare(state)
    # A copy of the tokens would bring back those that are revoked meanwhile.
    left_out = shutil.ignore_patterns("cache", Stored.TOKENS, Stored.PLACE)
    shutil.copytree(state, _spare(state), symlinks=True, ignore=left_out)
    shutil.copy2(state / Stored.PLACE, _spare(state))


def _remove(folder: Path) -> None:
    import shutil  # slow to import for a hook, and few trees ever move

    shutil.rmtree(folder, ignore_errors=True)


def _spare(state: Path) -> Path:
    return state.with_name(f"{state.name}.spare")


def _origin(state: Path, tree: Path, by_files: bool) -> tuple[Path, TreeMark] | None:
    """The state of the tree that has moved here. Of two that may have, it is neither's."""
    others = [(s, mark) for s, mark in _marks(state.parent) if s != state]
    found = [(s, mark) for s, mark in others if mark.is_of(tree) and _has_left(mark, tree)]
    if by_files and not found:
        found = [(s, mark) for s, mark in others if _is_gone(mark) and mark.has_files_of(tree)]
        found = [(s, mark) for s, mark in found if not mark.find_nearby()]
    return found[0] if len(found) == 1 else None


def _has_left(mark: TreeMark, tree: Path) -> bool:
    """A bind mount shows one folder in two places."""
    old = Path(os.path.realpath(mark.tree))
    return old == tree or not mark.is_of(old)


def _is_gone(mark: TreeMark) -> bool:
    """And not merely on a disk that is unplugged."""
    old = Path(mark.tree)
    if os.path.lexists(old) and not old.is_symlink():
        return False
    nearest = next(parent for parent in old.parents if os.path.exists(parent))
    return nearest.stat().st_dev == mark.folder.device


def _adopt(old_state: Path, mark: TreeMark, state: Path, tree: Path) -> None:
    """Each step can be made twice, so the next start finishes what a crash interrupts."""
    was = Path(mark.tree)
    places = [(old_state.with_name(state_name(was)), state), *_carried_along(was, tree)]
    intents = (old_state / name for name in (Stored.UNDECIDED, Stored.COMMITTED))
    for file in (*old_state.glob(f"{Stored.JOURNAL}/*.json"), *intents):
        with suppress(FileNotFoundError, ValueError, RecursionError):  # the journal names damage
            entry = json.loads(file.read_bytes())
            if (moved := _relocated(entry, places)) != entry:
                write_json(file, moved)
    old_state.rename(state)
    update_mark(state, tree)


def _carried_along(was: Path, tree: Path) -> list[tuple[Path, Path]]:
    """A repository that moved took its AGENTS.md along."""
    places = [(was, tree)]
    for old, new in zip(was.parents, tree.parents, strict=False):
        if places[-1][0].name != places[-1][1].name or (old.exists() and old.resolve() != new):
            break
        places.append((old, new))
    return places


def _relocated(value: object, places: list[tuple[Path, Path]]) -> object:
    if isinstance(value, dict):  # events must stay as the ledger has them
        return {k: v if k == "events" else _relocated(v, places) for k, v in value.items()}
    if isinstance(value, list):
        return [_relocated(item, places) for item in value]
    if isinstance(value, str) and value.startswith("/"):
        for old, new in places:
            if new.is_relative_to(old) and Path(value).is_relative_to(new):
                break
            if Path(value).is_relative_to(old):
                return str(new / Path(value).relative_to(old))
    return value


def _marks(states: Path) -> Iterator[tuple[Path, TreeMark]]:
    with suppress(OSError):
        for state in states.iterdir():
            if mark := read_mark(state):
                yield state, mark
