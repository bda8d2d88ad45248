"""A note's text, parsed."""

from notedesk.core.notes.header import read_header
from notedesk.core.text.markdown.document import Document, parse


def document_of(text: str) -> Document:
    return parse(text, read_header(text).length)


def without_code(text: str) -> str:
    """With spaces in place of its blocks of code, so that every offset still holds."""
    return document_of(text).without_code
