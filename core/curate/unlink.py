"""Turns links into the words that they showed."""

from notedesk.core.curate.editor import Editor
from notedesk.core.notes.document import document_of
from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.notes.tree import Tree
from notedesk.core.text.markdown.links import Link, LinkKind


class Unlinkings:
    """The targets that one page is no longer to link to."""

    def __init__(self, tree: Tree, page: str, source: EditableText) -> None:
        self._tree, self._page, self._source = tree, page, source
        self.targets: set[str] = set()
        self.only: set[int] | None = None  # if given, links on other lines stay

    def result(self) -> EditableText:
        document = document_of(self._source.text)
        starts, lines = document.line_starts, dict[int, str]()
        dropped: set[int] = set()
        for link in reversed(document.links):
            if (
                not can_be_unlinked(link)
                or (self.only is not None and link.line not in self.only)
                or self._tree.resolver.resolve(self._page, link)[0] not in self.targets
            ):
                continue
            first, last = (document.line_of(at) - 1 for at in (link.start, link.end - 1))
            before = lines.get(first, document.lines[first])[: link.start - starts[first]]
            after = lines.get(last, document.lines[last])[link.end - starts[last] :]
            dropped.update(range(first + 1, last + 1))  # its label was wrapped
            if link.kind is LinkKind.REFERENCE:
                dropped.add(first)
            lines[first] = before + (link.label or link.target) + after
        texts = {at: text.split("\n") for at, text in lines.items()}
        texts.update((at, []) for at in dropped)
        return self._source.spliced(Splice(at, at + 1, new) for at, new in texts.items())


def can_be_unlinked(link: Link) -> bool:
    """A bare path is only words already."""
    return not link.kind.is_mention


def unlink(editor: Editor, page: str, target: str) -> None:
    editor.batch(page, Unlinkings).targets.add(target)
