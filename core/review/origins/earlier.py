"""The texts that files had before the agents' writes, as far as the transcripts keep them."""

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from itertools import takewhile
from pathlib import Path

from notedesk.core.base.decoding import decode
from notedesk.core.base.paths import read_file
from notedesk.core.notes.transcripts.steps import How, RecordedEdit, StepOutcome
from notedesk.core.review.origins.writes import AgentWrite, Writes
from notedesk.core.store.accepted import Accepted

_REPLACING = (How.CREATE, How.OVERWRITE, How.DELETE)


def texts_before(writes: Writes, time: str) -> dict[Path, bytes | None]:
    """Of each file that was written since. Each write is taken back in turn, from today's text."""
    path_of, tree = writes.concerning.path_of, writes.host.tree
    now: dict[str, bytes | None] = {}
    texts: dict[str, str | None] = {}

    def text_at(path: str) -> str | None:
        if path not in texts:
            now[path] = content = read_file(tree / path)
            texts[path] = None if content is None else _plain(content)
        return texts[path]

    for write in writes.since(time):
        if write.step and write.step.outcome is StepOutcome.PENDING:
            continue  # it may be waiting for permission
        path = write.touch.path
        with suppress(UnicodeError):  # a file of broken UTF-16 is left out
            for edit in (edit for edit in reversed(write.edits) if path_of(edit.file) == path):
                texts[path] = _taken_back(writes, write, edit, text_at(path))
                if source := path_of(edit.moved_from):
                    text_at(source)
                    texts[source] = texts[path]
                if edit.moved_from:
                    texts[path] = None if source else _replaced_by(writes, write)
    return {tree / path: as_saved(text, now[path]) for path, text in texts.items()}


def as_saved(text: str | None, like: bytes | None) -> bytes | None:
    """Transcripts keep neither a byte order mark nor CRLF."""
    if text is None:
        return None
    with suppress(UnicodeError):
        if like is not None and text == _plain(like):
            return like
    now, form = decode(like or b"", "replace")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return form.encode(text.replace("\n", "\r\n") if "\r\n" in now else text)


def _plain(content: bytes) -> str:
    return decode(content)[0].replace("\r\n", "\n")


def _taken_back(
    writes: Writes, write: AgentWrite, edit: RecordedEdit, text: str | None
) -> str | None:
    if edit.original is not None or edit.how is How.CREATE:
        return edit.original
    if edit.how in (How.OVERWRITE, How.DELETE) or text is None:
        return _replaced_by(writes, write)
    if edit.how is How.APPEND and edit.new and edit.new in text:
        head, _, tail = text.rpartition(edit.new)
        return head + tail or None
    is_exact = edit.how is How.PATCH
    for old, new in reversed(edit.hunks) if is_exact else ():
        is_exact &= (is_found := bool(new) and text.count(new) == 1)
        text = text.replace(new, old) if is_found else text
    # What another session saw may lack a person's later edits.
    own = (each for each in writes.before(write) if each.touch.session == write.touch.session)
    return text if is_exact else _last_known(own) or text


def _replaced_by(writes: Writes, write: AgentWrite) -> str | None:
    """A shell keeps nothing of that. Where nobody saw it, all the text counts as new."""
    kept = Accepted(writes.host).versions_of(write.touch.path)
    since, text = next(((t, _plain(c)) for t, c in kept[::-1] if t < write.touch.time), ("", None))
    return _last_known(takewhile(lambda each: each.touch.time > since, writes.before(write)), text)


def _last_known(earlier: Iterable[AgentWrite], text: str | None = None) -> str | None:
    """The last that an agent read or wrote in full, or else `text`, with the edits that followed."""
    later: list[RecordedEdit] = []
    for each in earlier:
        if each.step and each.step.seen and (seen := each.step.seen()) is not None:
            text = seen
            break
        later += reversed(each.edits)
        if any(edit.how in _REPLACING or edit.original for edit in each.edits):
            break
    return reduce(done_again, reversed(later), text)


def done_again(text: str | None, edit: RecordedEdit) -> str | None:
    if edit.how in _REPLACING or edit.moved_from:
        return edit.new if edit.how in _REPLACING and edit.new else None
    if (text := edit.original or text) is None:
        return None
    for old, new in edit.hunks if edit.how in (How.PATCH, How.APPEND) else ():
        text = text.replace(old, new) if old else text + new
    return text
