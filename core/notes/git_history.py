"""What the repository around a tree knows of its files' past."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.cache import Cache
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError, git, git_text
from notedesk.core.base.hashing import short_id
from notedesk.core.text.guard.secrets import mask_secrets

_RENAMES = ("-M", "--diff-filter=R", "--name-status", "--relative", "-z", "--", ".")


class Authorship(NamedTuple):
    commit: str
    author: str
    timestamp: str
    subject: str


def commit_dates(root: Path, cache: Cache) -> dict[str, date]:
    """When each file was last committed, less those changed since. Empty where git cannot tell."""
    top = repository_root(root)
    if top is None:
        return {}
    try:
        state = git_text(root, "rev-parse", "--is-shallow-repository", "HEAD")
        if not state.startswith("false"):  # a shallow clone gives every file one date
            return {}
        known = cache.get("commit-dates")
        if not known or known["state"] != state:
            known = {"state": state, "days": _days_in_log(root)}
            cache.put("commit-dates", known)
        changed = _uncommitted(root, top)
    except GitError:
        return {}
    days = known["days"].items()
    return {path: date.fromisoformat(day) for path, day in days if path not in changed}


def last_commit_day(root: Path) -> date | None:
    """Of the whole repository around `root`."""
    try:
        return date.fromisoformat(git_text(root, "log", "-1", "--format=%cs"))
    except (GitError, ValueError):
        return None


def last_commits(root: Path, cache: Cache, paths: Sequence[str] = (".",)) -> dict[str, Authorship]:
    """The commit that left each file as it is now, or deleted it. Empty where git cannot tell."""
    top = repository_root(root)
    if top is None:
        return {}
    try:
        state = git_text(root, "rev-parse", "--is-shallow-repository", "HEAD")
        if not state.startswith("false"):
            return {}
        known, state = cache.get("last-commits"), short_id(state, *paths)
        if not known or known["state"] != state:
            known = {"state": state, **_last_commits_in_log(root, paths)}
            cache.put("last-commits", known)
        changed = _uncommitted(root, top)
    except GitError:
        return {}
    commits = list(map(Authorship._make, known["commits"]))
    return {path: commits[at] for path, at in known["paths"].items() if path not in changed}


def renames(root: Path, cache: Cache) -> dict[str, str]:
    """Each former path, with its latest one. Empty where git cannot tell."""
    if repository_root(root) is None:
        return {}
    try:
        head = git_text(root, "rev-parse", "HEAD")
        known = cache.get("renames")
        if not known or known["head"] != head:
            known = {"head": head, "moves": _moves(git(root, "log", "--format=", *_RENAMES))}
            cache.put("renames", known)
        staged = _moves(git(root, "diff", "--cached", *_RENAMES))
    except GitError:
        return {}
    latest: dict[str, str] = {}
    for old, new in (*staged, *known["moves"]):  # newest first
        latest.setdefault(old, latest.get(new, new))
    return latest


def _days_in_log(root: Path) -> dict[str, str]:
    # -c names what a merge itself wrote, and ignores --relative. Renames would need old blobs.
    names = ("-c", "--name-only", "--no-renames")
    log = git(root, "log", "--format=%x01%as", *names, "-z", "--", ".")
    prefix = os.fsdecode(git(root, "rev-parse", "--show-prefix")).removesuffix("\n")
    days: dict[str, str] = {}
    for commit in os.fsdecode(log).split("\x01")[1:]:
        day, *paths = commit.split("\0")
        for path in paths:
            days.setdefault(path.lstrip("\n").removeprefix(prefix), day[:10])
    return days


def _last_commits_in_log(root: Path, paths: Sequence[str]) -> dict[str, object]:
    fields = "--format=%x01%H%x00%aN%x00%aI%x00%s"
    log = git(root, "log", fields, "--name-only", "--no-renames", "--relative", "-z", "--", *paths)
    commits: list[list[str]] = []
    last: dict[str, int] = {}
    for commit in os.fsdecode(log).split("\x01")[1:]:
        id_, author, when, subject, *touched = [*commit.split("\0"), "", "", ""]
        if new := {path.lstrip("\n") for path in touched if path.strip()} - last.keys():
            last |= dict.fromkeys(new, len(commits))
            commits.append([id_, author, when, mask_secrets(subject)])
    return {"commits": commits, "paths": last}


def _uncommitted(root: Path, top: Path) -> set[str]:
    # Browsing writes nothing, not even git's own index.
    quiet = ("-c", "core.fsmonitor=false", "--no-optional-locks")
    listing = git(root, *quiet, "status", "--porcelain", "--no-renames", "-uno", "-z", ".")
    edited = {top / line[3:] for line in os.fsdecode(listing).split("\0") if line}
    return {str(file.relative_to(root)) for file in edited if file.is_relative_to(root)}


def _moves(listing: bytes) -> list[list[str]]:
    fields = [field for field in os.fsdecode(listing).split("\0") if field.strip()]
    return [[old, new] for old, new in zip(fields[1::3], fields[2::3], strict=False)]
