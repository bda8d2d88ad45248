"""A person's choices in one merge. They follow their hunks when a file changes elsewhere."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import short_id
from notedesk.core.base.strings import count, split_lines
from notedesk.core.text.guard.masking import Masker
from notedesk.core.text.merge.doubles import doubled_in
from notedesk.core.text.merge.edits import edits
from notedesk.core.text.merge.files import FileMerge, visible_in
from notedesk.core.text.merge.following import at_two_places
from notedesk.core.text.merge.held import with_held_lines
from notedesk.core.text.merge.markers import Markers, ended, marker_lines
from notedesk.core.text.merge.model import End, Grade, Hunk, MergeRule, Side
from notedesk.core.text.merge.move_choices import for_both, for_side
from notedesk.core.text.merge.words import favouring, narrow


class HunkOrigin(StrEnum):
    """Where a hunk's text in the result comes from."""

    SAME = "same"
    UNDECIDED = "undecided"
    LOCAL = "local"
    SHARED = "shared"
    BOTH = "both"
    SUGGESTION = "suggestion"
    EDITED = "edited"


_SIDES = HunkOrigin.LOCAL, HunkOrigin.SHARED


class Pick(NamedTuple):
    origin: HunkOrigin
    text: str


class DraftHunk(NamedTuple):
    key: str  # made from its content, not from its place
    file: FileMerge
    raw: Hunk
    shown: Hunk  # with its secrets masked


class Draft:
    def __init__(
        self,
        files: list[FileMerge],
        picks: Mapping[str, Pick] | None = None,
        markers: Markers | None = None,
    ) -> None:
        self.files = files
        self.hunks = _keyed_hunks(files)
        self.picks = dict(picks or {})  # by the hunk's key
        self._markers = markers or Markers()
        self._ends = _ends_by_key(self.hunks)
        self._grown: dict[str, str] = {}
        self._grown_for: dict[str, Pick] = {}

    @property
    def changes(self) -> list[DraftHunk]:
        """One for each decision."""
        changed = (h for h in self.hunks if h.raw.grade is not Grade.SAME or h.key in self.picks)
        return [hunk for hunk in changed if self.lead(hunk).key == hunk.key]

    @property
    def chosen(self) -> list[DraftHunk]:
        return [hunk for hunk in self.changes if hunk.key in self.picks]

    def ends(self, hunk: DraftHunk) -> list[DraftHunk]:
        """The hunks that are decided together: the ends of its move, or else itself."""
        return self._ends.get(hunk.key, [hunk])

    def lead(self, hunk: DraftHunk) -> DraftHunk:
        """The hunk that stands for its decision: for a move, the new place."""
        return next((h for h in self.ends(hunk) if _is_arrival(h.raw)), hunk)

    @property
    def undecided(self) -> list[DraftHunk]:
        return [hunk for hunk in self.changes if self.is_undecided(hunk)]

    @property
    def stranded(self) -> list[str]:
        """Text that the person typed for a passage that has since changed."""
        present = {hunk.key for hunk in self.hunks}
        gone = (pick for key, pick in self.picks.items() if key not in present)
        return [pick.text for pick in gone if pick.origin is HunkOrigin.EDITED and pick.text]

    def doubled(self, originals: tuple[str, str] | None = None) -> list[str]:
        """What the choices so far would write twice, though neither side has it twice. Masked.

        `originals` are the two sides, where those that are merged were read back from markers.
        """
        found: list[str] = []
        for file in (file for file in self.files if not file.whole):
            decided = (hunk for hunk in self._hunks_of(file) if not self.is_undecided(hunk))
            result = "".join(ended(self.text(hunk)) for hunk in decided)
            local, shared = originals or file.versions[1:3]
            moves = (
                [end.raw._replace(result=self.text(end)) for end in self.ends(hunk)]
                for hunk in self.changes
                if hunk.file is file and not self.is_undecided(hunk)
            )
            if names := doubled_in(result, local, shared) or at_two_places(moves):
                masked = Masker(*file.versions, result)(result)
                found += names if masked == result else visible_in(masked, names)
        return found

    def is_undecided(self, hunk: DraftHunk) -> bool:
        return any(map(self._has_markers, self.ends(hunk)))

    def _has_markers(self, hunk: DraftHunk) -> bool:
        pick, raw = self.picks.get(hunk.key), hunk.raw
        if pick is None:
            return raw.is_open
        quoted = {match[0] for side in (raw.local, raw.shared) for match in marker_lines(side)}
        stray = any(match[0] not in quoted for match in marker_lines(pick.text))
        divider = "=======\n" in split_lines(pick.text) and "=======" not in raw.local + raw.shared
        return stray or (divider and raw.is_open)

    def text(self, hunk: DraftHunk) -> str:
        """With markers, while it is undecided."""
        if pick := self.picks.get(hunk.key):
            return self.grown.get(hunk.key, pick.text)
        return self._markers.around(hunk.raw) if hunk.raw.is_open else hunk.raw.result

    @property
    def grown(self) -> dict[str, str]:
        """Each chosen side that also keeps lines which both versions hold, by the hunk's key."""
        if self._grown_for != self.picks:
            self._grown, self._grown_for = {}, dict(self.picks)
            for hunks in (self._hunks_of(file) for file in self.files if not file.whole):
                picks = ((at, self.picks.get(hunk.key)) for at, hunk in enumerate(hunks))
                taken = {at: p.text for at, p in picks if p and p.origin in _SIDES}
                texts = with_held_lines([hunk.raw for hunk in hunks], taken)
                self._grown |= {hunks[at].key: text for at, text in texts.items()}
        return self._grown

    def masker(self) -> Masker:
        """For showing what was chosen or typed."""
        versions = (text for file in self.files for text in (*file.versions, self.file_text(file)))
        return Masker(*versions, *self.stranded) if self.picks else Masker()

    def origin(self, hunk: DraftHunk) -> HunkOrigin:
        if self.is_undecided(hunk):
            return HunkOrigin.UNDECIDED
        if pick := self.picks.get(hunk.key):
            return HunkOrigin.BOTH if hunk.key in self.grown else pick.origin
        raw = hunk.raw
        if raw.grade is Grade.SAME:
            return HunkOrigin.SAME
        if raw.local == raw.shared:
            return HunkOrigin.BOTH
        return {raw.local: HunkOrigin.LOCAL, raw.shared: HunkOrigin.SHARED}.get(
            raw.result, HunkOrigin.BOTH
        )

    def take(self, hunk: DraftHunk, side: Side) -> None:
        """In a conflict, that side's contested words, with the other's uncontested edits."""
        self._pick(hunk, HunkOrigin(side), self._taken(hunk, side))

    def whole_drops_edits(self, hunk: DraftHunk, side: Side) -> bool:
        """Whether taking that side whole leaves out edits of the other that `take` would keep."""
        return self._taken(hunk, side) != [end.text_of(side) for end in self._raw_ends(hunk)]

    def take_whole(self, hunk: DraftHunk, side: Side) -> None:
        self._pick(hunk, HunkOrigin(side), (end.text_of(side) for end in self._raw_ends(hunk)))

    def accept(self, hunk: DraftHunk) -> None:
        if hunk.raw.grade is not Grade.SUGGESTED:
            raise NotedeskError(
                "Nothing is suggested for this change.", "Choose a side, or edit it."
            )
        self._pick(hunk, HunkOrigin.SUGGESTION, (end.result for end in self._raw_ends(hunk)))

    def accept_neighbours(self) -> None:
        """Only changes to the same words are left to decide: neighbours in an index are not."""
        for hunk in self.undecided:
            overrules_a_side = MergeRule.CONTAINS_WORDS in hunk.raw.rules
            if hunk.raw.grade is Grade.SUGGESTED and not overrules_a_side:
                self.accept(hunk)

    def take_both(self, hunk: DraftHunk) -> None:
        """Local first; asked again, shared first. A side that only kept the base adds nothing."""
        _require_text(hunk)
        forward, backward = (_both(self._raw_ends(hunk), first) for first in Side)
        picks = [self.picks.get(end.key) for end in self.ends(hunk)]
        is_asked_again = picks == [Pick(HunkOrigin.BOTH, text) for text in forward]
        self._pick(hunk, HunkOrigin.BOTH, backward if is_asked_again else forward)

    def editable(self, hunk: DraftHunk) -> str:
        _require_text(hunk)
        return self.text(self._holder(hunk))

    def edit(self, hunk: DraftHunk, text: str) -> None:
        """A block that moved is edited where it now stands, and is gone from its other ends."""
        _require_text(hunk)
        holder = self._holder(hunk)
        for end in self.ends(hunk):
            self._type(end, text if end.key == holder.key else "")

    def reset(self, hunk: DraftHunk) -> None:
        for end in self.ends(hunk):
            self.picks.pop(end.key, None)

    def file_text(self, file: FileMerge) -> str:
        *inner, last = [self.text(hunk) for hunk in self._hunks_of(file)] or [""]
        return "".join(map(ended, inner)) + last if last else "".join(inner)

    def edit_file(self, file: FileMerge, text: str) -> None:
        """Take the whole result back from an editor, and give each changed line to its hunk."""
        hunks = self._hunks_of(file)
        owners = [i for i, hunk in enumerate(hunks) for _ in split_lines(self.text(hunk))]
        old, new = split_lines(self.file_text(file)), split_lines(text)
        lines = list(zip(owners, old, strict=True))
        for edit in reversed(edits(old, new)):
            near = owners[edit.start : edit.end] or owners[max(edit.start - 1, 0) : edit.start + 1]
            changed = (i for i in near if hunks[i].raw.grade is not Grade.SAME)
            owner = next(changed, near[0] if near else 0)
            lines[edit.start : edit.end] = [(owner, x) for x in new[edit.new_start : edit.new_end]]
        texts = [""] * len(hunks)
        for owner, line in lines:
            texts[owner] += line
        for hunk, edited in zip(hunks, texts, strict=True):
            if edited != self.text(hunk):
                _require_text(hunk)
                self._type(hunk, edited)

    def contents(self, label: str) -> dict[str, bytes | None]:
        """What to write for each file that differs. Refuses, by `label`, while any is undecided."""
        if undecided := self.undecided:
            raise NotedeskError(
                f"{label} has {count(len(undecided), 'conflict')} to decide.",
                "Resolve it in the workbench, or choose --keep-local or --take-shared.",
            )
        return {file.name: file.content(self.file_text(file)) for file in self.files}

    def _taken(self, hunk: DraftHunk, side: Side) -> list[str]:
        if hunk.raw.move:
            return for_side(self._raw_ends(hunk), side)
        whole = narrowed = hunk.raw.text_of(side)
        if hunk.raw.grade is Grade.CONFLICT and hunk.file.merge.has_base and not hunk.file.whole:
            narrowed = favouring(narrow(hunk.raw), side)
        return [whole if narrowed.split() == whole.split() else narrowed]

    def _raw_ends(self, hunk: DraftHunk) -> list[Hunk]:
        return [end.raw for end in self.ends(hunk)]

    def _holder(self, hunk: DraftHunk) -> DraftHunk:
        """The end at which the block stands, as chosen so far."""
        ends = [] if self.is_undecided(hunk) else self.ends(hunk)
        return next((end for end in ends if self.text(end)), self.lead(hunk))

    def _pick(self, hunk: DraftHunk, origin: HunkOrigin, texts: Iterable[str]) -> None:
        for end, text in zip(self.ends(hunk), texts, strict=True):
            self.picks[end.key] = Pick(origin, text)

    def _type(self, hunk: DraftHunk, text: str) -> None:
        is_last = hunk.raw is hunk.file.merge.hunks[-1]
        self.picks[hunk.key] = Pick(HunkOrigin.EDITED, text if is_last else ended(text))

    def _hunks_of(self, file: FileMerge) -> list[DraftHunk]:
        return [hunk for hunk in self.hunks if hunk.file is file]


def _keyed_hunks(files: list[FileMerge]) -> list[DraftHunk]:
    hunks = []
    seen: Counter[str] = Counter()
    for file in files:
        # If one end of a move changes, the choice lapses at every end.
        moved: dict[int, list[str]] = {}
        for raw in file.merge.hunks:
            if raw.move:
                moved.setdefault(raw.move.id, []).extend((raw.base, raw.local, raw.shared))
        for raw, shown in zip(file.merge.hunks, file.shown.hunks, strict=True):
            ends = moved[raw.move.id] if raw.move else ()
            name = short_id(file.name, raw.base, raw.local, raw.shared, *ends)
            seen[name] += 1
            hunks.append(DraftHunk(f"{name}-{seen[name]}", file, raw, shown))
    return hunks


def _ends_by_key(hunks: list[DraftHunk]) -> dict[str, list[DraftHunk]]:
    moves: dict[tuple[str, int], list[DraftHunk]] = {}
    for hunk in hunks:
        if hunk.raw.move:
            moves.setdefault((hunk.file.name, hunk.raw.move.id), []).append(hunk)
    return {end.key: ends for ends in moves.values() for end in ends}


def _is_arrival(hunk: Hunk) -> bool:
    return hunk.move is not None and hunk.move.end is End.ARRIVED


def _both(ends: list[Hunk], first: Side) -> list[str]:
    if (raw := ends[0]).move:
        return for_both(ends, first)
    sides = [side for side in dict.fromkeys((raw.local, raw.shared)) if side != raw.base]
    return ["".join(map(ended, sides if first is Side.LOCAL else reversed(sides)))]


def _require_text(hunk: DraftHunk) -> None:
    if hunk.file.whole:
        raise NotedeskError(
            "This file is missing on one side, or is not UTF-8 text.", "Take local or shared."
        )
