"""What Notes lists, in groups: as the index has them and then the rest, or as a search ranks them."""

import posixpath
from collections import defaultdict
from collections.abc import Collection

from notedesk.core.base.strings import count
from notedesk.core.curate.rules.loading import first_unloaded_line
from notedesk.core.desk.filters import Query
from notedesk.core.desk.inventory import Inventory
from notedesk.core.notes.catalogue import Outline, with_folders
from notedesk.core.notes.index.matching import find
from notedesk.core.notes.index.query import Sought
from notedesk.core.notes.index.terms import searchable
from notedesk.core.notes.tree import Tree

UNINDEXED, EXTRAS = "Not in the index", "Guidance and skills"

_MOST_HITS, _MOST_CLOSEST = 500, 10


def listed(tree: Tree, inventory: Inventory, query: Query) -> dict[str, list[str]]:
    """The keys in each group."""
    if query.unknown:
        return {}
    among = {tags.key for tags in inventory.tags() if query.admits(tags)} if query.terms else None
    if query.words:
        return _found(tree, inventory, query.words, among)
    groups = grouped_notes(tree) | {EXTRAS: list(inventory.extras)}
    if among is not None:
        groups = {name: [key for key in keys if key in among] for name, keys in groups.items()}
    return {name: keys for name, keys in groups.items() if keys}


def _found(
    tree: Tree, inventory: Inventory, text: str, among: Collection[str] | None
) -> dict[str, list[str]]:
    hits, closest = find(tree, text, _MOST_HITS, among)
    is_cut, sought = len(hits) == _MOST_HITS, Sought(text)
    for key, extra in inventory.extras.items():
        whole = searchable(f"{extra.name} {extra.text()}")
        if (among is None or key in among) and sought.is_in(whole):
            hits.append(key)
    matches = count(len(hits), "match", "matches")
    groups = {f"The best {matches}" if is_cut else matches: hits}
    return groups | {"Closest": closest[:_MOST_CLOSEST]} if closest else groups


def grouped_notes(tree: Tree) -> dict[str, list[str]]:
    """A note stands where the index first names it, or else the nearest folder that holds it."""
    main, cut = tree.main_index, first_unloaded_line(tree)
    unplaced = dict.fromkeys(tree.note_paths())
    groups: dict[str, list[str]] = defaultdict(list, {"Index": [main]} if main else {})
    folders: dict[str, list[str]] = {}
    for outline in tree.catalogue.outlines():
        path = outline.path
        if path in unplaced:
            del unplaced[path]
        elif path in folders or tree.has(path):
            continue
        else:
            folders[path] = []  # it keeps the place of its notes
        groups[_group_of(outline, main, cut)].append(path)
    for path in unplaced:
        if folder := next((name for name in with_folders(path) if name in folders), None):
            folders[folder].append(path)
        else:
            groups[UNINDEXED if main else posixpath.dirname(path) or "Notes"].append(path)
    return {
        name: [path for entry in entries for path in folders.get(entry, (entry,))]
        for name, entries in groups.items()
    }


def _group_of(outline: Outline, main: str | None, cut: int | None) -> str:
    if outline.page != main:
        return f"{outline.page} > {outline.group}" if outline.group else outline.page
    if cut and outline.line >= cut:
        return f"Cut: the agent never loads the index from line {cut} on"
    return outline.group or "Index"
