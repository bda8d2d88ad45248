"""Changes a note's status everywhere that it is written."""

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import one_line
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_edit import is_budgeted, mark_entry
from notedesk.core.curate.index_leave import keep_mark, put_back, take_out
from notedesk.core.notes.banners import without_banner
from notedesk.core.notes.dates import confirmed, touched
from notedesk.core.notes.document import document_of
from notedesk.core.notes.header import read_header
from notedesk.core.notes.labels import read_label, with_label, without_label
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.notes.status import ENDED, status_word, with_status
from notedesk.core.notes.targets import is_archived

_HAD = " — it stood as "


def set_status(editor: Editor, path: str, status: str) -> None:
    status = one_line(status)
    if not status_word(status):
        raise UsageError("A status needs a word.", "Try done, blocked or retired.")
    _set_own_status(editor, path, status)
    if status_word(status) not in ENDED and not is_archived(path):
        put_back(editor, path, path)
    mark_entry(editor, path, status, always=status_word(status) in ENDED)


def _set_own_status(editor: Editor, path: str, status: str) -> None:
    shown = editor.tree.status(path)
    while status_word(status) not in ENDED and (banner := editor.note(path).banner):
        lifted = without_banner(editor.source(path), banner)
        if lifted == editor.source(path):
            raise NotedeskError(f"Line {banner.line} of {path} ends the note.", "Edit it by hand.")
        editor.put(path, lifted)
    if not (shown and shown.form is PropertyForm.INDEX):
        _write_status(editor, path, status)


def retire(editor: Editor, path: str, why: str) -> str:
    """Returns the status that it had, unless only its entry gave one."""
    if not why:
        raise UsageError("Retiring a note needs a reason.", "Say why it is no longer true.")
    before = editor.tree.status_word(editor.tree.require(path))
    if before == "retired":
        raise NotedeskError(f"{path} is already retired.", "Restore it to bring it back.")
    own, is_own = editor.note(path).status, bool(editor.tree.page(path).standing)
    if is_budgeted(editor, path) and take_out(editor, path):
        _write_status(editor, path, "retired")
    else:
        keep_mark(editor, path)
        set_status(editor, path, "retired")
    says_more = own and own.form is not PropertyForm.TASKS and own.text.lower() != own.word
    was = f"{_HAD}{own.text}" if own and says_more else ""
    editor.put(path, with_label(editor.source(path), "retired", f"{clock.today()}, {why}{was}"))
    return before if is_own else ""


def unretire(editor: Editor, path: str, was: str) -> None:
    """`was` is the word for the status that it had, if any. Its entry is left to the caller."""
    source, shown = editor.source(path), editor.tree.status(path)
    label = read_label(read_header(source.text), document_of(source.text).prose, "retired")
    was = label.partition(_HAD)[2] or was
    editor.put(path, without_label(source, "retired"))
    if not was:
        editor.put(path, without_label(editor.source(path), "status"))
    elif shown and shown.form is not PropertyForm.INDEX:
        _set_own_status(editor, path, was)


def touch(editor: Editor, path: str) -> None:
    editor.put(path, touched(editor.source(path), clock.today()))
    editor.renew(path)


def _write_status(editor: Editor, path: str, status: str) -> None:
    old, form = editor.note(path).status, editor.tree.dialect.status_form
    editor.put(path, with_status(editor.source(path), old, status, form))


def confirm(editor: Editor, path: str) -> None:
    editor.put(path, confirmed(editor.source(path), clock.today()))
    editor.renew(path)
