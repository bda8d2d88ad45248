"""Keeps `git mergetool` from undoing what others write while a merge is open.

Git moves its backup over the file whenever the tool fails, however that comes about.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from notedesk.core.base.paths import read_file


@contextmanager
def backup_withheld(local: Path, merged: Path, tell: Callable[[str], None]) -> Iterator[None]:
    """Git gets it back if the block succeeds. Otherwise even our last moments could lose a line."""
    backup = local.with_name(re.sub(r"_LOCAL(_\d+(?:\.[^.]*)?)\Z", r"_BACKUP\1", local.name))
    if backup == local or not os.path.isfile(backup):
        yield
        return
    original = read_file(backup)
    aside = backup.replace(backup.with_name(f".notedesk-{os.urandom(4).hex()}"))
    try:
        yield
    except BaseException:
        if read_file(aside) == original:
            aside.unlink()
            tell(f"{merged} stays as it is now, so git will not find its older backup.")
        elif read_file(merged) == original:  # a program has had it open since before git moved it
            aside.replace(backup)
        else:
            tell(f"{merged} has changed meanwhile, and so has git's backup, which is now {aside}.")
        raise
    aside.replace(backup)
