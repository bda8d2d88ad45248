"""Reads conflict markers back, in any of git's styles."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notedesk.core.merge.markers import marker_lines
from notedesk.core.merge.model import Side
from notedesk.core.merge.three_way import Texts
from notedesk.core.text import split_lines


class Marked(NamedTuple):
    """One conflict, from its opening marker to the end of its closing one."""

    start: int
    end: int
    labels: dict[Side, str]
    texts: Texts


def marked_conflicts(text: str) -> Iterator[Marked]:
    """Those that are whole. Markers of another length inside one are part of its text."""
    opening = None
    for marker in marker_lines(text):
        sign, _, label = marker[0].partition(" ")
        is_own = opening is not None and len(sign) == len(opening[0].partition(" ")[0])
        if sign[0] == "<" and (opening is None or is_own):
            opening = marker
        elif sign[0] == ">" and opening and is_own:
            if texts := _parts(split_lines(text[opening.end() + 1 : marker.start()]), len(sign)):
                labels = {Side.LOCAL: opening[0].partition(" ")[2], Side.SHARED: label}
                yield Marked(opening.start(), marker.end() + 1, labels, texts)
            opening = None


def unmarked(text: str, conflicts: Sequence[Marked]) -> Texts:
    """The whole text as each side has it. There is a base only if every conflict shows one."""

    def whole(parts: list[str]) -> str:
        pieces, position = [], 0
        for conflict, part in zip(conflicts, parts, strict=True):
            pieces += [text[position : conflict.start], part]
            position = conflict.end
        return "".join(pieces) + text[position:]

    bases = [c.texts.base for c in conflicts if c.texts.base is not None]
    return Texts(
        whole([c.texts.local for c in conflicts]),
        whole(bases) if len(bases) == len(conflicts) else None,
        whole([c.texts.shared for c in conflicts]),
    )


def _parts(lines: list[str], size: int) -> Texts | None:
    dividers = [at for at, line in enumerate(lines) if line == "=" * size + "\n"]
    if len(dividers) > 1:  # the others may underline headings of just that length
        dividers = [at for at in dividers if not at or len(lines[at - 1]) != len(lines[at])]
    if len(dividers) != 1:
        return None
    upper, shared = lines[: dividers[0]], "".join(lines[dividers[0] + 1 :])
    for at, line in enumerate(upper):
        if line.rstrip("\n").partition(" ")[0] == "|" * size:
            return Texts("".join(upper[:at]), "".join(upper[at + 1 :]), shared)
    return Texts("".join(upper), None, shared)
