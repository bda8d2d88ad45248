"""The text of each file that a person last accepted: its first sight, and then the journal.

Nothing else is stored, so accepting is as atomic as any plan, and an undo takes it back.
A file's *key* is its path in the tree, `/guidance`, or `/skills/` and its path among the skills.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest_or_none
from notedesk.core.markdown.links import is_markdown
from notedesk.core.settings.host import Host
from notedesk.core.settings.options import TREE_FILE
from notedesk.core.store.carried import Unread
from notedesk.core.store.first_sight import FirstSight, is_stand_in
from notedesk.core.store.journal import JournalEntry, read_journal
from notedesk.core.store.own_edits import with_own_edit
from notedesk.core.store.plan import Actor, Change, Plan
from notedesk.core.store.versions import VersionStore

GUIDANCE, SKILLS = "/guidance", "/skills/"


class ReviewArea(StrEnum):
    NOTES = "notes"
    GUIDANCE = "guidance"
    SKILLS = "skills"
    SETTINGS = "settings"

    @staticmethod
    def of(key: str) -> "ReviewArea":
        if key == GUIDANCE:
            return ReviewArea.GUIDANCE
        if key == TREE_FILE:
            return ReviewArea.SETTINGS
        return ReviewArea.SKILLS if key.startswith(SKILLS) else ReviewArea.NOTES


class Mark(NamedTuple):
    hash: str | None  # None where the file is accepted as absent
    timestamp: str
    # What a person or `sync` has since written on top of an edit that nobody has read.
    own_edits: tuple[tuple[str, str], ...] = ()


class Accepted:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._first = FirstSight(host)
        self._versions = VersionStore(host)
        self.sights = self._first.areas()
        self._marks: dict[str, Mark] = {}
        self._past: list[tuple[str, Mark]] = []
        self.replaced: dict[str, dict[str, Mark]] = {}  # by each entry's id; its undo needs them
        for area, sight in self.sights.items():
            for entry, withdrawn in _standing(read_journal(host, sight.last_entry).entries):
                self._follow(entry, area, withdrawn)

    def hashes(self) -> dict[str, str]:
        """Of every file that is accepted as present."""
        found = dict(self._first_hashes)
        for key, mark in self._marks.items():
            if mark.hash:
                found[key] = mark.hash
            else:
                found.pop(key, None)
        return found

    def mark(self, key: str) -> Mark:
        sight = self.sights.get(ReviewArea.of(key))
        return self._marks.get(key) or Mark(
            self._first_hashes.get(key), sight.timestamp if sight else ""
        )

    def text_of(self, key: str) -> bytes | None:
        """With the person's own later edits, so far as they can be told from the unread ones."""
        hash_, _, own_edits = self.mark(key)
        content = self.content(hash_)
        last, earlier = ("", ""), content
        for before, after in own_edits:
            old, new, was = self.content(before), self.content(after), content
            if content is None or old is None or new is None:
                continue
            if content != old and last == (after, before):  # a retire and its restore leave nothing
                content = earlier
            else:
                with suppress(NotedeskError):
                    content = with_own_edit(content, old, new)
            last, earlier = (before, after), was
        return content

    def with_unread_apart(self, entry: JournalEntry, plan: Plan) -> JournalEntry:
        """The plan's entry, in which each step says what is left without the unread text in it."""
        files = [(key, c) for c in plan.changes for key in self._keys_of(_real(c), c.name)]
        is_read = {key: digest_or_none(c.before) == self.mark(key).hash for key, c in files}
        unread = Unread(
            (c.before if is_read[key] else self.text_of(key), c.before)
            for key, c in files
            if c.before and key not in entry.accepts and not all(is_read.values())
        )
        moves, texts = _moves(entry), {change.name: change.before for change in plan.changes}
        read = {}
        for key, change in files if unread else ():
            if change.after and change.writes:
                origin = moves.get(change.name) if change.before is None else None
                before, accepted = texts.get(origin or change.name), self.text_of(origin or key)
                if (rest := unread.taken_out(accepted, before, change.after)) != change.after:
                    read[change.name] = self._versions.put(rest)
        steps = tuple(replace(step, read=read.get(step.name)) for step in entry.steps)
        return replace(entry, steps=steps)

    def mode_of(self, key: str) -> int | None:
        return self._first.mode_of(key)

    def versions_of(self, key: str) -> list[tuple[str, bytes]]:
        """Each text that was ever accepted and is still kept, with when. Oldest first."""
        sight = self.sights.get(ReviewArea.of(key))
        first = [Mark(self._first_hashes.get(key), sight.timestamp)] if sight else []
        marks = (*first, *(mark for own, mark in self._past if own == key))
        texts = ((mark.timestamp, self.content(mark.hash)) for mark in marks)
        return [(timestamp, text) for timestamp, text in texts if text is not None]

    def content(self, hash_: str | None) -> bytes | None:
        kept = self._versions.get(hash_) if hash_ else None
        content = self._first.text(hash_) if hash_ and kept is None else kept
        return None if is_stand_in(content) else content

    def marks(self) -> Iterator[Mark]:
        """Those that are newer than the first sight."""
        return iter(self._marks.values())

    def _follow(self, entry: JournalEntry, area: str, withdrawn: set[str]) -> None:
        replaced = self.replaced.setdefault(entry.id, {})
        for key, mark in dict(self._written(entry)).items():
            if ReviewArea.of(key) == area and key not in withdrawn:
                replaced[key], self._marks[key] = self.mark(key), mark
                self._past.append((key, mark))

    def _written(self, entry: JournalEntry) -> Iterator[tuple[str, Mark]]:
        moves, before = _moves(entry), {step.name: step.before for step in entry.steps}
        # A move onto a note whose deletion is unread would hide that. So both its ends wait.
        hiding = (s.name for s in entry.steps if s.before is None and self.mark(s.name).hash)
        waiting = {name for new in hiding if new in moves for name in (new, moves[new])}
        for step in (step for step in entry.steps if step.name not in waiting):
            # A move carries over whatever is unread in the note.
            origin = moves.get(step.name) if step.before is None else None
            after = step.read or step.after
            for key in self._keys_of(step.file, step.name):
                was, mark = before.get(origin or step.name), self.mark(origin or key)
                if after is None or was == mark.hash:
                    yield key, Mark(after, entry.timestamp)
                elif was:
                    yield key, mark._replace(own_edits=(*mark.own_edits, (was, after)))
        if entry.by is Actor.PERSON:
            yield from ((key, Mark(new, entry.timestamp)) for key, new in entry.accepts.items())

    def _keys_of(self, real: str, name: str) -> set[str]:
        """A file may have several, through symlinks."""
        file, (tree, guidance, skills) = Path(real), self._places
        if file.is_relative_to(skills):
            return {SKILLS + str(file.relative_to(skills))}
        names = {str(file.relative_to(tree))} if file.is_relative_to(tree) else set()
        is_beside = name.startswith("~/") and self._first_hashes.get(name)
        if is_beside or os.path.realpath(tree / name) == real:
            names.add(name)
        notes = {own for own in names if is_markdown(own) and "/." not in f"/{own}"}
        notes |= names & {TREE_FILE}
        return notes | {GUIDANCE} if file == guidance else notes

    @cached_property
    def _first_hashes(self) -> dict[str, str]:
        return self._first.hashes()

    @cached_property
    def _places(self) -> tuple[Path, Path, Path]:
        host = self._host
        return host.tree.resolve(), host.agents_file.resolve(), host.skills.resolve()


def _standing(entries: Sequence[JournalEntry]) -> Iterator[tuple[JournalEntry, set[str]]]:
    """Those that a person knows of and has not undone, each with the keys that it accepts no more.

    An acceptance covers the file's earlier edits too, so it falls when an earlier one is undone.
    """
    origins: dict[str, str] = {}
    decided: dict[str, int] = {}  # when each was last done, undone or redone
    undone: set[str] = set()
    for at, entry in enumerate(entries):
        origin = entry.id if entry.is_unread else origins.get(entry.undoes or "", entry.id)
        origins[entry.id], decided[origin] = origin, at
        undone ^= {origin} - {entry.id}
    withdrawn: dict[str, int] = {}
    for entry in (entry for entry in entries if entry.id in decided and not entry.is_unread):
        at = decided[entry.id]
        if entry.id in undone:
            withdrawn |= {key: max(at, withdrawn.get(key, 0)) for key in entry.accepts}
        else:
            yield entry, {key for key in entry.accepts if withdrawn.get(key, 0) > at}


def _moves(entry: JournalEntry) -> dict[str, str]:
    """Old names, by the new."""
    return {event["notedesk"].get("renamedTo"): event["path"] for event in entry.events}


def _real(change: Change) -> str:
    return os.path.realpath(change.file)
