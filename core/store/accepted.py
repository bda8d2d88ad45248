"""The track of what a person last accepted: each file's first sight, and then their plans.

A file's *key* is its path in the tree, `/guidance`, or `/skills/` and its path among the skills.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import TREE_FILE
from notedesk.core.store import journal
from notedesk.core.store.baselines import Baselines, Standing
from notedesk.core.store.carried import Unread
from notedesk.core.store.first_sight import FirstTexts, is_stand_in
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.store.state import areas_seen, note_areas_seen
from notedesk.core.store.versions import VersionStore
from notedesk.core.text.markdown.links import is_markdown

GUIDANCE, SKILLS = "/guidance", "/skills/"
_UNKNOWN = "unknown"  # in place of a hash, once the first sight was lost
_NOTHING = digest_or_none(b"")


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
    timestamp: str = ""  # not stored for the first sight
    # What a person or `sync` has since written on top of an edit that nobody has read.
    own_edits: tuple[tuple[str, str], ...] = ()
    mode: int | None = None  # at the first sight


class Sight(NamedTuple):
    timestamp: str
    last_entry: int  # of the journal, at that moment


class Accepted(Baselines[Mark]):
    name, row = "accepted", Mark

    @cached_property
    def sights(self) -> dict[str, Sight]:
        """By area."""
        return {area: Sight(*sight) for area, sight in (self.about or {}).items()}

    def hashes(self) -> dict[str, str]:
        """Of every file that is accepted as present."""
        return {key: hash_ for key, (hash_, _) in self._all().items() if hash_}

    def mark(self, key: str) -> Mark:
        return self._dated(key, self.get(key) or Mark(None))

    def text_of(self, key: str) -> bytes | None:
        """With the person's own later edits, so far as they can be told from the unread ones."""
        hash_, _, own_edits, _ = self.mark(key)
        content = self.content(hash_)
        last, earlier = ("", ""), content
        for before, after in own_edits:
            old, new, was = self.content(before), self.content(after), content
            if content is None or old is None or new is None:
                continue
            if content != old and last == (after, before):  # a retire and its restore leave nothing
                content = earlier
            else:
                from notedesk.core.store.own_edits import with_own_edit  # rare, and slow to import

                with suppress(NotedeskError):
                    content = with_own_edit(content, old, new)
            last, earlier = (before, after), was
        return content

    def with_unread_apart(self, entry: JournalEntry, plan: Plan) -> JournalEntry:
        """The plan's entry, in which each step says what is left without the unread text in it."""
        files = [(key, c) for c in plan.changes for key in self._keys_of(str(c.real), c.name)]
        is_read = {key: digest_or_none(c.before) == self.mark(key).hash for key, c in files}
        unread = Unread(
            (c.before if is_read[key] else self.text_of(key), c.before)
            for key, c in files
            if c.before and key not in entry.accepts and not all(is_read.values())
        )
        moves, texts = entry.renames, {change.name: change.before for change in plan.changes}
        read = {}
        for key, change in files if unread else ():
            if change.after and change.writes:
                origin = moves.get(change.name) if change.before is None else None
                before, accepted = texts.get(origin or change.name), self.text_of(origin or key)
                if (rest := unread.taken_out(accepted, before, change.after)) != change.after:
                    read[change.name] = VersionStore(self.host).put(rest)
        steps = tuple(replace(step, read=step.read or read.get(step.name)) for step in entry.steps)
        return replace(entry, steps=steps)

    def mode_of(self, key: str) -> int | None:
        return next((mark.mode for mark in self.past(key)), None)

    def versions_of(self, key: str) -> list[tuple[str, bytes]]:
        """Each text that was ever accepted and is still kept, with when. Oldest first."""
        marks = (self._dated(key, mark) for mark in self.past(key))
        texts = ((mark.timestamp, self.content(mark.hash)) for mark in marks)
        return [(timestamp, text) for timestamp, text in texts if text is not None]

    def content(self, hash_: str | None) -> bytes | None:
        kept = VersionStore(self.host).get(hash_) if hash_ else None
        content = FirstTexts(self.host).text(hash_) if hash_ and kept is None else kept
        return None if is_stand_in(content) else content

    def sees(self, entry: JournalEntry) -> bool:
        return not entry.is_unread

    def follows_undo(self, entry: JournalEntry) -> bool:
        """One that was merged with later changes gives texts that no other entry has."""
        return bool(entry.accepts)

    def moves(self, standing: Standing) -> Iterator[tuple[str, Mark]]:
        number, entry, withdrawn = standing
        areas = {area for area, sight in self.sights.items() if number > sight.last_entry}
        for key, mark in self._written(entry) if areas else ():
            if ReviewArea.of(key) in areas and key not in withdrawn:
                yield key, mark

    def versions_in(self, row: Mark) -> Iterable[str | None]:
        return row.hash, *chain.from_iterable(row.own_edits)

    def _dated(self, key: str, mark: Mark) -> Mark:
        sight = self.sights.get(ReviewArea.of(key))
        return mark if mark.timestamp or not sight else mark._replace(timestamp=sight.timestamp)

    def _written(self, entry: JournalEntry) -> Iterator[tuple[str, Mark]]:
        moves, before = entry.renames, {step.name: step.before for step in entry.steps}
        # A move onto a note whose deletion is unread would hide that. So both its ends wait.
        hiding = (s.name for s in entry.steps if s.before is None and self.mark(s.name).hash)
        waiting = {name for new in hiding if new in moves for name in (new, moves[new])}
        for step in (s for s in entry.steps if s.name not in waiting and not entry.undoes):
            # A move carries over whatever is unread in the note.
            origin = moves.get(step.name) if step.before is None else None
            after = step.read or step.after
            if step.before is None and step.read == _NOTHING and not origin:
                continue  # all of it is unread, so it is a new file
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
        if self.host.holds_instructions:
            return {name}
        file, (tree, guidance, skills) = Path(real), self._places
        if file.is_relative_to(skills):
            return {SKILLS + str(file.relative_to(skills))}
        names = {str(file.relative_to(tree))} if file.is_relative_to(tree) else set()
        is_beside = name.startswith("~/") and self.get(name)
        if is_beside or os.path.realpath(tree / name) == real:
            names.add(name)
        notes = {own for own in names if is_markdown(own) and "/." not in f"/{own}"}
        notes |= names & {TREE_FILE}
        return notes | {GUIDANCE} if file == guidance else notes

    @cached_property
    def _places(self) -> tuple[Path, Path, Path]:
        host = self.host
        return host.tree.resolve(), host.agents_file.resolve(), host.skills.resolve()


def take_first_sight(
    host: Host,
    files: Mapping[ReviewArea, Iterable[tuple[str, Path]]],
    accepted_elsewhere: Mapping[str, bytes | None] = {},
) -> None:
    """What is there when an area is first seen counts as accepted. Only then are its files listed."""
    unseen = files.keys() - (Accepted.about_in(host) or {}).keys()
    lost, now, last_entry = areas_seen(host), clock.timestamp(), journal.last_number(host)
    marks: dict[str, Mark] = {}
    for area in unseen:
        if area in lost:  # a second sight vouches for nothing: only what plans accepted counts
            marks |= {key: Mark(_UNKNOWN) for key, _ in files[area]}
        else:
            copied = FirstTexts(host).copy(files[area]).items()
            marks |= {key: Mark(hash_, mode=mode) for key, (hash_, mode) in copied}
    if unseen:
        with own_lock(host):
            accepted = Accepted(host)
            unseen -= accepted.sights.keys()  # another process may have been quicker
            sights = {str(area): Sight(now, 0 if area in lost else last_entry) for area in unseen}
            every = accepted.sights | sights
            marks |= _kept(host, accepted_elsewhere)
            marks = {key: mark for key, mark in marks.items() if ReviewArea.of(key) in unseen}
            accepted.note(marks, every, since=min(sight.last_entry for sight in every.values()))
    note_areas_seen(host, files)


def add_to_first_sight(host: Host, texts: Mapping[str, bytes | None]) -> None:
    """For files that came under review later."""
    with own_lock(host):
        accepted = Accepted(host)
        since = min(sight.last_entry for sight in accepted.sights.values())
        accepted.note(_kept(host, texts), accepted.sights, since=since)


def _kept(host: Host, texts: Mapping[str, bytes | None]) -> dict[str, Mark]:
    put = VersionStore(host).put
    return {key: Mark(None if text is None else put(text)) for key, text in texts.items()}


def file_of(host: Host, key: str) -> Path:
    if key == GUIDANCE:
        return host.agents_file
    if key.startswith(SKILLS):
        return host.skills / key.removeprefix(SKILLS)
    return host.file(key)
