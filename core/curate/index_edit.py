"""Edits index entries in the form that the index already uses."""

import re

from notedesk.core.curate.editor import Editor
from notedesk.core.notes.index import MARK, Entry, legend, read_entries
from notedesk.core.notes.status import status_word


def entries_for(editor: Editor, page: str, path: str) -> list[Entry]:
    """The page's entries that name `path`, as the page stands now."""
    resolve = editor.tree.resolver.resolve
    found = read_entries(editor.source(page).text)
    return [entry for entry in found if resolve(page, entry.link)[0] == path]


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
