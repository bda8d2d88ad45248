"""One file's merge, cut where a reader would cut it: between paragraphs, not between lines."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from notedesk.core.base.strings import split_lines
from notedesk.core.notes.document import document_of
from notedesk.core.text.markdown.document import Document, Role, parse
from notedesk.core.text.markdown.flow import Flow, FlowUnit, Form, fixed_units
from notedesk.core.text.markdown.links import is_markdown
from notedesk.core.text.markdown.outline import Trails
from notedesk.core.text.merge.following import as_one
from notedesk.core.text.merge.model import End, Grade, Merge

_LONGEST_PASSAGE = 100  # units; a longer table is laid out in parts, each when it is in view


class Wrapping(Enum):
    FLOWED = auto()  # to the pane
    SOURCE = auto()  # each line as the file has it, for a pipe


class Part(NamedTuple):
    """A changed hunk, or some of an unchanged one."""

    hunk: int
    unchanged: list[FlowUnit]  # empty, for a changed hunk


Passage = list[Part]  # whole paragraphs or tables


class Sheet:
    """A version is named as a hunk's field is: `base`, `local` or `shared`."""

    def __init__(self, merge: Merge, path: str = "", wrapping: Wrapping = Wrapping.FLOWED) -> None:
        """`merge` is masked. Without a `path`, it is of a note."""
        self.hunks, self.has_base, self.wrapping = merge.hunks, merge.has_base, wrapping
        self._path = path
        self._is_markdown = not path or is_markdown(path)
        self._flows = self._is_markdown and wrapping is Wrapping.FLOWED
        self._parsed: dict[str, tuple[Document, Flow]] = {}
        self._trails: dict[str, Trails] = {}
        self._versions: dict[str, tuple[str, list[int]]] = {}

    def units(self, hunk: int, version: str) -> list[FlowUnit]:
        text = getattr(self.hunks[hunk], version)
        if not (self._flows and text):
            return fixed_units(text)
        return self._parse(version)[1].units(*self._lines(hunk, version))

    def units_of(self, hunk: int, text: str) -> list[FlowUnit]:
        """Of any text, were it to stand in the place of a hunk."""
        for version in ("local", "shared", "base"):
            if text == getattr(self.hunks[hunk], version):
                return self.units(hunk, version)
        if not self._flows:
            return fixed_units(text)
        before, after, is_top = self._parse("local")[1].surroundings(*self._lines(hunk, "local"))
        whole = _ended(before) + text + (after if text.endswith("\n") else "")
        start = len(split_lines(before))
        flow = Flow(document_of(whole) if is_top else parse(whole))
        return flow.units(start, start + len(split_lines(text)))

    def trail(self, hunk: int) -> str:
        """The headings that it stands under. A section that moved here is named for itself."""
        if not self._is_markdown:
            return ""
        is_shareds_move = self.hunks[hunk].move and not self.hunks[hunk].local
        version = "shared" if is_shareds_move and self.hunks[hunk].shared else "local"
        start, end = self._lines(hunk, version)
        lines = self._parse(version)[0].lines
        first = next((at for at in range(start, end) if lines[at].strip()), start - 1)
        return " > ".join(self._trails_of(version).above(first))

    def text_above(self, hunk: int) -> FlowUnit | None:
        """The last unchanged text before a hunk, unless that is a heading."""
        if hunk == 0 or self.hunks[hunk - 1].grade is not Grade.SAME:
            return None
        start, end = self._lines(hunk - 1, "local")
        units = self.units(hunk - 1, "local")
        last = next((unit for unit in reversed(units) if unit.text.strip()), None)
        if last and self._is_markdown:
            roles = self._parse("local")[0].roles[start:end]
            if [role for role in roles if role is not Role.BLANK][-1:] == [Role.HEADING]:
                return None
        return last

    def origin(self, hunk: int) -> int:
        """The hunk from which a block was moved to this one, or else this one."""
        move = self.hunks[hunk].move
        return self._origins.get(move.id, hunk) if move else hunk

    def moved_block(self, hunk: int) -> "Sheet | None":
        """The block that a hunk is an end of, as one change, if each side has it in one place."""
        move = self.hunks[hunk].move
        ends = [end for end in self.hunks if end.move and end.move.id == move.id] if move else []
        block = as_one(ends) if len(ends) == 2 else None
        if block is None or not (block.local and block.shared):
            return None
        return Sheet(Merge((block,)), self._path, self.wrapping)

    @cached_property
    def _origins(self) -> dict[int, int]:
        moves = enumerate(hunk.move for hunk in self.hunks)
        return {move.id: at for at, move in moves if move and move.end is End.LEFT}

    @cached_property
    def passages(self) -> list[Passage]:
        passages: list[Passage] = []
        size = 0
        for part, runs_on in self._parts():
            if not (passages and runs_on and size < _LONGEST_PASSAGE):
                passages.append([])
                size = 0
            passage, size = passages[-1], size + 1
            if passage and part.unchanged and passage[-1].hunk == part.hunk:
                passage[-1].unchanged.extend(part.unchanged)
            else:
                passage.append(part)
        return passages

    def first_part(self, hunk: int) -> Part:
        return self._first_parts[hunk]

    @cached_property
    def _first_parts(self) -> dict[int, Part]:
        return {part.hunk: part for passage in reversed(self.passages) for part in passage[::-1]}

    def around(self, hunk: int) -> tuple[list[FlowUnit], list[FlowUnit]]:
        """The unchanged rest of the paragraphs in which a change starts and ends."""
        before, after = self._beside.get(hunk, ([], []))
        return (
            [unit for unit in before[-1:] if unit.form is Form.PROSE],
            [unit for unit in after[:1] if unit.form is Form.PROSE],
        )

    @cached_property
    def _beside(self) -> dict[int, tuple[list[FlowUnit], list[FlowUnit]]]:
        found = {}
        for passage in self.passages:
            units = [[], *(part.unchanged for part in passage), []]
            for at, part in enumerate(passage):
                if not part.unchanged:
                    found[part.hunk] = units[at], units[at + 2]
        return found

    def _parts(self) -> Iterator[tuple[Part, bool]]:
        for index, hunk in enumerate(self.hunks):
            if hunk.grade is Grade.SAME:
                for unit in self.units(index, "local"):
                    yield Part(index, [unit]), unit.runs_on
            else:
                firsts = (u for side in ("local", "shared") for u in self.units(index, side)[:1])
                yield Part(index, []), any(unit.runs_on for unit in firsts)

    def _trails_of(self, version: str) -> Trails:
        if version not in self._trails:
            self._trails[version] = Trails(self._parse(version)[0])
        return self._trails[version]

    def _version(self, version: str) -> tuple[str, list[int]]:
        """Its text, and the line at which each hunk starts."""
        if version not in self._versions:
            *inner, last = [getattr(hunk, version) for hunk in self.hunks] or [""]
            texts = [*map(_ended, inner), last] if last else [*inner, last]
            lengths = (text.count("\n") + (text[-1:] not in "\n") for text in texts)
            self._versions[version] = "".join(texts), list(accumulate(lengths, initial=0))
        return self._versions[version]

    def _lines(self, hunk: int, version: str) -> tuple[int, int]:
        starts = self._version(version)[1]
        return starts[hunk], starts[hunk + 1]

    def _parse(self, version: str) -> tuple[Document, Flow]:
        text = self._version(version)[0]
        if text not in self._parsed:
            document = document_of(text)
            self._parsed[text] = document, Flow(document)
        return self._parsed[text]


def _ended(text: str) -> str:
    return text if text[-1:] in "\n" else f"{text}\n"
