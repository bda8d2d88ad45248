"""Files that a plan replaced, kept for as long as another program may still be writing to them.

Whoever opened a note before it was replaced writes to a file that no longer has a name. So it is
given one here, as a hard link, beside a record of what it held.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypedDict

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import identity, read_file
from notedesk.core.base.records import read_rebuildable
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.plan import Actor, Change, Plan

_KEPT_FOR = 24 * 3600  # seconds


class _Held(TypedDict):
    file: str
    name: str
    hash: str
    size: int
    modified: int


class Replaced(NamedTuple):
    link: Path
    file: Path  # where it stood
    name: str

    @classmethod
    def keep(cls, host: Host, file: Path, name: str, content: bytes) -> "Replaced":
        """Nothing is kept of a file on another disk, or of one that has a second name already."""
        kept = cls(host.state / Stored.REPLACED / os.urandom(6).hex(), file, name)
        with suppress(OSError):
            if file.stat().st_nlink == 1:
                kept.link.parent.mkdir(exist_ok=True)
                os.link(file, kept.link)
        kept.note(content)
        return kept

    def note(self, content: bytes) -> None:
        """That much of it is accounted for."""
        with suppress(OSError):
            modified = self.link.stat().st_mtime_ns
            held = _Held(
                file=str(self.file),
                name=self.name,
                hash=digest(content),
                size=len(content),
                modified=modified,
            )
            self._record.write_text(json.dumps(held))  # it need not outlast a power cut

    def drop(self) -> None:
        with suppress(OSError):
            self.link.unlink()
        with suppress(OSError):
            self._record.unlink()

    @property
    def _record(self) -> Path:
        return self.link.with_suffix(".json")


class LateWrite(NamedTuple):
    replaced: Replaced
    content: bytes  # all of the old file, as it is now
    appended: bytes | None  # None where it was written anew

    def plan(self) -> Plan:
        """It is an agent's, so it waits for review. A bare undo does not take it out again."""
        _, file, name = self.replaced
        now = read_file(file)
        if now is None:
            change = Change(file, name, None, self.content, self._mode)
        elif self.appended is not None:
            gap = b"" if text_of(now)[-1:] in ("", "\n") else b"\n"
            is_there = now.endswith(self.appended)
            change = Change(file, name, now, now if is_there else now + gap + self.appended)
        else:  # as a sync tool would name it, so that it waits as a merge with its note
            stamp = time.strftime("%Y-%m-%d %H%M%S")
            copy = file.with_stem(f"{file.stem} (conflicted copy {stamp})")
            change = Change(
                copy, str(Path(name).with_name(copy.name)), None, self.content, self._mode
            )
        return Plan(f"Kept a late write to {name}", (change,), by=Actor.AGENT, bookkeeping=True)

    @property
    def _mode(self) -> int:
        return self.replaced.link.stat().st_mode & 0o7777


def kept_files(host: Host) -> list[Path]:
    return [file for file in host.state.glob(f"{Stored.REPLACED}/*") if not file.suffix]


def late_writes(host: Host) -> Iterator[LateWrite]:
    """Lets go of each file that has lain still for long enough. Call it under our lock."""
    for link in kept_files(host):
        record = read_rebuildable(link.with_suffix(".json"), _Held)
        if record is None:  # a crash came before the file was replaced
            Replaced(link, link, "").drop()
            continue
        kept, status = Replaced(link, Path(record["file"]), record["name"]), link.stat()
        if identity(link) == identity(kept.file):
            kept.drop()
        elif (status.st_size, status.st_mtime_ns) == (record["size"], record["modified"]):
            if time.time() - status.st_ctime > _KEPT_FOR:
                kept.drop()
        else:
            with suppress(NotedeskError):
                content = read_file(link) or b""
                grew = digest(content[: record["size"]]) == record["hash"]
                yield LateWrite(kept, content, content[record["size"] :] if grew else None)
