"""A tree's branch of the mirror, as notes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple, NotRequired, TypedDict

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.store import Store, StoredCommit
from notedesk.core.base.hashing import digest, digest_or_none
from notedesk.core.base.records import typed
from notedesk.core.base.strings import count, one_line, printable, shorten
from notedesk.core.sync.mirror.layouts import Encrypted, Facts, Layout
from notedesk.core.sync.mirror.machines import Machine
from notedesk.core.text.merge.difference import Version, Versions

FORMAT = 2
_FORMATS_READ = (1, 2)
OFFERS = ".waiting/"  # then a machine's id, and the file that the note would be
_LATEST = 2**33  # seconds; a later time is nobody's, and not every disk can store it


class _Told(TypedDict):
    """Format 1 has only the first four."""

    format: int
    machine: str
    followed: str
    modified: dict[str, int]
    id: NotRequired[str | None]
    machines: NotRequired[dict[str, Machine] | None]
    private: NotRequired[dict[str, int] | None]
    standing: NotRequired[dict[str, str | None] | None]
    undone: NotRequired[list[str] | None]
    purges: NotRequired[int | None]
    purge: NotRequired[Any]


class Origin(NamedTuple):
    """Who last changed a note in the remote."""

    machine: str  # empty for a commit that was made by hand
    modified: int  # seconds

    @classmethod
    def told(cls, machine: str, modified: int) -> "Origin":
        return cls(shorten(printable(one_line(machine)), 40), min(max(modified, 0), _LATEST))

    @property
    def when(self) -> datetime:
        return datetime.fromtimestamp(self.modified, UTC)


class Outgoing(NamedTuple):
    content: bytes | None
    modified: int  # seconds


class Branch:
    """As of one commit, or of none where nothing has been sent yet."""

    def __init__(self, store: Store, layout: Layout, tip: str) -> None:
        self.tip = tip
        self.store, self.layout = store, layout
        self._contents: dict[str, bytes | None] = {}  # by blob
        self._facts: dict[str, Facts | None] = {}  # by commit

    @classmethod
    def fetched(cls, store: Store, layout: Layout, tips: Mapping[str, str]) -> "Branch":
        wanted = [layout.branch] if layout.branch in tips else []
        branch = cls(store, layout, store.fetch(wanted).get(layout.branch, ""))
        if branch.tip:
            branch._check_tip()
        return branch

    def as_of(self, commit: str) -> "Branch":
        return Branch(self.store, self.layout, commit)

    @cached_property
    def log(self) -> list[StoredCommit]:
        """Newest first."""
        return self.store.log(self.tip) if self.tip else []

    @property
    def machines(self) -> dict[str, Machine]:
        told: dict[str, Machine] = self._latest.get("machines") or {}
        return {
            id_: machine._replace(offers=[offer for offer in machine.offers if any(offer[:3])])
            for id_, machine in told.items()
        }

    @property
    def purges(self) -> int:
        """How often its history was rewritten to take something out."""
        return self._latest.get("purges") or 0

    def descends_from(self, commit: str) -> bool:
        if not commit or commit == self.tip:
            return True
        return bool(self.tip) and self.store.has_in_history(commit, self.tip)

    def versions(self, known: Versions) -> dict[str, Version]:
        """Only the files that are not among `known` are read."""
        stored_files = self.store.files(self.tip).items() if self.tip else ()
        files = {file: blob for file, blob in stored_files if not file.startswith(OFFERS)}
        unchanged = {(self.layout.file_of(v.path), v.blob): v for v in known.values()}
        found = [unchanged[file] for file in files.items() if file in unchanged]
        others = {file: blob for file, blob in files.items() if (file, blob) not in unchanged}
        stored = self.store.read(others.values())
        for file, blob in others.items():
            if note := self.layout.unpacked(file, stored[blob]):
                path, self._contents[blob] = note
                found.append(Version(path, digest(note[1]), blob))
        return {version.path: version for version in found}

    def preload(self, versions: Iterable[Version]) -> None:
        """One process for many texts."""
        wanted = {v.blob: v.path for v in versions if v.blob not in self._contents}
        stored = self.store.read(wanted)
        for blob, path in wanted.items():
            file = self.layout.file_of(path)
            note = self.layout.unpacked(file, stored[blob]) if blob in stored else None
            self._contents[blob] = note[1] if note else None

    def read(self, version: Version) -> bytes | None:
        self.preload([version])
        return self._contents[version.blob]

    def once_had(self, texts: Iterable[Version]) -> dict[str, Version]:
        """Those of these local texts that were ever in the remote at their path, as it had them."""
        past = [
            text._replace(blob=blob)
            for text in texts
            for file in [self.layout.file_of(text.path)]
            for commit in self._history.get(file, ())
            if (blob := commit.changed[file])
        ]
        self.preload(past)
        return {old.path: old for old in past[::-1] if digest_or_none(self.read(old)) == old.hash}

    def changes_since(self, version: Version) -> int:
        file = self.layout.file_of(version.path)
        return [commit.changed[file] for commit in self._history[file]].index(version.blob)

    def undid_a_sync_of(self, path: str, machine_id: str) -> bool:
        """Whether its last change was an undo, elsewhere, of what that machine had sent."""
        commits = self._history.get(self.layout.file_of(path), [])[:2]
        last, before = (*(self.facts_of(commit) or {} for commit in commits), {}, {})[:2]
        return path in (last.get("undone") or ()) and before.get("id") == machine_id

    def origin(self, path: str) -> Origin:
        commit = next(iter(self._history.get(self.layout.file_of(path), ())), None)
        facts = self.facts_of(commit) if commit else None
        made = commit.time if commit else 0
        machine, modified = (
            (facts["machine"], facts["modified"].get(path, made)) if facts else ("", made)
        )
        return Origin.told(machine, modified)

    def told_since(self, commit: str) -> list[tuple[str, Facts]]:
        """Each later commit that a machine made, with what it says. Newest first."""
        later = takewhile(lambda each: each.id != commit, self.log) if commit != self.tip else ()
        return [(each.id, facts) for each in later if (facts := self.facts_of(each))]

    def commit(
        self,
        changes: Mapping[str, Outgoing],
        facts: Facts,
        machines: dict[str, Machine],
        offered: Mapping[str, bytes | None],
    ) -> tuple[str, dict[str, Version | None]]:
        """A commit on the tip, not yet pushed, and what each path is in it.

        This machine's offers in `machines` are given their blobs.
        """
        layout, parent, own = self.layout, self.tip or None, facts["id"]
        files: dict[str, bytes | None] = {} if parent else {**layout.first_files()}
        notes = {path: change.content for path, change in changes.items()}
        for folder, texts in (("", notes), (f"{OFFERS}{own}/", offered)):
            for path, text in texts.items():
                files[folder + layout.file_of(path)] = (
                    None if text is None else layout.packed(path, text)
                )
        tree = self.store.write_tree(parent, files)
        blobs = self.store.files(tree)
        for number, offer in enumerate(machines[own].offers):
            if offer.text:
                blob = blobs[f"{OFFERS}{own}/{layout.file_of(offer.text.path)}"]
                machines[own].offers[number] = offer._replace(text=offer.text._replace(blob=blob))
        modified = {path: change.modified for path, change in changes.items()}
        whole = {
            "format": FORMAT,
            "modified": modified,
            "machines": machines,
            "purges": self.purges,
        }
        what = count(len(changes), "note") if changes else "synced"
        message = layout.message(
            f"{one_line(facts['machine'])}: {what}", facts | whole, tree, self.tip
        )
        return self.store.commit(tree, parent, message), {
            path: None if text is None else Version(path, digest(text), blobs[layout.file_of(path)])
            for path, text in notes.items()
        }

    def _check_tip(self) -> None:
        [commit] = self.store.log(self.tip, 1)
        facts = self.layout.facts(commit)
        if facts and facts.get("format") not in _FORMATS_READ:
            raise NotedeskError("A newer Notedesk has written to the mirror.", "Upgrade Notedesk.")
        if facts is None and isinstance(self.layout, Encrypted):
            sealed = next((c.id for c in self.store.log(self.tip) if self.layout.facts(c)), "")
            branch = self.layout.branch
            raise NotedeskError(
                f"The mirror was tampered with: commit {self.tip[:12]} was not made with your key.",
                f"Find out who can push to it, then reset its branch {branch} to {sealed[:12]}."
                if sealed
                else f"Find out who can push to it, then delete its branch {branch}.",
            )

    def facts_of(self, commit: StoredCommit) -> Facts | None:
        if commit.id not in self._facts:
            told = typed(self.layout.facts(commit), _Told)
            self._facts[commit.id] = dict(told) if told else None
        return self._facts[commit.id]

    @cached_property
    def _latest(self) -> Facts:
        """What the last commit of a machine says. Later ones were made by hand."""
        newest = self.store.log(self.tip, 1) if self.tip else []
        found = next(filter(None, map(self.facts_of, newest)), None)
        return found or next(filter(None, map(self.facts_of, self.log)), {})

    @cached_property
    def _history(self) -> dict[str, list[StoredCommit]]:
        """The commits that changed each file, newest first."""
        history = defaultdict(list)
        for commit in self.log:
            for file in commit.changed:
                history[file].append(commit)
        return dict(history)
