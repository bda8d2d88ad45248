"""Edit scripts, and the stretches of the base where two of them meet."""

import os
import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from notedesk.core.gitcli import git

_RANGES = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
# The options of `git merge-file`'s own diff, whatever the person has configured.
_DIFF = ("diff", "--no-index", "--text", "--no-ext-diff", "--no-textconv", "--no-color", "-U1")
_AS_MERGE_FILE = ("--diff-algorithm=myers", "--no-indent-heuristic")
_UNCONFIGURED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": os.devnull}


class Edit(NamedTuple):
    """old[start:end] became new[new_start:new_end]."""

    start: int
    end: int
    new_start: int
    new_end: int


class Region(NamedTuple):
    base: slice
    local: slice
    shared: slice


def edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    """A shortest edit script."""
    from rapidfuzz.distance import Indel

    # Numbered, because rapidfuzz would otherwise take two items with one hash for equal.
    numbers: dict[Hashable, int] = {}
    first, second = ([numbers.setdefault(x, len(numbers)) for x in side] for side in (old, new))
    found: list[Edit] = []
    for tag, start, end, new_start, new_end in Indel.opcodes(first, second).as_list():
        if tag != "equal":
            _extend(found, Edit(start, end, new_start, new_end))
    return found


def git_edits(old: str, new: str) -> list[Edit]:
    """Git's own line edits, so that what git merges cleanly we merge to the same bytes."""
    if old == new:
        return []
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="notedesk-") as folder:
        names = [os.path.join(folder, name) for name in ("old", "new")]
        for name, text in zip(names, (old, new), strict=True):
            with open(name, "wb") as file:
                file.write(text.encode(errors="surrogateescape"))
        patch = git(None, *_DIFF, *_AS_MERGE_FILE, *names, allow=(0, 1), environment=_UNCONFIGURED)
    return _parse_patch(patch)


def _parse_patch(patch: bytes) -> list[Edit]:
    found: list[Edit] = []
    old = new = 0
    for line in patch[patch.find(b"\n@@ ") + 1 :].split(b"\n"):
        sign = line[:1]
        if sign == b"@" and (ranges := _RANGES.match(line)):
            # An empty range names the line before it.
            old, new = (int(ranges[i]) - (ranges[i + 1] != b"0") for i in (1, 3))
        elif sign in (b"-", b"+"):
            _extend(found, Edit(old, old + (sign == b"-"), new, new + (sign == b"+")))
            old, new = found[-1].end, found[-1].new_end
        elif sign == b" ":
            old, new = old + 1, new + 1
    return found


def _extend(found: list[Edit], edit: Edit) -> None:
    if found and found[-1].end == edit.start and found[-1].new_end == edit.new_start:
        found[-1] = Edit(found[-1].start, edit.end, found[-1].new_start, edit.new_end)
    else:
        found.append(edit)


def regions(local: list[Edit], shared: list[Edit], *, touching: bool = True) -> Iterator[Region]:
    """Each stretch that either side changed.

    Edits that overlap are one stretch, as are two insertions at one place. With `touching`, as in
    git, so are edits with nothing between them.
    """
    queue = sorted([(edit, 0) for edit in local] + [(edit, 1) for edit in shared])
    shifts, index = [0, 0], 0
    while index < len(queue):
        start, end = queue[index][0][:2]
        opening = list(shifts)
        while index < len(queue):
            edit, side = queue[index]
            if not (edit.start < end + touching or (edit.start, edit.end) == (start, end)):
                break
            end, shifts[side], index = max(end, edit.end), edit.new_end - edit.end, index + 1
        ours, theirs = (slice(start + opening[side], end + shifts[side]) for side in (0, 1))
        yield Region(slice(start, end), ours, theirs)
