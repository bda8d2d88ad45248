"""A tree's notes in reading order: as the index groups them, and then what it leaves out."""

import posixpath
from collections import defaultdict

from notedesk.core.curate.rules.loading import first_unloaded_line
from notedesk.core.notes.tree import Tree

UNINDEXED = "Not in the index"


def shelves(tree: Tree) -> dict[str, list[str]]:
    catalogue, cut = tree.catalogue, first_unloaded_line(tree)
    groups: dict[str, list[str]] = defaultdict(list)
    covered: dict[str, list[str]] = defaultdict(list)
    leftover: list[str] = []
    for path in tree.notes:
        listing = catalogue.covering(path)
        (covered[listing.path] if listing else leftover).append(path)
    if catalogue.main:
        groups["Index"].append(catalogue.main)
    for listing in catalogue.listings:
        if catalogue.covering(listing.path) is listing:
            page = "" if listing.page == catalogue.main else listing.page
            name = " > ".join(filter(None, (page, listing.entry.group))) or "Index"
            if cut and listing.page == catalogue.main and listing.entry.link.line >= cut:
                name = f"Cut: the agent never loads the index from line {cut} on"
            groups[name] += covered.pop(listing.path, [])
    for path in leftover:
        groups[UNINDEXED if catalogue.main else posixpath.dirname(path) or "Notes"].append(path)
    return {name: paths for name, paths in groups.items() if paths}
