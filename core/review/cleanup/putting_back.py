"""Accepts a clean-up with some of what it forgot put back, where its neighbours went."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from textwrap import dedent
from typing import NamedTuple

from notedesk.core.base.strings import count
from notedesk.core.notes.document import document_of
from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.notes.statements import Statement, statements_of
from notedesk.core.notes.targets import relative
from notedesk.core.notes.transplant import transplant
from notedesk.core.review.cleanup.clean_up import CleanUp, rewrite_of
from notedesk.core.review.cleanup.comparison import Placed, Traced
from notedesk.core.review.together import verb_for
from notedesk.core.store.items import Answer
from notedesk.core.store.plan import Plan, combine
from notedesk.core.text.markdown.document import BULLET, Role


class Spot(NamedTuple):
    path: str
    beside: Statement | None = None  # without one, the end of the file
    is_above: bool = False


def spot_for(clean_up: CleanUp, lost: Traced) -> Spot:
    """By the nearest statement of its old file that still stands: in its section, if one does."""
    if lost.now and _is_open(clean_up, lost.now.path):
        return Spot(*lost.now)
    old = statements_of(rewrite_of(clean_up.by_path[lost.path]).before)
    at = next(n for n, each in enumerate(old) if each[1:3] == lost.statement[1:3])
    above, below = old[:at][::-1], old[at + 1 :]
    own = next((n + 1 for n, each in enumerate(above) if each.role is Role.HEADING), len(above))
    ahead = next((n for n, each in enumerate(below) if each.role is Role.HEADING), len(below))
    homes = _homes(clean_up, lost.path)
    for neighbours, is_above in (
        (above[:own], False),
        (below[:ahead], True),
        (above[own:], False),
        (below[ahead:], True),
    ):
        if home := next(filter(None, (homes.get(each.key) for each in neighbours)), None):
            return Spot(*home, is_above)
    return Spot(lost.path)


def _is_open(clean_up: CleanUp, path: str) -> bool:
    return path in clean_up.by_path and not clean_up.by_path[path].is_flagged


def _homes(clean_up: CleanUp, path: str) -> dict[str, Placed]:
    stayed = statements_of(rewrite_of(clean_up.by_path[path]).after)
    moved = {t.statement.key: t.now for t in clean_up.traced if t.path == path and t.now}
    homes = moved | {each.key: Placed(path, each) for each in stayed}
    return {
        key: home
        for key, home in homes.items()
        if home.statement.role is not Role.HEADER and _is_open(clean_up, home.path)
    }


def accepted_with(
    clean_up: CleanUp, passages: Collection[Traced], notes: Collection[str], answer: Answer
) -> Plan:
    """`notes` are deleted ones, which come back whole and with their index entries."""
    edits: dict[str, list[tuple[Spot, Traced]]] = defaultdict(list)
    for lost in (each for each in clean_up.traced if each in passages and each.path not in notes):
        spot = spot_for(clean_up, lost)
        edits[spot.path].append((spot, lost))
    back = {*notes, *(path for path in edits if clean_up.by_path[path].kind == "deleted")}
    plans = []
    for item in clean_up.items:
        if item.is_flagged or item.revision is None:
            continue
        before, after = item.revision.texts()
        if item.path in notes:
            after = before
        elif item.path in edits:
            after = _with_passages(clean_up, item.path, after or _opening(before), edits[item.path])
        if back and before and after and item.kind == "edited":
            index, paths = EditableText.decode(after), (relative(item.path, path) for path in back)
            listed = (
                transplant(rewrite_of(item).before, index, paths) if item.is_an_index else index
            )
            after = listed.encode()
        plans.append(item.revision.settle(answer, after))
    number = count(len(passages) + len(notes), "passage")
    title = (
        f"{verb_for(clean_up.items, 'apply')} {count(len(plans), 'change')}"
        + f", with {number} put back" * bool(edits or notes)
    )
    return combine(title, plans)


def _opening(content: bytes | None) -> bytes:
    """A deleted note's header and title."""
    source = EditableText.decode(content or b"")
    document = document_of(source.text)
    end = document.title.end if document.title else document.header_lines
    return source.rearranged(range(min(end, len(source.lines)))).encode()


def _with_passages(
    clean_up: CleanUp, path: str, content: bytes, edits: list[tuple[Spot, Traced]]
) -> bytes:
    source = EditableText.decode(content, path)
    reworded: dict[tuple[int, int], str] = {}
    added: dict[int, list[str]] = defaultdict(list)
    for spot, lost in edits:
        near = spot.beside
        if near and lost.now == (path, near) and near.role is not Role.CODE:
            block = reworded.get(near[2:4]) or _unwrapped(source.lines[near.line : near.end])
            reworded[near[2:4]] = block.replace(near.text, lost.statement.text, 1)
        else:
            at = len(source.lines) if near is None else near.line if spot.is_above else near.end
            added[at] += _as_lines(clean_up, lost, spot, source.lines)
    splices = [
        Splice(at, at, _without_doubled_gaps(lines, source.lines, at))
        for at, lines in added.items()
    ]
    splices += [Splice(start, end, [text]) for (start, end), text in reworded.items()]
    return source.spliced(splices).encode()


def _unwrapped(lines: list[str]) -> str:
    return " ".join([lines[0].rstrip(), *(line.lstrip("> \t").rstrip() for line in lines[1:])])


def _as_lines(clean_up: CleanUp, lost: Traced, spot: Spot, lines: list[str]) -> list[str]:
    """In the form that it had, and joined to a list or a table where it was in one."""
    statement, near = lost.statement, spot.beside
    old = rewrite_of(clean_up.by_path[lost.path]).before.split("\n")
    if statement.role is Role.CODE:
        return ["", *dedent("\n".join(old[statement.line : statement.end])).split("\n"), ""]
    if near and near.role is Role.ROW:
        fits = statement.role is Role.ROW and near.text.count("|") == statement.text.count("|")
        return [statement.text if fits else f"| {statement.text.strip('| ')} |"]
    if near and near.role is Role.ITEM and (bullet := BULLET.match(lines[near.line])):
        return [bullet[0] + statement.text]
    return ["", "- " * (statement.role is Role.ITEM) + statement.text, ""]


def _without_doubled_gaps(new: list[str], lines: list[str], at: int) -> list[str]:
    def kept() -> Iterator[str]:
        last = lines[at - 1] if at else ""
        for line in new:
            if line.strip() or last.strip():
                yield (last := line)

    result = list(kept())
    is_followed = at < len(lines) and lines[at].strip()
    return result if is_followed or not result or result[-1] else result[:-1]
