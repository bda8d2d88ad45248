"""Words on an index page that may name notes, though they are no links."""

from collections.abc import Iterator

from notedesk.core.base.regexes import lazy
from notedesk.core.text.markdown.document import Document
from notedesk.core.text.markdown.links import Link, LinkKind

_NAME = r"`[\w./-]{1,200}+`|(?<![\w./`\[(-])[^\W_]++(?:[-_./][^\W_]++){1,30}+"
_ONE = lazy(_NAME)
_RUN = lazy(
    rf"(?:{_NAME})(?:(?: \([^()]{{0,80}}\))?(?:[,;]| ·|,?\sand)\s+(?:and\s+)?(?:{_NAME}))++"
)
_ID = lazy(
    r"(?m)^[ \t]*+(?:[-*+|]|\d+[.)]) [*\[]{0,2}([^\W_]++(?:[-_][^\W_]++){1,30}+)(?=[*\]]{0,2}(?::| [|—–-]|$))"
)


def possible_names(document: Document) -> Iterator[list[Link]]:
    """Each run of names, however it is wrapped, and each id that opens an item or a row."""
    for run in _RUN.finditer(document.prose):
        yield [_name(document, *x.span()) for x in _ONE.finditer(document.prose, *run.span())]
    for opening in _ID.finditer(document.prose):
        yield [_name(document, *opening.span(1))]


def _name(document: Document, start: int, end: int) -> Link:
    line, name = document.line_of(start), document.text[start:end].strip("`")
    column = document.text.index(name, start) - document.line_starts[line - 1]
    return Link(LinkKind.NAME, name, line, column, start=start, end=end)
