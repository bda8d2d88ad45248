"""A difference in the unified format, for a shell or a program."""

from collections.abc import Iterator

from notedesk.core.base.git.diff import Edit
from notedesk.core.base.strings import split_lines
from notedesk.core.text.guard.masking import masked_together
from notedesk.core.text.merge.edits import line_up


def unified(before: str, after: str, context: int = 3) -> list[str]:
    """Its hunks' lines, with secrets masked."""
    old, new = (
        [line.removesuffix("\n") for line in split_lines(text)]
        for text in masked_together(before, after)
    )
    return hunk_lines(old, new, context)


def hunk_lines(old: list[str], new: list[str], context: int = 3) -> list[str]:
    """Each line of the texts keeps its ending, if it has one. The `@@` lines have none."""
    groups: list[list[Edit]] = []
    for edit in line_up(old, new):
        if not groups or edit.start - groups[-1][-1].end > 2 * context:
            groups.append([])
        groups[-1].append(edit)
    return [line for group in groups for line in _hunk(old, new, group, context)]


def _hunk(old: list[str], new: list[str], group: list[Edit], context: int) -> Iterator[str]:
    first, last = group[0], group[-1]
    above, below = min(context, first.start), min(context, len(old) - last.end)
    was = _range(first.start - above, last.end + below)
    now = _range(first.new_start - above, last.new_end + below)
    yield f"@@ -{was} +{now} @@"
    position = first.start - above
    for edit in group:
        yield from (f" {line}" for line in old[position : edit.start])
        yield from (f"-{line}" for line in old[edit.start : edit.end])
        yield from (f"+{line}" for line in new[edit.new_start : edit.new_end])
        position = edit.end
    yield from (f" {line}" for line in old[position : position + below])


def _range(start: int, stop: int) -> str:
    length = stop - start
    return f"{start + 1}" if length == 1 else f"{start + bool(length)},{length}"
