"""A person's choices in one merge. They follow their hunks when a file changes elsewhere."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.guard.masking import Masker
from notedesk.core.hashing import short_id
from notedesk.core.merge.doubles import doubled_in
from notedesk.core.merge.edits import edits
from notedesk.core.merge.files import FileMerge, visible_in
from notedesk.core.merge.markers import Markers, ended, marker_lines
from notedesk.core.merge.model import Grade, Hunk, Side
from notedesk.core.merge.words import favouring, narrow
from notedesk.core.text import count, split_lines


class Origin(StrEnum):
    """Where a hunk's text in the result comes from."""

    SAME = "same"
    UNDECIDED = "undecided"
    LOCAL = "local"
    SHARED = "shared"
    BOTH = "both"
    SUGGESTION = "suggestion"
    EDITED = "edited"


class Pick(NamedTuple):
    origin: Origin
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

    @property
    def changes(self) -> list[DraftHunk]:
        return [h for h in self.hunks if h.raw.grade is not Grade.SAME or h.key in self.picks]

    @property
    def undecided(self) -> list[DraftHunk]:
        return [hunk for hunk in self.changes if self.is_undecided(hunk)]

    @property
    def stranded(self) -> list[str]:
        """Text that the person typed for a passage that has since changed."""
        present = {hunk.key for hunk in self.hunks}
        gone = (pick for key, pick in self.picks.items() if key not in present)
        return [pick.text for pick in gone if pick.origin is Origin.EDITED]

    def doubled(self) -> list[str]:
        """What the choices so far would write twice, though neither side has it twice. Masked."""
        found: list[str] = []
        for file in (file for file in self.files if not file.whole):
            decided = (hunk for hunk in self._hunks_of(file) if not self.is_undecided(hunk))
            result = "".join(ended(self.text(hunk)) for hunk in decided)
            _, local, shared, _ = file.versions
            if names := doubled_in(result, local, shared):
                masked = Masker(*file.versions, result)(result)
                found += names if masked == result else visible_in(masked, names)
        return found

    def is_undecided(self, hunk: DraftHunk) -> bool:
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
            return pick.text
        return self._markers.around(hunk.raw) if hunk.raw.is_open else hunk.raw.result

    def masker(self) -> Masker:
        """For showing what was chosen or typed."""
        versions = (text for file in self.files for text in (*file.versions, self.file_text(file)))
        return Masker(*versions, *self.stranded) if self.picks else Masker()

    def origin(self, hunk: DraftHunk) -> Origin:
        if self.is_undecided(hunk):
            return Origin.UNDECIDED
        if pick := self.picks.get(hunk.key):
            return pick.origin
        raw = hunk.raw
        if raw.grade is Grade.SAME:
            return Origin.SAME
        if raw.local == raw.shared:
            return Origin.BOTH
        return {raw.local: Origin.LOCAL, raw.shared: Origin.SHARED}.get(raw.result, Origin.BOTH)

    def take(self, hunk: DraftHunk, side: Side) -> None:
        """In a conflict, that side's contested words, with the other's uncontested edits."""
        whole = narrowed = Pick(Origin(side), hunk.raw.text_of(side))
        if hunk.raw.grade is Grade.CONFLICT and hunk.file.merge.has_base and not hunk.file.whole:
            narrowed = Pick(Origin(side), favouring(narrow(hunk.raw), side))
        is_same = narrowed.text.split() == whole.text.split()
        self.picks[hunk.key] = whole if is_same else narrowed

    def take_whole(self, hunk: DraftHunk, side: Side) -> None:
        self.picks[hunk.key] = Pick(Origin(side), hunk.raw.text_of(side))

    def accept(self, hunk: DraftHunk) -> None:
        if hunk.raw.grade is not Grade.SUGGESTED:
            raise NotedeskError(
                "Nothing is suggested for this change.", "Choose a side, or edit it."
            )
        self.picks[hunk.key] = Pick(Origin.SUGGESTION, hunk.raw.result)

    def take_both(self, hunk: DraftHunk) -> None:
        """Local first; asked again, shared first. A side that only kept the base adds nothing."""
        _require_text(hunk)
        raw = hunk.raw
        sides = [side for side in dict.fromkeys((raw.local, raw.shared)) if side != raw.base]
        forward, backward = ("".join(map(ended, order)) for order in (sides, reversed(sides)))
        is_asked_again = self.picks.get(hunk.key) == Pick(Origin.BOTH, forward)
        self.picks[hunk.key] = Pick(Origin.BOTH, backward if is_asked_again else forward)

    def editable(self, hunk: DraftHunk) -> str:
        _require_text(hunk)
        return self.text(hunk)

    def edit(self, hunk: DraftHunk, text: str) -> None:
        _require_text(hunk)
        is_last = hunk.raw is hunk.file.merge.hunks[-1]
        self.picks[hunk.key] = Pick(Origin.EDITED, text if is_last else ended(text))

    def reset(self, hunk: DraftHunk) -> None:
        self.picks.pop(hunk.key, None)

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
                self.edit(hunk, edited)

    def contents(self, label: str) -> dict[str, bytes | None]:
        """What to write for each file that differs. Refuses, by `label`, while any is undecided."""
        if undecided := self.undecided:
            raise NotedeskError(
                f"{label} has {count(len(undecided), 'conflict')} to decide.",
                "Resolve it in the workbench, or choose --keep-local or --take-shared.",
            )
        return {file.name: file.content(self.file_text(file)) for file in self.files}

    def _hunks_of(self, file: FileMerge) -> list[DraftHunk]:
        return [hunk for hunk in self.hunks if hunk.file is file]


def _keyed_hunks(files: list[FileMerge]) -> list[DraftHunk]:
    hunks = []
    seen: Counter[str] = Counter()
    for file in files:
        for raw, shown in zip(file.merge.hunks, file.shown.hunks, strict=True):
            name = short_id(file.name, raw.base, raw.local, raw.shared)
            seen[name] += 1
            hunks.append(DraftHunk(f"{name}-{seen[name]}", file, raw, shown))
    return hunks


def _require_text(hunk: DraftHunk) -> None:
    if hunk.file.whole:
        raise NotedeskError(
            "This file is missing on one side, or is not UTF-8 text.", "Take local or shared."
        )
