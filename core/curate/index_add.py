"""Adds an index entry that looks like its neighbours."""

import posixpath

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_edit import entries_for, entries_of
from notedesk.core.notes.index import BULLET, MARK, Entry, legend
from notedesk.core.notes.links import file_part, is_markdown, markdown_link, relative, stem
from notedesk.core.notes.note import Note
from notedesk.core.notes.status import status_word
from notedesk.core.notes.tree import Tree
from notedesk.core.regexes import lazy
from notedesk.core.text import one_line

_AFTER_LINK = lazy(r"(?:\]\]|[)`])[*_]*(\s*[-—–:]\s+)")


def has_summaries(tree: Tree) -> bool:
    leading = [listing.entry for listing in tree.catalogue.listings[:200] if listing.entry.leads]
    return not leading or sum(bool(entry.summary) for entry in leading) * 2 > len(leading)


def add_entry(editor: Editor, path: str, summary: str = "") -> None:
    """Nothing happens in a tree with no index, or for a note that has its entry."""
    page = _page_for(editor.tree, path)
    if page is None or any(entry.leads for entry in entries_for(editor, page, path)):
        return
    note, source = editor.note(path), editor.source(page)
    model, at = _neighbour(editor, page, path)
    if model is None:
        name = reference(editor.tree.dialect.entry_style, page, path, note.title)
        editor.put(page, source.appended([f"- {name}" + f" - {one_line(summary)}" * bool(summary)]))
    else:
        text = _like(model, page, note, one_line(summary), legend(source.text))
        editor.put(page, source.splice(at, at, text.split("\n")))


def reference(kind: str, origin: str, path: str, label: str = "") -> str:
    """A mention of `path`, written in the note or index at `origin`."""
    if kind == "wiki":
        return f"[[{stem(path)}]]"
    return f"`{relative(origin, path)}`" if kind == "code" else markdown_link(origin, path, label)


def _page_for(tree: Tree, path: str) -> str | None:
    """The page that lists the rest of the note's folder, or else the main one."""
    folder = posixpath.dirname(path)
    beside = (
        each.page for each in tree.catalogue.listings if posixpath.dirname(each.path) == folder
    )
    return next(beside, tree.catalogue.main)


def _neighbour(editor: Editor, page: str, path: str) -> tuple[Entry | None, int]:
    """An entry to imitate, and the line to insert at. A sorted run of entries stays sorted."""
    items = [
        (editor.tree.resolver.resolve(page, entry.link)[0], entry)
        for entry in entries_of(editor, page)
        if entry.leads and entry.is_listed
    ]
    folder = posixpath.dirname(path)
    siblings = [item for item in items if posixpath.dirname(item[0]) == folder] or items
    if not siblings:
        return None, 0
    run = [item for item in siblings if item[1].group == siblings[-1][1].group]
    names = [name for name, _ in run]
    for descending in (False, True):
        if len(names) > 2 and names == sorted(names, reverse=descending):
            later = [entry for name, entry in run if (name > path) != descending]
            if later:
                return later[0], later[0].start
    return run[-1][1], run[-1][1].end


def _like(model: Entry, page: str, note: Note, summary: str, symbols: dict[str, str]) -> str:
    link = model.link
    target = file_part(link.target)
    labels = {target: relative(page, note.path), stem(target): stem(note.path)}
    label = labels.get(link.label.strip("`"), note.title)
    name = reference(link.kind, page, note.path, label)
    if link.kind == "code" and not (is_markdown(target) or target.endswith("/")):
        name = name.removesuffix(".md`") + "`"
    status = note.status.word if note.status else ""
    if model.is_row:
        return _row(model, name, summary)
    bullet = BULLET.match(model.text)
    sign = next((f"{s} " for s, word in symbols.items() if status_word(word) == status), "")
    text = f"{bullet[0] if bullet else '- '}{sign}{name}"
    if summary:
        separator = _AFTER_LINK.search(model.text, link.column)
        text += (separator[1] if separator else " - ") + summary
    return f"{text} (_{status}_)" if status and MARK.search(model.text) else text


def _row(model: Entry, name: str, summary: str) -> str:
    cells = model.text.strip().strip("|").split("|")
    linked = next((i for i, cell in enumerate(cells) if model.link.target in cell), 0)
    wordiest = max(
        (i for i in range(len(cells)) if i != linked), key=lambda i: len(cells[i]), default=None
    )
    new = {wordiest: summary.replace("|", "\\|"), linked: name}
    return "| " + " | ".join(new.get(i, "") for i in range(len(cells))) + " |"
