"""Where a forgotten passage goes back: by its old neighbours, and never under another heading."""

from typing import NamedTuple

from notedesk.core.notes.statements import Statement, statements_of
from notedesk.core.review.cleanup.clean_up import CleanUp, rewrite_of
from notedesk.core.review.cleanup.comparison import Destiny, Placed, Traced
from notedesk.core.text.markdown.document import Role


class Spot(NamedTuple):
    path: str
    beside: Statement | None = None  # without one, the end of the file, under its old heading
    is_above: bool = False
    was_one_block: bool = False  # with that neighbour: a paragraph or an item


def spot_for(clean_up: CleanUp, lost: Traced) -> Spot:
    if is_replaced(clean_up, lost) and lost.now:
        return Spot(*lost.now)
    old = statements_of(rewrite_of(clean_up.by_path[lost.path]).before)
    at = next(n for n, each in enumerate(old) if each.start == lost.statement.start)
    above, below = old[:at][::-1], old[at + 1 :]
    above = above[: next((n + 1 for n, s in enumerate(above) if s.role is Role.HEADING), None)]
    below = below[: next((n for n, s in enumerate(below) if s.role is Role.HEADING), None)]
    homes = _homes(clean_up, lost.path)
    near = [(s, False) for s in above if s.key in homes] + [
        (s, True) for s in below if s.key in homes
    ]
    # Its own block counts most, and then one of its own kind, such as another row of its table.
    near.sort(
        key=lambda n: (n[0].line != lost.statement.line, n[0].role is not lost.statement.role)
    )
    if near:
        neighbour, is_above = near[0]
        return Spot(*homes[neighbour.key], is_above, neighbour.line == lost.statement.line)
    nearest = sorted(
        (s for s in old if s.key in homes), key=lambda s: abs(s.line - lost.statement.line)
    )
    has_left = clean_up.by_path[lost.path].kind == "deleted"
    return Spot(homes[nearest[0].key].path if nearest and has_left else lost.path)


def is_replaced(clean_up: CleanUp, lost: Traced) -> bool:
    """Whether it is to take the place of what it became."""
    if lost.now is None or lost.destiny is Destiny.OUT_OF_REACH or lost.is_misfiled:
        return False
    return is_open(clean_up, lost.now.path) and lost.now.statement.role is not Role.HEADER


def is_open(clean_up: CleanUp, path: str) -> bool:
    return path in clean_up.by_path and not clean_up.by_path[path].is_flagged


def _homes(clean_up: CleanUp, path: str) -> dict[str, Placed]:
    own = [each for each in clean_up.traced if each.path == path]
    stayed = statements_of(rewrite_of(clean_up.by_path[path]).after)
    homes = {t.statement.key: t.now for t in own if t.now} | {
        s.key: Placed(path, s) for s in stayed
    }
    astray = {t.statement.key for t in own if t.is_misfiled or t.destiny is Destiny.OUT_OF_REACH}
    return {
        key: home
        for key, home in homes.items()
        if key not in astray
        and home.statement.role is not Role.HEADER
        and is_open(clean_up, home.path)
    }
