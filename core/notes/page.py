"""A file's text, decoded and parsed once, and the facts that can be had of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest
from notedesk.core.notes.header import Header, read_header
from notedesk.core.notes.note import Note
from notedesk.core.notes.source import NOT_UTF8, EditableText
from notedesk.core.text.guard.secrets import REDACTED, mask_secrets
from notedesk.core.text.guard.verdict import CLEAN, Verdict, screen
from notedesk.core.text.markdown.document import Document, parse

T = TypeVar("T")


@dataclass(frozen=True)
class Fact(Generic[T]):
    """Something that a page alone tells. The index keeps it until the page or the code changes."""

    name: str
    of: Callable[["Page"], T] = field(compare=False)
    shape: Any = field(default=Any, compare=False)  # its type, to read it back by


@dataclass(frozen=True)
class Page:
    path: str
    text: str = ""
    digest: str = ""  # of its bytes, as the next three are
    size: int = 0
    encoding: str = "utf-8"
    problem: str = ""  # why it has no text
    verdict: Verdict = CLEAN

    @classmethod
    def decoded(cls, path: str, content: bytes) -> "Page":
        try:
            source = EditableText.decode(content, "The note")
        except NotedeskError as error:
            return cls(path, "", digest(content), len(content), problem=str(error))
        encoding = source.encoding
        text = text_of(content) if encoding == NOT_UTF8 else source.text
        return cls(path, text, digest(content), len(content), encoding)

    def screened(self) -> "Page":
        """With the guard's verdict, and without its secrets."""
        verdict = screen(self.text)
        return replace(
            self, text=mask_secrets(self.text, REDACTED, verdict.secrets), verdict=verdict
        )

    @cached_property
    def header(self) -> Header:
        return read_header(self.text)

    @cached_property
    def document(self) -> Document:
        return parse(self.text, self.header.length)

    @cached_property
    def note(self) -> Note:
        from notedesk.core.notes.reading import read_note  # a hook parses only what has changed

        if self.problem:
            return Note(self.path, self.digest, self.size, self.problem)
        return read_note(self.path, self.header, self.document)._replace(
            digest=self.digest, size=self.size, encoding=self.encoding, verdict=self.verdict
        )

    def fact(self, fact: Fact[T]) -> T:
        """So that two facts can rest on a third."""
        if fact not in self._facts:
            self._facts[fact] = fact.of(self)
        value: T = self._facts[fact]
        return value

    @cached_property
    def _facts(self) -> dict[Fact[Any], Any]:
        return {}
