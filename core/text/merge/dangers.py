"""What the guard finds in the other side of a merge, and where."""

from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.base.strings import listing, split_lines
from notedesk.core.text.guard.verdict import screen
from notedesk.core.text.merge.files import FileMerge


class Danger(NamedTuple):
    label: str
    file: str  # empty where a side is one text
    line: int  # in the other side's text
    hunk: int  # its position in the file's merge
    shown: str  # the line, with its secrets masked

    def __str__(self) -> str:
        return (
            f"{self.label} at {self.file}:{self.line}"
            if self.file
            else f"{self.label} at line {self.line}"
        )


def dangers(files: list[FileMerge]) -> list[Danger]:
    """Only on lines that neither local nor the base has."""
    return [danger for file in files for danger in _in_file(file)]


def in_words(found: list[Danger]) -> str:
    return listing(list(map(str, found)), 3)


def _in_file(file: FileMerge) -> Iterator[Danger]:
    base, local, shared, _ = file.versions
    hits = sorted({(hit.line, hit.label) for hits in screen(shared) for hit in hits})
    if not hits:
        return
    known, lines = {*base.split("\n"), *local.split("\n")}, shared.split("\n")
    shown = "".join(hunk.shared for hunk in file.shown.hunks).split("\n")
    owners = [at for at, hunk in enumerate(file.merge.hunks) for _ in split_lines(hunk.shared)]
    for line, label in hits:
        if lines[line - 1] not in known:
            yield Danger(label, file.name, line, owners[line - 1], shown[line - 1])
