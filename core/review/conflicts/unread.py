"""To settle a conflict is to read what was contested. The sides' other edits are still unread."""

from collections.abc import Iterable

from notedesk.core.base.git.diff import Edit
from notedesk.core.base.strings import split_lines
from notedesk.core.review.conflicts.working_file import WorkingFile
from notedesk.core.text.merge.edits import edits, regions
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.model import Hunk
from notedesk.core.text.merge.stamps import without_stamps
from notedesk.core.text.merge.style import is_text, normalise, restyle


def without_unread(
    result: bytes | None, accepted: bytes | None, working: WorkingFile, hunks: Iterable[Hunk]
) -> bytes | None:
    """What counts as accepted once a person has settled the conflict as `result`."""
    if result is None:
        return None
    base, local, shared = working.sides
    old, new = _lines(accepted), _lines(result)
    sides = [_lines(base if side is None else side) for side in (local, shared)]
    scripts = [edits(old, side) for side in sides]
    contested = _contested_lines(working, hunks, "".join(old))
    if base is None:  # then the accepted text is the best guess at what the differences replaced
        for place, left, right in regions(*scripts, touching=False):
            if sides[1][right] == old[place]:  # the other side has no part in this one
                contested.difference_update(old[place], sides[0][left])
            elif sides[0][left] != sides[1][right]:
                contested.update(old[place])
    ours, theirs = map(_added, sides, scripts)
    added = (ours & theirs) | (ours | theirs) - contested
    removed = {i for script in scripts for i in _removed(script) if old[i] not in contested}
    read = list(new)
    for start, end, new_start, new_end in reversed(edits(old, new)):
        lines = new[new_start:new_end]
        if any(i in removed and old[i].strip() for i in range(start, end)):
            read[new_start:new_end] = old[start:end]
        elif any(line in added and line.strip() for line in lines):
            own = [line for line in lines if line not in added]
            read[new_start:new_end] = old[start:end] or own
    if without_stamps("".join(read)) == without_stamps("".join(new)):
        return result
    can_be_spliced = accepted is not None and read != old and is_text(accepted) and is_text(result)
    return restyle("".join(read), result) if can_be_spliced else accepted


def _lines(content: bytes | None) -> list[str]:
    return split_lines(ended(normalise(content or b"")))


def _added(side: list[str], script: list[Edit]) -> set[str]:
    return {line for edit in script for line in side[edit.new_start : edit.new_end]}


def _removed(script: list[Edit]) -> set[int]:
    return {index for edit in script for index in range(edit.start, edit.end)}


def _contested_lines(working: WorkingFile, hunks: Iterable[Hunk], accepted: str) -> set[str]:
    """With the markers that were accepted, whose going is what the merge was about."""
    text = normalise(working.content or b"")
    marked = (text[conflict.start : conflict.end] for conflict in working.conflicts)
    parts = [part for part in marked if part in accepted]
    parts += (part for h in hunks if h.is_open for part in (h.base, h.local, h.shared))
    return {line for part in parts for line in split_lines(ended(part))}
