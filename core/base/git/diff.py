"""Git's own line diff, exactly as `git merge-file` computes it."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from notedesk.core.base.git.run import git

_RANGES = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_DIFF = ("diff", "--no-index", "--no-renames", "--text", "--no-ext-diff", "--no-textconv")
_AS_MERGE_FILE = ("--no-color", "-U1", "--diff-algorithm=myers", "--no-indent-heuristic")
_UNCONFIGURED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": os.devnull}


class Edit(NamedTuple):
    """old[start:end] became new[new_start:new_end]."""

    start: int
    end: int
    new_start: int
    new_end: int


def extend(script: list[Edit], edit: Edit) -> None:
    """Append an edit, as part of the last one if they touch."""
    if script and script[-1].end == edit.start and script[-1].new_end == edit.new_start:
        script[-1] = Edit(script[-1].start, edit.end, script[-1].new_start, edit.new_end)
    else:
        script.append(edit)


def line_edits(pairs: Sequence[tuple[str, str]]) -> list[list[Edit]]:
    """An edit script for each pair of an old and a new text, all from one process."""
    differing = [(old, new) for old, new in pairs if old != new]
    patches = iter(_patches(differing) if differing else ())
    return [_parse_patch(next(patches)) if old != new else [] for old, new in pairs]


def _patches(pairs: list[tuple[str, str]]) -> list[bytes]:
    from tempfile import TemporaryDirectory  # slow to import, and most runs merge nothing

    with TemporaryDirectory(prefix="notedesk-") as top:
        folders = [os.path.join(top, side) for side in ("old", "new")]
        for folder, texts in zip(folders, zip(*pairs, strict=True), strict=True):
            os.mkdir(folder)
            for number, text in enumerate(texts):  # git reports them in the order of their names
                with open(os.path.join(folder, f"{number:09}"), "wb") as file:
                    file.write(text.encode(errors="surrogateescape"))
        arguments = (*_DIFF, *_AS_MERGE_FILE, *folders)
        output = git(None, *arguments, allow=(0, 1), environment=_UNCONFIGURED)
    return output.split(b"\ndiff --git ")  # a line of the texts always follows a sign


def _parse_patch(patch: bytes) -> list[Edit]:
    script: list[Edit] = []
    old = new = 0
    for line in patch[patch.find(b"\n@@ ") + 1 :].split(b"\n"):
        sign = line[:1]
        if sign == b"@" and (ranges := _RANGES.match(line)):
            old, new = _first_index(ranges[1], ranges[2]), _first_index(ranges[3], ranges[4])
        elif sign == b"-":
            extend(script, Edit(old, old + 1, new, new))
            old += 1
        elif sign == b"+":
            extend(script, Edit(old, old, new, new + 1))
            new += 1
        elif sign == b" ":
            old, new = old + 1, new + 1
    return script


def _first_index(line: bytes, length: bytes | None) -> int:
    """An empty range names the line before it."""
    return int(line) if length == b"0" else int(line) - 1
