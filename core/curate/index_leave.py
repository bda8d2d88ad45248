"""A note's entry as the note ends and comes back. No word of the entry is lost on the way."""

import re
from typing import Any

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_edit import mark_entry, own_entry, unmark_entry
from notedesk.core.curate.index_page import IndexPage
from notedesk.core.curate.kept_entry import KeptEntry, kept_entries, with_kept
from notedesk.core.curate.relink import relinked
from notedesk.core.notes.entries import IndexEntry, read_entries
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.status import ENDED, status_word
from notedesk.core.notes.targets import ARCHIVE
from notedesk.core.notes.tree import Tree
from notedesk.core.text.markdown.document import parse

_OUR_WORDS = {*ENDED, ARCHIVE.rstrip("/")}  # what ending a note adds to its entry


def take_out(editor: Editor, path: str) -> bool:
    """Move the note's entries into the note. Nothing moves if one is about other notes too."""
    names = sorted({x.page for x in editor.tree.catalogue.listings_of(path)} - {path})
    pages = [editor.batch(name, IndexPage) for name in names]
    own = [(p, e) for p in pages for e in p.entries_for(path) if e.leads and e.is_listed]
    if not all(page.stands_alone(entry) for page, entry in own):
        return False
    _keep(editor, path, [page.take(entry) for page, entry in own])
    return True


def listing_fact(tree: Tree, path: str) -> dict[str, Any]:
    """For the event that ends a note, so that restoring makes up no entry that it never had."""
    return {} if tree.catalogue.is_covered(path) else {"unlisted": True}


def keep_mark(editor: Editor, path: str) -> None:
    """Before an entry's mark is replaced, the note is given a copy of the entry."""
    listing = editor.tree.catalogue.own_listing(path)
    found = own_entry(editor, path) if listing and listing.entry.mark else None
    if found:
        page, entry = found
        start, end = _own_part(page, entry)
        lines = entry.text[start:end].split("\n")
        _keep(editor, path, [KeptEntry(page.page, entry.start + 1, (), lines)])


def put_back(editor: Editor, path: str, home: str) -> bool:
    """Whether the note kept an entry, which is now back. `home` is the path that it is to have."""
    source, catalogue = editor.source(path), editor.tree.catalogue
    kept = kept_entries(source)
    if not (kept and catalogue.main):
        return False
    note, present = editor.note(path), own_entry(editor, path)
    removals = []
    for entry, removal in reversed(kept):
        name = entry.page if entry.page in catalogue.pages else catalogue.main
        entry = entry._replace(lines=_relinked(editor, entry, name, path, home))
        if present is None:
            editor.batch(name, IndexPage).insert(home, note, entry)
            editor.content(name)  # the next may belong right below it
            removals.append(removal)
        elif not removals and _replace(*present, "\n".join(entry.lines)):
            removals.append(removal)
    editor.put(path, source.spliced(removals))
    return bool(removals)


def unmark_ended(editor: Editor, path: str, status: str) -> None:
    """For an entry that had no mark before. A cell or a symbol cannot go, and is given `status`."""
    unmark_entry(editor, path)
    found = own_entry(editor, path)
    if found and status and status_word(found[1].mark) in ENDED:
        mark_entry(editor, path, status)


def _keep(editor: Editor, path: str, entries: list[KeptEntry]) -> None:
    if entries:
        editor.put(path, with_kept(editor.source(path), entries))


def _own_part(page: IndexPage, entry: IndexEntry) -> tuple[int, int]:
    is_shared = sum(other.leads for other in page.item_of(entry)) > 1
    return entry.span if is_shared else (0, len(entry.text))


def _replace(page: IndexPage, entry: IndexEntry, text: str) -> bool:
    """Unless somebody has since written more in the entry. Then the note goes on keeping its copy."""
    start, end = _own_part(page, entry)
    is_same_form = entry._replace(text=text).is_listed == (entry.is_listed and not start)
    added = _words(entry.text[start:end]) - _words(text) - _OUR_WORDS
    if added or not is_same_form:
        return False
    page.rewrite(entry, entry.text[:start] + text + entry.text[end:])
    return True


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def _relinked(editor: Editor, entry: KeptEntry, page: str, path: str, home: str) -> list[str]:
    """The note may have moved since, and nothing follows a link in a block of code."""
    tree, text = editor.tree, "\n".join(entry.lines)
    item = text.lstrip(" \t")  # by itself, an indented item would be code
    first = next(read_entries(parse(item)), None)
    named, is_found = tree.resolver.resolve(entry.page, first.link) if first else (home, True)
    is_true = named in (path, home) or (not is_found and f"{named}.md" == home)
    if is_true and page == entry.page:
        return entry.lines
    moved = relinked(tree, EditableText(item), entry.page, page, {named: home})
    return (text.removesuffix(item) + moved.text).split("\n")
