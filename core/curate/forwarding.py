"""Leads the links to a note to where its text has gone, outside the tree."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.paths import located, tilde
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.relink import with_target
from notedesk.core.notes.document import document_of
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.targets import encoded, leaves_tree
from notedesk.core.store.mirror_settings import is_mirrored
from notedesk.core.text.markdown.anchors import anchor_key, anchors_of, fragment_of
from notedesk.core.text.markdown.links import LinkKind


class ForwardingAddress(NamedTuple):
    file: Path
    anchors: list[str]  # of the note's own headings there
    top: str = ""  # where it starts, in a page that has other text too

    @classmethod
    def of_note(cls, file: Path, note: EditableText) -> "ForwardingAddress":
        return cls(file, anchors_of(document_of(note.text)))

    @classmethod
    def in_page(cls, file: Path, page: EditableText, lines: range) -> "ForwardingAddress":
        above, through = (
            anchors_of(document_of("\n".join(page.lines[:end])))
            for end in (lines.start, lines.stop)
        )
        own = [anchor for anchor in through if anchor not in above]
        return cls(file, own, "".join(own[:1]))

    def way_from(self, file: Path, fragment: str) -> str:
        # A heading that the page had already is given a number.
        keys = {anchor_key(re.sub(r"-\d+$", "", each)): each for each in reversed(self.anchors)}
        keys |= {anchor_key(each): each for each in self.anchors}
        anchor = keys.get(anchor_key(fragment), self.top) if fragment else self.top
        way = encoded(os.path.relpath(located(self.file), file.parent))
        return f"{way}#{anchor}" if anchor else way


def forward_links(editor: Editor, path: str, home: ForwardingAddress) -> None:
    """An index's entries are not its business, and a claim to replace it is about the note."""
    tree = editor.tree
    repository = repository_root(tree.root.resolve())
    # On another machine, or in another clone, a link out of the repository would be dead.
    if is_mirrored(editor.host) or (
        repository and not home.file.resolve().is_relative_to(repository)
    ):
        return
    # A bare path must hold wherever its note goes, and for an agent that works in the project.
    place = located(home.file)
    bare = os.path.relpath(place, repository) if repository else tilde(place, editor.host.home)
    for page in sorted(set(tree.linking_to(path)).difference(tree.catalogue.pages, [path])):
        file = tree.file(page).resolve()
        if leaves_tree(page) or file == home.file.resolve():
            continue
        source = editor.source(page)
        document = document_of(source.text)
        claimed = {claim.reference.line for claim in editor.note(page).claims}
        for link in reversed(document.links):
            if tree.resolver.resolve(page, link)[0] != path:
                continue
            at, way = link.line - 1, home.way_from(file, fragment_of(document, link))
            line = source.lines[at]
            if link.kind.is_url:
                source = source.with_line(at, with_target(line, link, way))
            elif link.kind.is_mention:
                if link.line not in claimed and link.kind.can_spell(bare.removeprefix("~")):
                    source = source.with_line(at, with_target(line, link, bare))
            elif link.kind is LinkKind.WIKI and at >= document.header_lines:
                start, end = (x - document.line_starts[at] for x in (link.start, link.end))
                written = f"[{link.label or link.target}]({way})"  # a name holds only in the tree
                source = source.with_line(at, line[:start] + written + line[end:])
        editor.put(page, source)
