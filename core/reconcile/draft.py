"""A person's choices in one merge. They are saved as they are made, and outlive a changed file."""

from collections import Counter
from typing import Literal, NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.guard.masking import Masker
from notedesk.core.hashing import short_id
from notedesk.core.merge.edits import edits
from notedesk.core.merge.files import FileMerge
from notedesk.core.merge.markers import Markers, ended, marker_lines
from notedesk.core.merge.model import Grade, Hunk
from notedesk.core.merge.words import favouring, narrow
from notedesk.core.reconcile.area import Version
from notedesk.core.reconcile.divergence import Divergence
from notedesk.core.store.state import prepare, read_json, write_json
from notedesk.core.text import count, split_lines


class Pick(NamedTuple):
    source: str  # local, shared, both, suggestion or edited
    text: str


class Spot(NamedTuple):
    """A hunk, named by its content so that a choice follows it when the file changes elsewhere."""

    key: str
    file: FileMerge
    hunk: Hunk
    shown: Hunk  # with its secrets masked


class Draft:
    def __init__(self, divergence: Divergence, saved: bool = True) -> None:
        self.divergence = divergence
        self.spots = _spots(divergence.files)
        self._file = divergence.area.host.state / "drafts" / f"{divergence.id}.json"
        stored = read_json(self._file, {"picks": dict[str, tuple[str, str]]}) if saved else None
        self.picks = {key: Pick(*pick) for key, pick in stored["picks"].items()} if stored else {}

    def save(self) -> None:
        if self.picks:
            prepare(self.divergence.area.host)
            write_json(self._file, {"path": self.divergence.path, "picks": self.picks})
        else:
            self.discard()

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)

    @property
    def changes(self) -> list[Spot]:
        return [s for s in self.spots if s.hunk.grade is not Grade.SAME or s.key in self.picks]

    @property
    def undecided(self) -> list[Spot]:
        return [spot for spot in self.changes if self.is_undecided(spot)]

    @property
    def stranded(self) -> list[str]:
        """Text that the person typed for a passage that has since changed."""
        present = {spot.key for spot in self.spots}
        return [
            p.text for key, p in self.picks.items() if key not in present and p.source == "edited"
        ]

    def is_undecided(self, spot: Spot) -> bool:
        pick, hunk = self.picks.get(spot.key), spot.hunk
        if pick is None:
            return hunk.is_open
        theirs = {match[0] for side in (hunk.local, hunk.shared) for match in marker_lines(side)}
        stray = any(match[0] not in theirs for match in marker_lines(pick.text))
        divider = (
            "=======\n" in split_lines(pick.text) and "=======" not in hunk.local + hunk.shared
        )
        return stray or (divider and hunk.is_open)

    def text(self, spot: Spot) -> str:
        """With markers, while it is undecided."""
        if pick := self.picks.get(spot.key):
            return pick.text
        return Markers().around(spot.hunk) if spot.hunk.is_open else spot.hunk.result

    def masker(self) -> Masker:
        """For showing what was chosen or typed."""
        files = self.divergence.files
        versions = (text for file in files for text in (*file.versions, self.file_text(file)))
        return Masker(*versions, *self.stranded) if self.picks else Masker()

    def source(self, spot: Spot) -> str:
        if self.is_undecided(spot):
            return "undecided"
        if pick := self.picks.get(spot.key):
            return pick.source
        hunk = spot.hunk
        if hunk.grade is Grade.SAME:
            return "same"
        sides = {hunk.local: "local", hunk.shared: "shared"}
        return sides.get(hunk.result, "both") if hunk.local != hunk.shared else "both"

    def take(self, spot: Spot, side: Literal["local", "shared"]) -> None:
        """In a conflict, that side's contested words; asked again, its whole text."""
        hunk = spot.hunk
        whole = Pick(side, getattr(hunk, side))
        narrowed = whole
        if hunk.grade is Grade.CONFLICT and spot.file.merge.has_base and not spot.file.whole:
            narrowed = Pick(side, favouring(narrow(hunk), side))
        is_same = narrowed.text.split() == whole.text.split()
        self.picks[spot.key] = (
            whole if is_same or self.picks.get(spot.key) == narrowed else narrowed
        )

    def accept(self, spot: Spot) -> None:
        if spot.hunk.grade is not Grade.SUGGESTED:
            raise NotedeskError(
                "Nothing is suggested for this change.", "Choose a side, or edit it."
            )
        self.picks[spot.key] = Pick("suggestion", spot.hunk.result)

    def take_both(self, spot: Spot) -> None:
        """Local first; asked again, shared first. A side that only kept the base adds nothing."""
        _require_text(spot)
        hunk = spot.hunk
        sides = [side for side in dict.fromkeys((hunk.local, hunk.shared)) if side != hunk.base]
        forward, backward = ("".join(map(ended, order)) for order in (sides, reversed(sides)))
        swap = self.picks.get(spot.key) == Pick("both", forward)
        self.picks[spot.key] = Pick("both", backward if swap else forward)

    def editable(self, spot: Spot) -> str:
        _require_text(spot)
        return self.text(spot)

    def edit(self, spot: Spot, text: str) -> None:
        _require_text(spot)
        is_last = spot.hunk is spot.file.merge.hunks[-1]
        self.picks[spot.key] = Pick("edited", text if is_last else ended(text))

    def reset(self, spot: Spot) -> None:
        self.picks.pop(spot.key, None)

    def file_text(self, file: FileMerge) -> str:
        *inner, last = [self.text(spot) for spot in self._spots_of(file)] or [""]
        return "".join(map(ended, inner)) + last if last else "".join(inner)

    def edit_file(self, file: FileMerge, text: str) -> None:
        """Take the whole result back from an editor, and give each changed line to its hunk."""
        spots = self._spots_of(file)
        owners = [i for i, spot in enumerate(spots) for _ in split_lines(self.text(spot))]
        old, new = split_lines(self.file_text(file)), split_lines(text)
        lines = list(zip(owners, old, strict=True))
        for edit in reversed(edits(old, new)):
            near = owners[edit.start : edit.end] or owners[max(edit.start - 1, 0) : edit.start + 1]
            changed = (i for i in near if spots[i].hunk.grade is not Grade.SAME)
            owner = next(changed, near[0] if near else 0)
            lines[edit.start : edit.end] = [(owner, x) for x in new[edit.new_start : edit.new_end]]
        texts = [""] * len(spots)
        for owner, line in lines:
            texts[owner] += line
        for spot, edited in zip(spots, texts, strict=True):
            if edited != self.text(spot):
                self.edit(spot, edited)

    def result(self) -> Version | None:
        if undecided := self.undecided:
            raise NotedeskError(
                f"{self.divergence.label} has {count(len(undecided), 'conflict')} to decide.",
                "Resolve it in the workbench, or choose --keep-local or --take-shared.",
            )
        divergence = self.divergence
        merged: dict[str, bytes | None] = dict(divergence.local.files) if divergence.local else {}
        merged |= {file.name: file.content(self.file_text(file)) for file in divergence.files}
        files = {name: content for name, content in merged.items() if content is not None}
        executable = frozenset(name for name in files if self._runs(name))
        return divergence.area.version_of(files)._replace(executable=executable) if files else None

    def _runs(self, name: str) -> bool:
        divergence = self.divergence
        owner = (
            divergence.local
            if divergence.local and name in divergence.local.files
            else divergence.shared
        )
        return divergence.mode_changes.get(name, bool(owner and name in owner.executable))

    def _spots_of(self, file: FileMerge) -> list[Spot]:
        return [spot for spot in self.spots if spot.file is file]


def _spots(files: list[FileMerge]) -> list[Spot]:
    spots = []
    seen: Counter[str] = Counter()
    for file in files:
        for hunk, shown in zip(file.merge.hunks, file.shown.hunks, strict=True):
            name = short_id(file.name, hunk.base, hunk.local, hunk.shared)
            seen[name] += 1
            spots.append(Spot(f"{name}-{seen[name]}", file, hunk, shown))
    return spots


def _require_text(spot: Spot) -> None:
    if spot.file.whole:
        raise NotedeskError(
            "This file is missing on one side, or is not UTF-8 text.", "Take local or shared."
        )
