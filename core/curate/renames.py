"""Which of a tree's files git shows as renamed."""

import os
from pathlib import Path

from notedesk.core.cache import Cache
from notedesk.core.gitcli import GitError, git, git_text, repository_root

_RENAMES = ("-M", "--diff-filter=R", "--name-status", "--relative", "-z", "--", ".")


def renames(root: Path, cache: Cache) -> dict[str, str]:
    """Each former path, with its latest one. Empty where git cannot tell."""
    if repository_root(root) is None:
        return {}
    try:
        head = git_text(root, "rev-parse", "HEAD")
        known = cache.get("renames")
        if not known or known[0] != head:
            known = head, git(root, "log", "--format=", *_RENAMES)
            cache.put("renames", known)
        staged = git(root, "diff", "--cached", *_RENAMES)
    except GitError:
        return {}
    fields = [field for field in os.fsdecode(staged + known[1]).split("\0") if field.strip()]
    latest: dict[str, str] = {}
    for old, new in zip(fields[1::3], fields[2::3], strict=False):  # newest first
        latest.setdefault(old, latest.get(new, new))
    return latest
