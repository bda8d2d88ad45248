"""Changes a note's status everywhere that it is written."""

from notedesk.core import clock
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_edit import is_budgeted, mark_entry, remove_entries
from notedesk.core.errors import NotedeskError, UsageError
from notedesk.core.notes.banners import without_banner
from notedesk.core.notes.dates import confirmed, touched
from notedesk.core.notes.labels import with_label
from notedesk.core.notes.status import ENDED, Form, status_word, with_status
from notedesk.core.text import one_line


def set_status(editor: Editor, path: str, status: str) -> None:
    status = one_line(status)
    if not status_word(status):
        raise UsageError("A status needs a word.", "Try done, blocked or retired.")
    shown = editor.tree.status(path)
    while status_word(status) not in ENDED and (banner := editor.note(path).banner):
        lifted = without_banner(editor.source(path), banner)
        if lifted == editor.source(path):
            raise NotedeskError(f"Line {banner.line} of {path} ends the note.", "Edit it by hand.")
        editor.put(path, lifted)
    if not (shown and shown.form is Form.INDEX):
        _write_status(editor, path, status)
    mark_entry(editor, path, status, always=status_word(status) in ENDED)


def retire(editor: Editor, path: str, why: str) -> str:
    """Returns the status that it had."""
    if not why:
        raise UsageError("Retiring a note needs a reason.", "Say why it no longer holds.")
    before = editor.tree.status_word(editor.tree.require(path))
    if before == "retired":
        raise NotedeskError(f"{path} is already retired.", "Restore it to bring it back.")
    if is_budgeted(editor, path):
        remove_entries(editor, path)
        _write_status(editor, path, "retired")
    else:
        set_status(editor, path, "retired")
    editor.put(path, with_label(editor.source(path), "retired", f"{clock.today()}, {why}"))
    return before


def touch(editor: Editor, path: str) -> None:
    editor.put(path, touched(editor.source(path), clock.today()))
    editor.renew(path)


def _write_status(editor: Editor, path: str, status: str) -> None:
    old, form = editor.note(path).status, editor.tree.dialect.status_form
    editor.put(path, with_status(editor.source(path), old, status, form))


def confirm(editor: Editor, path: str) -> None:
    editor.put(path, confirmed(editor.source(path), clock.today()))
    editor.renew(path)
