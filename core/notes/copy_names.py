"""The names that other programs give to a note's versions when it is in conflict."""

import os
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.base.regexes import lazy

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
# A note may have such a name too, so its text decides.
_UNSURE_ENDINGS = (
    ("iCloud", lazy(r" [2-9]\Z| [1-9]\d\Z")),
    ("a sync tool", lazy(r" ?\([1-9]\d?\)\Z")),
    (
        "OneDrive",  # which adds the machine's name; these are the ones that machines come with
        lazy(
            r"-(?P<device>(?:DESKTOP|LAPTOP)(?:-[A-Z0-9]{7,8})?"
            r"|(?:[A-Z][a-z]{1,20}(?:s-|['’]s ))?(?:MacBook(?:[- ](?:Pro|Air))?|iMac))(?:-\d)?\Z"
        ),
    ),
)
_LONGEST_ENDING = 48
_COMPARED = 64_000  # characters, since every scan compares them again
_WORD = lazy(r"[a-z0-9]+|\w")  # a script with no spaces goes by its characters
_TITLE = lazy(r"(?m)^(?:# |title: |name: ).*")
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


def unsure_copy(path: str, folder: Path) -> ConflictCopy | None:
    """One that has only a number or a machine in its name, and that mostly repeats its note."""
    if not (" " in path or ")" in path or "TOP" in path or "Mac" in path):  # far quicker
        return None
    stem, _, suffix = path.rpartition(".")
    for tool, ending in _UNSURE_ENDINGS:
        if found := ending.search(stem, max(len(stem) - _LONGEST_ENDING, 0)):
            note = f"{stem[: found.start()]}.{suffix}"
            if _repeats(folder / path, folder / note):
                earlier = unsure_copy(note, folder)
                device = found.groupdict().get("device") or ""
                return ConflictCopy(path, earlier.note if earlier else note, tool, device, "")
    return None


def _repeats(file: Path, original: Path) -> bool:
    try:
        if not os.path.isfile(original) or os.path.islink(file) or os.path.islink(original):
            return False
        texts = [text_of(read_file(each))[:_COMPARED].lower() for each in (file, original)]
    except NotedeskError:
        return False
    # Whoever makes one note from another gives it a title of its own.
    titles = {title[0].strip() if (title := _TITLE.search(text)) else "" for text in texts}
    own, others = (set(pairwise(_WORD.findall(text))) for text in texts)
    return len(titles) == 1 and len(own & others) * 2 > len(own)


def is_mergetool_file(file: str) -> bool:
    """`git mergetool` lays the sides beside a note while it runs, and always these two."""
    ending = file[-30:]
    found = None if ending.islower() else _MERGETOOL_FILE.search(file, len(file) - len(ending))
    return found is not None and all(
        os.path.exists(f"{file[: found.start()]}_{side}{found[1]}") for side in ("LOCAL", "REMOTE")
    )
