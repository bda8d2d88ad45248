"""The paths that git's index holds in conflict, and the two ways to change that."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.cache import Cache
from notedesk.core.base.git.repository import git_folder
from notedesk.core.base.git.run import git

BASE, CHECKED_OUT, INCOMING = 1, 2, 3  # git's numbers for the stages of a conflict

_CACHED_AS = "index-without-conflicts"


class Stage(NamedTuple):
    mode: str
    blob: str
    number: int

    @property
    def is_regular(self) -> bool:
        return self.mode.startswith("100")


Unmerged = dict[str, tuple[Stage, ...]]  # by the path from the repository's root


def unmerged(root: Path) -> Unmerged:
    found: Unmerged = {}
    for row in os.fsdecode(git(root, "ls-files", "--unmerged", "-z")).split("\0")[:-1]:
        entry, _, path = row.partition("\t")
        mode, blob, number = entry.split()
        found[path] = (*found.get(path, ()), Stage(mode, blob, int(number)))
    return found


def unmerged_if_any(root: Path, cache: Cache) -> Unmerged:
    """Git is not started for an index that is known to hold no conflict."""
    with suppress(OSError):
        status = (git_folder(root) / "index").stat()
        stamp = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if cache.get(_CACHED_AS) != stamp:
            if found := unmerged(root):
                return found
            cache.put(_CACHED_AS, stamp)
    return {}


@lru_cache(maxsize=1024)
def as_checked_out(root: Path, path: str, blob: str) -> bytes:
    """With the line endings and filters that git would give a file at that path."""
    return git(root, "cat-file", "--filters", f"--path={path}", blob)


def stage_files(root: Path, paths: Collection[str]) -> None:
    """As `git add` does, or `git rm` for a file that is gone. All of them, or none."""
    names = os.fsencode("".join(f"{path}\0" for path in paths))
    git(root, "update-index", "--add", "--remove", "-z", "--stdin", stdin=names)


def restore_stages(root: Path, conflicts: Mapping[str, Sequence[Stage]]) -> None:
    rows = []
    for path, stages in conflicts.items():
        rows.append(f"0 {'0' * len(stages[0].blob)}\t{path}\0")  # removes what is staged
        rows += [f"{mode} {blob} {number}\t{path}\0" for mode, blob, number in stages]
    git(root, "update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)))
