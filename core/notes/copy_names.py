"""The names that other programs give to a note's versions when it is in conflict."""

import os
from typing import NamedTuple

from notedesk.core.regexes import lazy

_BRACKETED = r"(?:[^()]|\([^()]{0,80}\))"  # a machine may be called "Laptop (2)"
_DAY = r"(?P<day>\d{4}-?\d\d-?\d\d)"
# Dropbox translates its words.
_CONFLICTED_COPY = (
    "(?i:conflicted copy|copia en conflicto|copie en conflit|c[oó]pia em conflito"
    "|in Konflikt stehende Kopie)"
)
_ENDINGS = (
    ("Syncthing", lazy(rf"\.sync-conflict-{_DAY}-\d{{6}}(?:-(?P<device>[A-Z0-9]{{0,7}}))?\Z")),
    ("Seafile", lazy(rf" \(SFConflict (?:(?P<device>[^()\s]{{1,120}}) )?{_DAY}[-\d]{{9}}\)\Z")),
    ("ownCloud", lazy(rf"_conflict-{_DAY}-\d{{6}}\Z")),
    (
        "a sync tool",  # Dropbox, Nextcloud, ownCloud and Obsidian all write this
        lazy(
            rf" \((?:(?P<device>{_BRACKETED}{{1,80}})['’]s )?{_CONFLICTED_COPY} "
            rf"{_BRACKETED}{{0,80}}?{_DAY}{_BRACKETED}{{0,20}}\)\Z"
        ),
    ),
)
_MERGETOOL_FILE = lazy(r"_(?:BACKUP|BASE|LOCAL|REMOTE)(_\d{1,10}\.\w{1,10})\Z")


class ConflictCopy(NamedTuple):
    path: str
    note: str  # the path that it is a copy of
    tool: str
    device: str  # where the name says
    day: str  # as YYYYMMDD


def conflict_copy(path: str) -> ConflictCopy | None:
    if "onfli" not in path:  # in every such name, and far quicker to look for
        return None
    folder, name = os.path.split(path)
    stem, suffix = os.path.splitext(name)
    for tool, ending in _ENDINGS:
        if (found := ending.search(stem)) and found.start():
            note = os.path.join(folder, stem[: found.start()] + suffix)
            earlier = conflict_copy(note)  # a copy can lose a conflict of its own
            device, day = found.groupdict().get("device") or "", found["day"].replace("-", "")
            return ConflictCopy(path, earlier.note if earlier else note, tool, device, day)
    return None


def is_mergetool_file(file: str) -> bool:
    """`git mergetool` lays the sides beside a note while it runs, and always these two."""
    found = _MERGETOOL_FILE.search(file, max(len(file) - 30, 0))
    return found is not None and all(
        os.path.exists(f"{file[: found.start()]}_{side}{found[1]}") for side in ("BACKUP", "LOCAL")
    )
