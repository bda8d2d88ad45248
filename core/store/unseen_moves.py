"""Moves by hand or by a script, which neither the decision log nor a transcript tells of."""

from collections.abc import Collection

from notedesk.core.base.paths import read_file
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.store.accepted import Accepted
from notedesk.core.text.merge.renames import renames


def former_names(host: Host, tree: Tree, gone: Collection[str]) -> dict[str, list[str]]:
    """Those of `gone` whose last accepted text is now that of a note which came later."""
    accepted = Accepted(host)
    marks = [(mark.key, mark.hash, mark.entry) for mark in accepted.history() if mark.hash]
    last = {path: hash_ for path, hash_, _ in marks if path in gone}
    at_first_sight = {path for path, _, entry in marks if not entry}
    pages = {page.path: page.digest for page in tree.index.listing()} if last else {}
    come = {path: hash_ for path, hash_ in pages.items() if path not in at_first_sight}

    def text(path: str) -> bytes | None:
        return accepted.content(last[path]) if path in last else read_file(host.file(path))

    # A note that was moved twice has left the same text under two names.
    distinct = {path: hash_ for hash_, path in dict(zip(last.values(), last, strict=True)).items()}
    return {
        new: [path for path in last if last[path] == last[old]]
        for old, new in renames(distinct, come, text, pages.keys() - come.keys()).items()
    }
