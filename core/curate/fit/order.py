"""Reorders a page's pieces, and files none under a heading that it does not belong to."""

from collections.abc import Sequence

from notedesk.core.base.errors import NotedeskError
from notedesk.core.curate.fit.pieces import Piece, PieceKind


def moved(order: Sequence[Piece], piece: Piece, step: int) -> list[Piece]:
    """One place up or down. A section takes its parts along, and passes a whole section."""
    at = order.index(piece)
    if step < 0 and piece.level:
        above = (n for n in range(at - 1, -1, -1) if 0 < order[n].level <= piece.level)
        start, middle = next(above, at), at
    else:
        start, middle = (
            (at - 1, at) if step < 0 else (at, _end(order, at) if piece.level else at + 1)
        )
    if not 0 <= start < middle < len(order):
        raise _no_further()
    end = _end(order, middle) if piece.level else middle + 1
    new = [*order[:start], *order[middle:end], *order[start:middle], *order[end:]]
    other = order[start] if step < 0 else order[middle]
    if piece.level:
        is_sound = other.level == piece.level
    else:
        before = new[max(new.index(piece) - 1, 0)]
        is_title = other.level == 1 and other.kind is PieceKind.HEADING and step < 0
        is_sound = other.is_row == piece.is_row and not (is_title or _is_whole(before, other))
    if not is_sound or PieceKind.FIXED in (piece.kind, other.kind):
        raise _no_further()
    return new


def _end(order: Sequence[Piece], at: int) -> int:
    """Of the section that opens there."""
    below = (n for n in range(at + 1, len(order)) if 0 < order[n].level <= order[at].level)
    return next(below, len(order))


def _is_whole(*pieces: Piece) -> bool:
    """Whatever followed such a section would read as more of its text."""
    return any(piece.level and piece.kind is PieceKind.PROSE for piece in pieces)


def _no_further() -> NotedeskError:
    return NotedeskError("It can go no further that way.", "It would land in another section.")
