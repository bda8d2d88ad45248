"""A new note, from the dialect's template."""

import re
import unicodedata

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import one_line
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_add import add_entry
from notedesk.core.curate.moves import free_path
from notedesk.core.notes.header_edit import scalar
from notedesk.core.notes.tree import Tree

_SLUG_LENGTH = 56


def slug(title: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title.lower()))
    joined = "-".join(words)
    return joined if len(joined) <= _SLUG_LENGTH else joined[:_SLUG_LENGTH].rsplit("-", 1)[0]


def path_for(tree: Tree, title: str, made: int = 0) -> str:
    """`made` others are being made with it, and have taken their numbers."""
    if not slug(title):
        raise UsageError("A note needs a title with a word in it.", "Give it one.")
    number = _next_number(tree, made) if "{number}" in tree.dialect.new_path else ""
    return tree.dialect.new_path.format(slug=slug(title), date=clock.today(), number=number)


def from_template(tree: Tree, title: str, summary: str, body: str = "", kind: str = "note") -> str:
    text = tree.dialect.template.format(
        title=one_line(title),
        quoted_title=scalar(one_line(title)),
        description=scalar(one_line(summary or title)),
        slug=scalar(slug(title)),
        date=clock.today(),
        kind=kind,
        body=body or summary,
    )
    return text.rstrip("\n") + "\n"


def create(editor: Editor, path: str, title: str, summary: str) -> str:
    path = free_path(editor, path)
    require_loaded(editor.tree, path)
    editor.put(path, from_template(editor.tree, title, summary).encode())
    add_entry(editor, path, summary)
    return path


def require_loaded(tree: Tree, path: str) -> None:
    pages = tree.dialect.loads_only
    if pages and path not in pages:
        raise NotedeskError(
            f"Of {tree.dialect.label}, only {' and '.join(pages)} load, so nothing was saved.",
            f"Add it to {pages[0]}, or have the agent save it with its own memory tool.",
        )


def _next_number(tree: Tree, made: int) -> str:
    """The next record's number, spelled as the last one is."""
    found = (re.match(r"(?i)(adr[-_]?)?(\d+)[-_]", path) for path in tree.index.paths())
    last = max(filter(None, found), key=lambda match: int(match[2]), default=None)
    if last is None:
        return f"{1 + made:04}"
    if len(last[2]) == 8:
        return f"{clock.today():%Y%m%d}"
    return f"{last[1] or ''}{int(last[2]) + 1 + made:0{len(last[2])}}"
