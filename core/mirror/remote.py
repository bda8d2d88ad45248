"""A tree's branch of the mirror, as notes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.git.store import Store, StoredCommit
from notedesk.core.hashing import digest, digest_or_none
from notedesk.core.mirror.differences import Version, Versions
from notedesk.core.mirror.layouts import Encrypted, Facts, Layout
from notedesk.core.shapes import has_shape
from notedesk.core.text import count, one_line, printable, shorten

FORMAT = 1
_FACTS = {"format": int, "machine": str, "followed": str, "modified": dict[str, int]}
_RECENT = 100  # commits
_LATEST = 2**33  # seconds; a later time is nobody's, and not every disk can store it


class Origin(NamedTuple):
    """Who last changed a note in the remote."""

    machine: str  # empty for a commit that was made by hand
    modified: int  # seconds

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
        self._store, self._layout = store, layout
        self._contents: dict[str, bytes | None] = {}  # by blob
        self._facts: dict[str, Facts | None] = {}  # by commit

    @classmethod
    def fetched(cls, store: Store, layout: Layout, tips: Mapping[str, str]) -> "Branch":
        wanted = [layout.branch] if layout.branch in tips else []
        branch = cls(store, layout, store.fetch(wanted).get(layout.branch, ""))
        if branch.tip:
            branch._check_tip()
        return branch

    def descends_from(self, commit: str) -> bool:
        if not commit or commit == self.tip:
            return True
        return bool(self.tip) and self._store.has_in_history(commit, self.tip)

    def versions(self, known: Versions) -> dict[str, Version]:
        """Only the files that are not among `known` are read."""
        files = self._store.files(self.tip) if self.tip else {}
        unchanged = {(self._layout.file_of(v.path), v.blob): v for v in known.values()}
        found = [unchanged[file] for file in files.items() if file in unchanged]
        others = {file: blob for file, blob in files.items() if (file, blob) not in unchanged}
        stored = self._store.read(others.values())
        for file, blob in others.items():
            if note := self._layout.unpacked(file, stored[blob]):
                path, self._contents[blob] = note
                found.append(Version(path, digest(note[1]), blob))
        return {version.path: version for version in found}

    def preload(self, versions: Iterable[Version]) -> None:
        """One process for many texts."""
        wanted = {v.blob: v.path for v in versions if v.blob not in self._contents}
        stored = self._store.read(wanted)
        for blob, path in wanted.items():
            file = self._layout.file_of(path)
            note = self._layout.unpacked(file, stored[blob]) if blob in stored else None
            self._contents[blob] = note[1] if note else None

    def read(self, version: Version) -> bytes | None:
        self.preload([version])
        return self._contents[version.blob]

    def once_had(self, texts: Iterable[Version]) -> dict[str, Version]:
        """Those of these local texts that were ever in the remote at their path, as it had them."""
        past = [
            text._replace(blob=blob)
            for text in texts
            for file in [self._layout.file_of(text.path)]
            for commit in self._history.get(file, ())
            if (blob := commit.changed[file])
        ]
        self.preload(past)
        return {old.path: old for old in past if digest_or_none(self.read(old)) == old.hash}

    def origin(self, path: str) -> Origin:
        commit = next(iter(self._history.get(self._layout.file_of(path), ())), None)
        facts = self._facts_of(commit) if commit else None
        made = commit.time if commit else 0
        machine, modified = (
            (facts["machine"], facts["modified"].get(path, made)) if facts else ("", made)
        )
        return Origin(shorten(printable(one_line(machine)), 40), min(max(modified, 0), _LATEST))

    def followed_since(self, commit: str) -> list[str]:
        """The commits of shared that the machines had followed when they pushed. Newest first."""
        log = self._store.log(self.tip, _RECENT) if self.tip not in ("", commit) else []
        pushed = map(self._facts_of, takewhile(lambda each: each.id != commit, log))
        return [facts["followed"] for facts in pushed if facts and facts["followed"]]

    def commit(
        self, changes: Mapping[str, Outgoing], machine: str, followed: str
    ) -> tuple[str, dict[str, Version | None]]:
        """A commit on the tip, not yet pushed, and what each path is in it."""
        layout, parent = self._layout, self.tip or None
        files: dict[str, bytes | None] = {} if parent else {**layout.first_files()}
        for path, (content, _) in changes.items():
            files[layout.file_of(path)] = None if content is None else layout.packed(path, content)
        tree = self._store.write_tree(parent, files)
        modified = {path: change.modified for path, change in changes.items()}
        facts = {"format": FORMAT, "machine": machine, "followed": followed, "modified": modified}
        subject = f"{one_line(machine)}: {count(len(changes), 'note')}"
        commit = self._store.commit(tree, parent, layout.message(subject, facts, tree, self.tip))
        blobs = self._store.files(commit)
        return commit, {
            path: None
            if content is None
            else Version(path, digest(content), blobs[layout.file_of(path)])
            for path, (content, _) in changes.items()
        }

    def _check_tip(self) -> None:
        [commit] = self._store.log(self.tip, 1)
        facts = self._layout.facts(commit)
        if facts and facts.get("format") != FORMAT:
            raise NotedeskError("A newer Notedesk has written to the mirror.", "Upgrade Notedesk.")
        if facts is None and isinstance(self._layout, Encrypted):
            sealed = next((c.id for c in self._store.log(self.tip) if self._layout.facts(c)), "")
            branch = self._layout.branch
            raise NotedeskError(
                f"The mirror was tampered with: commit {self.tip[:12]} was not made with your key.",
                f"Find out who can push to it, then reset its branch {branch} to {sealed[:12]}."
                if sealed
                else f"Find out who can push to it, then delete its branch {branch}.",
            )

    def _facts_of(self, commit: StoredCommit) -> Facts | None:
        if commit.id not in self._facts:
            facts = self._layout.facts(commit)
            self._facts[commit.id] = facts if has_shape(facts, _FACTS) else None
        return self._facts[commit.id]

    @cached_property
    def _history(self) -> dict[str, list[StoredCommit]]:
        """The commits that changed each file, newest first."""
        history = defaultdict(list)
        for commit in self._store.log(self.tip) if self.tip else []:
            for file in commit.changed:
                history[file].append(commit)
        return dict(history)
