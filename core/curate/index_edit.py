"""Edits index entries in the form that the index already uses."""

import re

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_page import IndexPage
from notedesk.core.notes.entries import MARK, SEPARATORS, IndexEntry
from notedesk.core.notes.entry_marks import with_plain_mark
from notedesk.core.notes.status import status_word
from notedesk.core.text.markdown.cells import WALL, in_a_cell


def remove_entries(editor: Editor, path: str) -> list[str]:
    """Take a note that is gone out of the index, and return the entries that went whole."""
    names = sorted({x.page for x in editor.tree.catalogue.listings_of(path)} - {path})
    return [text for name in names for text in remove_from(editor.batch(name, IndexPage), path)]


def remove_from(page: IndexPage, path: str) -> list[str]:
    """Where the words may be about more than that note, they stay, and only the link goes."""
    removed = []
    for entry in {e.start: e for e in reversed(page.entries_for(path))}.values():
        before, after = entry.text[: entry.span[0]], entry.text[entry.span[1] :]
        is_own = entry.is_listed and entry.leads and not page.has_more_lines(entry)
        is_shared = sum(other.leads for other in page.item_of(entry)) > 1
        if is_own and is_shared and not entry.summary:
            text = before + after.lstrip(SEPARATORS) if after else before.rstrip(SEPARATORS)
        elif is_own and page.stands_alone(entry):
            text = ""
            removed.append(entry.text)
        else:
            text = _unlinked(entry)
        page.rewrite(entry, text)
    return removed


def _unlinked(entry: IndexEntry) -> str:
    words = entry.link.label or entry.link.target
    return entry.text[: entry.span[0]] + words + entry.text[_link_end(entry) :]


def is_budgeted(editor: Editor, path: str) -> bool:
    """Whether the note's entry takes room in an index of which the agent loads only so much."""
    tree, listing = editor.tree, editor.tree.catalogue.own_listing(path)
    is_loaded = listing and listing.page == tree.main_index and listing.entry.is_listed
    return bool(tree.dialect.index_limits and is_loaded)


def own_entry(editor: Editor, path: str) -> tuple[IndexPage, IndexEntry] | None:
    listing = editor.tree.catalogue.own_listing(path)
    if listing is None:
        return None
    page = editor.batch(listing.page, IndexPage)
    return next(((page, entry) for entry in page.entries_for(path) if entry.leads), None)


def extended(entry: IndexEntry, addition: str) -> str:
    """The item, with more words at the end of the entry's part: in a table, inside the last cell."""
    part = entry.text[: entry.span[1]].rstrip()
    is_closed = entry.is_row and WALL.match(part, len(part) - 1)
    at = len(part[:-1].rstrip() if is_closed else part)
    return f"{entry.text[:at]} {_fitted(entry, addition)}{entry.text[at:]}"


def _fitted(entry: IndexEntry, words: str) -> str:
    return in_a_cell(words) if entry.is_row else words


def mark_entry(editor: Editor, path: str, status: str, always: bool = False) -> None:
    """Bring an entry's mark into line. Only with `always` does an unmarked entry gain one."""
    listing = editor.tree.catalogue.own_listing(path)
    found = own_entry(editor, path) if listing and (always or listing.entry.mark) else None
    if found is None:
        return
    page, entry = found
    symbols = {status_word(word): sign for sign, word in page.symbols.items()}
    old, new = symbols.get(status_word(entry.mark)), symbols.get(status_word(status))
    if marked := MARK.search(entry.text, *entry.span):
        text = entry.text[: marked.start(1)] + _fitted(entry, status) + entry.text[marked.end(1) :]
    elif old:
        text = entry.text if new else extended(entry, f"(_{status}_)")
        text = re.sub(f"{re.escape(old[0])}\ufe0f? ?", f"{new} " if new else "", text, count=1)
    elif plain := with_plain_mark(entry.text, _link_end(entry), entry.span[1], status):
        text = plain
    elif always:
        text = extended(entry, f"(_{status}_)")
    else:
        return
    page.rewrite(entry, text)


def _link_end(entry: IndexEntry) -> int:
    return entry.span[0] + entry.link.end - entry.link.start


def unmark_entry(editor: Editor, path: str) -> None:
    if found := own_entry(editor, path):
        page, entry = found
        if marked := MARK.search(entry.text, *entry.span):
            before, after = entry.text[: marked.start()], entry.text[marked.end() :]
            page.rewrite(entry, before.removesuffix(" ") + after)
