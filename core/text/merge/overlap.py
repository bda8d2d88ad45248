"""Both sides changed the same text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import accumulate
from operator import ne

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines
from notedesk.core.text.merge.edits import distance, edits, regions
from notedesk.core.text.merge.model import Hunk, MergeRule, Outcome, Side, plain
from notedesk.core.text.merge.units import Unit, UnitKind, joined

# A word or a cell's bar, with the space before it. In a script without spaces, a clause.
_TOKEN = lazy(r"(?<!\s)\s*+(?:\||[^\s|。！？｡、，；]++|[。！？｡、，；]++[」』）”]*+)")
_DATE = lazy(r"['\"]?(\d{4}-\d\d-\d\d(?:[ T][\d:.]+Z?)?)['\"]?")
_FRESHNESS = lazy(r"(?i)updated|modified|reviewed|\bdate\b|timestamp")
_SENTENCE_END = lazy(r"[.!?。！？｡।؟۔።][\"'”’)」』）*_]{0,4}\Z")
_ABBREVIATION = lazy(r"(?i)\(?(?:(?:[a-z]\.){2,9}|(?:vs|cf|etc|approx|incl|mrs?|ms|dr)\.)\Z")
_OWN_LINE = lazy(r"[\s>]*+(?:[-*+<\[!]|\d+[.)] |[^\s:]{1,30}:\s)")  # a bullet, tag, link or label
_MAX_TOKENS = 10_000

Sides = tuple[list[Unit], list[Unit], list[Unit]]  # base, local, shared


def _gists(side: list[Unit]) -> list[str]:
    return [unit.gist for unit in side if unit.kind is not UnitKind.BLANK]


def same_but_for_spacing(sides: Sides) -> Outcome | None:
    base, local, shared = map(_gists, sides)
    is_table = bool(base) and all(unit.kind is UnitKind.ROW for unit in sides[0])
    if local == shared:
        # A table is as wide as its widest cell, whichever side brought that.
        text = max(map(joined, sides[1:]), key=len) if is_table else joined(sides[1])
        if local == base:
            return Outcome(spacing_rule(sides[0]), text)
        # Where lines break never matters. Spaces within a line may, in a code span or a column.
        unwrapped = {
            re.sub(r"(?<!\s)[^\S\n]*+\n\s*", " ", joined(side)).strip() for side in sides[1:]
        }
        return Outcome(MergeRule.SAME_CHANGE if len(unwrapped) == 1 else MergeRule.SAME_WORDS, text)
    for idle, active in ((local, sides[2]), (shared, sides[1])):
        if idle == base:
            deletes = any(edit.new_start == edit.new_end for edit in edits(base, _gists(active)))
            return Outcome(
                MergeRule.SPACING_OR_DELETION if deletes else spacing_rule(sides[0]), joined(active)
            )
    return None


def spacing_rule(respaced: list[Unit]) -> MergeRule:
    """Mixing rows of two widths leaves a ragged table, which its author should see."""
    return (
        MergeRule.REALIGNED
        if any(unit.kind is UnitKind.ROW for unit in respaced)
        else MergeRule.SPACING
    )


def one_contains_the_other(sides: Sides) -> Outcome | None:
    """One side made every change that the other did, and more."""
    base, local, shared = sides
    for lesser, greater in ((local, shared), (shared, local)):
        if _goes_further(_gists(base), _gists(lesser), _gists(greater)):
            return Outcome(MergeRule.CONTAINS, joined(greater))
    return None


def _goes_further(base: list[str], lesser: list[str], greater: list[str]) -> bool:
    if lesser in (base, greater):
        return False
    if distance(base, lesser) + distance(lesser, greater) != distance(base, greater):
        return False
    # Deleting a line is on the way to rewriting it, but is not the same wish.
    deletions = [edit for edit in edits(base, lesser) if edit.new_start == edit.new_end]
    rewrites = [edit for edit in edits(base, greater) if edit.new_start < edit.new_end]
    starts, ends = [edit.start for edit in rewrites], [edit.end for edit in rewrites]
    return not any(bisect_right(ends, d.start) < bisect_left(starts, d.end) for d in deletions)


def newer_date(sides: Sides) -> Outcome | None:
    texts = [joined(side) for side in sides[1:]]
    dates = [_DATE.findall(text) for text in texts]
    one_line_each = all(
        len(found) == text.count("\n") == 1 for found, text in zip(dates, texts, strict=True)
    )
    if (
        one_line_each
        and _DATE.sub("", texts[0]) == _DATE.sub("", texts[1])
        and _FRESHNESS.search(texts[0])
    ):
        return Outcome(MergeRule.NEWER_DATE, texts[dates[1] > dates[0]])
    return None


def different_lines(sides: Sides) -> Outcome | None:
    """Within one paragraph or entry, each side reworded lines that the other left alone."""
    base, local, shared = (split_lines(joined(side)) for side in sides)
    if has_code(sides) or not len(base) == len(local) == len(shared):
        return None
    lines = [plain(*versions) for versions in zip(base, local, shared, strict=True)]
    shifted = any(distance(base, side) != 2 * sum(map(ne, base, side)) for side in (local, shared))
    if shifted or any(line.is_open for line in lines):
        return None
    rule = MergeRule.DIFFERENT_WORDS if _share_a_sentence(lines) else MergeRule.NEIGHBOURS
    return Outcome(rule, "".join(line.result for line in lines))


def _share_a_sentence(lines: list[Hunk]) -> bool:
    """Whether both changed one sentence. That it is wrapped does not make it two."""
    changed: set[Side] = set()
    for line in lines:
        if _OWN_LINE.match(line.base):
            changed = set()
        if line.local != line.shared:
            changed.add(Side.SHARED if line.local == line.base else Side.LOCAL)
        if len(changed) > 1:
            return True
        words = line.base.split()
        if not words or ends_sentence(words[-1]) or line.base.endswith("  \n"):
            changed = set()
    return False


def ends_sentence(word: str) -> bool:
    return bool(_SENTENCE_END.search(word)) and not _ABBREVIATION.match(word)


def word_by_word(sides: Sides) -> Outcome | None:
    if has_code(sides) or not all(map(_gists, sides)):
        return None
    base, local, shared = (_TOKEN.findall(joined(side)) for side in sides)
    old, ours, theirs = ([token.strip() for token in side] for side in (base, local, shared))
    if max(len(ours), len(theirs)) > _MAX_TOKENS or ours == theirs:
        return None
    pieces: list[str] = []
    position = 0
    sentences: dict[str, set[int]] = {"local": set(), "shared": set()}
    ended = list(accumulate((ends_sentence(word) for word in old), initial=0))
    for region in regions(edits(old, ours), edits(old, theirs)):
        was, mine, yours = old[region.base], ours[region.local], theirs[region.shared]
        if was in (mine, yours):
            touched = ended[max(region.base.start - (not was), 0) : region.base.stop + (not was)]
            sentences["shared" if was == mine else "local"].update(touched)
        elif mine != yours:
            return _wording_contained(sides, old, ours, theirs)
        if yours not in (was, mine):
            pieces += [*local[position : region.local.start], *shared[region.shared]]
            position = region.local.stop
            if not region.local.start:  # the opening changed hands, and the space after it too
                local[position : position + 1] = shared[region.shared.stop : region.shared.stop + 1]
    if old not in (ours, theirs) and not all(sentences.values()):
        # One side wrote all of it, the other's change included.
        return Outcome(MergeRule.CONTAINS, joined(sides[2] if sentences["shared"] else sides[1]))
    apart = old not in (ours, theirs) and not sentences["local"] & sentences["shared"]
    whole = joined(sides[1])
    text = "".join([*pieces, *local[position:]]) + whole[len(whole.rstrip()) :]
    return Outcome(MergeRule.DIFFERENT_SENTENCES if apart else MergeRule.DIFFERENT_WORDS, text)


def lines_or_words(sides: Sides) -> Outcome | None:
    """Whichever is surer. Two sentences may share a line."""
    found = filter(None, (different_lines(sides), word_by_word(sides)))
    return max(found, key=lambda outcome: outcome.rule.is_safe, default=None)


def _wording_contained(
    sides: Sides, old: list[str], ours: list[str], theirs: list[str]
) -> Outcome | None:
    for lesser, greater, side in ((ours, theirs, sides[2]), (theirs, ours, sides[1])):
        if _goes_further(old, lesser, greater):
            return Outcome(MergeRule.CONTAINS_WORDS, joined(side))
    return None


def has_code(sides: Sides) -> bool:
    return any(unit.kind is UnitKind.CODE for side in sides for unit in side)


OVERLAP_RULES: tuple[Callable[[Sides], Outcome | None], ...] = (
    same_but_for_spacing,
    one_contains_the_other,
    newer_date,
    lines_or_words,
)
