"""No choice of a side drops a line that both versions hold.

A line that went to another place is two changes, unless it is followed as a move. To keep its
going and to revert its coming would lose it, so it stays where the choice found it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from notedesk.core.base.strings import split_lines
from notedesk.core.text.merge.edits import line_up
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.model import Grade, Hunk
from notedesk.core.text.merge.units import is_gap, says_something


def with_held_lines(hunks: Sequence[Hunk], taken: Mapping[int, str]) -> dict[int, str]:
    """`taken` has the side that was chosen, by the hunk's index. Gives those texts that must grow."""
    changed = [hunk for hunk in hunks if hunk.grade is not Grade.SAME]
    in_both = _counted(h.local for h in changed) & _counted(h.shared for h in changed)
    written = _counted(
        taken.get(at, _unchosen(hunk))
        for at, hunk in enumerate(hunks)
        if hunk.grade is not Grade.SAME
    )
    # What the merge itself takes out, since each side deleted one of two copies, stays out.
    missing = (in_both & _counted(map(_unchosen, changed))) - written
    grown = {}
    for at, text in taken.items() if missing else ():
        for side in (hunks[at].local, hunks[at].shared):
            text = _with_missing(text, side, missing)
        if text != taken[at]:
            grown[at] = text
    return grown


def _unchosen(hunk: Hunk) -> str:
    return ended(hunk.local) + hunk.shared if hunk.is_open else hunk.result


def _counted(texts: Iterable[str]) -> Counter[str]:
    lines = (line for text in texts for line in split_lines(ended(text)))
    return Counter(filter(says_something, lines))


def _with_missing(text: str, side: str, missing: Counter[str]) -> str:
    """Takes what it puts back out of `missing`."""
    lines, dropped = split_lines(ended(text)), split_lines(ended(side))
    grown = list(lines)
    for edit in reversed(line_up(lines, dropped)):
        back: list[str] = []
        follows = False  # a line that comes back brings the gap below it
        for line in dropped[edit.new_start : edit.new_end]:
            if missing[line] > 0:
                missing[line] -= 1
                follows = True
            else:
                follows = follows and is_gap(line)
            back += [line] * follows
        grown[edit.start : edit.start] = back
    return text if grown == lines else "".join(grown)
