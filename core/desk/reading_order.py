"""What Notes lists, in groups: as the index has them and then the rest, or as a search ranks them."""

import posixpath
from collections import defaultdict
from collections.abc import Collection
from itertools import chain, takewhile

from notedesk.core.base.strings import count
from notedesk.core.curate.rules.loading import first_unloaded_line
from notedesk.core.desk.filters import Query
from notedesk.core.desk.inventory import Inventory
from notedesk.core.desk.placing import whose
from notedesk.core.desk.project_snapshot import ProjectSnapshot, in_turns
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.notes.catalogue import Outline, with_folders
from notedesk.core.notes.index.matching import find, is_named
from notedesk.core.notes.index.query import Sought
from notedesk.core.notes.index.search_text import is_called
from notedesk.core.notes.index.terms import searchable
from notedesk.core.notes.instructions import WHEN
from notedesk.core.notes.tree import Tree

UNINDEXED, EXTRAS = "Not in the index", "Guidance and skills"

CLOSEST = "Closest matches"

_NAMED, _HITS = "Named", "Matches"
_MOST_HITS, _MOST_CLOSEST = 500, 10


def listed(project: ProjectSnapshot, query: Query) -> dict[str, list[str]]:
    """The names in each group."""
    if query.unknown:
        return {}
    each = [(member, _listed(member, query)) for member in project.members]
    groups: dict[str, list[list[str]]] = defaultdict(list)
    for member, own in each:
        is_apart = member is not project.main and not (
            query.words or member.host.holds_instructions
        )
        for title, keys in own.items():
            if member is not project.main or member.host.holds_instructions:
                keys = [project.name(member, key) for key in keys if project.is_own(member, key)]
            groups[f"{whose(member)}: {title}" if is_apart else title].append(keys)
    if not query.words:
        return {title: names for title, lists in groups.items() if (names := [*chain(*lists)])}
    named, others, closest = (in_turns(groups[title]) for title in (_NAMED, _HITS, CLOSEST))
    hits = [*named, *others]
    matches = count(len(hits), "match", "matches")
    title = f"The best {matches}" if len(hits) >= _MOST_HITS else matches
    found = {title: hits, CLOSEST: closest[:_MOST_CLOSEST]}
    return {title: names for title, names in found.items() if names}


def _listed(member: Snapshot, query: Query) -> dict[str, list[str]]:
    tree, inventory, instructions = member.tree, member.inventory, member.host.instructions
    among = {tags.key for tags in inventory.tags() if query.admits(tags)} if query.terms else None
    if query.words:
        return _found(tree, inventory, query.words, among)
    if instructions is None:
        groups = grouped_notes(tree) | {EXTRAS: list(inventory.extras)}
    else:
        groups = {f"Instructions, {when}": [] for when in dict.fromkeys(WHEN.values())}
        for name in tree.index.paths():
            groups[f"Instructions, {instructions[name].when}"].append(name)
    if among is not None:
        groups = {name: [key for key in keys if key in among] for name, keys in groups.items()}
    return groups


def _found(
    tree: Tree, inventory: Inventory, text: str, among: Collection[str] | None
) -> dict[str, list[str]]:
    hits, closest = find(tree, text, _MOST_HITS, among)
    named = list(takewhile(lambda path: is_named(tree, path, text), hits))
    hits, sought = hits[len(named) :], Sought(text)
    for key, extra in inventory.extras.items():
        if among is not None and key not in among:
            continue
        if is_called(extra.name, text):
            named.append(key)
        elif sought.is_in(searchable(f"{extra.name} {extra.text()}")):
            hits.append(key)
    return {_NAMED: named, _HITS: hits, CLOSEST: closest}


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
