"""Adds an index entry that looks like its neighbours."""

from itertools import islice

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_page import IndexPage
from notedesk.core.notes.entries import MARK, IndexEntry
from notedesk.core.notes.note import Note
from notedesk.core.notes.status import status_word
from notedesk.core.notes.targets import (
    file_part,
    loose,
    markdown_link,
    relative,
    stem,
    without_suffix,
)
from notedesk.core.notes.tree import Tree
from notedesk.core.text.markdown.cells import WALL, cells_of, in_a_cell
from notedesk.core.text.markdown.document import BULLET
from notedesk.core.text.markdown.links import LinkKind, is_markdown

_SAMPLE = 200  # entries
_AFTER_LINK = lazy(r"(?:\]\]|[)`])[*_]*(\s*[-—–:]\s+)")


def has_summaries(tree: Tree) -> bool:
    entries = (entry for page in tree.catalogue.pages for entry in tree.index.entries(page))
    leading = [entry for entry in islice(entries, _SAMPLE) if entry.leads]
    return not leading or sum(bool(entry.summary) for entry in leading) * 2 > len(leading)


def add_entry(
    editor: Editor, path: str, summary: str = "", beside: str = "", title: str = ""
) -> None:
    """Nothing happens in a tree with no index, or for a note that has its entry.

    `beside` is the note that it came out of, and `title` what another index called it.
    """
    catalogue = editor.tree.catalogue
    origin = catalogue.own_listing(beside) if beside else None
    name = origin.page if origin else catalogue.page_for(path)
    if name is None or editor.batch(name, IndexPage).lists(path):
        return
    note, summary = editor.note(path), one_line(summary)
    title, page = title or note.title_in_words, editor.batch(name, IndexPage)

    def like(model: IndexEntry | None) -> str:
        if model is None:
            return _bare(editor.tree, name, path, title, summary)
        goes_by_names = is_a_slug(model.link.label, file_part(model.link.target))
        titled = note if goes_by_names else note._replace(heading=title)
        return _like(model, name, titled, summary, page.symbols)

    page.add(path, note, like, beside)


def bare_entry(editor: Editor, page: str, path: str, summary: str) -> str:
    """For a page with no entry to copy."""
    return _bare(editor.tree, page, path, editor.note(path).title_in_words, summary)


def is_a_slug(label: str, path: str) -> bool:
    """Whether an entry calls the note by its file's name, or the end of that, and not in words."""
    name = stem(label.strip("`"))
    return " " not in name and name == name.lower() and loose(stem(path)).endswith(loose(name))


def _bare(tree: Tree, page: str, path: str, title: str, summary: str) -> str:
    link = reference(tree.dialect.entry_style, page, path, title)
    return f"- {link} - {summary}" if summary else f"- {link}"


def link_line(
    tree: Tree,
    page: str,
    path: str,
    title: str,
    summary: str,
    model: IndexEntry | None = None,
    symbols: dict[str, str] | None = None,
) -> str:
    """An item that leads to a file that is yet to be made. It is like `model`, if there is one."""
    if model:
        return _like(model, page, Note(path, "", 0, heading=title), summary, symbols or {})
    link = reference(tree.dialect.entry_style, page, path, title)
    return f"- {link} — {summary}" if summary else f"- {link}"


def reference(kind: LinkKind, origin: str, path: str, label: str = "") -> str:
    """A mention of `path`, written in the note or index at `origin`."""
    forms = {
        LinkKind.WIKI: f"[[{stem(path)}]]",
        LinkKind.MEMORY: f"`mem:{without_suffix(path)}`",
        LinkKind.CODE: f"`{relative(origin, path)}`",
        LinkKind.IMPORT: f"@{relative(origin, path)}",
    }
    return forms.get(kind) or markdown_link(origin, path, label)


def _like(model: IndexEntry, page: str, note: Note, summary: str, symbols: dict[str, str]) -> str:
    link = model.link
    target = file_part(link.target)
    labels = {target: relative(page, note.path), stem(target): stem(note.path)}
    label = labels.get(link.label.strip("`"), note.title)
    name = reference(link.kind, page, note.path, label)
    if link.kind is LinkKind.CODE and not (is_markdown(target) or target.endswith("/")):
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


def _row(model: IndexEntry, name: str, summary: str) -> str:
    cells = cells_of(model.text)
    linked = len(WALL.findall(model.text, 0, model.link.column)) - 1
    wordiest = max(
        (i for i in range(len(cells)) if i != linked), key=lambda i: len(cells[i]), default=None
    )
    new = {wordiest: summary, linked: name}
    return "| " + " | ".join(in_a_cell(new.get(i, "")) for i in range(len(cells))) + " |"
