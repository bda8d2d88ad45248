"""Finds text in a merge, as it is shown: with its secrets masked, and however it is wrapped."""

from notedesk.core.errors import NotedeskError
from notedesk.core.merge.draft import Draft, DraftHunk
from notedesk.core.text import one_line


def next_holding(draft: Draft, text: str, after: str) -> DraftHunk:
    """The next hunk with the text on any side, going round. `after` is a key, or empty."""
    keys = [hunk.key for hunk in draft.hunks]
    start, wanted = keys.index(after) + 1 if after in keys else 0, one_line(text).casefold()
    for hunk in (*draft.hunks[start:], *draft.hunks[:start]):
        pick = draft.picks.get(hunk.key)
        sides = hunk.shown.local, hunk.shown.shared, pick.text if pick else ""
        if any(wanted in one_line(side).casefold() for side in sides):
            return hunk
    raise NotedeskError(f'"{text}" is on neither side.', "")
