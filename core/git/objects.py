"""Reads many objects with one start of git."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from notedesk.core.git.run import git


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
