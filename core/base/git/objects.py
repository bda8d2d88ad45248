"""Reads many objects with one start of git."""

import hashlib
import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.run import git

PLAIN, EXECUTABLE, LINK = "100644", "100755", "120000"
_MOST_NAMED = 500  # paths; git lists a whole commit sooner than it matches more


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


def blobs_at(folder: Path, commit: str, paths: Collection[str]) -> dict[str, tuple[Blob, bytes]]:
    """Those that the commit has, each with its content. The paths are from `folder`."""
    named = paths if len(paths) < _MOST_NAMED else ()
    listing = git(folder, "ls-tree", "-r", "-z", commit, "--", *named) if paths else b""
    blobs = {path: blob for path, blob in parse_tree(listing).items() if path in paths}
    contents = read_blobs(folder, {blob.id for blob in blobs.values()}) if blobs else {}
    return {path: (blob, contents[blob.id]) for path, blob in blobs.items() if blob.id in contents}


def read_blobs(folder: Path, ids: Iterable[str]) -> dict[str, bytes]:
    return cat_blobs(git(folder, "cat-file", "--batch", stdin=os.fsencode("\n".join(ids))))


def cat_blobs(output: bytes) -> dict[str, bytes]:
    """What `cat-file --batch` printed, less the objects that it lacks."""
    contents, position = {}, 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        id_, *details = os.fsdecode(output[position:start]).split()
        position = start
        if len(details) == 2 and details[1].isdigit():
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
