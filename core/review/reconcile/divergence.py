"""One path's `Difference` from shared, with what the ledger and shared's history say of it."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from notedesk.core.base.decoding import text_of
from notedesk.core.base.hashing import short_id
from notedesk.core.review.reconcile.area import Area, AreaVersion, Pair, SharedRevision
from notedesk.core.review.reconcile.base import Base, is_in
from notedesk.core.review.reconcile.merges import Merges, MergeSummary
from notedesk.core.review.reconcile.record import PathDecisions, recheck_holds, settles
from notedesk.core.store import events
from notedesk.core.store.events import Event
from notedesk.core.store.seen_equal import BaseSource
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.files import FileMerge, doubled_entries

if TYPE_CHECKING:  # most runs merge nothing
    from notedesk.core.text.merge.draft import Draft


class DivergenceKind(StrEnum):
    """An item's `kind`."""

    NEW = "new"
    UPDATE = "update"  # only shared changed
    MERGEABLE = "mergeable"
    CONFLICT = "conflict"
    REMOVED = "removed"  # on either side, or renamed in shared


@dataclass(frozen=True, kw_only=True)
class Divergence:
    area: Area
    merges: Merges
    pair: Pair
    record: PathDecisions
    local: AreaVersion | None
    shared: AreaVersion | None
    base: Base | None
    past: list[SharedRevision]
    host_owned: bool = False
    successor: AreaVersion | None = (
        None  # the text at its new path: ours if we have it, else shared's
    )
    twin: str | None = None  # another path of shared that is the same file here
    copy_of: str | None = None  # a note, deleted or changed here, that this new one repeats
    # In place of the sides, with local's words for placeholders.
    as_merged: Difference[AreaVersion] | None = None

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
        return self.area.obstacle(self.path, self.local, self.shared)

    @cached_property
    def is_values_file(self) -> bool:
        return any(map(self.area.is_values_file, filter(None, (self.path, self.moved_to))))

    @cached_property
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
    def local_path(self) -> str:
        return self.area.local_name(self.path)

    @property
    def id(self) -> str:
        return short_id(self.area.name, self.path)

    @property
    def label(self) -> str:
        if self.local_path != self.path:
            return f"{self.local_path} (shared's {self.path})"
        return self.path + self.area.label_suffix

    @cached_property
    def difference(self) -> Difference[AreaVersion]:
        return self.as_merged or Difference(
            self.base.version if self.base else None, self.local, self.shared or self.successor
        )

    @property
    def texts(self) -> list[str]:
        """Of every file on every side."""
        return [text_of(file) for side in self.difference if side for file in side.files.values()]

    @property
    def files(self) -> list[FileMerge]:
        return self.merges.files(self.difference)

    @cached_property
    def summary(self) -> MergeSummary:
        return self.merges.summary(self.difference)

    @property
    def open_count(self) -> int:
        return self.summary.open_count

    @property
    def flags(self) -> list[str]:
        return self.summary.flags

    @cached_property
    def rewritten(self) -> bool:
        """Whether shared's history has lost the version that this host rests on."""
        if not (self.base and self.base.when and self.past) or self.area.clone.is_shallow:
            return False
        if self.base.source is BaseSource.PROPOSED:
            return False
        elsewhere = self.area.may_bypass_git and self.shared and not is_in(self.shared, self.past)
        return not (elsewhere or is_in(self.base.version, self.past))

    @property
    def doubled(self) -> list[str]:
        return doubled_entries(self.files) if self.summary.doubles else []

    @cached_property
    def kind(self) -> DivergenceKind:
        if self.pair.problem:
            return DivergenceKind.CONFLICT
        if self.shared is None or (self.local is None and self._was_here):
            return DivergenceKind.REMOVED
        if self.local is None:
            return DivergenceKind.NEW
        if self.only_shared_changed:
            return DivergenceKind.UPDATE
        return DivergenceKind.CONFLICT if self.open_count else DivergenceKind.MERGEABLE

    @property
    def is_new(self) -> bool:
        """As `kind`, without the merge that other kinds take."""
        return self.local is None and self.kind is DivergenceKind.NEW

    @property
    def is_deletion(self) -> bool:
        """One side no longer has it, under any name."""
        return self.kind is DivergenceKind.REMOVED and not self.moved_to

    @property
    def only_local_changed(self) -> bool:
        return bool(self.base and self.local and self.base.version == self.shared)

    @property
    def only_shared_changed(self) -> bool:
        return bool(self.base and self.base.version == self.local)

    @cached_property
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

    @cached_property
    def is_pending(self) -> bool:
        """Whether it belongs in the inbox."""
        prior, last = self.record.prior, self.record.last_final
        # The maintainer lists a differing skill or guidance block on every run, whatever was decided.
        asked = self.area.follows_ledger and prior and prior.decision in events.UNRESOLVED
        if self.hold or asked or self.has_news_beyond_its_text:
            return True
        if self.only_local_changed and self.base and self.base.source is BaseSource.PROPOSED:
            return False
        if last and last.by_person and last.decision in events.FINAL:
            deleted_since = self.local is None and last.decision == events.MERGED
            return deleted_since or not recheck_holds(last, self.pair)
        return not self.only_local_changed

    def result_of(self, draft: "Draft") -> AreaVersion | None:
        merged = {**(self.local.files if self.local else {}), **draft.contents(self.label)}
        files = {name: content for name, content in merged.items() if content is not None}
        executable = frozenset(filter(self._runs_once_merged, files))
        return self.area.version_of(files)._replace(executable=executable) if files else None

    def _runs_once_merged(self, name: str) -> bool:
        owner = self.local if self.local and name in self.local.files else self.shared
        return self.mode_changes.get(name, bool(owner and name in owner.executable))

    @property
    def _was_here(self) -> bool:
        if self.base:
            return True
        said = (self.record.prior, *self.record.standing)
        return self.area.hash_proves_presence and any(e and e.local_hash for e in said)


def prepare_merges(divergences: list[Divergence]) -> None:
    """Before asking many of one survey about their merges."""
    if divergences:
        divergences[0].merges.prepare(divergence.difference for divergence in divergences)
