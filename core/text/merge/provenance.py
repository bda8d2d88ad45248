"""Which commits made each change of one side, found by following its lines back through them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.git.diff import Edit
from notedesk.core.base.git.file_log import revisions
from notedesk.core.base.git.run import GitError
from notedesk.core.base.strings import split_lines
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.core.text.merge.edits import edits
from notedesk.core.text.merge.model import Hunk, Side
from notedesk.core.text.merge.style import normalise

_MOST_COMMITS = 100


class Cause(NamedTuple):
    commit: str
    author: str
    when: datetime
    subject: str

    def __str__(self) -> str:
        return f'"{self.subject}" ({self.author}, {clock.day(self.when)}, {self.commit[:7]})'


class PastText(NamedTuple):
    """A file as a commit left it."""

    cause: Cause
    content: bytes | None


def committed_texts(file: Path, tip: str = "HEAD") -> list[PastText]:
    """None where git cannot tell."""
    try:
        found = revisions(file, _MOST_COMMITS, tip)
    except GitError:
        return []
    return [
        PastText(Cause(r.commit, r.author, r.when, mask_secrets(r.subject)), r.content)
        for r in found
    ]


def causes(hunks: Sequence[Hunk], side: Side, past: Iterable[PastText]) -> list[list[Cause]]:
    """For each hunk, newest first. `past` is newest first too, and may go back beyond the base."""
    places, position = {}, 0
    for number, hunk in enumerate(hunks):
        length = len(split_lines(hunk.text_of(side)))
        if hunk.text_of(side) != hunk.base:
            places[number] = range(position, position + length)
        position += length
    now = split_lines("".join(hunk.text_of(side) for hunk in hunks))
    base = split_lines("".join(hunk.base for hunk in hunks))
    versions = [
        (None, now),
        *((cause, split_lines(normalise(text or b""))) for cause, text in past),
        (None, []),
    ]
    found: list[list[Cause]] = [[] for _ in hunks]
    for (cause, newer), (_, older) in pairwise(versions):
        if newer == base or not places:
            break
        script = edits(older, newer)
        for number, place in list(places.items()):
            touching = [edit for edit in script if _touches(edit, place)]
            if cause and touching:
                found[number].append(cause)
            places[number] = place = _before(place, script, touching)
            if touching and "".join(older[place.start : place.stop]) == hunks[number].base:
                del places[number]
    return found


def _touches(edit: Edit, place: range) -> bool:
    if place and edit.new_start < edit.new_end:
        return edit.new_start < place.stop and edit.new_end > place.start
    return edit.new_start <= place.stop and edit.new_end >= place.start  # a deletion has only edges


def _before(place: range, script: list[Edit], touching: list[Edit]) -> range:
    """Where the lines were before the edits."""
    above = [edit for edit in script if edit.new_end <= place.start and edit not in touching]
    shift = above[-1].end - above[-1].new_end if above else 0
    if not touching:
        return range(place.start + shift, place.stop + shift)
    first, last = touching[0], touching[-1]
    return range(
        min(place.start + shift, first.start), last.end + max(place.stop - last.new_end, 0)
    )
