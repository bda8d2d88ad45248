"""Why many notes at once have no entry. An entry for each would be the wrong cure."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from notedesk.core.base.regexes import lazy
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.index_add import add_entry
from notedesk.core.notes.catalogue import Catalogue
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.page import Page
from notedesk.core.notes.status import ENDED
from notedesk.core.notes.tree import Tree

_TOP_LINES = 10
_ENDED = "|".join(sorted(ENDED))
_SAYS_RETIRED = lazy(
    rf"(?im)^[#>](?:[^\w\n]|_){{0,20}}+(?:{_ENDED})\b[*_]*[ \t]*(?:$|[-—–:.(\d])"
    rf"|^# .*[-—–:(][ *_]*(?:{_ENDED})\b[ *_)\d-]*$"
    rf"|^(?![-*+] |\|).*\bthis (?:\w+ )?(?:folder|directory|memory|store)"
    rf" (?:is|was|has been) (?:now )?[*_]*(?:{_ENDED})\b"
)


def with_causes(tree: Tree, unindexed: list[Finding], entries: Iterable[Finding]) -> list[Finding]:
    """`entries` are the index's broken ones."""
    main = tree.catalogue.main or ""
    if is_retired(Page(main, tree.text(main))):
        cause = f"{main} says that this folder is retired"
        return [replace(f.doubted(f"{cause}."), cause=cause, remedies=()) for f in unindexed]
    found = {finding.path: finding for finding in unindexed}
    for entry in entries:
        if entry.moved_to in found:
            cure = entry.remedies[0]._replace(does="points its entry at it", mechanical=False)
            found[entry.moved_to] = replace(
                found[entry.moved_to], cause=entry.cause, remedies=(cure,)
            )
    for page, paths in _second_indexes(tree):
        if own := [path for path in paths if path in found and not found[path].cause]:
            found |= _behind(tree, page, {p: found[p] for p in (page, *own) if p in found})
    return list(found.values())


def is_retired(index: Page) -> bool:
    """By what the top of the index says of itself. An entry speaks only of its note."""
    top = index.text.split("\n", _TOP_LINES)[:_TOP_LINES]
    status = Page(index.path, "\n".join(top)).note.status
    is_ended = status and status.word in ENDED
    # Above entries it may be the heading of those that ended.
    said = (line for line in top if not line.startswith("##"))
    return bool(is_ended or any(_SAYS_RETIRED.search(line[:300]) for line in said))


def _second_indexes(tree: Tree) -> Iterator[tuple[str, list[str]]]:
    """Each that the main one does not lead to, with the notes that it does. The longest first."""
    pages = {card.path for card in tree.note_cards(Trait.LISTS_NOTES)} - {*tree.catalogue.pages}
    reach = {
        page: [outline.path for outline in Catalogue(page, tree.index, tree.resolver).outlines()]
        for page in sorted(pages)
        if tree.is_current(page) and not tree.catalogue.listings_of(page)
    }
    return iter(sorted(reach.items(), key=lambda each: -len(each[1])))


def _behind(tree: Tree, page: str, found: dict[str, Finding]) -> dict[str, Finding]:
    """Someone put these aside, so only the page itself is a warning."""
    main = tree.catalogue.main
    link = Remedy("apply", f"adds one entry, for {page}", "indexed", partial(_link, page))
    cause, because = f"{main} does not link to {page}", f"Only {page} lists it."
    return {
        path: replace(f if path == page else f.doubted(because), cause=cause, remedies=(link,))
        for path, f in found.items()
    }


def _link(page: str, editor: Editor, _: str) -> None:
    add_entry(editor, page, "lists more notes")
