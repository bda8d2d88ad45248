"""A plan's part in git's index: a conflict is marked as settled, or is brought back."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import BusyError, StaleError
from notedesk.core.base.git.repository import git_folder
from notedesk.core.base.git.stop import stop_mark
from notedesk.core.base.git.unmerged import Stage, restore_stages, stage_files, unmerged
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import read_file

_LOCK_PATIENCE = 1  # seconds; a prompt or an editor takes git's lock for a moment


class Staging(NamedTuple):
    repository: str
    path: str  # from the repository's root
    stages: tuple[Stage, ...]  # of the conflict
    stop: str  # the `stop_mark` that the conflict belongs to
    settled: str | None  # the hash of the file that settles it
    settles: bool = True

    @property
    def inverse(self) -> "Staging":
        return self._replace(settles=not self.settles)

    @property
    def verb(self) -> str:
        return "stage" if self.settles else "unstage"


def check_staging(staging: Sequence[Staging]) -> None:
    """Raises unless git is where the plan found it, and is free to be written to."""
    waiting = still_waiting(staging)
    for step in (step for step in staging if step not in waiting):
        if step.settles:
            message = f"Git no longer has that conflict in {step.path}, so nothing was written."
            raise StaleError(message, "`git status` shows where it is now.")
        message = f"Git has moved on since {step.path} was settled, so its conflict cannot return."
        raise StaleError(message, "Edit the note, or go back with git.")
    for root, _ in _by_repository(staging):
        _wait_for_lock(git_folder(root) / "index.lock")


def still_waiting(staging: Sequence[Staging]) -> list[Staging]:
    """The steps that have not been made, and that git has not overtaken."""
    waiting = []
    for root, steps in _by_repository(staging):
        mark, conflicts = stop_mark(root), unmerged(root)
        waiting += [
            step
            for step in steps
            if step.stop == mark
            and conflicts.get(step.path) == (step.stages if step.settles else None)
        ]
    return waiting


def restage(staging: Sequence[Staging]) -> None:
    """The files are written by now. Only the text that was decided on is ever staged."""
    for root, steps in _by_repository(staging):
        settling = [step for step in steps if step.settles]
        for step in settling:
            if digest_or_none(read_file(root / step.path)) != step.settled:
                message = f"{step.path} changed after it was settled, so it was not staged."
                raise StaleError(message, "Look at it again and retry.")
        if settling:
            stage_files(root, [step.path for step in settling])
        if returning := {step.path: step.stages for step in steps if not step.settles}:
            restore_stages(root, returning)


def _by_repository(staging: Sequence[Staging]) -> Iterator[tuple[Path, list[Staging]]]:
    for repository in dict.fromkeys(step.repository for step in staging):
        yield Path(repository), [step for step in staging if step.repository == repository]


def _wait_for_lock(lock: Path) -> None:
    deadline = time.monotonic() + _LOCK_PATIENCE
    while lock.exists():
        if time.monotonic() >= deadline:
            raise BusyError(
                "Git's index is locked, so nothing was written.",
                f"Let the other git command end. If none is running, delete {lock}.",
            )
        time.sleep(0.02)
