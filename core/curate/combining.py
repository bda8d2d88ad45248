"""Adds to one note's text what only another says, in its section and with its context."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.regexes import lazy
from notedesk.core.curate.link_labels import with_own_labels
from notedesk.core.curate.passages import Passage, Passages
from notedesk.core.curate.sentences import Span
from notedesk.core.curate.weaving import MARKERS, Rival, Weave
from notedesk.core.notes.header import read_header
from notedesk.core.notes.note import Note, body_of
from notedesk.core.notes.targets import stem
from notedesk.core.text.markdown.blocks import BlockKind

DEEPEST_HEADING = 6
_LISTED = (BlockKind.ITEM, BlockKind.ROW)
_LINK = lazy(r"\[[^\[\]]*\]\([^()]*\)|\[\[[^\[\]]*\]\]")
_BOOKKEEPING = lazy(r"(?i)status|super[sc]ede[sd]|by")


class GivenNote(NamedTuple):
    note: Note
    text: str  # with its links as they should read in the kept note
    standing: Collection[int]  # the lines, from 0, that give its status or successor


class Combined(NamedTuple):
    text: str  # with the kept note's side of each contest
    rivals: list[tuple[str, Rival]]  # each after its note's path


def combined(text: str, notes: Iterable[GivenNote]) -> Combined:
    lines = text.removesuffix("\n").split("\n") if text else []
    length = read_header(text).length
    head, body = ("".join(f"{x}\n" for x in part) for part in (lines[:length], lines[length:]))
    rivals: list[tuple[str, Rival]] = []
    for given in notes:
        addition = _Addition(given, body)
        insertions = sorted(addition.insertions(), key=lambda insertion: insertion[0])
        rivals += [(given.note.path, rival) for rival in addition.weave.rivals]
        rivals = [(path, _after(insertions, rival)) for path, rival in rivals]
        for at, words in reversed(insertions):
            body = body[:at] + words + body[at:]
    return Combined(head + body, [(path, _after([(0, head)], rival)) for path, rival in rivals])


def require_closed(text: str, name: str) -> None:
    if Passages(f"{text}\n\n## End").all[-1].kind is not BlockKind.HEADING:
        raise NotedeskError(
            f"{name} ends inside a code block or a comment, which would hide what is added.",
            "Close it, and try again.",
        )


def _after(insertions: list[tuple[int, str]], rival: Rival) -> Rival:
    shift = sum(len(words) for at, words in insertions if at <= rival.span.start)
    return rival._replace(span=Span(rival.span.start + shift, rival.span.end + shift))


class _Addition:
    def __init__(self, given: GivenNote, body: str) -> None:
        self._note, self._standing = given.note, given.standing
        self._known = known = Passages(body)
        own = Passages(body_of(given.text, given.note.header_length))
        self._given = with_own_labels(own, known, stem(given.note.path))
        self.weave = Weave(self._given, known, given.standing)
        said = {(p.words, known.setting(p)): p for p in reversed(known.all)}
        found = ((p, said.get((p.words, self._given.setting(p)))) for p in self._given.all)
        self._twins = {p: twin for p, twin in found if twin} | self.weave.twins
        # For each known passage, the line after all that stands under it.
        self._ends = {above: p.end for p in known.all for above in (p, *p.context)}
        # Steps of which one is reworded are one procedure, and not two.
        self._woven = {
            p.group
            for p, twin in self.weave.twins.items()
            if p.group is not None and self._lines(p) != known.lines[twin.start : twin.end]
        }
        self._has_tags = any(p.is_tag for p in (*known.all, *self._given.all))

    def insertions(self) -> Iterator[tuple[int, str]]:
        yield from self.weave.insertions
        fresh, known = self._fresh(), self._known
        starts = [0, *accumulate(len(line) + 1 for line in known.lines)]
        listed = self._listed(fresh)
        for passage, at in listed.items():
            gap = [""] * (passage.kind not in _LISTED)
            yield starts[at], _ended([*gap, *self._lines(passage)])
        sections: dict[tuple[Passage | None, bool], list[Passage]] = defaultdict(list)
        for passage in (passage for passage in fresh if passage not in listed):
            sections[self._section_of(passage)].append(passage)
        rest, placed = sections.pop((None, False), []), []
        for (heading, is_subsection), passages in sections.items():
            twin = self._twins[heading] if heading else known.all[0]
            lines = self._rendered(passages, heading, twin.level)
            at = self._ends[twin] if is_subsection else self._own_end(twin)
            if is_subsection or self._stands_apart(known.lines[twin.end : at], lines):
                gap = [""] * bool(known.lines[at].strip())
                placed.append((is_subsection, -twin.level, starts[at], _ended([*lines, *gap])))
            else:
                rest += passages
        yield from ((at, text) for _, _, at, text in sorted(placed))
        if placed or rest:
            require_closed("\n".join(known.lines), "The note that is kept")
        if any(passage.kind is not BlockKind.RULE for passage in rest):
            gap = [""] * bool("".join(known.lines[-2:]).strip())
            yield starts[-1] - 1, _ended([*gap, *self._apart(rest)])

    def _fresh(self) -> list[Passage]:
        every = self._given.all
        fresh = {
            passage
            for passage in every
            if passage not in self._twins and not _is_only_context(passage)
            if not (passage.start in self._standing and _is_only_bookkeeping(passage))
        }
        if all(passage.kind is BlockKind.RULE for passage in fresh):
            return []
        groups = {passage.group for passage in fresh} - {None, *self._woven}
        return [p for p in every if p in fresh or p.group in groups or p.is_tag]

    def _listed(self, fresh: list[Passage]) -> dict[Passage, int]:
        """Those that belong in a list or a table that both notes have, each with its line there."""
        places: dict[Passage, int] = {}
        below: dict[Passage | None, int] = {}  # where the next item under each parent goes
        is_fresh, known = set(fresh), self._known
        for passage in () if self._has_tags else self._given.all:
            parent, twin = passage.parent, self._twins.get(passage)
            if parent in places and passage in is_fresh:
                places[passage] = places[parent]
            elif passage.kind not in _LISTED:
                below.pop(parent, None)
            elif passage not in is_fresh:
                if twin and self._is_like(passage, twin):
                    below[parent] = self._ends[twin]
            elif passage.group is None or passage.group in self._woven:
                holder = self._twins.get(parent) if parent else None
                peers = [p for p in known.all if holder and p.parent is holder]
                peers = [p for p in peers if self._is_like(passage, p)]
                if parent in below:
                    places[passage] = below[parent]
                elif peers:
                    is_step = passage.group is not None
                    places[passage] = peers[0].start if is_step else self._ends[peers[-1]]
                elif holder and not (holder.level or holder.has_children):
                    places[passage] = holder.end
        return places

    def _is_like(self, passage: Passage, known: Passage) -> bool:
        lines = self._given.lines[passage.start], self._known.lines[known.start]
        indents = {len(line) - len(line.lstrip()) for line in lines}
        are_steps = {passage.group is None, known.group is None}
        return passage.kind is known.kind and len(indents) == len(are_steps) == 1

    def _section_of(self, passage: Passage) -> tuple[Passage | None, bool]:
        """The nearest heading above it that both notes have, and whether another lies between."""
        headings = [p for p in (passage, *passage.context) if p.level and not self._has_tags]
        shared = next((p for p in headings if p in self._twins and self._twins[p].level), None)
        return shared, shared is not None and shared is not headings[0]

    def _own_end(self, heading: Passage) -> int:
        """Before its first subsection."""
        own = self._known.all[self._known.all.index(heading) :]
        following = next((at for at, p in enumerate(own) if at and p.level), len(own))
        return own[following - 1].end

    def _stands_apart(self, above: list[str], lines: list[str]) -> bool:
        """Whether they would not fall under a label there, nor go on with its steps."""
        probe = Passages("\n".join([*above, *lines])).all
        first = next((p for p in probe if p.start >= len(above)), None)
        return bool(first and not first.parent and first.group in (None, first.start))

    def _apart(self, passages: list[Passage]) -> list[str]:
        """Under a heading that names their note."""
        depths = (sum(bool(above.level) for above in (p, *p.context)) for p in passages)
        level = 1 if self._known.has_top_sections or 2 + max(depths) > DEEPEST_HEADING else 2
        name = self._given.title or self._note.field("title", "name") or stem(self._note.path)
        return [f"{'#' * level} From: {name}", *self._rendered(passages, None, level)]

    def _rendered(self, passages: list[Passage], top: Passage | None, level: int) -> list[str]:
        """With their context below `top`, a heading that is now of that level."""
        outer = {top, *top.context} if top else set()
        kept = {each for p in passages for each in (p, *p.context)} - outer
        lines, previous = [], None
        for passage in (passage for passage in self._given.all if passage in kept):
            lines += _gap(self._given.lines, previous, passage)
            if passage.level:
                depth = level + len(passage.context) + 1 - len(outer)
                lines.append(f"{'#' * min(depth, DEEPEST_HEADING)} {passage.words}")
            else:
                lines += self._lines(passage)
            previous = passage
        return lines

    def _lines(self, passage: Passage) -> list[str]:
        lines = enumerate(self._given.lines[passage.start : passage.end], passage.start)
        own = [_attributed(x, self._note.path) if at in self._standing else x for at, x in lines]
        return self.weave.rests.get(passage, own)


def _ended(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _is_only_context(passage: Passage) -> bool:
    return passage.has_children and passage.kind in (BlockKind.HEADING, BlockKind.TABLE)


def _is_only_bookkeeping(passage: Passage) -> bool:
    """One status word or one successor, said of the whole note, and nothing else."""
    words = (word.strip("*_>:.-") for word in _LINK.sub("link", passage.words).split())
    own = [
        word for word in words if any(map(str.isalnum, word)) and not _BOOKKEEPING.fullmatch(word)
    ]
    is_about_note = all(above.words.lower().rstrip(":") == "status" for above in passage.context)
    return len(own) <= 1 and passage.end - passage.start == 1 and is_about_note


def _attributed(line: str, path: str) -> str:
    """So that the old note's status or successor is not read as the new note's."""
    markers = MARKERS.match(line)
    at = markers.end() if markers else 0
    return f"{line[:at]}{path} said: {line[at:]}"


def _gap(lines: list[str], previous: Passage | None, passage: Passage) -> list[str]:
    if previous is None:
        return [""]
    between = lines[previous.end : passage.start]
    if not any(map(str.strip, between)):
        return between
    is_tight = passage.kind in (BlockKind.ITEM, BlockKind.ROW) and all(map(str.strip, between))
    return [] if is_tight else [""]
