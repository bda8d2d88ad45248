"""Keeps links true when a note moves."""

import posixpath
import re
from collections.abc import Mapping

from notedesk.core.base.regexes import lazy
from notedesk.core.curate.editor import Editor
from notedesk.core.notes.page import Page
from notedesk.core.notes.resolver import name_in
from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.notes.targets import (
    beside,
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
from notedesk.core.text.markdown.document import Role
from notedesk.core.text.markdown.links import Link, LinkKind, is_markdown

_PROSE_KEYS = ("description", "summary", "title")
_ENDING = lazy(r"/?[#?].*|/$")  # a folder's slash, a query or a fragment


class Redirections:
    """The links of one page that are to lead somewhere else."""

    def __init__(self, tree: Tree, page: str, source: EditableText) -> None:
        self._tree, self._page, self._source = tree, page, source
        self.moves: dict[str, str] = {}

    def result(self) -> EditableText:
        return relinked(self._tree, self._source, self._page, self._page, self.moves)


def retarget(editor: Editor, page: str, old: str, new: str) -> None:
    editor.batch(page, Redirections).moves[old] = new


def redirect(editor: Editor, old: str, new: str) -> None:
    """Point every link to `old` at `new`."""
    tree = editor.tree
    claiming = (path for pair in tree.lineage.pairs if old in pair for path in pair)
    indexes = (listing.page for listing in tree.catalogue.listings_of(old))
    # A link by name to a namesake of `new` could come to mean `new`.
    alike = tree.index.links_naming({loose(stem(new))})
    rivals = (page for page, link in alike if link.kind.is_by_name)
    pages = {*tree.linking_to(old), *claiming, *indexes, *rivals, *tree.catalogue.pages[:1]}
    for page in sorted(pages - {old}):
        retarget(editor, page, old, new)


def relinked(
    tree: Tree, source: EditableText, page: str, home: str, moves: Mapping[str, str]
) -> EditableText:
    """The text of `page` for living at `home`, once each note in `moves` has its new path."""
    parsed = Page(page, source.text)
    note, document = parsed.note, parsed.document
    bare = [c.reference for c in note.claims if c.reference.kind in (LinkKind.FILE, LinkKind.NAME)]
    claimed = {(LinkKind.FILE, name.target) for name in bare}
    lines = list(source.lines)
    fields = {field.start: field for field in parsed.header.fields.values()}
    # Under any other key of a header, a link is a value and no part of a sentence.
    values = {
        at for f in fields.values() if f.key not in _PROSE_KEYS for at in range(f.start, f.end)
    }
    for link in reversed(document.references if page in tree.catalogue.pages else document.links):
        target, found = tree.resolver.resolve(page, link)
        if link.kind.is_by_name:
            is_affected = target in moves or tree.has(target)
        else:
            is_affected = target in moves or (home != page and found and _is_relative(link, target))
        if is_affected and (link.kind, link.target) not in claimed:
            written = (
                _name_written(tree, link, home, target, moves)
                if link.kind.is_by_name
                else _path_written(link, page, home, target, moves.get(target, target))
            )
            if written != link.target:
                at = link.line - 1
                if link.kind is LinkKind.WIKI and at not in values:
                    is_row = document.roles[at] is Role.ROW or lines[at].lstrip().startswith("|")
                    lines[at] = _with_wiki_target(lines[at], link, written, is_row)
                else:
                    lines[at] = with_target(lines[at], link, written)
    for name in bare:
        target = tree.lineage.resolve(page, name) or ""
        if target and (target in moves or home != page):
            goal, start = moves.get(target, target), name.line - 1
            is_same_note = goal == target or not tree.has(goal)
            if name.kind is LinkKind.NAME and is_same_note and stem(goal) == stem(target):
                continue  # its title and its header's name go with it
            written = relative(home, goal) if name.kind is LinkKind.FILE else stem(goal)
            for at in range(start, fields[start].end if start in fields else name.line):
                lines[at] = _with_name(lines[at], name.target, written)
    changed = (at for at, line in enumerate(lines) if line != source.lines[at])
    return source.spliced(Splice(at, at + 1, [lines[at]]) for at in changed)


def _is_relative(link: Link, target: str) -> bool:
    """Whether it would lead elsewhere from another folder."""
    is_foreign = link.kind.is_mention and leaves_tree(target)
    return not (link.target[0] in "/~" or is_foreign)


def _name_written(tree: Tree, link: Link, home: str, was: str, moves: Mapping[str, str]) -> str:
    """The plainest name that will lead from `home` to the same note, and to no namesake."""
    typed, goal = link.target, moves.get(was, was)
    keeps_its_names = goal == was or (stem(goal) == stem(was) and not tree.has(goal))
    is_named = any(tree.resolver.by_name(typed, home, each) for each in ({}, moves))
    if keeps_its_names and not is_named:
        return typed  # a title, a permalink or a short name
    paths = [goal, relative(home, goal)]
    is_bare = "/" not in typed and link.kind is not LinkKind.MEMORY
    if is_bare:
        paths.insert(0, posixpath.basename(goal))
    names = [path if is_markdown(typed) else without_suffix(path) for path in paths]
    # The header's `name` moves with the note, and a bare name holds in any folder.
    if goal == was or is_bare or name_in(link) != loose(stem(was)):
        names.insert(0, typed)
    return next((n for n in names if tree.resolver.by_name(n, home, moves) == goal), names[-1])


def _path_written(link: Link, page: str, home: str, was: str, goal: str) -> str:
    typed = link.target
    spelled = encoded if link.kind.is_url else str
    ending = _ENDING.search(typed) if link.kind.is_url else None
    fragment = ending[0] if ending else ""
    if typed[0] in "/~":
        whole = file_part(typed) if link.kind.is_url else typed
        return spelled(whole.removesuffix(was) + goal) + fragment if whole.endswith(was) else typed
    if link.kind.is_url:
        return href(home, goal) + fragment
    if typed.endswith(f"/{was}") and beside(page, typed) != was:  # from the repository's top
        return typed.removesuffix(was) + goal
    # People write a path from the top of the tree, but an agent follows an import from its file.
    is_nested = "/" in (page if link.kind is LinkKind.IMPORT else page + was)
    from_root = without_suffix(typed) == without_suffix(was) and is_nested
    name = goal if from_root else relative(home, goal)
    return name if is_markdown(typed) else without_suffix(name)


def _with_name(line: str, name: str, written: str) -> str:
    """Only where it stands whole: `old.md` is also the end of `bold.md`."""
    return re.sub(rf"(?<![\w./-]){re.escape(name)}(?![\w/-]|\.\w)", lambda _: written, line)


def _with_wiki_target(line: str, link: Link, written: str, is_row: bool) -> str:
    """Its target is also the words that it shows, so those become its label."""
    inside, _, after = line[link.column + len(link.target) :].partition("]]")
    place = inside.partition("|")[0].rstrip("\\")  # a heading, if it names one
    label = link.label or (link.target + place).replace("#", " > ").strip()
    if label != (written + place).replace("#", " > ").strip():
        bar = "\\|" if is_row else "|"
        place = inside if link.label else place + bar + label
    return f"{line[: link.column]}{written}{place}]]{after}"


def with_target(line: str, link: Link, written: str) -> str:
    before, after = line[: link.column], line[link.column + len(link.target) :]
    if link.kind is LinkKind.HTML:
        written = written.replace("'", "%27")
    # A label that is only the file's name follows it.
    for name in (file_part, lambda target: posixpath.basename(file_part(target))):
        label = re.escape(name(link.target))
        renamed = name(written).replace("\\", "\\\\")
        before, changed = re.subn(rf"\[(`?){label}\1(\]\(<?)$", rf"[\g<1>{renamed}\g<1>\2", before)
        if changed:
            break
    return before + written + after
