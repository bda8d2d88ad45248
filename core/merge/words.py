"""Differences at the level of words, for showing people exactly what is contested."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from notedesk.core.git.diff import Edit
from notedesk.core.merge.edits import Region, edits, regions
from notedesk.core.merge.model import Hunk, Side
from notedesk.core.regexes import lazy

_TOKEN = lazy(r"\n|[^\S\n]+|[\u2e80-\u9fff]|(?:[.,;:!?]{0,20}+[^\s.,;:!?\u2e80-\u9fff]++)+|\S")
_CLAUSE_END = lazy(r"[.,;:!?]\s|\||\n\s*(?:[-*+#\n]|\d+\.)")
# Beyond this, marking words costs more time and memory than it is worth.
_MAX_TOKENS = 20_000


class Span(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


class Contest(NamedTuple):
    local: str
    shared: str


def _edits(old: list[str], new: list[str]) -> list[Edit]:
    """Edits that only a space keeps apart read better as one."""
    if max(len(old), len(new)) > _MAX_TOKENS:
        return [Edit(0, len(old), 0, len(new))] if old != new else []
    joined: list[Edit] = []
    for edit in edits(old, new):
        if joined and not "".join(old[joined[-1].end : edit.start]).strip(" .,"):
            joined[-1] = Edit(joined[-1].start, edit.end, joined[-1].new_start, edit.new_end)
        else:
            joined.append(edit)
    return joined


def _alike(tokens: list[str]) -> list[str]:
    """A line break and a space compare equal, so a re-wrapped paragraph is not all new."""
    return [" " if token.isspace() else token for token in tokens]


def word_diff(old: str, new: str) -> list[Span]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    found = _edits(_alike(before), _alike(after)) or _edits(before, after)
    spans, position = [], 0
    for edit in found:
        spans += [
            Span("same", "".join(after[position : edit.new_start])),
            Span("removed", "".join(before[edit.start : edit.end])),
            Span("added", "".join(after[edit.new_start : edit.new_end])),
        ]
        position = edit.new_end
    return [span for span in (*spans, Span("same", "".join(after[position:]))) if span.text]


def narrow(hunk: Hunk, has_base: bool = True) -> list[str | Contest]:
    """A conflict as the text that is agreed, and the words that are not.

    A contest takes in every other change in its clause, or a choice could make a sentence that
    neither side wrote. Code is never cut up.
    """
    local, base, shared = (_TOKEN.findall(side) for side in (hunk.local, hunk.base, hunk.shared))
    if hunk.in_code or not (local and shared):
        return [Contest(hunk.local, hunk.shared)]
    contest_all = not (has_base and base)
    if contest_all:
        base = local
    scripts = [_edits(_alike(base), _alike(side)) for side in (local, shared)]
    parts: list[str | Contest] = []
    position = 0
    for region in _by_clause(regions(*scripts), base):
        parts.append("".join(local[position : region.local.start]))
        ours, old, theirs = local[region.local], base[region.base], shared[region.shared]
        if _alike(theirs) in (_alike(old), _alike(ours)):
            parts.append("".join(ours))
        elif _alike(ours) == _alike(old) and not contest_all:
            parts.append("".join(theirs))
        else:
            parts.append(Contest("".join(ours), "".join(theirs)))
        position = region.local.stop
    if not any(isinstance(part, Contest) for part in parts):
        return [Contest(hunk.local, hunk.shared)]
    return [part for part in (*parts, "".join(local[position:])) if part]


def _by_clause(found: Iterable[Region], base: list[str]) -> list[Region]:
    merged: list[Region] = []
    for region in found:
        if merged and not _CLAUSE_END.search(
            "".join(base[merged[-1].base.stop : region.base.start])
        ):
            merged[-1] = Region(
                *(slice(a.start, b.stop) for a, b in zip(merged[-1], region, strict=True))
            )
        else:
            merged.append(region)
    return merged


def favouring(parts: list[str | Contest], side: Side) -> str:
    return "".join(part if isinstance(part, str) else getattr(part, side) for part in parts)
