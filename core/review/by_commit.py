"""Changes that came with git, gathered by commit, so that they do not bury an agent's own edits."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.objects import blobs_at
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import git, git_text
from notedesk.core.base.paths import read_file
from notedesk.core.review.together import as_one
from notedesk.core.store.items import Group, Item

# Not the branch's own upstream: an agent that pushes its branch has had nothing merged.
_MAIN_BRANCHES = ("HEAD", "main", "master")


def by_commit(changes: Sequence[Item]) -> list[Item]:
    """In the order given. What the guard flags stays apart."""
    repositories: dict[Path | None, dict[str, Item]] = defaultdict(dict)
    for item in (item for item in changes if not item.is_flagged):
        file = Path(os.path.realpath(str(item.facts["file"])))
        if top := repository_root(file.parent):
            repositories[top][str(file.relative_to(top))] = item
    told: dict[str, tuple[object, Item]] = {}
    for top, items in repositories.items():
        with suppress(NotedeskError):  # then they stand one by one
            told |= {item.id: (key, item) for key, item in _traced(top or Path(), items)}
    groups: dict[object, list[Item]] = defaultdict(list)
    for change in changes:
        key, item = told.get(change.id, (change.id, change))
        groups[key].append(item)
    return [_of_one_commit(items) if items[1:] else items[0] for items in groups.values()]


def _traced(top: Path, items: dict[str, Item]) -> Iterator[tuple[object, Item]]:
    """Each item, after what it shares with the others that came the same way."""
    committed, base = _texts(top, "HEAD", items), _merged_upstream(top)
    upstream = _texts(top, base, items) if base else {}
    missing = [path for path in items if path not in committed]
    once_tracked = _ever_tracked(top, missing) if missing else set()
    for path, item in items.items():
        now = read_file(top / path)
        if now == committed.get(path) and (now is not None or path in once_tracked):
            is_merged = bool(base) and now == upstream.get(path)
            group = Group.UPSTREAM if is_merged else item.group
            yield (top, is_merged, item.facts["commit"]), replace(item, group=group)
        elif path in committed and item.revision and item.revision.texts()[0] != committed[path]:
            yield item.id, _with_its_revert_worded(item)


def _merged_upstream(top: Path) -> str:
    """The newest commit of this branch that the remote's main branch has too."""
    remotes = ("upstream", "origin")
    names = [f"refs/remotes/{remote}/{name}" for remote in remotes for name in _MAIN_BRANCHES]
    known = git_text(top, "for-each-ref", "--format=%(refname)", *names).split()
    main = next((name for name in names if name in known), None)
    return git_text(top, "merge-base", "HEAD", main) if main else ""


def _texts(top: Path, commit: str, items: dict[str, Item]) -> dict[str, bytes]:
    return {path: content for path, (_, content) in blobs_at(top, commit, items).items()}


def _ever_tracked(top: Path, paths: list[str]) -> set[str]:
    """On any branch. The loss of a file that git never had is not git's doing."""
    names = ("--format=", "--name-only", "--no-renames", "-z")
    return {
        n.strip("\n")
        for n in os.fsdecode(git(top, "log", "--all", *names, "--", *paths)).split("\0")
    }


def _with_its_revert_worded(item: Item) -> Item:
    does = "takes out what is neither committed nor accepted"
    choices = (replace(c, does=does) if c.action == "dismiss" else c for c in item.choices)
    return replace(item, choices=tuple(choices))


def _of_one_commit(items: list[Item]) -> Item:
    commit, author, subject = (items[0].facts[key] for key in ("commit", "author", "commitSubject"))
    if not commit:
        return as_one(items, "checkout", "What the checkout brought", "They came with git.")
    why = f"They came with commit {str(commit)[:7]}, by {author}."
    return as_one(items, "commit", str(subject), why)
