"""Finds the passages of two notes that are versions of each other, sentence by sentence."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.curate.passages import NOTE_FACT, WARNING, Passage, Passages
from notedesk.core.curate.sentences import Span, sentences_in, wording, words_of
from notedesk.core.notes.index.topics import pointer_lines, words_in
from notedesk.core.text.markdown.blocks import BlockKind
from notedesk.core.text.markdown.cells import cells_of
from notedesk.core.text.merge.align import align, likeness

MARKERS = lazy(r"[ \t>]*(?:(?:[-*+]|\d{1,9}+[.)])[ \t]+)?")
_PROSE = (BlockKind.PARAGRAPH, BlockKind.ITEM, BlockKind.ROW)
_NEAR = 0.6  # of their words
_MOST_PER_CLUE = 2500  # comparisons


class Sentence(NamedTuple):
    passage: Passage
    span: Span  # in its note
    text: str
    words: list[str]
    setting: tuple[str, ...]  # its passage's whole context
    headings: frozenset[str]
    holders: tuple[object, ...]  # the items or the table that it is in, and whether they warn


class Rival(NamedTuple):
    """A sentence that is nearly the kept note's one at `span`."""

    span: Span
    text: str
    line: int  # of its own note


class Weave:
    """What becomes of the given passages that share a sentence, or nearly, with a known one."""

    def __init__(self, given: Passages, known: Passages, spared: Collection[int]) -> None:
        """Passages that start at the given note's `spared` lines are left alone."""
        self.rivals: list[Rival] = []
        self.insertions: list[tuple[int, str]] = []  # at offsets of the known text
        self.twins: dict[Passage, Passage] = {}  # all that these say is now in the known passage
        self.rests: dict[Passage, list[str]] = {}  # the lines that are left of these
        self._given, self._known = _Prose(given, spared), _Prose(known, ())
        self._free = self._known.sentences(self._known.passages)
        by_depth = defaultdict(list)
        for passage in self._given.passages:
            by_depth[len(passage.context)].append(passage)
        # Parents first, since what stands under two twins has one context.
        for _, passages in sorted(by_depth.items()):
            self._weave(self._given.sentences(passages))

    def _weave(self, sentences: list[Sentence]) -> None:
        partners = self._partners(sentences)
        by_passage = defaultdict(list)
        for sentence in sentences:
            by_passage[sentence.passage].append((sentence, partners.get(sentence.span)))
        for passage, pairs in by_passage.items():
            paired = [(own, other) for own, other in pairs if other]
            rivals = [(a, b) for a, b in paired if wording(a.text) != wording(b.text)]
            self.rivals += [Rival(b.span, one_line(a.text), passage.start + 1) for a, b in rivals]
            twin = next((b for a, b in paired if a.setting == b.setting), None)
            rest = [one_line(own.text) for own, other in pairs if not other]
            if twin or (paired and not rest):
                self._insert(pairs, twin or paired[0][1])
                self.twins[passage] = (twin or paired[0][1]).passage
                passage.words = self.twins[passage].words
            elif paired:
                self.rests[passage] = [self._given.marker(passage) + " ".join(rest)]

    def _partners(self, sentences: list[Sentence]) -> dict[Span, Sentence]:
        """The same sentence in the same context; or else a near one in the same section."""
        said = {(s.setting, wording(s.text)): s for s in reversed(self._known.all)}
        partners = {
            s.span: same for s in sentences if (same := said.get((s.setting, wording(s.text))))
        }
        # What both notes say is no rival of anything that only one says.
        shared = self._given.wordings & self._known.wordings
        own = [s for s in sentences if wording(s.text) not in shared]
        others = [s for s in self._free if wording(s.text) not in shared]
        pairs = align(own, others, _nearness, in_order=False, clues=_clues, most=_MOST_PER_CLUE)
        taken = {others[j].span for _, j in pairs}
        self._free = [s for s in self._free if s.span not in taken]
        return partners | {own[i].span: others[j] for i, j in pairs}

    def _insert(self, pairs: list[tuple[Sentence, Sentence | None]], twin: Sentence) -> None:
        """Each new sentence goes after the one that it followed."""
        before = None
        for own, other in pairs:
            if other:
                before = other if other.setting == twin.setting else before
            elif before is None:
                self.insertions.append((twin.span.start, f"{_closed(one_line(own.text))} "))
            else:
                stop = _closed(before.text).removeprefix(before.text)
                stop *= (before.span.end, stop) not in self.insertions
                self.insertions += [(before.span.end, x) for x in (stop, f" {one_line(own.text)}")]


class _Prose:
    def __init__(self, passages: Passages, spared: Collection[int]) -> None:
        self._note, self._text = passages, "\n".join(passages.lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in passages.lines)]
        spared = {*spared, *pointer_lines(passages.document)}
        self.passages = [
            p for p in passages.all if p.kind in _PROSE and p.start not in spared and _is_a_claim(p)
        ]
        self.all = self.sentences(self.passages)
        self.wordings = {wording(sentence.text) for sentence in self.all}

    def marker(self, passage: Passage) -> str:
        found = MARKERS.match(self._note.lines[passage.start])
        return found[0] if found else ""

    def sentences(self, passages: Iterable[Passage]) -> list[Sentence]:
        return [sentence for passage in passages for sentence in self._of(passage)]

    def _of(self, passage: Passage) -> list[Sentence]:
        start = self._starts[passage.start] + len(self.marker(passage))
        end, context = self._starts[passage.end] - 1, passage.context
        is_row = passage.kind is BlockKind.ROW
        spans = [Span(start, end)] if is_row else sentences_in(self._text, start, end)
        warns = self._note.title_warns or any(WARNING.search(above.words) for above in context)
        nests = [p.words for p in context if p.kind in (BlockKind.ITEM, BlockKind.TABLE)]
        subject = cells_of(self._note.lines[passage.start])[:1] if is_row else []
        holders = (warns, *nests, *map(one_line, subject))
        headings = frozenset(above.words for above in context if above.level)
        setting = self._note.setting(passage)
        texts = ((span, self._text[span.start : span.end]) for span in spans)
        return [
            Sentence(
                passage,
                span,
                _as_cells(text) if is_row else text,
                words,
                setting,
                headings,
                holders,
            )
            for span, text in texts
            for words in [words_of(text)]
        ]


def _as_cells(row: str) -> str:
    return f"| {' | '.join(map(one_line, cells_of(row)))} |"


def _is_a_claim(passage: Passage) -> bool:
    """And not its note's own date or status, nor an item that opens with code."""
    return "\n" not in passage.words and not NOTE_FACT.match(passage.words)


def _closed(sentence: str) -> str:
    """So that another can follow it."""
    return f"{sentence}." if sentence[-1].isalnum() or sentence[-1] in "`)]" else sentence


def _nearness(one: Sentence, other: Sentence) -> float:
    is_one_section = one.headings <= other.headings or other.headings <= one.headings
    if not (is_one_section and one.holders == other.holders and one.words and other.words):
        return 0
    is_row = one.passage.kind is BlockKind.ROW  # then they have the same first cell
    near = likeness(one.words, other.words, _NEAR / 2 if is_row else _NEAR)
    # Words such as "all of the" are no subject to disagree about.
    return near and near * (is_row or not set(words_in(one.text)).isdisjoint(words_in(other.text)))


def _clues(sentence: Sentence) -> set[tuple[str, ...]]:
    return {tuple(sentence.words[:1]), *pairwise(sentence.words)}
