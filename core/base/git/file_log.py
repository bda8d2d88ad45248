"""The committed versions of one file, through its renames."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.objects import Blob, read_blobs
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import git

_FORMAT = "--format=%x00%H %at %aN%n%s"


class Revision(NamedTuple):
    commit: str
    when: datetime
    author: str
    subject: str
    name: str  # the file's, within the repository
    content: bytes


def revisions(file: Path, limit: int, tip: str = "HEAD") -> list[Revision]:
    """Newest first. None outside a repository, or before its first commit."""
    file = Path(os.path.realpath(file))
    top = repository_root(file.parent)
    if top is None or not git(top, "rev-parse", "-q", "--verify", tip, allow=(0, 1)):
        return []
    options = ("--follow", "--raw", "--no-abbrev", "-z")
    path = str(file.relative_to(top))
    log = git(top, "log", f"-{limit}", *options, "--diff-merges=combined", _FORMAT, tip, "--", path)
    found: list[tuple[str, str, Blob]] = []
    fields, header = iter(os.fsdecode(log).split("\0")), ""
    for field in (field.lstrip("\n") for field in fields):
        if not field.startswith(":"):
            header = field or header
            continue
        parents = len(field) - len(field.lstrip(":"))
        *modes_and_ids, status = field.split()
        name = next(fields)
        if parents == 1 and status[0] in "RC":
            name = next(fields)
        if (blob := Blob(modes_and_ids[-1], modes_and_ids[parents])).is_regular:
            found.append((header, name, blob))
        if parents == 1 and status[0] == "C":
            break  # what came before is the past of the file that it was copied from
    contents = read_blobs(top, {blob.id for _, _, blob in found}) if found else {}
    return [_revision(head, name, contents[b.id]) for head, name, b in found if b.id in contents]


def _revision(header: str, name: str, content: bytes) -> Revision:
    who, _, subject = header.partition("\n")
    commit, time, author = who.split(" ", 2)
    return Revision(commit, datetime.fromtimestamp(int(time), UTC), author, subject, name, content)
