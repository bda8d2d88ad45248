"""The operation that git has stopped in, and the branches and commits on its two sides."""

import os
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from notedesk.core.git.repository import git_folder
from notedesk.core.git.run import git_text
from notedesk.core.git.unmerged import INCOMING, Stage


class Operation(StrEnum):
    MERGE = "merge"
    REBASE = "rebase"
    CHERRY_PICK = "cherry-pick"
    REVERT = "revert"
    AM = "am"
    SQUASH = "squash"
    STASH = "stash"
    UNKNOWN = "unknown"  # such as `checkout --merge` or `apply --3way`, which leave no trace


class Tip(NamedTuple):
    """One side. What git does not know of it is empty."""

    branch: str = ""
    commit: str = ""  # abbreviated
    subject: str = ""


class Stop(NamedTuple):
    operation: Operation
    checked_out: Tip  # in a rebase, the branch that commits are replayed onto
    incoming: Tip


# The first that exists decides: a rebase may be in the middle of a merge or a pick of its own.
_TRACES = {
    "rebase-apply/applying": Operation.AM,
    "rebase-apply": Operation.REBASE,
    "rebase-merge": Operation.REBASE,
    "MERGE_HEAD": Operation.MERGE,
    "CHERRY_PICK_HEAD": Operation.CHERRY_PICK,
    "REVERT_HEAD": Operation.REVERT,
    "SQUASH_MSG": Operation.SQUASH,
}
_HEADS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "rebase-apply/next")


def operation_in(root: Path) -> Operation | None:
    """The one that waits to be continued or committed."""
    folder = git_folder(root)
    return next((found for name, found in _TRACES.items() if (folder / name).exists()), None)


def stop_mark(root: Path) -> str:
    """Differs once git has committed, continued or given up."""
    head = git_text(root, "rev-parse", "--quiet", "--verify", "HEAD")
    return " ".join(filter(None, [head, operation_in(root), *(_read(root, n) for n in _HEADS)]))


def read_stop(root: Path, path: str, stages: Sequence[Stage]) -> Stop:
    """A stash leaves no trace, so it is known by what it holds at a path that is in conflict."""
    operation = operation_in(root)
    if operation is Operation.REBASE:
        return _rebase(root)
    here = _tip(root, "HEAD", git_text(root, "branch", "--show-current"))
    if operation is Operation.AM:
        subject = _read(root, "rebase-apply/final-commit").partition("\n")[0]
        return Stop(operation, here, Tip(subject=subject))
    if operation is Operation.SQUASH:
        words = _read(root, "SQUASH_MSG").partition("\ncommit ")[2].split()
        return Stop(operation, here, _named_tip(root, words[0]) if words else Tip())
    if operation:
        commit = _read(root, f"{operation.name}_HEAD").partition("\n")[0]
        if operation is Operation.REVERT:
            return Stop(operation, here, _tip(root, commit))
        message = _read(root, "MERGE_MSG").partition("\n")[0]
        return Stop(operation, here, _named_tip(root, commit, message))
    stash = _tip(root, "refs/stash")
    stashed = git_text(root, "rev-parse", "--quiet", "--verify", f"refs/stash:{path}")
    if stash.commit and stashed == next((s.blob for s in stages if s.number == INCOMING), ""):
        return Stop(Operation.STASH, here, stash)
    return Stop(Operation.UNKNOWN, here, Tip())


def _rebase(root: Path) -> Stop:
    onto, branch = (
        _read(root, f"rebase-merge/{name}") or _read(root, f"rebase-apply/{name}")
        for name in ("onto", "head-name")
    )
    began = git_text(
        root, "log", "-g", "-1", "--format=%gs", "--grep-reflog=(start): checkout", "HEAD", "--"
    )
    replayed = branch.removeprefix("refs/heads/") if branch.startswith("refs/") else ""
    return Stop(
        Operation.REBASE,
        _tip(root, "HEAD", _branch_at(root, onto, began)),
        _tip(root, "REBASE_HEAD", replayed),
    )


def _named_tip(root: Path, commit: str, said: str = "") -> Tip:
    return _tip(root, commit, _branch_at(root, commit, said))


def _branch_at(root: Path, commit: str, said: str) -> str:
    """Of several names for the commit, the one that git's own message uses."""
    listing = git_text(root, "for-each-ref", f"--points-at={commit}", "--format=%(refname:short)")
    names, words = listing.split(), said.replace("'", " ").split()
    usable = [name for name in names if not name.endswith("/HEAD")]
    return next((word for word in words if word in usable), usable[0] if usable else "")


def _tip(root: Path, revision: str, branch: str = "") -> Tip:
    arguments = "-1", "--no-show-signature", "--format=%h %s", "--end-of-options", revision, "--"
    commit, _, subject = git_text(root, "log", *arguments).partition(" ")
    return Tip(branch, commit, subject)


def _read(root: Path, name: str) -> str:
    with suppress(OSError):
        return os.fsdecode((git_folder(root) / name).read_bytes()).strip()
    return ""
