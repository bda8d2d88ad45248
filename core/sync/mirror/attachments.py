"""Files that are no notes travel if a note that travels links to them."""

import os
import posixpath
from collections.abc import Callable, Iterator

from notedesk.core.base.paths import is_plain
from notedesk.core.notes.index.scan import is_skipped
from notedesk.core.notes.targets import beside
from notedesk.core.notes.tree import Tree
from notedesk.core.sync.mirror.spelling import composed
from notedesk.core.text.markdown.links import is_markdown

MAX_ATTACHMENT_BYTES = 5 * 2**20


class Attachments:
    def __init__(self, tree: Tree, travels: Callable[[str], bool]) -> None:
        self._root = tree.root
        self._paths: set[str] = set()
        self._names: set[str] = set()  # a wikilink names a file wherever it is
        for page, link in tree.index.unsure_links():
            if (link.kind.is_url or link.kind.is_by_name) and travels(page):
                target = composed(tree.resolver.resolve(page, link)[0]).lstrip("/")
                if can_be_attached(target):
                    self._paths.add(target)
                    if link.kind.is_by_name:
                        self._paths.add(beside(page, target))
                        self._names.add(target)

    def __contains__(self, path: str) -> bool:
        own = composed(path)
        return can_be_attached(own) and (
            own in self._paths or posixpath.basename(own) in self._names
        )

    def __iter__(self) -> Iterator[str]:
        """Where they are or would be."""
        yield from filter(can_be_attached, self._paths)
        for top, folders, names in os.walk(self._root) if self._names else ():
            folders[:] = [name for name in folders if not is_skipped(name)]
            found = (name for name in names if composed(name) in self._names)
            yield from (os.path.relpath(os.path.join(top, name), self._root) for name in found)


def can_be_attached(path: str) -> bool:
    is_hidden = any(map(is_skipped, path.split("/")))
    return is_plain(path) and not (is_markdown(path) or is_hidden or path.startswith("~"))
