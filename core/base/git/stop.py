"""The operation that git has stopped in, and the branches and commits on its two sides."""

import os
import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.run import git, git_text
from notedesk.core.base.git.unmerged import INCOMING, Stage
from notedesk.core.base.hashing import digest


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
_HEADS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")


def operation_in(root: Path) -> Operation | None:
    """The one that waits to be continued or committed."""
    # A ref need not be a file. The other traces are no refs, and git only says where they would be.
    names = [name for name in _TRACES if name not in _HEADS]
    places = git(root, "rev-parse", *(word for name in names for word in ("--git-path", name)))
    files = zip(names, os.fsdecode(places).splitlines(), strict=False)
    present = {*_ids(root, _HEADS), *(name for name, file in files if (root / file).exists())}
    return next((operation for name, operation in _TRACES.items() if name in present), None)


def stop_mark(root: Path) -> str:
    """Differs once git has committed, continued or given up."""
    ids, operation = _ids(root, ("HEAD", *_HEADS)), operation_in(root)
    patch = digest(_current_patch(root)) if operation is Operation.AM else ""
    return " ".join(filter(None, [ids.pop("HEAD", ""), operation, *ids.values(), patch]))


def read_stop(root: Path, path: str, stages: Sequence[Stage]) -> Stop:
    """No ref names a stash or a squashed branch, so each is known by what it holds at the path."""
    operation = operation_in(root)
    if operation is Operation.REBASE:
        return _rebase(root)
    here = _tip(root, "HEAD", git_text(root, "branch", "--show-current"))
    blob = next((stage.blob for stage in stages if stage.number == INCOMING), "")
    if operation is Operation.AM:
        return Stop(operation, here, Tip(subject=_subject_of(_current_patch(root))))
    if operation is Operation.SQUASH:
        return Stop(operation, here, _squashed(root, path, blob))
    if operation:
        ref = f"{operation.name}_HEAD"
        branch = "" if operation is Operation.REVERT else _branch_at(root, ref)
        return Stop(operation, here, _tip(root, ref, branch))
    stash = _tip(root, "refs/stash")
    stashed = git_text(root, "rev-parse", "--quiet", "--verify", f"refs/stash:{path}")
    if stash.commit and stashed == blob:
        return Stop(Operation.STASH, here, stash)
    return Stop(Operation.UNKNOWN, here, Tip())


def _rebase(root: Path) -> Stop:
    start = ("-E", r"--grep-reflog=(rebase|\(start\)): checkout ")
    began = git_text(root, "log", "-g", "-1", "--format=%H %gs", *start, "HEAD", "--").split()
    onto = began[-1] if began else ""  # as it was typed
    if onto and not _ids(root, (f"refs/{kind}/{onto}" for kind in ("heads", "remotes", "tags"))):
        onto = _branch_at(root, began[0])
    branches = git_text(root, "branch", "--points-at=HEAD", "--format=%(refname)")
    replayed = re.match(r"\(no branch, rebasing (\S+)\)", branches)
    return Stop(
        Operation.REBASE,
        _tip(root, "HEAD", onto),
        _tip(root, "REBASE_HEAD", replayed[1] if replayed else ""),
    )


def _squashed(root: Path, path: str, blob: str) -> Tip:
    """Nothing, unless just one unmerged branch has that text."""
    tips = git_text(root, "for-each-ref", "--no-merged=HEAD", "--format=%(objectname)").split()
    held = _ids(root, (f"{tip}:{path}" for tip in tips)) if "\n" not in path else {}
    found = list({tip for tip in tips if held.get(f"{tip}:{path}", "") == blob})
    return _tip(root, found[0], _branch_at(root, found[0])) if len(found) == 1 else Tip()


def _current_patch(root: Path) -> bytes:
    return git(root, "am", "--show-current-patch", allow=(0, 1, 128))


def _subject_of(mail: bytes) -> str:
    from email import message_from_bytes, policy  # slow to import, and few merges come by mail

    subject = str(message_from_bytes(mail, policy=policy.default).get("Subject", ""))
    return subject.partition("] ")[2] if subject.startswith("[") else subject


def _branch_at(root: Path, revision: str) -> str:
    """Of several names for the commit, a local branch comes first."""
    listing = git_text(root, "for-each-ref", f"--points-at={revision}", "--format=%(refname:short)")
    return next((name for name in listing.split() if not name.endswith("/HEAD")), "")


def _ids(root: Path, revisions: Iterable[str]) -> dict[str, str]:
    """Less those that do not exist."""
    asked = list(revisions)
    stdin = os.fsencode("".join(f"{revision}\n" for revision in asked))
    answers = git(root, "cat-file", "--batch-check=%(objectname)", stdin=stdin).splitlines()
    return {name: id_.decode() for name, id_ in zip(asked, answers, strict=True) if id_.isalnum()}


def _tip(root: Path, revision: str, branch: str = "") -> Tip:
    arguments = "-1", "--format=%h %s", "--end-of-options", revision, "--"
    commit, _, subject = git_text(root, "log", *arguments).partition(" ")
    return Tip(branch, commit, subject)
