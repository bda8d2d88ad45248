"""Choices that settle many changes at once, or only some words of one."""

from collections.abc import Sequence

from notedesk.core.base.errors import NotedeskError
from notedesk.core.text.merge.draft import Draft, DraftHunk
from notedesk.core.text.merge.model import Grade, Side
from notedesk.core.text.merge.move_choices import for_side
from notedesk.core.text.merge.words import Contest, favouring, narrow

_FEW_WORDS = 60  # characters
_FEW_CONTESTS = 3


def accept_suggestions(draft: Draft) -> int:
    hunks = _undecided(draft, Grade.SUGGESTED, "No suggestion is left.")
    for hunk in hunks:
        draft.accept(hunk)
    return len(hunks)


def give_conflicts_to(draft: Draft, side: Side) -> int:
    hunks = _undecided(draft, Grade.CONFLICT, "No conflict is left.")
    for hunk in hunks:
        draft.take(hunk, side)
    return len(hunks)


def short_contests(draft: Draft, hunk: DraftHunk) -> list[Contest]:
    """The contested words of an undecided conflict, if they are few enough to retype."""
    if hunk.raw.grade is not Grade.CONFLICT or hunk.key in draft.picks or hunk.file.whole:
        return []
    if hunk.raw.move:  # its place may be in question too
        return []
    if hunk.shown != hunk.raw:  # a secret's words would be shown out of their context
        return []
    contests = [part for part in _parts(hunk) if isinstance(part, Contest)]
    are_short = all(
        len(words) <= _FEW_WORDS and words.isprintable() for c in contests for words in c
    )
    return contests if are_short and len(contests) <= _FEW_CONTESTS else []


def reword(draft: Draft, hunk: DraftHunk, words: Sequence[str]) -> None:
    """Puts these in place of the hunk's contested words."""
    typed = iter(words)
    draft.edit(
        hunk, "".join(part if isinstance(part, str) else next(typed) for part in _parts(hunk))
    )


def text_to_edit(draft: Draft, hunk: DraftHunk) -> str:
    """With no markers: an undecided change starts from its suggestion, or from local's words."""
    text = draft.editable(hunk)
    if hunk.key in draft.picks or not hunk.raw.is_open:
        return text
    if hunk.raw.grade is Grade.SUGGESTED:
        return draft.lead(hunk).raw.result
    if hunk.raw.move:
        ends = [end.raw for end in draft.ends(hunk)]
        return "".join(for_side(ends, Side.LOCAL)) or "".join(end.shared for end in ends)
    return favouring(_parts(hunk), Side.LOCAL) or hunk.raw.shared


def _parts(hunk: DraftHunk) -> list[str | Contest]:
    return narrow(hunk.raw, hunk.file.merge.has_base)


def _undecided(draft: Draft, grade: Grade, otherwise: str) -> list[DraftHunk]:
    if hunks := [h for h in draft.undecided if h.raw.grade is grade and h.key not in draft.picks]:
        return hunks
    raise NotedeskError(otherwise, "Nothing was chosen.")
