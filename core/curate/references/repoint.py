"""Writes the new name wherever a note relies on the old one."""

import os
import posixpath
from pathlib import Path

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.references.citations import CitationKind, citations
from notedesk.core.curate.references.loss import Loss
from notedesk.core.notes.targets import encoded


def repoint(loss: Loss, new: str, editor: Editor) -> None:
    page, old = loss.page, loss.citation
    if not editor.tree.has(page.name):
        editor.admit(page.name, page.file)
    source = editor.source(page.name)
    alike = (c for c in citations(source.text) if c.name == old.name)
    places = {(c.line - 1, c.column) for c in alike if c.kind is old.kind or c.kind.is_path}
    for index, column in sorted(places, reverse=True):
        line = source.lines[index]
        source = source.with_line(index, line[:column] + new + line[column + len(old.name) :])
    editor.put(page.name, source)


def respelled(loss: Loss, moved_to: str, top: Path) -> str:
    """The new name in the form that the note gave the old one."""
    old, page = loss.citation, loss.page
    if not old.kind.is_path:
        return moved_to
    beside = os.path.normpath(page.file.parent / old.name) == str(top / loss.lost)
    if beside and page.file.parent != top and not old.name.startswith("/"):
        new = posixpath.relpath(top / moved_to, page.file.parent)
        new = f"./{new}" if old.name.startswith("./") and not new.startswith("../") else new
    elif old.name.endswith(loss.lost):  # after `./`, or the way to the repository
        new = old.name.removesuffix(loss.lost) + moved_to
    else:
        # It gave only the end of the path, and gets as little if the rest is as it was.
        new = moved_to.removeprefix(loss.lost.removesuffix(old.name.removeprefix("./")))
    return encoded(new) if old.kind is CitationKind.LINK else new
