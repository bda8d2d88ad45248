"""Differences at the level of words, for showing people exactly what is contested."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from notedesk.core.base.git.diff import Edit
from notedesk.core.base.regexes import lazy
from notedesk.core.text.merge.edits import Region, edits, regions
from notedesk.core.text.merge.model import Hunk, Side

_TOKEN = lazy(r"\n|[^\S\n]+|[\u2e80-\u9fff]|(?:[.,;:!?]{0,20}+[^\s.,;:!?\u2e80-\u9fff]++)+|\S")
# The same for ASCII. A wide range takes milliseconds to compile, and this is in the first frame.
_ASCII_TOKEN = lazy(r"\n|[^\S\n]+|(?:[.,;:!?]{0,20}+[^\s.,;:!?]++)+|\S")
_CLAUSE_END = lazy(r"[.,;:!?]\s|\||\n\s*(?:[-*+#\n]|\d+\.)")
# Beyond this, marking words costs more time and memory than it is worth.
_MAX_TOKENS = 20_000
_CHANCE_WORDS = 3


class WordSpan(NamedTuple):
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


def word_diff(old: str, new: str, *, exact: bool = False) -> list[WordSpan]:
    """Unless `exact`, spacing counts only where nothing else differs."""
    token = _ASCII_TOKEN if old.isascii() and new.isascii() else _TOKEN
    before, after = token.findall(old), token.findall(new)
    found = (not exact and _edits(_alike(before), _alike(after))) or _edits(before, after)
    spans, position = [], 0
    for edit in _as_phrases(found, before, after):
        spans += [
            WordSpan("same", "".join(after[position : edit.new_start])),
            WordSpan("removed", "".join(before[edit.start : edit.end])),
            WordSpan("added", "".join(after[edit.new_start : edit.new_end])),
        ]
        position = edit.new_end
    return [span for span in (*spans, WordSpan("same", "".join(after[position:]))) if span.text]


def _as_phrases(found: list[Edit], old: list[str], new: list[str]) -> list[Edit]:
    """A few words that two wordings share by chance are no reason to break either up."""

    def size(edit: Edit) -> int:
        sides = old[edit.start : edit.end], new[edit.new_start : edit.new_end]
        return max(len("".join(side).strip()) for side in sides)

    joined: list[Edit] = []
    for edit in found:
        while joined:
            last = joined[-1]
            kept = "".join(old[last.end : edit.start])
            if "\n" in kept or len(kept.split()) > _CHANCE_WORDS:
                break
            smaller, larger = sorted((size(last), size(edit)))
            if not smaller or len(kept.strip()) > max(smaller, larger // 3):
                break
            edit = Edit(joined.pop().start, edit.end, last.new_start, edit.new_end)
        joined.append(edit)
    return joined


def opening(hunk: Hunk, has_base: bool = True) -> dict[str, int]:
    """For each side and the base, how many visible characters precede the first contested word.

    Where nothing is contested, that is the first changed word.
    """
    local, base, shared = (_TOKEN.findall(side) for side in (hunk.local, hunk.base, hunk.shared))
    base = base if has_base else local
    found = _by_clause(regions(*(_edits(_alike(base), _alike(x)) for x in (local, shared))), base)

    def is_contested(region: Region) -> bool:
        texts = local[region.local], base[region.base], shared[region.shared]
        return len({tuple(_alike(text)) for text in texts}) == len(texts)

    first = next(filter(is_contested, found), found[0] if found else Region(*[slice(0, 0)] * 3))
    sides = {"base": base, "local": local, "shared": shared}
    return {
        name: len("".join("".join(tokens[: getattr(first, name).start]).split()))
        for name, tokens in sides.items()
    }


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
