"""Carries one journal entry to the disk, so that after any crash it is whole or absent.

The intent's file name is the state:

    undecided.json   Being staged, or being rolled back. Recovery rolls back.
    committed.json   Every new file is staged and synced, so a step whose staged file is gone
                     has been made. Recovery finishes, unless that would overwrite a later edit.
    journal/N.json   Done.
"""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from notedesk.core.base import files
from notedesk.core.base.errors import NotedeskError, StaleError, from_os_error
from notedesk.core.base.hashing import digest, digest_or_none
from notedesk.core.base.paths import MAX_RECORD_BYTES, link_at, read_file
from notedesk.core.base.records import write_json
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import journal
from notedesk.core.store.events import as_lines
from notedesk.core.store.journal import JournalEntry, Step
from notedesk.core.store.plan import Change
from notedesk.core.store.replaced import Replaced
from notedesk.core.store.staging import Staging, restage, still_waiting
from notedesk.core.store.versions import VersionStore


def stale(name: str) -> StaleError:
    message = f"{name} changed after it was read, so nothing was written."
    return StaleError(message, "Look at it again and retry.")


@contextmanager
def blaming(file: Path) -> Iterator[None]:
    """Name the file in any error, unless the whole disk is at fault."""
    try:
        yield
    except NotedeskError as error:
        error.file = file
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        failure = from_os_error(OSError(error.errno, error.strerror, str(file)), "write")
        raise NotedeskError(
            f"{failure.message} Nothing was changed.", failure.hint, file
        ) from error


class Transaction:
    def __init__(self, host: Host, entry: JournalEntry) -> None:
        self._host = host
        self._entry = entry
        self._versions = VersionStore(host)
        self._undecided = host.state / Stored.UNDECIDED
        self._committed = host.state / Stored.COMMITTED
        self._restaged: Sequence[Staging] = ()

    def run(self, changes: list[Change]) -> None:
        (self._host.state / Stored.JOURNAL).mkdir(exist_ok=True)
        try:
            write_json(self._undecided, self._entry.to_json())
            self._stage(changes)
            files.move(self._undecided, self._committed)
            self._write_files(list(self._entry.steps))
            restage(self._entry.staging)
            self._restaged = self._entry.staging
            self._append_events()
        except BaseException:
            # If this fails too, the intent stays, and the next start tries again.
            with suppress(OSError, NotedeskError):
                self.roll_back()
            raise
        with suppress(OSError):  # the plan is whole; the next start files it
            self._file_entry()

    def finish(self) -> bool:
        """Complete a committed plan after a crash. False where it had to be rolled back."""
        waiting = [step for step in self._entry.steps if self._is_waiting(step)]
        if any(_hash_of(step) != step.before for step in waiting):
            self.roll_back()
            return False
        self._write_files(waiting)
        try:
            restage(still_waiting(self._entry.staging))
        except NotedeskError:  # a lock that git left must not keep the tree from opening
            self.roll_back()
            return False
        self._unstage()
        self._append_events()
        self._file_entry()
        return True

    def roll_back(self) -> None:
        if self._committed.exists():
            files.move(self._committed, self._undecided)
        self._unstage()  # first, to make room on a full disk
        for step in reversed(self._entry.steps):
            self._restore(step)
        for folder in reversed(self._entry.folders):
            with suppress(OSError):
                os.rmdir(folder)
        self._undecided.unlink(missing_ok=True)
        restage([step.inverse for step in self._restaged])

    def _stage(self, changes: list[Change]) -> None:
        for step, change in zip(self._entry.steps, changes, strict=True):
            with blaming(Path(step.file)):
                Path(step.file).parent.mkdir(parents=True, exist_ok=True)
                if step.link_after:
                    self._staged(step).symlink_to(step.link_after)
                    continue
                # A deletion stages an empty file, so that recovery can tell whether it was made.
                content, like = change.after or b"", files.stat_or_none(Path(step.file))
                files.write_new(self._staged(step), content, change.mode, like, change.modified)
        for folder in self._entry.folders:
            Path(folder).mkdir(exist_ok=True)
        for parent in {Path(step.file).parent for step in self._entry.steps}:
            files.sync_folder(parent)

    def _unstage(self) -> None:
        for step in self._entry.steps:
            if os.path.lexists(self._staged(step)):
                self._staged(step).unlink()

    def _write_files(self, steps: list[Step]) -> None:
        for step in steps:
            staged = self._staged(step)
            with blaming(Path(step.file)):
                _remove_link(step, step.link_before)
                self._swap(step, staged if step.after or step.link_after else None, step.before)
            staged.unlink(missing_ok=True)

    def _swap(self, step: Step, staged: Path | None, expected: str | None) -> None:
        """Replace or delete a file without losing a write that another program is making to it."""
        file = Path(step.file)
        if expected is None:
            if os.path.lexists(file):
                raise stale(step.name)
            if staged:
                files.move(staged, file)
            return
        if not file.exists():
            raise stale(step.name)
        with open(file, "rb") as old:
            content = old.read()
            if digest(content) != expected:
                raise stale(step.name)
            kept = Replaced.keep(self._host, file, step.name, content)
            if staged:
                os.replace(staged, file)
            else:
                file.unlink()
            # Whoever opened the file before the swap is writing to the one that we still hold.
            is_closed = files.wait_for_writers(old.fileno())
            old.seek(0)
            latest = old.read()
            mode = os.fstat(old.fileno()).st_mode & 0o7777
        is_carried = latest == content or (staged and latest.startswith(content))
        if not is_carried:
            files.write_atomic(file, latest, mode)
        elif latest != content:
            files.append_lines(file, latest[len(content) :])
        if is_closed:
            kept.drop()
        else:
            kept.note(latest)
        if not is_carried:
            raise stale(step.name)
        files.sync_folder(file.parent)

    def _restore(self, step: Step) -> None:
        _remove_link(step, step.link_after)
        if not os.path.islink(step.file):
            self._restore_text(step)
        if step.link_before and not os.path.lexists(step.file):
            os.symlink(step.link_before, step.file)

    def _restore_text(self, step: Step) -> None:
        """Put back what the step replaced, and keep what has been appended to it since."""
        try:
            current = read_file(Path(step.file), MAX_RECORD_BYTES)
        except NotedeskError:
            return
        before, after = (
            self._versions.get(key) if key else None for key in (step.before, step.after)
        )
        if digest_or_none(current) != step.after:
            if not (current and before and after) or not _grew_from(current, after, before):
                return
            before += current[len(after) :]
        if step.before and before is None:
            return
        if before is not None:
            like = files.stat_or_none(Path(step.file))
            files.write_new(self._staged(step), before, step.mode, like, step.modified)
        staged = None if before is None else self._staged(step)
        self._swap(step, staged, digest_or_none(current))

    def _append_events(self) -> None:
        lines, ledger = as_lines(self._entry.events), Path(self._entry.ledger)
        if not lines:
            return
        with suppress(FileNotFoundError), open(ledger, "rb") as file:
            file.seek(self._entry.ledger_size)
            tail = file.read()
            if lines in tail:
                return
            torn = tail.removeprefix(b"\n")
            if torn and lines.startswith(torn):  # our own write, cut short by the crash
                os.truncate(ledger, self._entry.ledger_size)
        files.append_lines(ledger, lines)

    def _file_entry(self) -> None:
        if self._entry.bookkeeping and not (self._entry.steps or self._entry.accepts):
            self._committed.unlink()  # the ledger has it all, and there is nothing to undo
        else:
            files.move(self._committed, journal.next_file(self._host, self._entry.id))

    def _is_waiting(self, step: Step) -> bool:
        is_deleted = not (step.after or step.link_after or os.path.lexists(step.file))
        return os.path.lexists(self._staged(step)) and not is_deleted

    def _staged(self, step: Step) -> Path:
        name = digest(os.fsencode(step.file))[-12:]
        return Path(step.file).with_name(f".notedesk-{self._entry.id}-{name}")


def _grew_from(current: bytes, after: bytes, before: bytes) -> bool:
    """Whether `current` is our version plus an append, and not the old version plus one."""
    return current.startswith(after) and not (current.startswith(before) and before > after)


def _has_link(step: Step, target: str) -> bool:
    return bool(target) and link_at(Path(step.file)) == target


def _remove_link(step: Step, target: str) -> None:
    if _has_link(step, target):
        os.unlink(step.file)


def _hash_of(step: Step) -> str | None:
    if _has_link(step, step.link_before):
        return None
    return digest_or_none(read_file(Path(step.file), MAX_RECORD_BYTES))
