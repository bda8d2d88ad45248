"""When each file of a tree was last committed."""

import os
from datetime import date
from pathlib import Path

from notedesk.core.cache import Cache
from notedesk.core.gitcli import GitError, git, git_text, repository_root


def commit_dates(root: Path, cache: Cache) -> dict[str, date]:
    """Empty where git cannot tell. A file with uncommitted changes is left out."""
    top = repository_root(root)
    if top is None:
        return {}
    try:
        state = git_text(root, "rev-parse", "--is-shallow-repository", "HEAD")
        if not state.startswith("false"):  # a shallow clone gives every file one date
            return {}
        known = cache.get("commit-dates")
        if not known or known[0] != state:
            known = state, _from_log(root)
            cache.put("commit-dates", known)
        # Browsing writes nothing, not even git's own index.
        quiet = ("-c", "core.fsmonitor=false", "--no-optional-locks")
        listing = git(root, *quiet, "status", "--porcelain", "--no-renames", "-uno", "-z", ".")
    except GitError:
        return {}
    edited = {top / line[3:] for line in os.fsdecode(listing).split("\0") if line}
    changed = {str(file.relative_to(root)) for file in edited if file.is_relative_to(root)}
    return {path: day for path, day in known[1].items() if path not in changed}


def _from_log(root: Path) -> dict[str, date]:
    log = git(root, "log", "--format=%x01%as", "--name-only", "--relative", "-z", "--", ".")
    dates: dict[str, date] = {}
    for commit in os.fsdecode(log).split("\x01")[1:]:
        day, *paths = commit.split("\0")
        for path in paths:
            dates.setdefault(path.lstrip("\n"), date.fromisoformat(day[:10]))
    return dates
