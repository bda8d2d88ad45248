"""Rules about a note's bytes."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.workspace import Workspace
from notedesk.core.errors import NotedeskError
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.source import NOT_UTF8, Source
from notedesk.core.paths import read_file

_STRAY = (
    "It has bytes that are not UTF-8, such as Latin-1's accents, and an agent reads them as junk."
)


def unreadable(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    for note in tree.pages_with(Trait.UNREADABLE | Trait.NOT_UTF8):
        path, is_guess = note.path, bool(note.problem) or note.encoding == NOT_UTF8
        edit = partial(_to_utf8, path)
        convert = Remedy(
            "apply", "converts it to UTF-8", "converted", edit, None, not is_guess, is_guess
        )
        if note.problem:
            cures = (convert,) if note.digest and _can_be_converted(workspace, path) else ()
            yield Finding("unreadable", "error", path, 1, note.problem, remedies=cures)
        else:
            message = _STRAY if is_guess else "It is UTF-16. Agents expect UTF-8."
            yield Finding("encoding", "warning", path, 1, message, remedies=(convert,))


def _can_be_converted(workspace: Workspace, path: str) -> bool:
    with suppress(NotedeskError):
        Source.as_utf8(read_file(workspace.tree.file(path)) or b"")
        return True
    return False


def _to_utf8(path: str, editor: Editor, _: str) -> None:
    editor.put(path, Source.as_utf8(editor.content(path) or b"", path))
