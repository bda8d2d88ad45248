"""Reads conflict markers back, in any of git's styles or Jujutsu's."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notedesk.core.base.strings import split_lines
from notedesk.core.text.merge import jujutsu
from notedesk.core.text.merge.markers import ended, marker_lines
from notedesk.core.text.merge.model import Side, Texts


class Marked(NamedTuple):
    """One conflict, from its opening marker to the end of its closing one."""

    start: int
    end: int
    labels: dict[Side, str]
    texts: Texts
    later_sides: int = 0  # beyond two. Each of the texts is then a conflict with those


def marked_conflicts(text: str) -> Iterator[Marked]:
    """Those that are whole. Markers of another length inside one are part of its text."""
    opening = None
    for marker in marker_lines(text):
        sign = marker[0].partition(" ")[0]
        is_own = opening is not None and len(sign) == len(opening[0].partition(" ")[0])
        if sign[0] == "<" and (opening is None or is_own):
            opening = marker
        elif sign[0] == ">" and opening and is_own:
            lines = split_lines(text[opening.end() + 1 : marker.start()])
            read = _of_jujutsu(opening, lines, marker) or _of_git(opening, lines, marker)
            if read:
                yield read if read.end >= len(text) else read._replace(texts=_ended(read.texts))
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


def _of_git(opening: re.Match[str], lines: list[str], closing: re.Match[str]) -> Marked | None:
    (sign, _, upper), (_, _, lower) = (marker[0].partition(" ") for marker in (opening, closing))
    if (texts := _parts(lines, len(sign))) is None:
        return None
    # Jujutsu can write this style too.
    markers = [opening[0], closing[0], *(x.rstrip() for x in lines if x.startswith("|" * 7))]
    if any(marker.endswith(jujutsu.NO_NEWLINE) for marker in markers):
        local, base, shared = texts
        texts = Texts(local[:-1], base and base[:-1], shared[:-1])
    labels = {Side.LOCAL: upper, Side.SHARED: lower}
    labels = {side: label.removesuffix(jujutsu.NO_NEWLINE) for side, label in labels.items()}
    return Marked(opening.start(), closing.end() + 1, labels, texts)


def _of_jujutsu(opening: re.Match[str], lines: list[str], closing: re.Match[str]) -> Marked | None:
    size = len(opening[0].partition(" ")[0])
    if (terms := jujutsu.read_terms(lines, size)) is None:
        return None
    (local, shared, *later), (base, *later_bases) = terms
    last = own[0] if (own := jujutsu.CLOSING.match(closing[0])) else closing[0]

    def text(term: jujutsu.Term) -> str:
        if not later:
            return term.text
        first = term._replace(label=local.label)
        return f"{opening[0]}\n{jujutsu.written([first, *later], later_bases, size)}{last}\n"

    end = closing.start() + len(last) + (last == closing[0])
    labels = {Side.LOCAL: local.label, Side.SHARED: shared.label}
    return Marked(
        opening.start(), end, labels, Texts(text(local), text(base), text(shared)), len(later)
    )


def _ended(texts: Texts) -> Texts:
    """So that what follows the conflict keeps a line of its own."""
    return Texts(ended(texts.local), texts.base and ended(texts.base), ended(texts.shared))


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
