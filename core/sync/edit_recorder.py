"""Notices the files that a hand-off edits for itself, so that History can show and undo them."""

import os
from contextlib import suppress
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import MAX_FILE_BYTES, read_file, tilde
from notedesk.core.base.strings import listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import journal
from notedesk.core.store.apply import record_observed
from notedesk.core.store.plan import Actor, Change, Plan
from notedesk.core.store.versions import VersionStore


class EditRecorder:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._entries = len(journal.entries(host))
        self._before = self._contents()

    def record(self) -> str:
        """Journal each difference that no plan accounts for. Returns the files' names."""
        expected: dict[Path, bytes | None] = dict(self._before)
        versions = VersionStore(self._host)
        earlier: list[Change] = []
        for entry in journal.entries(self._host)[self._entries :]:
            for step in entry.steps:
                file = Path(step.file)
                before, after = (
                    versions.get(key) if key else None for key in (step.before, step.after)
                )
                earlier.append(self._change(file, expected.get(file), before))
                expected[file] = after
        now = self._contents()
        later = [self._change(f, expected.get(f), now.get(f)) for f in sorted({*expected, *now})]
        names = []
        for changes in (earlier, later):
            if edits := tuple(change for change in changes if change.writes):
                title = f"The hand-off edited {listing([change.name for change in edits])}"
                record_observed(self._host, Plan(title, edits, by=Actor.AGENT))
                names += [change.name for change in edits]
        return listing(names)

    def _change(self, file: Path, before: bytes | None, after: bytes | None) -> Change:
        tree = Path(os.path.realpath(self._host.tree))
        name = (
            str(file.relative_to(tree))
            if file.is_relative_to(tree)
            else tilde(file, self._host.home)
        )
        return Change(file, name, before, after)

    def _contents(self) -> dict[Path, bytes]:
        host = self._host
        files = [host.agents_file, host.values_file]
        for root in (host.tree, host.skills):
            for top, folders, names in os.walk(root):
                # Codex unpacks its own skills into `.system` as it starts.
                folders[:] = [name for name in folders if name not in (".git", ".system")]
                files += [Path(top, name) for name in names]
        contents = {}
        for file in files:
            with suppress(OSError, NotedeskError):
                if file != host.ledger and file.stat().st_size <= MAX_FILE_BYTES:
                    contents[Path(os.path.realpath(file))] = read_file(file) or b""
        return contents
