"""Whether a note that is gone and a note that is new are one note, under another name."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from notedesk.core.decoding import text_of
from notedesk.core.notes.header import read_header
from notedesk.core.notes.note import body_of

ALIKE = 0.5  # the share of their words that a note and its renamed self have in common


@dataclass(frozen=True)
class Wording:
    """What a note says for itself. Its header and its sections' headings may be a template's."""

    title: str
    lines: tuple[str, ...]

    @classmethod
    def of(cls, content: bytes | None) -> "Wording":
        text = text_of(content)
        header = read_header(text)
        lines = [line for line in map(str.strip, body_of(text, header.length).split("\n")) if line]
        heading = lines[0] if lines and lines[0].startswith("#") else ""
        title = heading or header.text("title", "description")
        return cls(title, tuple(line for line in lines if not line.startswith("#")))

    def without(self, common: Collection[str]) -> "Wording":
        return Wording(self.title, tuple(line for line in self.lines if line not in common))

    def sameness(self, later: "Wording") -> float:
        """0 for two notes. Under another title it is one note only if no line of it was given up."""
        if not self.lines or (self.title != later.title and not self._set <= later._set):
            return 0
        return likeness(self._words, later._words, ALIKE)

    @cached_property
    def _set(self) -> frozenset[str]:
        return frozenset(self.lines)

    @cached_property
    def _words(self) -> list[str]:
        return " ".join(self.lines).split()


def likeness(words: Sequence[Hashable], others: Sequence[Hashable], least: float) -> float:
    """The share of their words that two texts have in common, or 0 if it is under `least`."""
    from rapidfuzz.distance import Indel  # slow to import

    return Indel.normalized_similarity(words, others, score_cutoff=least)
