"""The part of a change that git brought, which a revert of the rest must leave."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.objects import LINK, Blob, blobs_at, read_blobs
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import git_text
from notedesk.core.base.paths import located
from notedesk.core.base.strings import split_lines
from notedesk.core.text.merge.edits import line_up
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.style import is_text, normalise, restyle

_VERSIONS_SEARCHED = 100


class Head:
    """What the checked-out commit has of some files. Git is asked once for all of them."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._files = list(files)

    def lost_link(self, file: Path) -> str:
        """Where git has it lead, if it is a symlink there and no longer one here."""
        blob, content = self._committed.get(located(file), (None, b""))
        return os.fsdecode(content) if blob and blob.mode == LINK and not file.is_symlink() else ""

    def less_uncommitted(
        self, file: Path, accepted: bytes | None, now: bytes | None, was_reverted: bool
    ) -> bytes | None:
        """The file without the edits that are neither committed nor accepted.

        None unless the change has both such edits and a part that came with git. A file that
        `was_reverted` may differ from the commit because a person refused that.
        """
        file = Path(os.path.realpath(file))
        blob, committed = self._committed.get(file, (None, b""))
        sides = accepted or b"", now or b"", committed
        if not (blob and blob.is_regular and all(map(is_text, sides))):
            return None
        old, new, head = map(normalise, sides)
        if head in (old, new):
            return None
        versions = _versions(file)
        if accepted is None or (old in versions and not was_reverted):
            result = head
        elif _has_a_committed_part(old, new, head, versions):
            result = _with_removed_lines(_with_accepted_lines(old, new, head), old, versions)
        else:
            return None
        return None if result in (old, new) else restyle(result, now or accepted or committed)

    @cached_property
    def _committed(self) -> dict[Path, tuple[Blob, bytes]]:
        paths: dict[Path, set[str]] = defaultdict(set)
        for file in {*map(located, self._files), *map(Path, map(os.path.realpath, self._files))}:
            if top := repository_root(file.parent):
                paths[top].add(str(file.relative_to(top)))
        found: dict[Path, tuple[Blob, bytes]] = {}
        for top, own in paths.items():
            with suppress(NotedeskError):  # there may be no commit yet
                found |= {top / path: each for path, each in blobs_at(top, "HEAD", own).items()}
        return found


def _versions(file: Path) -> set[str]:
    """On any branch, and on those that a rebase has left behind."""
    top = repository_root(file.parent) or file.parent
    path, every = file.relative_to(top), ("--all", "--reflog", "--full-history")
    commits = git_text(top, "rev-list", f"-{_VERSIONS_SEARCHED}", *every, "--", str(path)).split()
    return set(map(normalise, read_blobs(top, (f"{c}:{path}" for c in commits)).values()))


def _has_a_committed_part(old: str, new: str, head: str, versions: set[str]) -> bool:
    accepted, now, committed = map(_lines, (old, new, head))
    came, went = (committed & now) - accepted, accepted - committed - now
    return bool(came) or any(went & _lines(version) for version in versions)


def _with_accepted_lines(old: str, new: str, head: str) -> str:
    """The commit's text, with the uncommitted lines that a person has accepted."""
    accepted = _lines(old)
    own = accepted - _lines(head)
    lines, now = split_lines(ended(head)), split_lines(ended(new))
    for start, end, new_start, new_end in reversed(line_up(lines, now)):
        added = now[new_start:new_end]
        if own & _lines("".join(added)):
            stayed = [line for line in lines[start:end] if line.strip() in accepted]
            lines[start:end] = stayed + [x for x in added if x.strip() in own or not x.strip()]
    return "".join(lines) if new.endswith("\n") else "".join(lines).removesuffix("\n")


def _with_removed_lines(text: str, old: str, versions: set[str]) -> str:
    """Accepted lines that no commit ever had were not removed by git, so they come back."""
    removed = _lines(old).difference(_lines(text), *map(_lines, versions))
    lines, accepted = split_lines(ended(text)), split_lines(ended(old))
    for start, _, old_start, old_end in reversed(line_up(lines, accepted)):
        own = accepted[old_start:old_end]
        if removed & _lines("".join(own)):
            lines[start:start] = [x for x in own if x.strip() in removed or not x.strip()]
    return "".join(lines) if text.endswith("\n") else "".join(lines).removesuffix("\n")


def _lines(text: str) -> set[str]:
    return set(filter(None, map(str.strip, text.split("\n"))))
