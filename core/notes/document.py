"""A note's text, parsed."""

from notedesk.core.markdown.document import Document, parse
from notedesk.core.notes.header import read_header


def document_of(text: str) -> Document:
    return parse(text, read_header(text).length)


def without_code(text: str) -> str:
    """With spaces in place of its blocks of code, so that every offset still holds."""
    document = document_of(text)
    body = document.line_starts[document.header_lines]
    return text[:body] + document.prose[body:]
