"""Cleans this machine of what was purged from the mirror.

The secret does not travel, and nor does a hash of it. A machine that had it finds it again by laying
its own old text beside the rewritten one.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TypedDict

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.run import GitError
from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import read_file
from notedesk.core.base.records import typed
from notedesk.core.base.strings import count, listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.apply import apply
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Actor, Change, Plan
from notedesk.core.store.purge import MARK, copies_of, files_holding, purge, purge_texts
from notedesk.core.sync.mirror.local import LocalNotes, Scan
from notedesk.core.sync.mirror.record import Record, read_record, write_record
from notedesk.core.sync.mirror.remote import Branch
from notedesk.core.sync.mirror.rewriting import CommittedText, Purge, all_blobs, every_version
from notedesk.core.sync.mirror.traces import trace_of
from notedesk.core.text.merge.difference import Version


class _ToldPurge(TypedDict):
    lengths: list[int]
    paths: list[str]
    pages: list[str]


def follow_purges(host: Host, branch: Branch, secret: str = "") -> list[str]:
    """Returns notices. It ends by discarding the store, so the branch must be fetched again."""
    with own_lock(host):
        record, scan = read_record(host), Scan(host)
        following = _Following(LocalNotes(scan, record, ()), branch)
        wanted = following.purge(secret)
        traces = (trace_of(text, record.id) for text in wanted.texts)
        record.traces = sorted({*record.traces, *traces})
        plan = following.plan(wanted)
        if plan.writes:
            apply(host, plan)
        copies = purge_texts(host, wanted.texts) if wanted.texts else 0
        if wanted.paths:
            copies += purge(host, lambda _: copies_of(host, wanted.paths.__contains__))
        following.move_record(wanted)
        write_record(host, record)
        branch.store.discard()
        record.purges = branch.purges
        write_record(host, record)
    notes = listing([change.name for change in plan.writes])
    kept = count(copies, "kept copy", "kept copies") if copies else ""
    cleaned = " and ".join(filter(None, (notes, kept)))
    pages = (host.tree / page.path for page in scan.pages)
    left = [str(file.relative_to(host.tree)) for file in files_holding(pages, wanted.texts)]
    said = (
        cleaned and f"What was purged from the mirror is gone from {cleaned}.",
        "" if secret or not left else f"It is still in {listing(left)}, which stays home.",
    )
    return list(filter(None, said))


class _Following:
    def __init__(self, local: LocalNotes, branch: Branch) -> None:
        self._local, self._record, self._branch = local, local.record, branch
        self._old, self._depth = _old_history(branch, self._record)
        self._blobs = all_blobs(branch)
        self._own = {path: local.read(version) or b"" for path, version in local.versions.items()}
        self._present = branch.versions({})
        # A sync that was killed may have received or sent more than its record's tip has.
        sent = (version for push in self._record.sending for version in push.versions.values())
        later = filter(None, (*self._record.base.values(), *sent))
        known = {*self._old, *((branch.layout.file_of(each.path), each.blob) for each in later)}
        gone = known.difference(self._blobs)
        self._before = [stored for _, stored in every_version(branch, sorted(gone))]
        differing = (p for p, v in local.versions.items() if v.hash != self._hash_there(p))
        paths = {*differing, *(stored.path for stored in self._before)}
        files = tuple(map(branch.layout.file_of, paths))
        self._after: dict[str, list[CommittedText]] = defaultdict(list)
        for _, stored in every_version(branch, [b for b in self._blobs if b[0].endswith(files)]):
            self._after[stored.path].append(stored)

    def purge(self, secret: str) -> Purge:
        """All that this machine has not followed, as one."""
        told = (facts for _, facts in self._branch.told_since(""))
        new = (f.get("purge") for f in told if (f.get("purges") or 0) > self._record.purges)
        purges = list(filter(None, (typed(each, _ToldPurge) for each in new)))
        lengths = tuple(length for each in purges for length in each["lengths"])
        paths = tuple(path for each in purges for path in each["paths"])
        pages = tuple(page for each in purges for page in each["pages"])
        olds = (*((s.path, s.content) for s in self._before), *self._own.items()) if lengths else ()
        pairs = ((old, new.content) for path, old in olds for new in self._after.get(path, ()))
        texts = {
            text for old, new in pairs for text in _taken_out(text_of(old), text_of(new), lengths)
        }
        longest_first = sorted(filter(None, {secret, *texts}), key=len, reverse=True)
        return Purge(tuple(longest_first), tuple(p for p in paths if p not in self._present), pages)

    def plan(self, wanted: Purge) -> Plan:
        """A forgotten note that was changed here since is left for a person."""
        changes = []
        for path, version in self._local.versions.items():
            base, file = self._record.base.get(path), self._local.file(path)
            content = read_file(file) or b""
            if path not in wanted.paths:
                changes.append(
                    Change(file, self._local.name(path), content, wanted.scrubbed(path, content))
                )
            elif base and base.hash == version.hash:
                changes.append(Change(file, self._local.name(path), content, None))
            else:
                self._record.doubted[path] = version.hash
        writes = [change for change in changes if change.writes]
        title = f"Mirror: purged {count(len(writes), 'note')}"
        return Plan(
            title,
            tuple(writes),
            by=Actor.POLICY,
            bookkeeping=True,
            prune=self._local.emptied(writes),
        )

    def move_record(self, wanted: Purge) -> None:
        """To the same place in the new history."""
        record, blobs = self._record, {blob for _, blob in self._blobs}
        texts = {
            digest(text): text for text in (*self._own.values(), *(s.content for s in self._before))
        }
        moved = {path for path, version in record.base.items() if version.blob not in blobs}
        for path in moved:
            old = texts.get(record.base.pop(path).hash)
            clean = old and wanted.scrubbed(path, old)
            if new := next((s for s in self._after.get(path, ()) if s.content == clean), None):
                record.base[path] = Version(path, digest(new.content), new.blob)
        record.waiting = [w for w in record.waiting if moved.isdisjoint(w.difference.paths)]
        record.standing = {
            path: said for path, said in record.standing.items() if path not in moved
        }
        record.sending, record.machines = [], self._branch.machines
        if record.tip and not self._branch.descends_from(record.tip):
            history = self._branch.log[::-1]
            record.tip = history[min(self._depth, len(history)) - 1].id

    def _hash_there(self, path: str) -> str | None:
        return self._present[path].hash if path in self._present else None


def _old_history(branch: Branch, record: Record) -> tuple[list[tuple[str, str]], int]:
    """Its files' blobs, and its length. The store has them still, unless it was made afresh."""
    with suppress(GitError, NotedeskError):
        old = branch.as_of(record.tip)
        return all_blobs(old), len(old.log)
    return [], 0


def _taken_out(old: str, new: str, lengths: tuple[int, ...]) -> Iterator[str]:
    """What stood where `new` has marks, if that is all the difference."""
    first, *parts = new.split(MARK)
    position, found = len(first), []
    for number, part in enumerate(parts if old.startswith(first) else (), start=1):
        is_last = number == len(parts)
        fitting = (
            length
            for length in (*lengths, *[len(MARK)] * old.startswith(MARK, position))
            if old.startswith(part, position + length)
            and (not is_last or position + length + len(part) == len(old))
        )
        if (length := max(fitting, default=None)) is None:
            return
        found.append(old[position : position + length])
        position += length + len(part)
    yield from (text for text in found if text != MARK)
