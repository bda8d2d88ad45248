"""Reads many objects with one start of git."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.run import git

PLAIN, EXECUTABLE = "100644", "100755"


class Blob(NamedTuple):
    id: str
    mode: str

    @property
    def is_regular(self) -> bool:
        return self.mode in (PLAIN, EXECUTABLE)

    def holds(self, content: bytes) -> bool:
        """Byte for byte. It may also hold it after git's filters, which this does not run."""
        algorithm = "sha1" if len(self.id) == 40 else "sha256"
        return hashlib.new(algorithm, b"blob %d\0" % len(content) + content).hexdigest() == self.id


def parse_tree(listing: bytes) -> dict[str, Blob]:
    files = {}
    for row in os.fsdecode(listing).split("\0")[:-1]:
        details, path = row.split("\t", 1)
        mode, _, id_ = details.split()
        files[path] = Blob(id_, mode)
    return files


def read_blobs(folder: Path, ids: Iterable[str]) -> dict[str, bytes]:
    return cat_blobs(git(folder, "cat-file", "--batch", stdin="\n".join(ids).encode()))


def cat_blobs(output: bytes) -> dict[str, bytes]:
    """What `cat-file --batch` printed, less the objects that it lacks."""
    contents, position = {}, 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        id_, *details = output[position:start].decode().split()
        position = start
        if len(details) == 2:
            position += int(details[1]) + 1
            contents[id_] = output[start : position - 1]
    return contents


def write_blobs(repository: Path, contents: Sequence[bytes], *git_options: str) -> list[str]:
    """Stores them byte for byte, in one process, and gives their ids in order."""
    if not contents:
        return []
    stream = b"".join(
        b"blob\nmark :%d\ndata %d\n%b\nget-mark :%d\n" % (mark, len(content), content, mark)
        for mark, content in enumerate(contents, start=1)
    )
    return git(repository, *git_options, "fast-import", "--quiet", stdin=stream).decode().split()
