"""Which notes a command such as `rm *.md` wrote to. It names none, so each needs its own evidence."""

import os
from collections.abc import Iterator
from heapq import merge
from pathlib import Path

from notedesk.core.base.decoding import text_of
from notedesk.core.base.paths import read_file
from notedesk.core.notes.transcripts.steps import How, RecordedEdit
from notedesk.core.review.origins.earlier import text_before
from notedesk.core.review.origins.writes import AgentWrite, Writes
from notedesk.core.store.sessions import fits_wildcard


def writes_to(writes: Writes, file: Path) -> Iterator[AgentWrite]:
    """Those that name it, and those whose wildcard is shown to have taken it in. Newest first."""
    path = writes.concerning.path_of(str(file))
    shown = [*_shown(writes, path, file)] if path else []
    return merge(writes.to(file), reversed(shown), key=lambda write: write.touch.time, reverse=True)


def _shown(writes: Writes, path: str, file: Path) -> Iterator[AgentWrite]:
    path_of = writes.concerning.path_of
    for write in writes.read(writes.sessions.by_wildcard(path)[::-1]):
        for edit in (_spelled_out(each, file.name) for each in write.edits):
            if path not in (path_of(edit.file), path_of(edit.moved_from)):
                continue
            source = path_of(edit.moved_from or edit.file) or ""
            before = text_before(writes, source, write.touch.time)
            if before is not None and _would_change(edit, before, file):
                yield write._replace(touch=write.touch._replace(path=path), edits=(edit,))
                if source == path and edit.how is not How.OPAQUE:
                    return  # it is gone, so no later wildcard fits it


def _spelled_out(edit: RecordedEdit, name: str) -> RecordedEdit:
    def named(file: str) -> str:
        folder, wildcard = os.path.split(file)
        return f"{folder}/{name}" if fits_wildcard(name, wildcard) else file

    return edit._replace(file=named(edit.file), moved_from=named(edit.moved_from))


def _would_change(edit: RecordedEdit, before: str, file: Path) -> bool:
    """What `sed` looks for may be a regular expression, and then only its new words tell."""
    if edit.how is How.DELETE or edit.moved_from:
        return True
    return any(
        (old and old in before) or (new not in before and new in text_of(read_file(file)))
        for old, new in edit.hunks
    )
