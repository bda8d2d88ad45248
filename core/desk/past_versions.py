"""A file's past texts: from git, our journal and transcripts, and those that a person accepted."""

import heapq
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.file_log import Revision, revisions
from notedesk.core.base.git.run import GitError
from notedesk.core.base.paths import read_file
from notedesk.core.curate.actions import NoteActions
from notedesk.core.desk.inventory import review_key
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.review.origins.earlier import as_saved
from notedesk.core.review.origins.story import Provenance, passages_of, story_of_version
from notedesk.core.review.origins.telling import WriteOrigin
from notedesk.core.review.origins.wildcards import writes_to
from notedesk.core.review.origins.writes import AgentWrite, Writes
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.journal import JournalEntry, Step, entries
from notedesk.core.store.plan import Actor, Change, Plan
from notedesk.core.store.transcript_access import has_transcripts
from notedesk.core.store.versions import VersionStore

_MOST, _FEWEST, _BYTES_HELD = 300, 3, 16 * 2**20
_WHO = {Actor.PERSON: "a person", Actor.AGENT: "an agent", Actor.POLICY: "sync"}


@dataclass(frozen=True)
class PastVersion:
    content: bytes
    when: datetime
    what: str
    who: str = ""
    commit: str = ""
    was_accepted: bool = False


class PastVersions:
    def __init__(self, snapshot: Snapshot, key: str) -> None:
        """`key` is an entry of the inventory."""
        self._snapshot, self._key = snapshot, key
        self._extra = snapshot.inventory.extras.get(key)
        self.name = self._extra.name if self._extra else key
        self._file = self._extra.file if self._extra else snapshot.tree.file(key)
        if (now := read_file(self._file)) is None:
            raise NotedeskError(f"{self.name} is gone.", "Refresh the list.")
        self.now = now
        self.notices: list[str] = []
        self._limit = min(max(_BYTES_HELD // max(len(now), 1), _FEWEST), _MOST)
        self._steps = list(self._own_steps())
        self._writes: Writes | None = None
        self._by_agents: list[AgentWrite] = []
        try:
            if has_transcripts(snapshot.host) and (writes := Writes(snapshot)).sessions.has_any:
                self._writes = writes
                self._by_agents = [*islice(writes_to(writes, self._file), _MOST)]
        except (NotedeskError, OSError) as error:
            self.notices.append(f"Transcripts could not be read. {error}")
        self.versions = self._gathered()  # newest first

    def restore(self, version: PastVersion) -> Plan:
        if version.content == self.now:
            raise NotedeskError(f"{self.name} already has that text.", "Choose another version.")
        title = f"Restored {self.name} as of {clock.minute(clock.timestamp(version.when))}"
        if self._extra:
            return Plan(title, (Change(self._file, self.name, self.now, version.content),))
        plan = NoteActions(self._snapshot, self._key).rewrite(self.now, version.content)
        return replace(plan, title=title)

    @property
    def has_writes(self) -> bool:
        return bool(self._by_agents)

    def story(self, version: PastVersion, before: bytes) -> Provenance | None:
        """None where no session concerns the tree."""
        if self._writes is None:
            return None
        texts = text_of(before), text_of(version.content)
        return story_of_version(self._writes, self._until(version), *texts)

    def passages(self, version: PastVersion) -> list[tuple[int, WriteOrigin | None]]:
        own, text = self._until(version), text_of(version.content)
        return list(passages_of(self._writes, own, text)) if self._writes and own else []

    def _until(self, version: PastVersion) -> list[AgentWrite]:
        if version.content == self.now:
            return self._by_agents
        return [w for w in self._by_agents if w.when and w.when <= version.when + clock.SLACK]

    def _recorded(self) -> Iterator[PastVersion]:
        for write in self._by_agents:
            original = write.edits[0].original if write.edits else None
            if write.when and (content := as_saved(original, self.now)):
                yield PastVersion(content, write.when, f"Before {write.agent} changed it")

    def _gathered(self) -> list[PastVersion]:
        """A text is listed once, by the source that knows most of it. Git may list one again."""
        committed, accepted = self._committed(), list(self._accepted())
        modified = datetime.fromtimestamp(self._file.stat().st_mtime, UTC)
        current = PastVersion(self.now, modified, "As it is now")
        known, others = {version.content for version in committed}, []
        for version in (
            *self._written(),
            *accepted,
            *self._overwritten(),
            current,
            *self._recorded(),
        ):
            if version.content not in known:
                known.add(version.content)
                others.append(version)
        others.sort(key=lambda version: version.when, reverse=True)
        merged = list(heapq.merge(others, committed, key=lambda v: v.when, reverse=True))
        present = next(version for version in merged if version.content == self.now)
        if present is not merged[0]:  # an old text is back, or a clock was wrong
            merged = [current, *(version for version in merged if version is not current)]
        if len(merged) >= self._limit:
            self.notices.append(f"Only the newest {self._limit} versions are listed.")
        reviewed = {version.content for version in accepted}
        return [replace(v, was_accepted=v.content in reviewed) for v in merged[: self._limit]]

    def _committed(self) -> list[PastVersion]:
        # Git does not yet know of a move that we made and that nobody has committed.
        files = dict.fromkeys([self._file, *(Path(step.file) for _, step in self._steps)])
        try:
            found = next(filter(None, (revisions(file, self._limit) for file in files)), [])
        except GitError as error:
            self.notices.append(f"Git's versions are missing. {error.message}")
            return []
        return [
            PastVersion(r.content, r.when, _subject(r, found[0]), r.author, r.commit) for r in found
        ]

    def _written(self) -> Iterator[PastVersion]:
        """Each text, from when we first wrote it."""
        for entry, step in reversed(self._steps):
            if not entry.undoes and (content := self._kept(step.after)) is not None:
                yield PastVersion(content, _moment(entry.timestamp), entry.title, _WHO[entry.by])

    def _overwritten(self) -> Iterator[PastVersion]:
        for entry, step in reversed(self._steps):
            if (content := self._kept(step.before)) is not None:
                when = _moment(entry.timestamp)
                if step.modified:
                    when = min(when, datetime.fromtimestamp(step.modified / 1e9, UTC))
                yield PastVersion(content, when, f"Before: {entry.title}")

    def _accepted(self) -> Iterator[PastVersion]:
        accepted = Accepted(self._snapshot.host)
        names = () if self._extra else (step.name for _, step in self._steps)
        for key in reversed(dict.fromkeys(map(review_key, (self._key, *names)))):
            for timestamp, content in accepted.versions_of(key)[-self._limit :]:
                yield PastVersion(content, _moment(timestamp), "As it was reviewed or first seen")

    def _own_steps(self) -> Iterator[tuple[JournalEntry, Step]]:
        return islice(self._steps_through_moves(), self._limit)

    def _steps_through_moves(self) -> Iterator[tuple[JournalEntry, Step]]:
        """Newest first."""
        name, file = self.name, os.path.realpath(self._file)
        for entry in reversed(entries(self._snapshot.host)):
            yield from ((entry, step) for step in entry.steps if step.file == file)
            moves = {event["notedesk"].get("renamedTo"): event["path"] for event in entry.events}
            gone = (s for s in entry.steps if s.name == moves.get(name) and s.after is None)
            if origin := next(gone, None):
                name, file = origin.name, origin.file
                yield entry, origin

    def _kept(self, key: str | None) -> bytes | None:
        return VersionStore(self._snapshot.host).get(key) if key else None


def _subject(revision: Revision, newest: Revision) -> str:
    return revision.subject + (f" (as {revision.name})" if revision.name != newest.name else "")


def _moment(timestamp: str) -> datetime:
    return clock.parse_timestamp(timestamp) or datetime.fromtimestamp(0, UTC)
