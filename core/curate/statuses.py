"""Changes a note's status everywhere that it is written."""

from notedesk.core import clock
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_edit import mark_entry
from notedesk.core.errors import UsageError
from notedesk.core.notes.dates import touched
from notedesk.core.notes.status import ENDED, Form, status_word, with_status
from notedesk.core.text import one_line


def set_status(editor: Editor, path: str, status: str) -> None:
    status = one_line(status)
    if not status_word(status):
        raise UsageError("A status needs a word.", "Try done, blocked or retired.")
    shown = editor.tree.status(path)
    if not (shown and shown.form is Form.INDEX):
        old, form = editor.note(path).status, editor.tree.dialect.status_form
        editor.put(path, with_status(editor.source(path), old, status, form))
    mark_entry(editor, path, status, always=status_word(status) in ENDED)


def touch(editor: Editor, path: str) -> None:
    editor.put(path, touched(editor.source(path), clock.today()))
    editor.renew(path)
