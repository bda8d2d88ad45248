"""A tree's notes in reading order: as the index groups them, and then what it leaves out."""

import posixpath
from collections import defaultdict

from notedesk.core.curate.rules.loading import first_unloaded_line
from notedesk.core.notes.catalogue import with_folders
from notedesk.core.notes.tree import Tree

UNINDEXED = "Not in the index"


def grouped_notes(tree: Tree) -> dict[str, list[str]]:
    listed = _groups_of_entries(tree)
    covered: dict[str, list[str]] = defaultdict(list)
    leftover: list[str] = []
    for path in tree.note_paths():
        entry = next((name for name in with_folders(path) if name in listed), None)
        (covered[entry] if entry else leftover).append(path)
    groups: dict[str, list[str]] = defaultdict(list)
    if tree.main_index:
        groups["Index"].append(tree.main_index)
    for entry, name in listed.items():
        groups[name] += covered.get(entry, ())
    for path in leftover:
        groups[UNINDEXED if tree.main_index else posixpath.dirname(path) or "Notes"].append(path)
    return {name: paths for name, paths in groups.items() if paths}


def _groups_of_entries(tree: Tree) -> dict[str, str]:
    """Each path that the index names, with the group that names it first."""
    main, cut, listed = tree.main_index, first_unloaded_line(tree), {}
    for path, page, group, line, _ in tree.catalogue.outlines():
        if path in listed:
            continue
        if page != main:
            listed[path] = f"{page} > {group}" if group else page
        elif cut and line >= cut:
            listed[path] = f"Cut: the agent never loads the index from line {cut} on"
        else:
            listed[path] = group or "Index"
    return listed
