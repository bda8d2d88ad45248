"""Finds text in a merge, as it is shown: with its secrets masked, and however it is wrapped."""

from notedesk.core.base.strings import one_line
from notedesk.core.text.merge.draft import Draft, DraftHunk


def has_words(text: str, wanted: str) -> bool:
    return one_line(wanted).casefold() in one_line(text).casefold()


def change_has(draft: Draft, hunk: DraftHunk, wanted: str) -> bool:
    """On either side, or in what was chosen."""
    pick = draft.picks.get(hunk.key)
    texts = hunk.shown.local, hunk.shown.shared, pick.text if pick else ""
    return any(has_words(text, wanted) for text in texts)
