"""What the repository around a tree knows of its files' past."""

import os
from datetime import date
from pathlib import Path

from notedesk.core.cache import Cache
from notedesk.core.git.repository import repository_root
from notedesk.core.git.run import GitError, git, git_text
from notedesk.core.shapes import shaped

_RENAMES = ("-M", "--diff-filter=R", "--name-status", "--relative", "-z", "--", ".")


def commit_dates(root: Path, cache: Cache) -> dict[str, date]:
    """When each file was last committed, less those changed since. Empty where git cannot tell."""
    top = repository_root(root)
    if top is None:
        return {}
    try:
        state = git_text(root, "rev-parse", "--is-shallow-repository", "HEAD")
        if not state.startswith("false"):  # a shallow clone gives every file one date
            return {}
        known = shaped(cache.get("commit-dates"), {"state": str, "days": dict[str, str]})
        if not known or known["state"] != state:
            known = {"state": state, "days": _days_in_log(root)}
            cache.put("commit-dates", known)
        changed = _uncommitted(root, top)
    except GitError:
        return {}
    days = known["days"].items()
    return {path: date.fromisoformat(day) for path, day in days if path not in changed}


def renames(root: Path, cache: Cache) -> dict[str, str]:
    """Each former path, with its latest one. Empty where git cannot tell."""
    if repository_root(root) is None:
        return {}
    try:
        head = git_text(root, "rev-parse", "HEAD")
        known = shaped(cache.get("renames"), {"head": str, "moves": list[tuple[str, str]]})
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
    log = git(root, "log", "--format=%x01%as", "--name-only", "--relative", "-z", "--", ".")
    days: dict[str, str] = {}
    for commit in os.fsdecode(log).split("\x01")[1:]:
        day, *paths = commit.split("\0")
        for path in paths:
            days.setdefault(path.lstrip("\n"), day[:10])
    return days


def _uncommitted(root: Path, top: Path) -> set[str]:
    # Browsing writes nothing, not even git's own index.
    quiet = ("-c", "core.fsmonitor=false", "--no-optional-locks")
    listing = git(root, *quiet, "status", "--porcelain", "--no-renames", "-uno", "-z", ".")
    edited = {top / line[3:] for line in os.fsdecode(listing).split("\0") if line}
    return {str(file.relative_to(root)) for file in edited if file.is_relative_to(root)}


def _moves(listing: bytes) -> list[list[str]]:
    fields = [field for field in os.fsdecode(listing).split("\0") if field.strip()]
    return [[old, new] for old, new in zip(fields[1::3], fields[2::3], strict=False)]
