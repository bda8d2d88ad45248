"""Compares every watched file with the text that a person last accepted."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from notedesk.core import clock
from notedesk.core.curate.workspace import Workspace
from notedesk.core.errors import NotedeskError
from notedesk.core.git.history import Authorship, last_commits
from notedesk.core.hashing import digest, digest_or_none
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.reading import parse_note
from notedesk.core.notes.source import text_of
from notedesk.core.notes.targets import is_journal
from notedesk.core.paths import read_file
from notedesk.core.reconcile.guidance import block_of
from notedesk.core.review.change import CHANGE, ChangeKind, FileChange, Weight
from notedesk.core.review.difference import extent, new_dangers
from notedesk.core.review.renames import renamed
from notedesk.core.review.watched import Watched, merge_path_of
from notedesk.core.store import events
from notedesk.core.store.accepted import GUIDANCE, Accepted, ReviewArea
from notedesk.core.store.transaction import stale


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
        self.watched.take_first_sight()
        return Accepted(self.workspace.host)

    def changes(self, merging: Collection[str] = ()) -> list[FileChange]:
        """The weightiest first. A path in `merging` shows only as its merge."""
        differing = {
            k: hashes for k, hashes in self.differing.items() if merge_path_of(k) not in merging
        }
        notes = {
            k: hashes for k, hashes in differing.items() if ReviewArea.of(k) is ReviewArea.NOTES
        }
        moves = renamed(
            {key: old for key, (old, new) in notes.items() if old and not new},
            {key: new for key, (old, new) in notes.items() if new and not old},
            self.text_before,
            self._read,
        )
        keys = differing.keys() - set(moves.values())
        found = filter(None, (self._change(key, moves.get(key)) for key in keys))
        return sorted(found, key=lambda c: (c.weight, -c.extent.lost_words, c.path))

    @cached_property
    def differing(self) -> dict[str, tuple[str | None, str | None]]:
        """The hashes of the accepted text and of today's, by key."""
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
        is_values_file = self.workspace.host.is_values_file  # that one has its own item
        return {
            key: hashes
            for key, hashes in found.items()
            if not is_values_file(self.watched.file(key))
        }

    def text_before(self, key: str) -> bytes | None:
        """None for a new file, and also where the accepted text is no longer kept."""
        return self.accepted.text_of(key) if self._earlier is None else self._earlier.get(key)

    def text_now(self, change: FileChange) -> bytes | None:
        """As it was when the change was listed, or else an error."""
        file = self.watched.file(change.key)
        content = None if file.is_dir() else read_file(file)
        if digest_or_none(content) != change.hash:
            raise stale(change.path)
        return content

    def _read(self, key: str) -> bytes | None:
        with suppress(NotedeskError):
            return read_file(self.watched.file(key))
        return None

    def _change(self, key: str, renamed_from: str | None) -> FileChange | None:
        old_hash, new_hash = self.differing[renamed_from or key][0], self.differing[key][1]
        before, after = self.text_before(renamed_from or key), self._read(key)
        if before is not None and before == after and not renamed_from:
            return None  # a person's own edits have made up the difference
        kind = (
            ChangeKind.EDITED
            if old_hash and new_hash
            else ChangeKind.ADDED
            if new_hash
            else ChangeKind.DELETED
        )
        old, new = text_of(before), text_of(after)
        size, card = extent(old, new), self.workspace.tree.index.card(key)
        dangers = new_dangers(old, new) if card is None or card.has(Trait.FLAGGED) else []
        kept_on = self._kept_on(key, before, after) if size.lost_words else None
        applies = {
            Weight.FLAGGED: dangers,
            Weight.OVERWRITES: kept_on,
            Weight.ALWAYS_LOADED: self._is_always_loaded(key, before),
            Weight.DELETED: kind is ChangeKind.DELETED,
            Weight.LOSES_TEXT: size.lost_words,
            Weight.ORDINARY: not is_journal(key),
        }
        authorship = self._authorships.get(key)
        return FileChange(
            key=key,
            path=self.watched.name(key),
            kind=kind,
            hash=new_hash,
            renamed_from=renamed_from,
            extent=size,
            weight=next((weight for weight, holds in applies.items() if holds), Weight.JOURNAL),
            dangers=dangers,
            kept_on=kept_on,
            when=clock.parse_timestamp(authorship.timestamp) if authorship else self._modified(key),
            authorship=authorship,
        )

    def _is_always_loaded(self, key: str, before: bytes | None) -> bool:
        tree = self.workspace.tree
        if key in (GUIDANCE, tree.main_index) or key in ("AGENTS.md", "CLAUDE.md"):
            return True
        was_pinned = before and b"inned" in before and parse_note(key, before).pinned
        return bool(was_pinned or ((card := tree.index.card(key)) and card.has(Trait.PINNED)))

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
        return last_commits(self.workspace.host.tree, self.workspace.host.cache)
