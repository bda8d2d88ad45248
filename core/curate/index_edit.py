"""Edits index entries in the form that the index already uses."""

import re
from collections import Counter

from notedesk.core.curate.editor import Editor
from notedesk.core.hashing import digest_or_none
from notedesk.core.notes.index import MARK, SEPARATORS, Entry, legend, read_entries
from notedesk.core.notes.links import stem
from notedesk.core.notes.status import status_word

_LONG, _REACH = 2000, 40  # lines


def entries_of(editor: Editor, page: str) -> list[Entry]:
    """As the page stands now."""
    known = editor.tree.pages.get(page)
    if known and known.digest == digest_or_none(editor.content(page)):
        return editor.tree.entries(page)
    return read_entries(editor.source(page).text)


def entries_for(editor: Editor, page: str, path: str) -> list[Entry]:
    resolve = editor.tree.resolver.resolve
    lines = editor.source(page).lines
    found = entries_of(editor, page) if len(lines) < _LONG else _entries_near(editor, lines, path)
    return [entry for entry in found if resolve(page, entry.link)[0] == path]


def _entries_near(editor: Editor, lines: list[str], path: str) -> list[Entry]:
    """Parsing a very long index after each edit takes seconds, so blank all but the likely lines."""
    listing = editor.tree.catalogue.own_listing(path)
    own, written = stem(path), listing.entry.link.target if listing else path
    hits = (index for index, line in enumerate(lines) if own in line or written in line)
    near = {index for hit in hits for index in range(hit - _REACH, hit + _REACH)}
    kept = (
        x if i in near or x.startswith(("#", "```", "~~~")) else "" for i, x in enumerate(lines)
    )
    return read_entries("\n".join(kept))


def remove_entries(editor: Editor, path: str) -> None:
    """Take a note out of the index. An item that is about other notes too loses only its part."""
    pages = {listing.page for listing in editor.tree.catalogue.listings if listing.path == path}
    for page in sorted(pages - {path}):
        subjects = Counter(entry.start for entry in entries_of(editor, page) if entry.leads)
        for entry in {e.start: e for e in reversed(entries_for(editor, page, path))}.values():
            before, after = entry.text[: entry.span[0]], entry.text[entry.span[1] :]
            if not (entry.is_listed and entry.leads):  # a mention in a sentence keeps its words
                lines = [before + (entry.link.label or entry.link.target) + after]
            elif subjects[entry.start] > 1:
                lines = [before + after.lstrip(SEPARATORS) if after else before.rstrip(SEPARATORS)]
            else:
                lines = []
            kept = [line for text in lines for line in text.split("\n")]
            editor.put(page, editor.source(page).splice(entry.start, entry.end, kept))


def own_entry(editor: Editor, path: str) -> tuple[str, Entry] | None:
    listing = editor.tree.catalogue.own_listing(path)
    entries = entries_for(editor, listing.page, path) if listing else []
    entry = next((entry for entry in entries if entry.leads), None)
    return (listing.page, entry) if listing and entry else None


def rewrite_entry(editor: Editor, page: str, entry: Entry, text: str) -> None:
    source = editor.source(page)
    for index, line in enumerate(text.split("\n"), entry.start):
        source = source.with_line(index, line)
    editor.put(page, source)


def extended(entry: Entry, addition: str) -> str:
    """The item, with more words at the end of the entry's part: in a table, inside the last cell."""
    part = entry.text[: entry.span[1]].rstrip()
    at = len(part.removesuffix("|").rstrip() if entry.is_row else part)
    return f"{entry.text[:at]} {addition}{entry.text[at:]}"


def mark_entry(editor: Editor, path: str, status: str, always: bool = False) -> None:
    """Bring an entry's mark into line. Only with `always` does an unmarked entry gain one."""
    found = own_entry(editor, path)
    if found is None:
        return
    page, entry = found
    symbols = {status_word(word): sign for sign, word in legend(editor.source(page).text).items()}
    old, new = symbols.get(status_word(entry.mark)), symbols.get(status_word(status))
    if marked := MARK.search(entry.text, *entry.span):
        text = entry.text[: marked.start(1)] + status + entry.text[marked.end(1) :]
    elif old:
        text = entry.text if new else extended(entry, f"(_{status}_)")
        text = re.sub(f"{re.escape(old[0])}\ufe0f? ?", f"{new} " if new else "", text, count=1)
    elif always:
        text = extended(entry, f"(_{status}_)")
    else:
        return
    rewrite_entry(editor, page, entry, text)


def unmark_entry(editor: Editor, path: str) -> None:
    found = own_entry(editor, path)
    if found and (marked := MARK.search(found[1].text, *found[1].span)):
        text = found[1].text
        rewrite_entry(
            editor, *found, text[: marked.start()].removesuffix(" ") + text[marked.end() :]
        )
