"""Rules about a note's bytes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.rule import Rule
from notedesk.core.notes.index.codec import storable
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.source import EditableText, utf8_tail
from notedesk.core.store.items import Group
from notedesk.core.store.workspace import Workspace

_UTF16 = "It is UTF-16. Agents expect UTF-8."
_MIXED = "It is UTF-16, and text was added to its end in UTF-8. Converting it keeps both."
_STRAY = (
    "It has bytes that are not UTF-8, such as Latin-1's accents, and an agent reads them as junk."
)


def _unreadable(workspace: Workspace) -> Iterator[Finding]:
    for note in workspace.tree.pages_with(Trait.UNREADABLE):
        file = workspace.tree.root / note.path
        if os.path.islink(file) and not os.path.exists(file):
            message = f"It is a link to {storable(os.readlink(file))}, which does not exist."
            yield Finding("unreadable", "error", note.path, 1, message, cause="links to nothing")
            continue
        content = _content(workspace, note.path) if note.digest else b""
        cures = (_conversion(note.path, False),) if content and _can_be_converted(content) else ()
        message = _MIXED if utf8_tail(content) else note.problem
        yield Finding("unreadable", "error", note.path, 1, message, remedies=cures)


def _not_utf8(workspace: Workspace) -> Iterator[Finding]:
    for note in workspace.tree.pages_with(Trait.NOT_UTF8):
        is_utf16 = note.encoding.startswith("utf-16")
        content = _content(workspace, note.path) if is_utf16 else b""
        is_mixed = bool(utf8_tail(content))
        # A line feed's byte that ends no line may be UTF-8's, and a conversion would garble it.
        is_sure = is_utf16 and not is_mixed and content.count(b"\n") == text_of(content).count("\n")
        message = _MIXED if is_mixed else _UTF16 if is_utf16 else _STRAY
        cures = (_conversion(note.path, is_sure),)
        yield Finding("encoding", "warning", note.path, 1, message, remedies=cures)


def _conversion(path: str, is_sure: bool) -> Remedy:
    edit = partial(_to_utf8, path)
    return Remedy("apply", "converts it to UTF-8", "converted", edit, None, is_sure, not is_sure)


def _content(workspace: Workspace, path: str) -> bytes:
    with suppress(NotedeskError):
        return read_file(workspace.tree.file(path)) or b""
    return b""


def _can_be_converted(content: bytes) -> bool:
    with suppress(NotedeskError):
        EditableText.as_utf8(content)
        return True
    return False


def _to_utf8(path: str, editor: Editor, _: str) -> None:
    editor.put(path, EditableText.as_utf8(editor.content(path) or b"", path))


UNREADABLE = Rule(
    "unreadable",
    "error",
    _unreadable,
    finds="A binary, oversized or unreadable file; NUL bytes; lone carriage returns",
    cures="Convert it, where it is text",
    judges_instructions=True,
    word="unreadable",
    harm=Group.NOT_LOADED,
)
ENCODING = Rule(
    "encoding",
    "warning",
    _not_utf8,
    finds="UTF-16, or bytes that are not UTF-8",
    cures=(
        "Convert it (**from UTF-16**). After a preview, a stray byte is read as Windows-1252,"
        " and UTF-8 that was appended to UTF-16 is kept as it is"
    ),
    judges_instructions=True,
    word="encoding",
)
