"""Keeps links true when a note moves."""

import posixpath
import re

from notedesk.core.curate.editor import Editor
from notedesk.core.notes.header import read_header
from notedesk.core.notes.links import Link, file_part, href, is_markdown, relative, scan_links, stem
from notedesk.core.notes.resolver import leaves_tree, loose
from notedesk.core.notes.source import Source, without_fences


def redirect(editor: Editor, old: str, new: str) -> None:
    """Point every link to `old` at `new`."""
    tree = editor.tree
    claiming = (p for pair in tree.lineage.pairs if old in pair for p in pair)
    indexes = (listing.page for listing in tree.catalogue.listings if listing.path == old)
    for page in sorted(
        {*tree.backlinks.get(old, ()), *claiming, *indexes, *tree.catalogue.pages[:1]} - {old}
    ):
        editor.put(page, relinked(editor, page, page, old, new))


def relinked(editor: Editor, page: str, home: str, old: str, new: str) -> Source:
    """The text of `page` for living at `home`, with `new` in place of `old`."""
    source, tree = editor.source(page), editor.tree
    links = scan_links(without_fences(source.text), every_code_span=page in tree.catalogue.pages)
    claims = editor.note(page).claims
    for link in reversed(links):
        target, found = tree.resolver.resolve(page, link)
        moves_along = home != page and found and link.kind != "wiki" and link.target[0] not in "/~"
        if target == old or (moves_along and not (link.kind == "code" and leaves_tree(target))):
            written = _written(link, page, home, target, new if target == old else target)
            source = _replace(source, link, written)
    header = read_header(source.text)
    for _, mention, *_ in claims:  # bare names, in a header or after "Supersedes"
        target = tree.lineage.resolve(page, mention) or ""
        if mention.kind in ("file", "name") and target and (target == old or home != page):
            goal = new if target == old else target
            name = relative(home, goal) if mention.kind == "file" else stem(goal)
            end = next(
                (f.end for f in header.fields.values() if f.start == mention.line - 1), mention.line
            )
            for index in range(mention.line - 1, end):
                source = source.with_line(index, source.lines[index].replace(mention.target, name))
    return source


def _written(link: Link, page: str, home: str, was: str, goal: str) -> str:
    if link.kind == "wiki":
        by_file_name = loose(stem(link.target + ".md")) == loose(stem(was)) or is_markdown(
            link.target
        )
        name = goal.removesuffix(".md") if "/" in link.target else stem(goal)
        return name if by_file_name else link.target  # the header's `name` moves with the note
    if link.target[0] in "/~":
        return link.target.replace(was, goal)
    if link.kind == "markdown":
        return href(home, goal) + "".join(link.target.partition("#")[1:])
    from_root = link.target.removesuffix(".md") == was.removesuffix(".md") and "/" in page + was
    name = goal if from_root else relative(home, goal)
    return name if is_markdown(link.target) else name.removesuffix(".md")


def _replace(source: Source, link: Link, written: str) -> Source:
    line = source.lines[link.line - 1]
    before, after = line[: link.column], line[link.column + len(link.target) :]
    # A label that is only the file's name follows it.
    for name in (file_part, lambda target: posixpath.basename(file_part(target))):
        label = re.escape(name(link.target))
        renamed = name(written).replace("\\", "\\\\")
        before, changed = re.subn(rf"\[(`?){label}\1\]\($", rf"[\g<1>{renamed}\g<1>](", before)
        if changed:
            break
    return source.with_line(link.line - 1, before + written + after)
