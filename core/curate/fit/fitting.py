"""A page with a choice for each piece, and what it would then be. Nothing here touches a file."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import one_line
from notedesk.core.curate.fit.homes import GONE, OLDER, NewHome, Treatment
from notedesk.core.curate.fit.options import PieceOptions
from notedesk.core.curate.fit.order import moved
from notedesk.core.curate.fit.pieces import Piece
from notedesk.core.curate.gist import cut_naturally

_SMALLEST_TOPIC = 4  # entries
_MOST_TOPICS = 25
_USUAL_ROOM = 120


class RowChoice(NamedTuple):
    treatment: Treatment = Treatment.KEEP
    room: int = _USUAL_ROOM  # characters for the words of a shortened entry
    words: str = ""  # the person's own, in place of the line that would be left


KEPT = RowChoice()
Output = Sequence[int | str]  # lines: the number of one that stays as it is, or a new one


class FitRow(NamedTuple):
    piece: Piece
    ruling: RowChoice
    lead: Output  # what parts it from the one before
    lines: Output
    size: int  # of both, as the next is
    line_count: int
    home: NewHome | None = None


class Fitting:
    def __init__(
        self, options: PieceOptions, rulings: Mapping[Piece, RowChoice], order: Sequence[Piece] = ()
    ) -> None:
        self.options, self.rulings = options, rulings
        self.order = order or options.pieces.all
        self.limit = options.pieces.limit

    def ruling(self, piece: Piece) -> RowChoice:
        return self.rulings.get(piece, KEPT)

    def with_ruling(self, piece: Piece, ruling: RowChoice) -> "Fitting":
        return Fitting(self.options, {**self.rulings, piece: ruling}, self.order)

    def with_next_treatment(self, piece: Piece) -> "Fitting":
        open_to, now = self.options.treatments(piece), self.ruling(piece)
        if not open_to[1:]:
            raise NotedeskError("This part can only stay.", "Move to an entry or a section.")
        following = [*open_to, open_to[0]][open_to.index(now.treatment) + 1]
        rooms = (room for room in (_USUAL_ROOM, 60, 0) if self.options.shortened(piece, room))
        return self.with_ruling(piece, RowChoice(following, next(rooms, 0)))

    def with_words(self, piece: Piece, words: str) -> "Fitting":
        """An entry's own text then goes to its note, as when it is shortened."""
        treatment, home = self.ruling(piece).treatment, self.outcome(piece).home
        treatment = treatment if home else Treatment.SHORTEN
        self.options.require_link(piece, words, home)
        return self.with_ruling(piece, RowChoice(treatment, words=words))

    def with_moved(self, piece: Piece, step: int) -> "Fitting":
        return Fitting(self.options, self.rulings, moved(self.order, piece, step))

    def with_choices_of(self, earlier: "Fitting", proposed: "Fitting") -> "Fitting":
        """Where the person overruled what was `proposed` for an earlier text, and that part is the same."""
        own = {
            earlier.options.pieces.text(piece): earlier.ruling(piece)
            for piece in earlier.order
            if earlier.ruling(piece) != proposed.ruling(piece)
        }
        same = ((piece, own.get(self.options.pieces.text(piece))) for piece in self.order)
        kept = {p: r for p, r in same if r and r.treatment in self.options.treatments(p)}
        return Fitting(self.options, {**self.rulings, **kept}, self.order)

    @property
    def size(self) -> tuple[int, int]:
        """In the agent's unit, and in lines."""
        return sum(each.size for each in self.outcomes), sum(
            each.line_count for each in self.outcomes
        )

    @property
    def share(self) -> float:
        return self.limit.share(*self.size)

    @property
    def changes_nothing(self) -> bool:
        is_in_order = self.order == self.options.pieces.all
        return is_in_order and all(r.treatment is Treatment.KEEP for r in self.rulings.values())

    @property
    def first_cut(self) -> Piece | None:
        """The first that the agent would not get whole."""
        size = count = 0
        for outcome in self.outcomes:
            size, count = size + outcome.size, count + outcome.line_count
            if self.limit.share(size, count) > 1:
                return outcome.piece
        return None

    def outcome(self, piece: Piece) -> FitRow:
        return self.outcomes[self.order.index(piece)]

    @cached_property
    def sub_indexes(self) -> dict[str, list[Piece]]:
        """By title. A topic with few entries joins the rest."""
        topics, found = self.options.topics, defaultdict(list)
        apart = [p for p in self.order if self.ruling(p).treatment is Treatment.SUB_INDEX]
        sizes = Counter(topics[piece] for piece in apart)
        least = max(_SMALLEST_TOPIC, len(apart) // _MOST_TOPICS)
        for piece in apart:
            topic = topics[piece]
            is_own = sizes[topic] >= least or self.options.sub_index(topic)[1]
            found[topic if is_own else OLDER].append(piece)
        dead = (p for p in self.order if p in self.options.dead)
        if removed := [p for p in dead if self.ruling(p).treatment is Treatment.REMOVE]:
            found[GONE] = removed
        return found

    @cached_property
    def outcomes(self) -> list[FitRow]:
        options, found = self.options, list[FitRow]()
        titles = {piece: title for title, own in self.sub_indexes.items() for piece in own}
        last, depth = None, 0  # the last that left any line, and the level of the last heading
        for at, piece in enumerate(self.order):
            ruling, home, lead = self.ruling(piece), None, list[int | str]()
            lines: Output = []
            if title := titles.get(piece):
                home, lines = self._in_sub_index(piece, title)
            elif ruling.treatment is Treatment.KEEP:
                lines, depth = range(piece.start, piece.end), options.last_level(piece) or depth
            elif ruling.treatment is Treatment.SHORTEN:
                short = ruling.words or options.shortened(piece, ruling.room)
                lines = [short] if short else range(piece.start, piece.end)
            elif ruling.treatment is not Treatment.REMOVE:
                home = options.homes[piece][ruling.treatment]
                lines = [ruling.words or options.link_to(piece, home)]
                lines = [*lines, *filter(None, [options.links_left.get(piece)])]
                if kept := options.pieces.definitions_in(piece):
                    lines = [*lines, "", *kept]
                # Only where lines are scarce do several give up their headings.
                is_in_a_run = (
                    self.limit.lines and last and last.home and last.piece.level == piece.level
                )
                if 0 < piece.level <= depth and not is_in_a_run:
                    lead, depth = ["", *self._heading(at), ""], piece.level
            if lines and not lead:
                lead = self._gap(last, piece, is_new=home is not None)
            found.append(FitRow(piece, ruling, lead, lines, *options.measure(lead, lines), home))
            last = found[-1] if lines else last
        return found

    def _in_sub_index(self, piece: Piece, title: str) -> tuple[NewHome, Output]:
        """The first entry that goes there gives its place to the link."""
        (path, is_linked), own = self.options.sub_index(title), self.sub_indexes[title]
        if piece is not own[0]:
            return NewHome(path), []
        home = NewHome(path, _contents(tuple(each.title for each in own[:12])))
        return home, [] if is_linked else [self.options.link_to(piece, home, title)]

    def _heading(self, at: int) -> Output:
        """So that a moved section's link is not taken for a part of the section above it."""
        piece, following = self.order[at], self.order[at + 1 : at + 2]
        is_alone = not any(
            each.level == piece.level and self.ruling(each).treatment is not Treatment.KEEP
            for each in following
        )
        if piece.section and (is_alone or not self.limit.lines):
            return range(piece.start, piece.section.heading.end)
        return [
            f"{'#' * piece.level} {cut_naturally(piece.title, 50) or piece.title[:50]}, and more"
        ]

    def _gap(self, last: FitRow | None, piece: Piece, is_new: bool) -> list[int | str]:
        above = self.options.gap_above(piece)
        if last is None:
            return [] if above.start else [*above]
        if last.piece.end == above.start and not (is_new or last.home):
            return [*above]
        is_listed = (last.home or last.piece.is_item) and (is_new or piece.is_item)
        ends_a_definition = last.home and "" in last.lines
        if is_listed and last.piece.is_row == piece.is_row and not ends_a_definition:
            return [""] if piece.is_item and self.options.is_loose(piece) else []
        return [""]


@lru_cache(maxsize=256)
def _contents(titles: tuple[str, ...]) -> str:
    return cut_naturally(one_line(", ".join(titles)), _USUAL_ROOM)
