"""Everything that is known about one path whose sides differ."""

from dataclasses import dataclass
from functools import cached_property

from notedesk.core.errors import NotedeskError
from notedesk.core.guard.verdict import screen
from notedesk.core.hashing import short_id
from notedesk.core.merge.markers import marker_lines
from notedesk.core.merge.model import Grade
from notedesk.core.merge.style import normalise
from notedesk.core.notes.source import text_of, without_fences
from notedesk.core.reconcile.area import Area, Pair, Past, Version
from notedesk.core.reconcile.base import Base, is_in
from notedesk.core.reconcile.file_merge import FileMerge, merge_files
from notedesk.core.reconcile.record import Record, recheck_holds, settles
from notedesk.core.store import events
from notedesk.core.store.events import Event
from notedesk.core.store.obstacles import first_obstacle
from notedesk.core.text import split_lines


@dataclass(frozen=True)
class Case:
    area: Area
    pair: Pair
    record: Record
    local: Version | None
    shared: Version | None
    base: Base | None
    past: list[Past]
    host_owned: bool = False
    successor: Version | None = None  # the text at its new path: ours if we have it, else shared's
    twin: str | None = None  # another path of shared that is the same file here

    @property
    def moved_to(self) -> str | None:
        return self.pair.moved_to

    @cached_property
    def obstacle(self) -> str:
        """Why shared's version cannot simply be written, though local may still be kept."""
        if self.twin:
            return f"It and {self.twin} are one file here, or one name spelled two ways."
        if self.pair.problem:
            return ""
        try:
            found = first_obstacle(self.area.changes(self.path, self.local, self.shared))
        except NotedeskError as error:
            found = error
        return str(found or "")

    @property
    def is_values_file(self) -> bool:
        host = self.area.host
        names = filter(None, (self.path, self.moved_to)) if self.area.name == "note" else ()
        return any(host.is_values_file(host.tree / name) for name in names)

    @property
    def mode_changes(self) -> dict[str, bool]:
        """The files whose mode shared has changed, and whether each now runs."""
        if not (self.local and self.shared):
            return {}
        old, new = self.base.version if self.base else self.local, self.shared.executable
        flipped = (old.executable ^ new) & (self.local.executable ^ new)
        both = self.local.files.keys() & self.shared.files.keys()
        return {name: name in new for name in sorted(flipped & both)}

    @property
    def has_news_beyond_its_text(self) -> bool:
        """A rename or a change of mode leaves the hash as it was, so no recheck rule sees it."""
        decided = {event.own.get("renamedTo") for event in self.record.standing if settles(event)}
        is_renamed = self.moved_to and self.pair.shared_hash and self.moved_to not in decided
        return bool(is_renamed or self.mode_changes)

    @property
    def path(self) -> str:
        return self.pair.path

    @property
    def id(self) -> str:
        return short_id(self.area.name, self.path)

    @property
    def label(self) -> str:
        return self.path + {"guidance": " (managed block)", "skill": " (skill)"}.get(
            self.area.name, ""
        )

    @cached_property
    def files(self) -> list[FileMerge]:
        base = self.base.version if self.base else None
        return merge_files(self.local, base, self.shared or self.successor)

    @property
    def open_count(self) -> int:
        return sum(file.merge.open_count for file in self.files)

    @cached_property
    def flags(self) -> list[str]:
        """What the guard finds in shared's text that this host has not already seen."""
        known = set[tuple[str, str]]()
        for side in (self.local, self.base.version if self.base else None):
            known |= _guard_hits(side) if self._shared_hits else set()
        return sorted({label for label, _ in self._shared_hits - known})

    @cached_property
    def _shared_hits(self) -> set[tuple[str, str]]:
        return _guard_hits(self.shared or self.successor)

    @property
    def rewritten(self) -> bool:
        """Whether shared's history has lost the version that this host rests on."""
        if not (self.base and self.base.when and self.past) or self.area.clone.is_shallow:
            return False
        elsewhere = (
            self.area.name == "guidance" and self.shared and not is_in(self.shared, self.past)
        )
        return not (elsewhere or is_in(self.base.version, self.past))

    @property
    def doubled(self) -> list[str]:
        return [entry for file in self.files if file.merge.doubled for entry in file.shown.doubled]

    @cached_property
    def kind(self) -> str:
        if self.pair.problem:
            return "conflict"
        if self.shared is None or (self.local is None and self._was_here):
            return "removed"
        if self.local is None:
            return "new"
        if self.base and self.local == self.base.version:
            return "update"
        return "conflict" if self.open_count else "mergeable"

    @property
    def only_local_changed(self) -> bool:
        return bool(self.base and self.local and self.base.version == self.shared)

    @property
    def hold(self) -> Event | None:
        return self.record.hold(self.base.line if self.base else 0)

    @property
    def skipped(self) -> bool:
        """Whether local was kept over a shared change without a person."""
        last = self.record.last_final
        if last is None or last.decision != events.KEEP_LOCAL or last.by_person:
            return False
        base = self.base
        return base is None or (
            last.line > base.line and base.version.hash != self.pair.shared_hash
        )

    @property
    def is_pending(self) -> bool:
        """Whether it belongs in the inbox."""
        prior, last = self.record.prior, self.record.last_final
        # The maintainer lists a differing skill or guidance block on every run, whatever was decided.
        asked = self.area.name == "note" and prior and prior.decision in events.UNRESOLVED
        if self.hold or asked or self.has_news_beyond_its_text:
            return True
        if last and last.by_person and last.decision in events.FINAL:
            deleted_since = self.local is None and last.decision == events.MERGED
            return deleted_since or not recheck_holds(last, self.pair)
        return not self.only_local_changed

    @property
    def incoming(self) -> tuple[int, int]:
        """Lines that shared added and removed."""
        hunks = [h for f in self.files for h in f.merge.hunks if h.grade is not Grade.SAME]
        added = removed = 0
        for hunk in hunks:
            if hunk.shared not in (hunk.base, hunk.local):
                added += len(split_lines(hunk.shared))
                removed += len(split_lines(hunk.base))
        return added, removed

    @property
    def _was_here(self) -> bool:
        if (
            self.base or self.area.name == "guidance"
        ):  # its hash may be that of a file with no block
            return self.base is not None
        return any(e and e.local_hash for e in (self.record.prior, *self.record.standing))


def _guard_hits(version: Version | None) -> set[tuple[str, str]]:
    """Each hit's label and line, to tell a new one from one that was there before."""
    found = set()
    for content in version.files.values() if version else ():
        # Decoded loosely if need be: a stray byte must not carry a text past the guard.
        text = text_of(content) if content[:2] in (b"\xff\xfe", b"\xfe\xff") else normalise(content)
        lines = text.split("\n")
        found |= {(hit.label, lines[hit.line - 1]) for hits in screen(text) for hit in hits}
        found |= {("conflict markers", marker[0]) for marker in marker_lines(without_fences(text))}
    return found
