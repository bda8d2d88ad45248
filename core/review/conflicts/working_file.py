"""What a file in conflict holds now. Whatever a person has already done to it is kept."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from notedesk.core.notes.document import without_code
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.marked import Marked, marked_conflicts, unmarked
from notedesk.core.text.merge.markers import Markers, ended, marker_lines, render
from notedesk.core.text.merge.model import Texts
from notedesk.core.text.merge.style import normalise, restyle
from notedesk.core.text.merge.three_way import as_git_favours, merge_many


class State(Enum):
    UNTOUCHED = auto()  # the file holds nothing that the sides lack
    MARKED = auto()  # the sides are read from its markers, and so have its other edits
    SETTLED = auto()  # it has no markers left
    GARBLED = auto()  # it has markers that make no whole conflict


class WorkingFile(NamedTuple):
    content: bytes | None
    state: State
    sides: Difference[bytes]
    conflicts: tuple[Marked, ...] = ()

    @property
    def later_sides(self) -> int:
        return max((conflict.later_sides for conflict in self.conflicts), default=0)


def read_markers(content: bytes) -> WorkingFile:
    """For a file of which nothing else is known."""
    text = normalise(content)
    conflicts = _outside_examples(text)
    texts = unmarked(text, conflicts)
    is_whole = conflicts and not any(map(_stray_markers, _with_two_sides(text, conflicts)))
    state = State.MARKED if is_whole else State.GARBLED
    return WorkingFile(content, state, _styled(texts, content), tuple(conflicts))


def read_against(content: bytes | None, sides: Difference[bytes]) -> WorkingFile:
    """For a file that git wrote when it failed to merge these sides."""
    text = normalise(content or b"")
    versions = [normalise(side) for side in sides if side]
    evident = _outside_examples(text)
    conflicts = tuple(
        conflict
        for conflict in marked_conflicts(text)
        if conflict in evident
        or not any(text[conflict.start : conflict.end] in v for v in versions)
    )
    texts = unmarked(text, conflicts)
    quoted = {marker[0] for version in versions for marker in marker_lines(version)}
    left = (marker for side in _with_two_sides(text, conflicts) for marker in marker_lines(side))
    if any(marker[0] not in quoted for marker in left):
        return WorkingFile(content, State.GARBLED, sides)
    if content is None or not conflicts:
        # Git leaves what was checked out where it cannot merge, and else the side that exists.
        is_as_left = content == (sides.other if sides.local is None else sides.local)
        return WorkingFile(content, State.UNTOUCHED if is_as_left else State.SETTLED, sides)
    own = _styled(texts, content)._replace(base=sides.base)
    if None in (sides.local, sides.other):  # both renamed it, and git merged it at both names
        present = (None if had is None else now for had, now in zip(sides, own, strict=True))
        return WorkingFile(content, State.MARKED, Difference(*present), conflicts)
    if _merge_alike(own, sides):
        return WorkingFile(content, State.UNTOUCHED, sides, conflicts)
    return WorkingFile(content, State.MARKED, own, conflicts)


def _outside_examples(text: str) -> list[Marked]:
    """A conflict within a block of code counts if it has the labels of one that is not."""
    conflicts = list(marked_conflicts(text))
    prose = without_code(text) if conflicts else ""
    labels = [c.labels for c in conflicts if marker_lines(prose[c.start : c.end])]
    return [conflict for conflict in conflicts if conflict.labels in labels]


def _with_two_sides(text: str, conflicts: Sequence[Marked]) -> tuple[str, str]:
    """Each side's text, less the conflicts that rightly keep markers for their later sides."""
    nothing = Texts("", None, "")
    texts = unmarked(text, [c._replace(texts=nothing) if c.later_sides else c for c in conflicts])
    return texts.local, texts.shared


def _stray_markers(text: str) -> bool:
    return any(marker[0][0] != "|" for marker in marker_lines(without_code(text)))


def _styled(texts: Texts, like: bytes) -> Difference[bytes]:
    return Difference(texts.base, texts.local, texts.shared).mapped(
        lambda text: restyle(text, like)
    )


def _merge_alike(own: Difference[bytes], staged: Difference[bytes]) -> bool:
    """Whether they give the same text, whichever side wins the conflicts."""

    def text(side: bytes | None) -> str:
        return ended(normalise(side or b""))  # git ends a last line before it adds a marker

    texts = [
        Texts(text(s.local), None if s.base is None else text(s.base), text(s.other))
        for s in (own, staged)
    ]
    # Merged again, git's own text may not come out the same: it can hold a moved block twice.
    if as_git_favours(texts[1]) == [texts[0].local, texts[0].shared]:
        return True

    def outcomes(follow_moves: bool) -> set[tuple[str, ...]]:
        return {
            tuple(render(merge, Markers(), favour=side)[0] for side in ("ours", "theirs"))
            for merge in merge_many(texts, follow_moves)
        }

    # Git's markers take no notice of a move, and those of our own driver do.
    return len(outcomes(follow_moves=False)) == 1 or len(outcomes(follow_moves=True)) == 1
