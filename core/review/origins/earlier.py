"""The texts that files had before the agents' writes, as far as the transcripts keep them."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, reduce
from itertools import takewhile
from pathlib import Path
from posixpath import basename

from notedesk.core.base.decoding import decode
from notedesk.core.base.paths import read_file
from notedesk.core.notes.transcripts.steps import How, RecordedEdit, StepOutcome
from notedesk.core.review.origins.writes import AgentWrite, Writes
from notedesk.core.store.accepted import Accepted
from notedesk.core.text.merge.align import worth_comparing
from notedesk.core.text.merge.renames import Wording

_REPLACING = (How.CREATE, How.OVERWRITE, How.DELETE)


def texts_before(writes: Writes, time: str) -> dict[Path, bytes | None]:
    """Of each file that was written since. Each write is taken back in turn, from today's text."""
    path_of, tree = writes.concerning.path_of, writes.host.tree
    now: dict[str, bytes | None] = {}
    texts: dict[str, str | None] = {}
    vanished: set[str] = set()  # by no write that names them

    def text_at(path: str) -> str | None:
        if path not in texts:
            now[path] = content = read_file(tree / path)
            texts[path] = None if content is None else _plain(content)
        return texts[path]

    for write in writes.since(time):
        if write.step and write.step.outcome is StepOutcome.PENDING:
            continue  # it may be waiting for permission
        if _is_an_unsure_move(writes, write, time):
            continue
        path = write.touch.path
        with suppress(UnicodeError):  # a file of broken UTF-16 is left out
            for edit in (edit for edit in reversed(write.edits) if path_of(edit.file) == path):
                source = path_of(edit.moved_from)
                if (text_at(path) is None and edit.how is not How.DELETE) or path in vanished:
                    vanished.add(source or path)
                texts[path] = _taken_back(writes, write, edit, text_at(path))
                if source:
                    text_at(source)
                    texts[source] = texts[path]
                if edit.moved_from:
                    texts[path] = None if source else _replaced_by(writes, write)
    gone = {path: text for path in vanished if (text := texts.get(path)) and now[path] is None}
    moved = _living_on(writes, gone)
    return {tree / p: as_saved(text, now[p]) for p, text in texts.items() if p not in moved}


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


def _is_an_unsure_move(writes: Writes, write: AgentWrite, since: str) -> bool:
    """With a wildcard, or from where one may have put the file. Its first place is not known."""
    if not (source := write.touch.moved_from):
        return False
    earlier = (each.touch for each in writes.by_wildcard(source))
    return "*" in source or any(
        e.moved_from and since <= e.time <= write.touch.time for e in earlier
    )


def _living_on(writes: Writes, gone: dict[str, str]) -> set[str]:
    """Those that may only have been moved, as a page of today says the same."""
    if not gone:
        return set()
    olds, pages = list(gone), [page.path for page in writes.tree.index.listing()]
    was = [Wording(as_saved(gone[path], None)) for path in olds]
    is_now = cache(lambda path: Wording(read_file(writes.host.file(path))))
    pairs = worth_comparing(olds, pages, lambda path: [basename(path)])
    return {olds[old] for old, page in pairs if was[old].became(is_now(pages[page]))}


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
