"""Edits index entries in the form that the index already uses."""

import re
from collections import Counter

from notedesk.core.curate.editor import Editor
from notedesk.core.hashing import digest_or_none
from notedesk.core.notes.index import BULLET, MARK, Entry, legend, read_entries
from notedesk.core.notes.links import Link
from notedesk.core.notes.status import status_word

_POINTER = re.compile(r"(?i)super[sc]ede[sd]")


def entries_of(editor: Editor, page: str) -> list[Entry]:
    """As the page stands now."""
    known = editor.tree.pages.get(page)
    if known and known.digest == digest_or_none(editor.content(page)):
        return editor.tree.entries(page)
    return read_entries(editor.source(page).text)


def entries_for(editor: Editor, page: str, path: str) -> list[Entry]:
    resolve = editor.tree.resolver.resolve
    return [entry for entry in entries_of(editor, page) if resolve(page, entry.link)[0] == path]


def remove_entries(editor: Editor, path: str) -> None:
    """Take a note out of the index. An item that names other notes too loses only its link."""
    pages = {listing.page for listing in editor.tree.catalogue.listings if listing.path == path}
    for page in sorted(pages - {path}):
        starts = Counter(entry.start for entry in entries_of(editor, page))
        for entry in reversed(entries_for(editor, page, path)):
            source, link = editor.source(page), entry.link
            is_item = BULLET.match(entry.text) or entry.text.lstrip().startswith("|")
            if is_item and (
                starts[entry.start] == 1 or (entry.leads and _POINTER.search(entry.text))
            ):
                editor.put(page, source.splice(entry.start, entry.end, []))
            else:
                line = source.lines[link.line - 1]
                editor.put(page, source.with_line(link.line - 1, _unlinked(line, link)))


def _unlinked(line: str, link: Link) -> str:
    for match in re.finditer(r"\[\[([^\]]*)\]\]|\[([^\]]*)\]\([^)]*\)|`([^`]*)`", line):
        if match.start() <= link.column < match.end():
            return (
                line[: match.start()]
                + (match[1] or match[2] or match[3] or "")
                + line[match.end() :]
            )
    return line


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


def extended(text: str, addition: str) -> str:
    """An entry with more words at its end: in a table, inside the last cell."""
    end = re.search(r"\s*\|\s*$" if text.lstrip().startswith("|") else r"\s*\Z", text)
    at = end.start() if end else len(text)
    return f"{text[:at]} {addition}{text[at:]}"


def mark_entry(editor: Editor, path: str, status: str, always: bool = False) -> None:
    """Bring an entry's mark into line. Only with `always` does an unmarked entry gain one."""
    found = own_entry(editor, path)
    if found is None:
        return
    page, entry = found
    symbols = {status_word(word): sign for sign, word in legend(editor.source(page).text).items()}
    old, new = symbols.get(status_word(entry.mark)), symbols.get(status_word(status))
    if marked := MARK.search(entry.text):
        text = entry.text[: marked.start(1)] + status + entry.text[marked.end(1) :]
    elif old:
        text = re.sub(
            f"{re.escape(old[0])}\ufe0f? ?", f"{new} " if new else "", entry.text, count=1
        )
        text = text if new else extended(text, f"(_{status}_)")
    elif always:
        text = extended(entry.text, f"(_{status}_)")
    else:
        return
    rewrite_entry(editor, page, entry, text)


def unmark_entry(editor: Editor, path: str) -> None:
    if found := own_entry(editor, path):
        rewrite_entry(editor, *found, re.sub(" ?" + MARK.pattern, "", found[1].text, count=1))
