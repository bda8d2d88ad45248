"""The texts that files had before the agents' writes, as far as the transcripts keep them."""

from pathlib import Path

from notedesk.core.base.decoding import decode
from notedesk.core.base.paths import read_file
from notedesk.core.notes.transcripts.steps import How, RecordedEdit
from notedesk.core.review.origins.writes import Writes


def texts_before(writes: Writes, time: str) -> dict[Path, bytes | None]:
    """Of each file that was written since. Each write is taken back in turn, from today's text."""
    path_of, tree = writes.concerning.path_of, writes.host.tree
    now: dict[str, bytes | None] = {}
    texts: dict[str, str | None] = {}

    def text_at(path: str) -> str | None:
        if path not in now:
            now[path] = content = read_file(tree / path)
            texts[path] = None if content is None else _plain(content)
        return texts[path]

    for write in writes.since(time):
        path = write.touch.path
        for edit in (edit for edit in reversed(write.edits) if path_of(edit.file) == path):
            texts[path] = _taken_back(edit, text_at(path))
            if edit.how in (How.OVERWRITE, How.DELETE) and edit.original is None:
                texts[path] = _left_by_the_one_before(writes, tree / path, write.touch.time)
            if source := path_of(edit.moved_from):
                text_at(source)
                texts[source] = texts[path]
            if edit.moved_from:
                texts[path] = None
    return {tree / path: as_saved(text, now[path]) for path, text in texts.items()}


def as_saved(text: str | None, like: bytes | None) -> bytes | None:
    """Transcripts keep neither a byte order mark nor CRLF."""
    if text is None or (like is not None and text == _plain(like)):
        return None if text is None else like
    now, form = decode(like or b"")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return form.encode(text.replace("\n", "\r\n") if "\r\n" in now else text)


def _plain(content: bytes) -> str:
    return decode(content)[0].replace("\r\n", "\n")


def _taken_back(edit: RecordedEdit, text: str | None) -> str | None:
    """Words that are no longer there, or stand twice, are left as they are."""
    if edit.original is not None or edit.how is How.CREATE or text is None:
        return edit.original
    if edit.how is How.APPEND and edit.new:
        head, _, tail = text.rpartition(edit.new)
        return head + tail or None
    for old, new in reversed(edit.hunks) if edit.how is How.PATCH else ():
        text = text.replace(new, old) if new and text.count(new) == 1 else text
    return text


def _left_by_the_one_before(writes: Writes, file: Path, time: str) -> str | None:
    """A shell keeps nothing of what it replaces. With no such write, all the text counts as new."""
    last = next((w.edits[-1:] for w in writes.to(file) if w.touch.time < time), ())
    return next((e.new for e in last if e.how in (How.CREATE, How.OVERWRITE) and e.hunks), None)
