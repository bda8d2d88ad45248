"""A merge shows where its sides differ. An edit that both of them carry has still not been read."""

from collections.abc import Iterable

from notedesk.core.conflicts.working_file import WorkingFile
from notedesk.core.git.diff import Edit
from notedesk.core.merge.edits import edits, regions
from notedesk.core.merge.markers import ended
from notedesk.core.merge.model import Hunk
from notedesk.core.merge.style import is_text, normalise, restyle
from notedesk.core.text import split_lines


def without_unread(
    result: bytes | None, accepted: bytes | None, working: WorkingFile, hunks: Iterable[Hunk]
) -> bytes | None:
    """What counts as accepted once a person has settled the conflict as `result`."""
    if result is None:
        return None
    local, base, shared = working.sides
    old, new = _lines(accepted), _lines(result)
    sides = [_lines(base if side is None else side) for side in (local, shared)]
    scripts = [edits(old, side) for side in sides]
    added = set.intersection(*map(_added, sides, scripts))
    shown = _shown_lines(working, hunks)
    if base is None:  # then the accepted text is the best guess at what the differences replaced
        for place, left, right in regions(*scripts, touching=False):
            shown.update(old[place] if sides[0][left] != sides[1][right] else ())
    removed = {i for i in set.intersection(*map(_removed, scripts)) if old[i] not in shown}
    read = list(new)
    for start, end, new_start, new_end in reversed(edits(old, new)):
        lines = new[new_start:new_end]
        if any(i in removed and old[i].strip() for i in range(start, end)):
            read[new_start:new_end] = old[start:end]
        elif any(line in added and line.strip() for line in lines):
            own = [line for line in lines if line not in added]
            read[new_start:new_end] = old[start:end] or own
    if read == new:
        return result
    can_be_spliced = accepted is not None and read != old and is_text(accepted) and is_text(result)
    return restyle("".join(read), result) if can_be_spliced else accepted


def _lines(content: bytes | None) -> list[str]:
    return split_lines(ended(normalise(content or b"")))


def _added(side: list[str], script: list[Edit]) -> set[str]:
    return {line for edit in script for line in side[edit.new_start : edit.new_end]}


def _removed(script: list[Edit]) -> set[int]:
    return {index for edit in script for index in range(edit.start, edit.end)}


def _shown_lines(working: WorkingFile, hunks: Iterable[Hunk]) -> set[str]:
    """Those that neither side has, and whose going is what the merge was about."""
    text = normalise(working.content or b"")
    marked = (text[conflict.start : conflict.end] for conflict in working.conflicts)
    replaced = (hunk.base for hunk in hunks if hunk.local != hunk.shared)
    return {line for part in (*marked, *replaced) for line in split_lines(ended(part))}
