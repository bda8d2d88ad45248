"""A repository's notes as they were at an earlier date or commit."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.errors import UsageError
from notedesk.core.base.git.objects import read_blobs
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import git, git_text
from notedesk.core.notes.dialects import INSTRUCTIONS
from notedesk.core.notes.instructions import is_named_as_one
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.notes.tree import Tree
from notedesk.core.review.moments import read_moment
from notedesk.core.text.markdown.links import is_markdown


def texts_since(tree: Tree, since: str) -> dict[str, bytes | None]:
    """The earlier text of each note that may differ now."""
    root, present = tree.root, {path for path in tree.index.paths() if not leaves_tree(path)}
    commit = _commit_for(root, since)
    present -= _untracked_and_untouched(tree, present, since)
    if not commit:
        return dict.fromkeys(present)
    then = _blobs(root, commit, partial(_was_page, tree, present))
    # Unlike `git diff`, this never writes git's index.
    edited = _names(git(root, "diff-index", "--name-only", "--relative", "-z", commit, "--", "."))
    texts = _contents(root, {path: then[path] for path in edited & then.keys()})
    return {**dict.fromkeys(present - then.keys()), **texts}


def _untracked_and_untouched(tree: Tree, paths: set[str], since: str) -> set[str]:
    """No commit has them, and yet they are not new. A file's `ctime` cannot be set back."""
    moment = datetime.fromisoformat(timestamp_for(since, tree.root)).timestamp()
    found = set()
    for path in paths - _names(git(tree.root, "ls-files", "-z")):
        with suppress(OSError):
            if max(os.lstat(tree.file(path)).st_ctime, os.stat(tree.file(path)).st_ctime) < moment:
                found.add(path)
    return found


def _was_page(tree: Tree, present: set[str], path: str) -> bool:
    if tree.dialect is not INSTRUCTIONS:
        return is_markdown(path) and "/." not in f"/{path}"
    is_gone = path not in present and is_markdown(path) and not (tree.root / path).exists()
    return path in present or (is_gone and is_named_as_one(tree.root, path, present))


def timestamp_for(since: str, root: Path | None) -> str:
    """Of a date, or of a commit of that repository."""
    asked = "log", "-1", "--format=%cI", "--end-of-options", f"{since}^{{commit}}", "--"
    committed = git_text(root, *asked) if root else ""
    moment = clock.parse_timestamp(committed) or read_moment(since, datetime.now())
    return clock.timestamp(datetime.fromtimestamp(_seconds(moment), UTC))


def _seconds(moment: datetime) -> int:
    """Git takes a date before 1970 or after 2099 for "now"."""
    return 0 if moment.year < 1970 else int(moment.replace(min(moment.year, 2096)).timestamp())


def _commit_for(root: Path, since: str) -> str:
    """Nothing for a date before the first commit."""
    if repository_root(root) is None:
        raise UsageError(
            f"{root} is in no git repository, so its past is not known.", "Leave out the date."
        )
    if commit := git_text(
        root, "rev-parse", "--verify", "-q", "--end-of-options", f"{since}^{{commit}}"
    ):
        return commit
    seconds = _seconds(read_moment(since, datetime.now()))
    commit = git_text(root, "rev-list", "-1", "--first-parent", f"--min-age={seconds}", "HEAD")
    if not commit and git_text(root, "rev-parse", "--is-shallow-repository") == "true":
        raise UsageError(
            f"This shallow clone does not go back to {since}.", "Run `git fetch --unshallow`."
        )
    return commit


def _names(listing: bytes) -> set[str]:
    return set(os.fsdecode(listing).split("\0")[:-1])


def _blobs(root: Path, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    rows = (row.partition("\t") for row in _names(git(root, "ls-tree", "-r", "-z", commit)))
    return {
        path: details.split()[2]
        for details, _, path in rows
        if details.startswith("100") and is_wanted(path)
    }


def _contents(root: Path, blobs: dict[str, str]) -> dict[str, bytes]:
    by_id = read_blobs(root, set(blobs.values()))
    return {path: by_id[id_] for path, id_ in blobs.items() if id_ in by_id}
