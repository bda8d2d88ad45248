"""Compares every watched file with the text that a person last accepted."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.base.hashing import digest, digest_or_none
from notedesk.core.base.paths import is_inside
from notedesk.core.notes.git_history import Authorship, last_commits
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.page import Page
from notedesk.core.notes.settings.places import TREE_FILE
from notedesk.core.notes.targets import is_journal, leaves_tree
from notedesk.core.review.change import CHANGE, ChangeKind, FileChange, Weight
from notedesk.core.review.links import Links
from notedesk.core.review.reconcile.guidance import block_of
from notedesk.core.review.watched import Watched, merge_path_of
from notedesk.core.review.weighing import NARROWS, may_narrow_review, weigh
from notedesk.core.store import events
from notedesk.core.store.accepted import GUIDANCE, Accepted, ReviewArea
from notedesk.core.store.journal import id_of, number_of, read_journal
from notedesk.core.store.transaction import stale
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.merge.difference import Difference, Version, since, through_renames
from notedesk.core.text.merge.stamps import differ_only_in_stamps

if TYPE_CHECKING:
    from notedesk.core.review.committed_part import Head

_DOUBTFUL = Trait.FLAGGED | Trait.UNREADABLE | Trait.NOT_UTF8


class Review:
    def __init__(
        self, workspace: Workspace, earlier: Mapping[str, bytes | None] | None = None
    ) -> None:
        """With `earlier`, those texts stand in for the accepted ones, and nothing else differs."""
        self.workspace = workspace
        self.watched = Watched(workspace.host, workspace.tree)
        self._earlier = earlier

    @cached_property
    def accepted(self) -> Accepted:
        return Accepted(self.workspace.host)

    @cached_property
    def links(self) -> Links:
        return Links(self.workspace.host, self.watched, self.accepted)

    @property
    def first_seen(self) -> datetime | None:
        sight = self.accepted.sights.get(ReviewArea.NOTES)
        return clock.parse_timestamp(sight and sight.timestamp)

    def changes(self, merging: Collection[str] = ()) -> list[FileChange]:
        """The weightiest first. A path in `merging` shows only as its merge."""
        shown = {k: d for k, d in self.differing.items() if merge_path_of(k) not in merging}
        notes = {k: d for k, d in shown.items() if ReviewArea.of(k) is ReviewArea.NOTES}
        others = (difference for key, difference in shown.items() if key not in notes)
        every = (*through_renames(notes, self._text_of, self._unchanged_pages), *others)
        self.workspace.tree.index.need(among=notes)
        found = filter(None, map(self._change, every))
        return sorted(found, key=lambda c: (c.weight, -c.extent.lost_words, c.path))

    @cached_property
    def differing(self) -> dict[str, Difference[Version]]:
        """By key. The base is the accepted text, and this side is today's."""
        earlier = self._earlier
        then = (
            self.accepted.hashes()
            if earlier is None
            else {k: digest(t) for k, t in earlier.items() if t is not None}
        )
        found: dict[str, tuple[str | None, str | None]] = {}
        for key, now in self.watched.hashes():
            if (old := then.pop(key, None)) != now and (earlier is None or key in earlier):
                found[key] = old, now
        found |= {key: (old, None) for key, old in then.items() if self.watched.is_gone(key)}
        host = self.workspace.host
        if then and earlier is None and (TREE_FILE in found or host.has_older_settings()):
            # Settings that nobody has accepted take no note out of the review.
            left_out = ((key, digest_or_none(self.watched.content(key))) for key in then)
            found |= {
                key: (then[key], now) for key, now in left_out if now not in (then[key], None)
            }
        is_values_file = host.is_values_file  # that one has its own item
        return {
            key: since(key, *hashes)
            for key, hashes in found.items()
            if not is_values_file(self.watched.file(key))
        }

    def text_before(self, key: str) -> bytes | None:
        """None for a new file, and also where the accepted text is no longer kept."""
        return self.accepted.text_of(key) if self._earlier is None else self._earlier.get(key)

    def text_now(self, change: FileChange) -> bytes | None:
        """As it was when the change was listed, or else an error."""
        content = self.watched.content(change.key)
        if digest_or_none(content) != change.hash:
            raise stale(change.path)
        return content

    @cached_property
    def head(self) -> "Head":
        from notedesk.core.review.committed_part import Head

        return Head(map(self.watched.file, self.differing))

    def text_with_git_alone(self, change: FileChange) -> bytes | None:
        """In a project, where git brought one part of the change and another is not committed."""
        if not self.workspace.host.project or change.renamed_from:
            return None
        decided = [e for e in self.workspace.ledger.curation_of(change.path) if e.target == CHANGE]
        was_reverted = any(event.decision != "accepted" for event in decided[-1:])
        texts = self.text_before(change.key), self.text_now(change)
        return self.head.less_uncommitted(change.file, *texts, was_reverted)

    def lost_decision(self, key: str) -> datetime | None:
        """When a person decided on the file in a step that the journal can no longer tell.

        Its accepted text is then too old. The ledger only warns of that: it never accepts a text.
        """
        host, (intact, damaged) = self.workspace.host, self._journalled
        is_our_own = is_inside(host.ledger, host.runs)  # or else teammates write to it too
        ledger, since = self.workspace.ledger, self.accepted.mark(key).timestamp
        merges = ledger.decisions.get(merge_path_of(key), ())
        followed = {move.entry for move in self.accepted.history(key)} if damaged else set()
        for event in (*ledger.curation_of(self.watched.name(key)), *merges):
            plan = str(event.own.get("plan"))
            if damaged.get(plan) in followed:  # it was whole when it moved the baseline
                continue
            is_gone = is_our_own and event.target == CHANGE and plan not in intact
            if (plan in damaged or is_gone) and event.timestamp > since and ledger.stands(event):
                return clock.parse_timestamp(event.timestamp)
        return None

    @cached_property
    def _journalled(self) -> tuple[set[str], dict[str, int]]:
        """The ids of the entries that are whole, and of the damaged ones with their numbers."""
        entries, damaged = read_journal(self.workspace.host)
        return {entry.id for entry in entries}, {id_of(f.name): number_of(f.name) for f in damaged}

    def _text_of(self, version: Version) -> bytes | None:
        key = version.path
        is_base = key in self.differing and version == self.differing[key].base
        return self.text_before(key) if is_base else self.watched.content(key)

    def _unchanged_pages(self) -> Iterator[Version]:
        pages = self.workspace.tree.index.listing()
        return (Version(p.path, p.digest) for p in pages if p.path not in self.differing)

    def _change(self, difference: Difference[Version]) -> FileChange | None:
        key, (base, local, _) = difference.path, difference
        renamed_from = base.path if base and base.path != key else None
        before, after = self.text_before(renamed_from or key), self.watched.content(key)
        if before is not None and before == after and not renamed_from:
            return None  # a person's own edits have made up the difference
        is_stamped = before and after and after.startswith(b"---") and not renamed_from
        if is_stamped and differ_only_in_stamps(text_of(before), text_of(after)):
            return None
        kind = ChangeKind.DELETED if not local else ChangeKind.EDITED if base else ChangeKind.ADDED
        card = self.workspace.tree.index.card(key)
        size, dangers = weigh(before, after, is_clean=bool(card and not card.has(_DOUBTFUL)))
        dangers += [NARROWS] if key == TREE_FILE and may_narrow_review(before, after) else []
        kept_on = self._kept_on(key, before, after) if size.lost_words else None
        applies = {
            Weight.FLAGGED: dangers,
            Weight.OVERWRITES: kept_on,
            Weight.ALWAYS_LOADED: self._is_always_loaded(key, before),
            Weight.DELETED: kind is ChangeKind.DELETED,
            Weight.LOSES_TEXT: size.lost_words,
            Weight.ORDINARY: self.workspace.host.holds_instructions or not is_journal(key),
        }
        authorship = self._authorships.get(key)
        return FileChange(
            key=key,
            path=self.watched.name(key),
            file=Path(os.path.normpath(self.watched.file(key))),
            kind=kind,
            hash=local.hash if local else None,
            renamed_from=renamed_from,
            extent=size,
            weight=next((weight for weight, holds in applies.items() if holds), Weight.JOURNAL),
            dangers=dangers,
            kept_on=kept_on,
            when=clock.parse_timestamp(authorship.timestamp) if authorship else self._modified(key),
            authorship=authorship,
        )

    def _is_always_loaded(self, key: str, before: bytes | None) -> bool:
        was_pinned = before and b"inned" in before and Page.decoded(key, before).note.pinned
        return bool(key == GUIDANCE or was_pinned or self.workspace.always_loads(key))

    def _kept_on(self, key: str, before: bytes | None, after: bytes | None) -> datetime | None:
        """When a person chose the accepted text over shared's, if that is how it came to be."""
        ledger = self.workspace.ledger
        decisions = ledger.decisions.get(merge_path_of(key), ())
        own = (e for e in reversed(decisions) if e.by_person and e.decision in events.FINAL)
        last = next(filter(ledger.stands, own), None)
        if last is None or last.local_hash in (None, last.shared_hash):
            return None
        reviews = ledger.curation_of(self.watched.name(key))
        if any(
            e.target == CHANGE and e.decision == "accepted" and e.line > last.line for e in reviews
        ):
            return None
        is_beside_it = key == GUIDANCE and block_of(before or b"") == block_of(after or b"")
        return None if is_beside_it else clock.parse_timestamp(last.timestamp)

    def _modified(self, key: str) -> datetime | None:
        with suppress(OSError):
            return datetime.fromtimestamp(os.path.getmtime(self.watched.file(key))).astimezone()
        return None

    @cached_property
    def _authorships(self) -> dict[str, Authorship]:
        host = self.workspace.host
        if not host.holds_instructions:
            return last_commits(host.tree, host.cache)
        own = sorted(key for key in self.differing if not leaves_tree(key))
        return last_commits(host.tree, host.cache, own) if own else {}
