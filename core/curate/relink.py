"""Keeps links true when a note moves."""

import posixpath
import re
from collections.abc import Mapping

from notedesk.core.curate.editor import Editor
from notedesk.core.markdown.links import Link, LinkKind, is_markdown
from notedesk.core.notes.header import read_header
from notedesk.core.notes.reading import read_note
from notedesk.core.notes.source import Source, Splice
from notedesk.core.notes.targets import (
    encoded,
    file_part,
    href,
    leaves_tree,
    loose,
    relative,
    stem,
    without_suffix,
)
from notedesk.core.notes.tree import Tree


class Redirections:
    """The links of one page that are to lead somewhere else."""

    def __init__(self, tree: Tree, page: str, source: Source) -> None:
        self._tree, self._page, self._source = tree, page, source
        self.moves: dict[str, str] = {}

    def result(self) -> Source:
        return relinked(self._tree, self._source, self._page, self._page, self.moves)


def retarget(editor: Editor, page: str, old: str, new: str) -> None:
    editor.batch(page, Redirections).moves[old] = new


def redirect(editor: Editor, old: str, new: str) -> None:
    """Point every link to `old` at `new`."""
    tree = editor.tree
    claiming = (path for pair in tree.lineage.pairs if old in pair for path in pair)
    indexes = (listing.page for listing in tree.catalogue.listings_of(old))
    pages = {*tree.linking_to(old), *claiming, *indexes, *tree.catalogue.pages[:1]}
    for page in sorted(pages - {old}):
        retarget(editor, page, old, new)


def relinked(tree: Tree, source: Source, page: str, home: str, moves: Mapping[str, str]) -> Source:
    """The text of `page` for living at `home`, once each note in `moves` has its new path."""
    note, document = read_note(page, source.text)
    bare = [c.reference for c in note.claims if c.reference.kind in (LinkKind.FILE, LinkKind.NAME)]
    claimed = {(LinkKind.FILE, name.target) for name in bare}
    lines = list(source.lines)
    for link in reversed(document.references if page in tree.catalogue.pages else document.links):
        target, found = tree.resolver.resolve(page, link)
        is_affected = target in moves or (home != page and found and _is_relative(link, target))
        if is_affected and (link.kind, link.target) not in claimed:
            written = _written(link, page, home, target, moves.get(target, target))
            lines[link.line - 1] = _with_target(lines[link.line - 1], link, written)
    fields = {field.start: field for field in read_header(source.text).fields.values()}
    for name in bare:
        target = tree.lineage.resolve(page, name) or ""
        if target and (target in moves or home != page):
            goal, start = moves.get(target, target), name.line - 1
            written = relative(home, goal) if name.kind is LinkKind.FILE else stem(goal)
            for at in range(start, fields[start].end if start in fields else name.line):
                lines[at] = lines[at].replace(name.target, written)
    changed = (at for at, line in enumerate(lines) if line != source.lines[at])
    return source.spliced(Splice(at, at + 1, [lines[at]]) for at in changed)


def _is_relative(link: Link, target: str) -> bool:
    """Whether it would lead elsewhere from another folder."""
    is_foreign = link.kind.is_mention and leaves_tree(target)
    return not (link.kind.is_by_name or link.target[0] in "/~" or is_foreign)


def _written(link: Link, page: str, home: str, was: str, goal: str) -> str:
    typed = link.target
    if link.kind.is_by_name:
        if loose(without_suffix(posixpath.basename(typed))) != loose(stem(was)):
            return typed  # the header's `name` moves with the note
        name = goal if "/" in typed or link.kind is LinkKind.MEMORY else posixpath.basename(goal)
        return name if is_markdown(typed) else without_suffix(name)
    spelled = encoded if link.kind.is_url else str
    fragment = "".join(typed.partition("#")[1:]) if link.kind.is_url else ""
    if typed[0] in "/~":
        whole = file_part(typed) if link.kind.is_url else typed
        return spelled(whole.removesuffix(was) + goal) + fragment if whole.endswith(was) else typed
    if link.kind.is_url:
        return href(home, goal) + fragment
    # People write a path from the top of the tree, but an agent follows an import from its file.
    is_nested = "/" in (page if link.kind is LinkKind.IMPORT else page + was)
    from_root = without_suffix(typed) == without_suffix(was) and is_nested
    name = goal if from_root else relative(home, goal)
    return name if is_markdown(typed) else without_suffix(name)


def _with_target(line: str, link: Link, written: str) -> str:
    before, after = line[: link.column], line[link.column + len(link.target) :]
    # A label that is only the file's name follows it.
    for name in (file_part, lambda target: posixpath.basename(file_part(target))):
        label = re.escape(name(link.target))
        renamed = name(written).replace("\\", "\\\\")
        before, changed = re.subn(rf"\[(`?){label}\1(\]\(<?)$", rf"[\g<1>{renamed}\g<1>\2", before)
        if changed:
            break
    return before + written + after
