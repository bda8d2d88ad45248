"""Which notes a command such as `sed -i s/a/b/ *.md` wrote to. It names none, so each needs proof.

Nothing can prove that of a removal: the note may have been gone, or a loop may have spared it.
"""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import pairwise, takewhile
from pathlib import Path

from notedesk.core.base.decoding import text_of
from notedesk.core.base.paths import read_file
from notedesk.core.notes.transcripts.steps import How, RecordedEdit
from notedesk.core.review.origins.accounting import left_it_so
from notedesk.core.review.origins.earlier import done_again
from notedesk.core.review.origins.writes import AgentWrite, Writes
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.sessions import NEVER

_LONGEST = 2**22  # characters; each substitution can multiply a text


def writes_to(writes: Writes, file: Path) -> Iterator[AgentWrite]:
    """Those that name it, and those whose wildcard is proven to have taken it in. Newest first."""
    path = writes.concerning.path_of(str(file))
    if not (path and (fitting := writes.by_wildcard(path))):
        return writes.to(file)
    moves = [write for write in fitting if write.touch.moved_from and file.exists()]
    proven = [move for move in moves if left_it_so(move, file)][:1]
    if substitutions := [write for write in fitting if _substitutes(write)]:
        accepted, now = Accepted(writes.host).versions_of(path), read_file(file) or b""
        versions = [("", b""), *accepted, (NEVER, now)]
        for (since, before), (until, after) in pairwise(versions):
            if own := _between(substitutions, since, until):
                own += _between(writes.to(file), since, until)
                proven += _replayed(sorted(own, key=_time), text_of(before), text_of(after))
    return merge(writes.to(file), sorted(proven, key=_time, reverse=True), key=_time, reverse=True)


def _between(newest_first: Iterable[AgentWrite], since: str, until: str) -> list[AgentWrite]:
    later = takewhile(lambda write: _time(write) > since, newest_first)
    return [write for write in later if _time(write) < until]


def _replayed(writes: list[AgentWrite], before: str, after: str) -> list[AgentWrite]:
    """The substitutions whose lines are in `after`, each as an edit of just those lines."""
    text: str | None = before
    patches: list[AgentWrite] = []
    for write in writes:
        for edit in write.edits:
            if text is None or edit.how not in (How.REPLACE, How.OPAQUE):
                text = done_again(text, edit)
                continue
            hunks, text = _substituted(text, edit)
            if hunks and "*" in write.touch.path:
                patches.append(write._replace(edits=(RecordedEdit(edit.file, How.PATCH, hunks),)))
    proven, lines = [], set(after.split("\n"))
    for patch in reversed(patches):
        if earlier := [old for old, new in patch.edits[0].hunks if new in lines]:
            proven.append(patch)
            lines.update(earlier)
    return proven


def _substituted(text: str, edit: RecordedEdit) -> tuple[tuple[tuple[str, str], ...], str]:
    """The lines that differ, and the whole text. A regular expression is taken for plain words."""
    changed = text
    for old, new in edit.hunks:
        if old and len(changed) + changed.count(old) * len(new) < _LONGEST:
            changed = changed.replace(old, new)
    if changed == text:
        return (), text
    pairs = zip(text.split("\n"), changed.split("\n"), strict=True)
    return tuple((old, new) for old, new in pairs if old != new), changed


def _substitutes(write: AgentWrite) -> bool:
    return bool(write.edits) and all(edit.how is How.REPLACE for edit in write.edits)


def _time(write: AgentWrite) -> str:
    return write.touch.time
